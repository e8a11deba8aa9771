package gate

import (
	"cmp"
	"fmt"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
)

// noteReruns deals with earlier tries that CI has counted, and of which no receipt is here.
func (j *judge) noteReruns(c *attempts.Chain, last *attempts.Attempt) {
	ci := last.Receipt.CI
	if ci == nil || ci.Attempt <= 1 {
		return
	}
	present, reason := map[int]bool{}, ""
	for _, a := range c.Attempts {
		switch other := a.Receipt.CI; {
		case other == nil || other.Run != ci.Run:
		case other.Attempt >= 1 && other.Attempt < ci.Attempt:
			present[other.Attempt] = true
		case other.Attempt == ci.Attempt && a.Receipt.Retry != "":
			reason = a.File.Quote(a.Receipt.Retry)
		}
	}
	if len(present) == ci.Attempt-1 {
		return
	}
	// Which case failed is unknown, so a reason for any will do.
	explained, _ := j.Rules.Release.Explained.Get(j.Gate.ID)
	for _, entry := range explained {
		reason = cmp.Or(reason, j.reasonFor(entry.Name, nil))
	}
	const mayHave = "may have run before and failed" // GitHub counts the tries of the whole workflow
	what := fmt.Sprintf("%s ran in attempt %d of its CI run, so it %s: the record lacks an earlier try", j.Label(), ci.Attempt, mayHave)
	switch {
	case last.Receipt.Imported != nil:
		what = fmt.Sprintf("The files were imported in attempt %d of the CI run, so a job %s: the record lacks an earlier try", ci.Attempt, mayHave)
	case ci.System != "github":
		what = fmt.Sprintf("%s ran in attempt %d of its CI job: the record lacks an earlier try, which may have failed", j.Label(), ci.Attempt)
	}
	if last.Receipt.Imported == nil {
		j.notes.Gap(finding.GapCIRerun, "%s. %s", what, reasonGiven(reason))
	} else if !j.Excluded { // once for all gates
		j.notes.Notes.Gap(finding.GapCIRerun, "%s. %s", what, reasonGiven(reason))
	}
	if j.Rules.Campaign.Reruns != campaign.RerunsExplain || j.retryAllowed(reason, false) {
		return
	}
	f := j.notes.Find(finding.EarlierFailed, last.File.Place(0), "%s", what)
	if j.retryAllowed("a reason", false) {
		f.Hint("say why with --retry REASON (the Action's `retry`), and run the job again")
	} else {
		f.Hint("gate %s allows no retry: start a new run, or set `retries: disclose` on it", j.Gate.ID)
	}
}
