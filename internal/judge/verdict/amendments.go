package verdict

import (
	"fmt"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// Amendments lists what each amendment changed, and discloses it.
func Amendments(known gate.Known, built time.Time, notes *finding.Notes) []record.Amendment {
	stated := known.Rules.Amendments
	var all []record.Amendment
	for i, s := range stated {
		out := record.Amendment{Amends: s.Amends, EarlierResult: s.Result, EarlierBuilt: s.Built.UTC(), Why: s.Why, Files: []string{}, Replaced: []string{}}
		var changes []string
		for _, a := range known.Evidence.Amended {
			if a.Amendment != i+1 {
				continue
			}
			out.Files = append(out.Files, a.Path)
			change := "adds " + a.Name
			if old := a.Replaced; old != nil {
				out.Replaced, change = append(out.Replaced, old.Path), "judges "+a.Name+" in place of "+old.Name
			}
			changes = append(changes, change)
		}
		for _, renewal := range s.Renewed {
			changes = append(changes, fmt.Sprintf("renews the waiver of %s in %s until %s", renewal.Name, renewal.Gate, words.Day(renewal.Until)))
		}
		reassessed := built
		if i+1 < len(stated) {
			reassessed = stated[i+1].Built
		}
		notes.Disclose(finding.DisclosedAmendment, "Tested by %s, and reassessed at %s with no test run again. The result before was %s. This reassessment %s. Its reason: %s",
			words.Instant(stated[0].Built), words.Instant(reassessed), s.Result, words.List(changes, 20), words.Sentence(s.Why))
		all = append(all, out)
	}
	for _, id := range known.Rules.OutdatedWaivers {
		notes.Disclose(finding.DisclosedAmendment, "%s: the waiver of %s no longer applies, since it was given before the newest scan or VEX and has not been renewed.", id, campaign.VulnerabilitiesCheck)
	}
	return all
}
