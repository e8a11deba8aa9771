package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

func (j *judge) newCheck(id, title string, rule record.Place) *record.Check {
	check := &record.Check{ID: id, Title: title, Leg: j.Name, Severity: record.Error, Outcome: record.NotEvaluated, Rule: rule, Reads: []record.Place{}}
	j.out.Checks = append(j.out.Checks, check)
	return check
}

func (j *judge) declareCheck(spec *campaign.Check) *record.Check {
	check := j.newCheck(spec.ID, spec.Title, record.InCampaign(spec.Line))
	check.Expr, check.Decides = spec.Expr.Text, string(spec.Decides)
	if spec.Severity == campaign.Severity(record.Warning) {
		check.Severity = record.Warning
	}
	return check
}

func (j *judge) evaluateChecks() {
	values := j.Identity.Variable(j.Leg)
	for _, spec := range j.Gate.Checks {
		check := j.declareCheck(spec)
		j.evaluate(check, spec, values)
		exercises := read.Exercises{Failure: spec.Failure, Controls: spec.Controls}
		for _, row := range spec.Covers {
			exercises.Covers = append(exercises.Covers, row.Text)
		}
		j.out.Covers = append(j.out.Covers, Cover{Cover: record.Cover{Name: spec.ID, Check: true, Place: check.Rule}, Exercises: exercises, Counts: check.Outcome == record.True})
	}
	for _, src := range j.Standing() {
		if src.Rule.Spec.Fixture != nil && src.Parsed != nil {
			j.checkFixture(src)
		}
	}
}

func (j *judge) evaluate(check *record.Check, spec *campaign.Check, values read.Identity) {
	e := spec.Expr
	for _, name := range e.Program.IdentityKeys {
		if _, known := values.Values[name]; !known {
			j.skipCheck(check, name+" has no value")
			j.notes.Find(finding.IdentityUnobserved, check.Rule, "check %s needs %s, which is neither declared nor observed", check.ID, name).Following(true).
				Hint("declare it under identity in release.yaml, or with --set %s=VALUE", name)
			return
		}
	}
	s, err := j.Bind(read.Binding{Identity: values}, e)
	if why, skipped := errors.AsType[read.Unavailable](err); skipped {
		j.skipCheck(check, string(why))
		return
	}
	at, truth := check.Rule, false
	if err == nil {
		for _, rule := range s.FileRules() {
			j.out.Read[rule] = true
		}
		at, check.Reads = s.PlaceOf(e), s.Reads(e)
		truth, err = s.Bool(e)
	}
	switch {
	case err != nil:
		check.Outcome, check.Detail = record.Errored, s.Quote(err.Error())
		j.notEvaluated(s, e, at, "check "+check.ID, err)
	case truth:
		if check.Outcome = record.True; check.Severity == record.Error {
			j.judgeEarlierCheck(check, e)
		}
	default:
		compared, place, found := s.Explain(e)
		if check.Detail = s.Quote(compared); found {
			at = place
			check.Reads = append([]record.Place{at}, slices.DeleteFunc(check.Reads, func(p record.Place) bool { return p.File == at.File })...)
		}
		if f := j.failCheck(check, at); spec.Fix != "" {
			f.Hint("%s", strings.TrimSpace(spec.Fix))
		}
	}
}

func (j *judge) notEvaluated(s *read.Scope, e *campaign.Expr, at record.Place, what string, err error) {
	if j.NotEvaluated(j.notes, s, e, at, what, err) {
		j.lacksInput = true
	}
}

func (j *judge) skipCheck(check *record.Check, why string) {
	check.Detail = why
	j.notes.Gap(finding.GapNotEvaluated, "%s: check %s was not evaluated, since %s.", j.Label(), check.ID, why)
}

// failCheck records a false check, whose Detail is already set.
func (j *judge) failCheck(check *record.Check, at record.Place) *finding.Finding {
	check.Outcome = record.False
	message := fmt.Sprintf("check %s is false", check.ID)
	if check.Title != check.ID {
		message = fmt.Sprintf("check %s (%s) is false", check.ID, strings.TrimSuffix(check.Title, "."))
	}
	if check.Detail != "" {
		message += ": " + check.Detail
	}
	f := j.notes.Find(finding.CheckFailed, at, "%s", message)
	if check.Severity == record.Warning {
		j.notes.Disclose(finding.DisclosedCheckWarning, "%s: %s The campaign makes that a warning.", j.Label(), words.Sentence(message))
		return f.Warning()
	}
	check.Waived = j.waive(f, check.ID)
	return f
}

func (j *judge) checkFixture(src *read.Source) {
	e := src.Rule.Spec.Fixture
	s, err := j.Bind(read.Binding{Own: src}, e)
	standIn := false
	if err == nil {
		standIn, err = s.Bool(e)
	}
	switch {
	case err != nil:
		j.notEvaluated(s, e, src.Place(0), "the fixture test of "+src.Name, err)
	case standIn && j.Gate.Level.Live():
		compared, _, _ := s.Explain(e)
		j.notes.Find(finding.FixtureAsLive, s.PlaceOf(e), "%s came from a stand-in, and %s is %s: %s", src.Name, j.Gate.ID, j.Gate.Level, s.Quote(compared))
	case standIn:
		j.out.StandIn = true
		j.notes.Gap(finding.GapStandIn, "%s: %s came from a stand-in, not from the real system.", j.Label(), src.Name)
	}
}
