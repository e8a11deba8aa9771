package report

import (
	"fmt"
	"slices"

	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// mostFindings bounds the findings of one code and gate in record.json; the pages list every case.
const mostFindings = 200

// mostGuesses bounds the names for which a likely slip is sought, since each is held against all others.
const mostGuesses = 20

// closest returns the choice that word is most likely a slip for, or "".
func (j *judge) closest(word string, choices func() []string) string {
	if j.guesses++; j.guesses > mostGuesses {
		return ""
	}
	return words.Closest(word, choices())
}

// finding is a [Finding] while the judgement is still open.
type finding struct {
	Finding
	units   []*unit // those whose result it bears on
	follows bool    // it is a consequence of another finding, if the unit has one as bad
}

func (u *unit) find(code Code, at Place, format string, args ...any) *finding {
	return u.findFor([]*unit{u}, code, at, format, args...)
}

func (j *judge) findFor(units []*unit, code Code, at Place, format string, args ...any) *finding {
	f := &finding{units: units, Finding: Finding{Code: code, Severity: Error, Place: at, Message: fmt.Sprintf(format, args...), Fix: explanationOf(code).Fix}}
	if len(units) > 0 {
		f.Gate = units[0].spec.ID
		if len(units) == 1 {
			f.Leg = units[0].leg
		}
	}
	j.findings = append(j.findings, f)
	return f
}

func (f *finding) fix(format string, args ...any) *finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f *finding) warning() *finding {
	f.Severity = Warning
	return f
}

func (f *finding) following(cause bool) *finding {
	f.follows = cause
	return f
}

// onGate is the best result that a gate with this finding can have.
func (f *finding) onGate() Result {
	if effect := explanationOf(f.Code).Gate; effect != "" && f.Severity == Error {
		return effect
	}
	return Passed
}

func (u *unit) gap(format string, args ...any) {
	if !u.gate.Excluded {
		u.gaps = append(u.gaps, Statement{Gate: u.spec.ID, Text: fmt.Sprintf(format, args...)})
	}
}

func (u *unit) disclose(format string, args ...any) {
	u.disclosures = append(u.disclosures, Statement{Gate: u.spec.ID, Text: fmt.Sprintf(format, args...)})
}

// settleGates gives each unit the worst result of its findings, and each gate that of its legs.
func (j *judge) settleGates() {
	for _, u := range j.running() {
		u.result = Passed
	}
	apply := func(f *finding) {
		for _, u := range f.units {
			if u.current {
				u.result = worst(u.result, f.onGate())
			}
		}
	}
	for _, f := range j.findings {
		if !f.follows {
			apply(f)
		}
	}
	// A consequence is dropped only when it could not change the result.
	j.findings = slices.DeleteFunc(j.findings, func(f *finding) bool {
		return f.follows && f.Severity == Error && !f.onGate().WorseThan(f.units[0].result)
	})
	for _, f := range j.findings {
		apply(f)
	}
	for _, gate := range j.record.Gates {
		j.assemble(gate)
	}
}

func (j *judge) assemble(gate *Gate) {
	gate.Result = Passed
	var unbound []*unit
	for i, u := range j.unitsOf(gate.ID) {
		gate.Result = worst(gate.Result, u.result)
		gate.Counts.Passed += u.counts.Passed
		gate.Counts.Failed += u.counts.Failed
		gate.Counts.Skipped += u.counts.Skipped
		if u.leg != "" {
			gate.Legs = append(gate.Legs, Leg{u.leg, u.result, u.counts})
		}
		if i == 0 {
			gate.Cases, gate.BoundTo = u.cases, orEmpty(slices.Clone(u.bound))
		} else {
			gate.Cases = append(gate.Cases, u.cases...)
			gate.BoundTo = slices.DeleteFunc(gate.BoundTo, func(name string) bool { return !slices.Contains(u.bound, name) })
		}
		if !u.current {
			for _, spec := range u.spec.Checks {
				u.declareCheck(spec).Detail = "the gate has no current evidence"
			}
		}
		for _, check := range u.checks {
			gate.Checks = append(gate.Checks, *check)
		}
		u.listAttempts()
		if u.current && len(u.bound) == 0 && len(u.spec.Binds) == 0 {
			unbound = append(unbound, u)
		}
	}
	if len(unbound) > 0 && !gate.Excluded {
		u := unbound[0]
		j.findFor(unbound, GateUnbound, u.rule(), "nothing in the evidence of %s says which source or artifact it is of", gate.ID).warning().
			fix("%s", u.howToObserve(campaign.SourceCommit))
		u.gap("%s is bound to no identity: its evidence does not say which source or artifact it is of.", gate.ID)
	}
}

// settleRecord gives the record its result, and publishes the findings.
func (j *judge) settleRecord() {
	result, ceiling := Passed, Passed
	for _, gate := range j.record.Gates {
		if !gate.Excluded {
			result = worst(result, gate.Result)
		}
	}
	for _, f := range j.findings {
		if f.Severity != Error {
			continue
		}
		claimed := slices.IndexFunc(f.units, func(u *unit) bool { return !u.gate.Excluded })
		switch effect := explanationOf(f.Code).Record; {
		case effect != "":
			ceiling = worst(ceiling, effect)
		case claimed < 0:
			f.warning() // the claim does not rest on an excluded gate
		}
	}
	if result == Passed || ceiling == Failed {
		result = ceiling
	}
	j.record.Result = result
	j.publishFindings()
}

func (j *judge) publishFindings() {
	position := map[string]int{}
	for i, gate := range j.record.Gates {
		position[gate.ID] = i + 1
	}
	slices.SortStableFunc(j.findings, func(a, b *finding) int {
		if a.Severity != b.Severity {
			return map[Severity]int{Error: -1, Warning: 1}[a.Severity]
		}
		return position[a.Gate] - position[b.Gate]
	})
	type kind struct {
		code     Code
		severity Severity
		gate     string
	}
	seen, counts, last := map[Finding]int{}, map[kind]int{}, map[kind]int{}
	for _, f := range j.findings {
		k, anyLeg := kind{f.Code, f.Severity, f.Gate}, f.Finding
		anyLeg.Leg = ""
		if at, ok := seen[anyLeg]; ok { // legs that share a file share its findings
			if j.record.Findings[at].Leg != f.Leg {
				j.record.Findings[at].Leg = ""
			}
			continue
		}
		if counts[k]++; counts[k] <= mostFindings {
			seen[anyLeg], last[k] = len(j.record.Findings), len(j.record.Findings)
			j.record.Findings = append(j.record.Findings, f.Finding)
		}
	}
	for k, count := range counts {
		if count > mostFindings {
			j.record.Findings[last[k]].Message += fmt.Sprintf(" (and %s of this kind, not listed)", words.Count(count-mostFindings, "more finding"))
		}
	}
}
