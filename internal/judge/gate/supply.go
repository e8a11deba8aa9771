package gate

import (
	"fmt"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// applyPolicies makes checks of the gate's rules on scans and SBOMs, and states what such files admit.
func (j *judge) applyPolicies() {
	j.judgeScans()
	if rule := j.Gate.Licenses; rule != nil {
		j.decideLicenses(rule)
	}
	if rule := j.Gate.SBOM; rule != nil {
		j.decideProfile(rule)
	}
	for _, src := range read.Holding[*fact.Coverage](j.Leg) {
		if stated := src.Facts().(*fact.Coverage).Stated; stated != nil {
			j.notes.Gap(finding.GapCoveragePartial, "%s: the totals of %s count code that it does not list: %s.", j.Label(), src.Name,
				src.Quote(fmt.Sprintf("by them, %d of %d are covered", stated.Covered, stated.Total)))
		}
	}
}

// supply gives a supplied check its files, and reports whether it can be evaluated.
func (j *judge) supply(check *record.Check, sources []*read.Source, what string) bool {
	switch {
	case j.lacksInput:
		j.skipCheck(check, "a file of the gate is absent or corrupt")
		return false
	case len(sources) == 0:
		check.Outcome, check.Detail = record.Errored, "the gate has no "+what
		j.notes.Find(finding.CheckError, check.Rule, "check %s could not be evaluated: %s has no %s", check.ID, j.Label(), what).Hint("add the %s under the gate's files", what)
		return false
	}
	for _, src := range sources {
		j.out.Read[src.Rule] = true
		check.Reads = append(check.Reads, src.Place(0))
	}
	check.Outcome = record.True
	return true
}

// violations collects what breaks a rule.
type violations struct {
	texts []string
	first record.Place
}

func (o *violations) add(src *read.Source, line int, format string, args ...any) {
	if len(o.texts) == 0 {
		o.first = src.Place(line)
	}
	o.texts = append(o.texts, src.Quote(fmt.Sprintf(format, args...)))
}

func (j *judge) report(check *record.Check, o violations, fix string) {
	if len(o.texts) > 0 {
		check.Detail = words.List(o.texts, 10)
		if f := j.failCheck(check, o.first); f.Fix == finding.Explain(finding.CheckFailed).Fix {
			f.Hint("%s", fix)
		}
	}
}

// reviewReplaced applies the rule of a true check to the files that later attempts replaced.
func (j *judge) reviewReplaced(check *record.Check, apply func(*violations, *read.Source)) {
	if check.Outcome != record.True {
		return
	}
	for _, src := range j.Sources() {
		if src.Replaced() {
			var earlier violations
			if apply(&earlier, src); len(earlier.texts) > 0 {
				j.wasFalse(check, src.Attempt, earlier.first, words.List(earlier.texts, 10))
			}
		}
	}
}
