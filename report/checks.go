package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/expr"
	"github.com/dossier/dossier/report/campaign"
)

func (u *unit) newCheck(id, title string, rule Place) *Check {
	check := &Check{ID: id, Title: title, Leg: u.leg, Severity: Error, Outcome: NotEvaluated, Rule: rule, Reads: []Place{}}
	u.checks = append(u.checks, check)
	return check
}

func (u *unit) declareCheck(spec *campaign.Check) *Check {
	check := u.newCheck(spec.ID, spec.Title, Place{CampaignPath, spec.Line})
	check.Expr, check.Decides = spec.Expr.Text, string(spec.Decides)
	if spec.Severity == campaign.Severity(Warning) {
		check.Severity = Warning
	}
	u.covers = append(u.covers, cover{Cover: Cover{Name: spec.ID, Check: true, Place: check.Rule}, tags: tagsOf(spec), check: check})
	return check
}

func tagsOf(spec *campaign.Check) tags {
	t := tags{failure: spec.Failure, controls: spec.Controls}
	for _, row := range spec.Covers {
		t.covers = append(t.covers, row.Text)
	}
	return t
}

func (u *unit) evaluateChecks() {
	for _, spec := range u.spec.Checks {
		u.evaluate(u.declareCheck(spec), spec.Expr)
	}
	for _, src := range u.standing() {
		if src.slot.spec.Fixture != nil {
			u.checkFixture(src)
		}
	}
}

func (u *unit) evaluate(check *Check, e *campaign.Expr) {
	for _, name := range e.Program.IdentityKeys {
		if _, known := u.value(name); !known {
			u.skipCheck(check, name+" has no value")
			u.find(IdentityUnobserved, check.Rule, "check %s needs %s, which is neither declared nor observed", check.ID, name).following(true).
				fix("declare it under identity in release.yaml, or with --set %s=VALUE", name)
			return
		}
	}
	s, err := u.scope(nil, e)
	if why, skipped := errors.AsType[unavailable](err); skipped {
		u.skipCheck(check, string(why))
		return
	}
	at, truth := check.Rule, false
	if err == nil {
		s.markRead()
		at, check.Reads = s.placeOf(e), s.reads(e)
		truth, err = s.evalBool(e)
	}
	switch {
	case err != nil:
		check.Outcome, check.Detail = Errored, s.quote(err.Error())
		u.expressionError(s, e, at, "check "+check.ID, err)
	case truth:
		check.Outcome = True
		if check.Severity == Error {
			u.judgeEarlierCheck(check, e)
		}
	default:
		terms := e.Program.Explain(s.vars, s.budget)
		check.Detail = s.quote(showTerms(terms))
		if place, ok := s.locateTerms(terms); ok {
			at = place
			check.Reads = append([]Place{at}, slices.DeleteFunc(check.Reads, func(p Place) bool { return p.File == at.File })...)
		}
		u.failCheck(check, at)
	}
}

// reads lists the first files that an expression reads, with the line at which it starts.
func (s *scope) reads(e *campaign.Expr) []Place {
	const most = 20
	reads, start := []Place{}, s.placeOf(e)
	for _, place := range s.places[:min(len(s.places), most)] {
		if place.File == start.File {
			place = start
		}
		if !slices.Contains(reads, place) {
			reads = append(reads, place)
		}
	}
	return reads
}

func (s *scope) locateTerms(terms []expr.Term) (Place, bool) {
	for _, term := range terms {
		if place, ok := s.locateElement(term.Element, term.Path...); ok {
			return place, true
		}
	}
	for _, term := range terms {
		if place, ok := s.locate(term.Access); ok {
			return place, true
		}
	}
	return Place{}, false
}

func showTerms(terms []expr.Term) string {
	const most = 8
	var parts []string
	for _, term := range terms[:min(len(terms), most)] {
		parts = append(parts, term.Text+" is "+expr.Show(term.Value))
	}
	return strings.Join(parts, "; ")
}

func (u *unit) skipCheck(check *Check, why string) {
	check.Detail = why
	u.gap("%s: check %s was not evaluated, since %s.", u.label(), check.ID, why)
}

// failCheck records a false check, whose Detail is already set.
func (u *unit) failCheck(check *Check, at Place) *finding {
	check.Outcome = False
	message := fmt.Sprintf("check %s is false", check.ID)
	if check.Title != check.ID {
		message = fmt.Sprintf("check %s (%s) is false", check.ID, strings.TrimSuffix(check.Title, "."))
	}
	if check.Detail != "" {
		message += ": " + check.Detail
	}
	f := u.find(CheckFailed, at, "%s", message)
	if check.Severity == Warning {
		u.disclose("%s: %s The campaign makes that a warning.", u.label(), sentence(message))
		return f.warning()
	}
	check.Waived = u.waive(f, check.ID)
	return f
}

func (u *unit) checkFixture(src *source) {
	e := src.slot.spec.Fixture
	if !src.usable() {
		return
	}
	s, err := u.scope(src, e)
	standIn := false
	if err == nil {
		standIn, err = s.evalBool(e)
	}
	switch {
	case err != nil:
		u.expressionError(s, e, src.place(0), "the fixture test of "+src.name, err)
	case standIn && u.spec.Level.Live():
		u.find(FixtureAsLive, s.placeOf(e), "%s came from a stand-in, and %s is %s: %s", src.name, u.spec.ID, u.spec.Level,
			s.quote(showTerms(e.Program.Explain(s.vars, s.budget))))
	case standIn:
		u.gap("%s: %s came from a stand-in, not from the real system.", u.label(), src.name)
	}
}
