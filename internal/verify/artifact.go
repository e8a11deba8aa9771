package verify

import (
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/report"
)

func excludes(record *report.Record, gateID string) bool {
	return slices.ContainsFunc(record.Gates, func(g *report.Gate) bool { return g.ID == gateID && g.Excluded })
}

// LeftOutOfClaim reports whether a value belongs to excluded gates alone, as the digest of a second
// platform's image does when its tests are excluded. A passed record says nothing for such an artifact.
// rules may be nil.
func LeftOutOfClaim(record *report.Record, rules *campaign.Campaign, value record.Value) bool {
	var needed []campaign.Ref
	if rules != nil {
		if member, listed := rules.Identity.Get(value.Name); listed {
			needed = member.For
		}
	}
	switch {
	case value.Gate != "":
		return excludes(record, value.Gate)
	case len(claimedObservers(record, value)) > 0:
		return false
	case len(needed) > 0:
		return !slices.ContainsFunc(needed, func(gate campaign.Ref) bool { return !excludes(record, gate.Text) })
	}
	return !value.Declared && len(value.Observations) > 0
}

// claimedObservers returns the files of claimed gates that state the whole value.
func claimedObservers(record *report.Record, value record.Value) []string {
	var paths []string
	for _, seen := range value.Observations {
		if seen.Agrees && seen.Binds && !excludes(record, seen.Gate) {
			paths = append(paths, seen.File)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
