package verdict

import (
	"slices"

	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
)

// TakeComponents lists the record's components, and gives it their standing, their restricted files and their earliest end.
func TakeComponents(out *record.Record, known gate.Known, outcomes []*gate.Outcome) {
	for _, outcome := range outcomes {
		out.Components = append(out.Components, outcome.Components...)
		out.Illustrative = out.Illustrative || outcome.Illustrative
		for _, end := range outcome.Ends {
			if until := out.Claim.ValidUntil; until == nil || end.Before(*until) {
				out.Claim.ValidUntil = &end
			}
		}
	}
	if theirs := known.Evidence.RestrictedInComponents(known.Index.Components(out.Campaign)); len(theirs) > 0 {
		out.Restricted = record.SortedSet(slices.Concat(out.Restricted, theirs))
	}
}
