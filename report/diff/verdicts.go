package diff

import (
	"slices"
	"strings"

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
