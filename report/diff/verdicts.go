package diff

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
)

func results(r *record.Record) *listing {
	var l listing
	l.add(key{name: "record"}, string(r.Result))
	for _, gate := range r.Gates {
		l.add(key{gate.ID, "", "gate"}, string(gate.Result))
		for _, leg := range gate.Legs {
			l.add(key{gate.ID, leg.Name, "leg"}, string(leg.Result))
		}
	}
	return &l
}

// worseResult leaves a gate that is gone to the rules, where it shows as removed.
func worseResult(c Change) bool {
	return c.Kind == Changed && record.Result(c.New).WorseThan(record.Result(c.Old))
}

const warningMark = " (a warning)"

func checks(r *record.Record) *listing {
	var l listing
	for _, gate := range r.Gates {
		for _, check := range gate.Checks {
			outcome := string(check.Outcome)
			if check.Outcome != record.True && check.Severity == record.Warning {
				outcome += warningMark
			}
			l.add(key{gate.ID, check.Leg, check.ID}, outcome)
		}
	}
	return &l
}

// compareChecks leaves out true checks that came or went, which the rules show.
func compareChecks(before, after *record.Record) []Change {
	return slices.DeleteFunc(compare(checks(before), checks(after), failingCheck), func(c Change) bool { return c.Old+c.New == string(record.True) })
}

func failingCheck(c Change) bool {
	return c.Old == string(record.True) && c.Kind == Changed && !strings.HasSuffix(c.New, warningMark)
}

// coverage has each row, and each cell that some case or check covers.
func coverage(r *record.Record) *listing {
	var l listing
	for _, row := range r.Coverage.Rows {
		state := "not observed"
		if row.Observed {
			state = "observed"
		}
		l.add(key{name: row.ID}, state)
		for _, gate := range r.Gates {
			if result := row.Gates[gate.ID]; result != "" && result != record.NotRun {
				l.add(key{gate: gate.ID, name: row.ID}, string(result))
			}
		}
	}
	return &l
}

func lostCoverage(c Change) bool { return c.Old == "observed" || c.Old == string(record.Passed) }

func identity(r *record.Record) *listing {
	var l listing
	for _, value := range r.Identity {
		l.add(key{value.Gate, value.Leg, value.Name}, value.Value)
	}
	return &l
}

const (
	excluded = "excluded"
	waived   = "waived: "
)

// compareClaims holds it a regression that a gate is newly left out, or a failure accepted anew or for longer.
func compareClaims(before, after *record.Record) []Change {
	changes := compare(claim(before), claim(after), func(c Change) bool {
		return c.Name == excluded && c.Kind == Added || strings.HasPrefix(c.Name, waived) && c.New > c.Old // dates sort as text
	})
	reasons := map[key]string{}
	for _, gate := range after.Gates {
		for _, waiver := range gate.Waivers {
			reasons[key{gate: gate.ID, name: waived + waiver.Name}] = waiver.Why
		}
	}
	for i, c := range changes {
		changes[i].Why = reasons[key{gate: c.Gate, name: c.Name}]
	}
	return changes
}

// claim has what the release manager said, and what was set aside.
func claim(r *record.Record) *listing {
	var l listing
	l.add(key{name: "scope"}, strings.TrimSpace(r.Claim.Scope))
	for _, limit := range r.Claim.Limits {
		l.add(key{name: "limit: " + strings.TrimSpace(limit)}, "stated")
	}
	if until := r.Claim.ValidUntil; until != nil {
		l.add(key{name: "valid until"}, until.UTC().Format(time.DateOnly))
	}
	if r.Illustrative {
		l.add(key{name: "evidence"}, "illustrative")
	}
	for _, kept := range r.Kept {
		for _, file := range kept.Files {
			l.add(key{gate: kept.Gate, name: "not judged: " + strings.TrimPrefix(file, record.EvidenceDir)}, kept.Why)
		}
	}
	for _, gate := range r.Gates {
		if gate.Excluded {
			l.add(key{gate: gate.ID, name: excluded}, cmp.Or(gate.Exclusion, "yes"))
		}
		for _, waiver := range gate.Waivers {
			l.add(key{gate: gate.ID, name: waived + waiver.Name}, "until "+waiver.Until.UTC().Format(time.DateOnly))
		}
		for _, file := range gate.Files {
			for _, s := range file.Suppressed {
				l.add(key{gate: gate.ID, name: "suppressed: " + findingName(s.ID, s.Package)}, s.Status)
			}
		}
	}
	return &l
}
