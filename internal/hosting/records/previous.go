package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/current"
)

// isVersion takes v1.4.0 for 1.4.0. wanted is in lower case.
func isVersion(have, wanted string) bool {
	return strings.TrimPrefix(strings.ToLower(have), "v") == strings.TrimPrefix(wanted, "v")
}

// linkPrevious gives each of a product's rows, which come newest first, the published record with the highest lower
// version, so that a hotfix follows its own line. Where versions give no order it is the one before in time.
func linkPrevious(rows []*Row) {
	type release struct {
		*Row
		version *current.Version
	}
	var ordered []release
	all := make([]release, len(rows))
	for i, row := range rows {
		if all[i] = (release{row, current.ParseVersion(row.Version)}); all[i].version != nil && row.State == Published {
			ordered = append(ordered, all[i])
		}
	}
	// Of one version the newest comes last.
	slices.SortFunc(ordered, func(a, b release) int { return cmp.Or(a.version.Compare(b.version), b.rank-a.rank) })
	var last, lastUnordered, lastLowest *Row
	for _, r := range slices.Backward(all) {
		before, isLowest := last, false
		if r.version != nil {
			at, found := slices.BinarySearchFunc(ordered, r.version, func(a release, v *current.Version) int { return a.version.Compare(v) })
			switch isLowest = at == 0 && found; {
			case at > 0:
				before = ordered[at-1].Row
			case isLowest:
				before = cmp.Or(lastLowest, lastUnordered)
			default:
				before = lastUnordered
			}
		}
		if before != nil {
			r.Previous = before.Name
		}
		switch {
		case r.State != Published:
			continue
		case r.version == nil:
			lastUnordered = r.Row
		case isLowest:
			lastLowest = r.Row
		}
		last = r.Row
	}
}
