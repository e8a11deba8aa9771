package gate

import (
	"fmt"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// waive turns the finding on a failed case or check into a warning, if a waiver names it and has not run out.
func (j *judge) waive(f *finding.Finding, name string) bool {
	waivers, _ := j.Rules.Release.Waived.Get(j.Gate.ID)
	waiver, ok := waivers.Get(name)
	if !ok {
		return false
	}
	until := waiver.Until.Time
	if until.Before(j.Identity.Newest) {
		f.Message += "; its waiver ran out on " + words.Day(until)
		f.Hint("fix the failure, or have %s renew the waiver", waiver.Owner)
		return false
	}
	f.Message += "; waived until " + words.Day(until)
	f.Warning().Hint("%s is to fix it before the waiver ends", waiver.Owner)
	j.out.Waivers = append(j.out.Waivers, record.Waiver{Name: name, Why: string(waiver.Why), Owner: string(waiver.Owner), Until: until})
	j.notes.Gap(finding.GapWaived, "%s: %s failed, and is waived until %s by %s: %s", j.Gate.ID, name, words.Day(until), waiver.Owner, words.Sentence(string(waiver.Why)))
	return true
}

func (j *judge) howToWaive(name string) string {
	how := "to release with it, write"
	if !j.Gate.Waivable {
		how = "to release with it, set `waivable: true` on the gate and write"
	}
	return fmt.Sprintf("%s in release.yaml: waived: {%s: {%q: {why: REASON, owner: WHO, until: YYYY-MM-DD}}}", how, j.Gate.ID, name)
}
