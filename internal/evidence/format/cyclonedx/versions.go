package cyclonedx

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
)

type answer int

const (
	no answer = iota
	maybe
	yes
)

// find says whether the target lists a version, and with which status. Of several entries, one that says affected wins.
func (t *target) find(version string) (status string, holds answer) {
	doubted := false
	for _, v := range t.Versions {
		listed := inRange(version, cmp.Or(v.Range, "vers:generic/"+url.PathEscape(string(v.Version))))
		if listed == yes && status != "affected" {
			status = v.Status
		}
		holds, doubted = max(holds, listed), doubted || listed == maybe && v.Status == "affected"
	}
	if doubted && status != "affected" {
		return "", maybe
	}
	return status, holds
}

// inRange reads a range such as vers:npm/>=1.0|<2.0|3.1, whose constraints are in order.
// Each ecosystem orders versions in its own way, so it decides only for numbers joined by dots.
func inRange(version, text string) answer {
	_, constraints, ok := strings.Cut(strings.ReplaceAll(text, " ", ""), "/")
	if constraints == "*" {
		return yes
	}
	if !ok || version == "" || artifact.Pinned(version) != "" {
		return maybe
	}
	inside, bounded, excludesOnly := false, false, true
	for constraint := range strings.SplitSeq(constraints, "|") {
		bound := strings.TrimLeft(constraint, "<>=!")
		operator := constraint[:len(constraint)-len(bound)]
		if decoded, err := url.PathUnescape(bound); err == nil {
			bound = decoded
		}
		order, comparable := compareVersions(version, bound)
		excludesOnly = excludesOnly && operator == "!="
		switch {
		case comparable && order == 0:
			if operator == "!=" || operator == "<" || operator == ">" {
				return no
			}
			return yes
		case operator == "" || operator == "=" || operator == "!=":
		case !comparable:
			return maybe
		// The last bound below the version decides, or if there is none, the first above it.
		case order > 0:
			inside, bounded = operator[0] == '>', true
		case !bounded:
			inside, bounded = operator[0] == '<', true
		}
	}
	if inside || excludesOnly {
		return yes
	}
	return no
}

func compareVersions(a, b string) (order int, ok bool) {
	a, b = strings.TrimPrefix(a, "v"), strings.TrimPrefix(b, "v")
	for a != b && order == 0 {
		var x, y string
		x, a, _ = strings.Cut(a, ".")
		y, b, _ = strings.Cut(b, ".")
		m, errX := strconv.ParseUint(cmp.Or(x, "0"), 10, 64)
		n, errY := strconv.ParseUint(cmp.Or(y, "0"), 10, 64)
		if errX != nil || errY != nil {
			return 0, false
		}
		order = cmp.Compare(m, n)
	}
	return order, true
}
