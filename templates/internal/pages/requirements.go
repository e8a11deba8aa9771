package pages

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

func (v *view) requirementsChapter() chapter {
	c := chapter{name: "requirements", tab: "Requirements", title: "Requirements",
		lead: "A requirement has passed only if it has tests, and each of them passed in a gate that passed. It is the publisher who says which tests are of which requirement."}
	if len(v.Requirements) == 0 {
		return c
	}
	rows := v.requirementOrder
	c.sections = []section{
		{id: "matrix", title: "Each requirement and its tests", note: number(len(rows)-len(v.openRequirements())) + " of " + number(len(rows)) + " passed. The others come first.",
			table: v.requirementTable(rows), rows: 200, csv: requirementsCSV},
		{id: "tests", title: "Each test and its requirements", note: "Tests that name no requirement are left out.", table: v.tracedTests(), rows: tracedRows, partial: true},
	}
	return c
}

// orderRequirements puts the failed first and the passed last, as the results' names happen to sort.
func (v *view) orderRequirements() {
	for i := range v.Requirements {
		v.requirementOrder = append(v.requirementOrder, &v.Requirements[i])
	}
	slices.SortStableFunc(v.requirementOrder, func(a, b *record.Requirement) int { return cmp.Compare(a.Result, b.Result) })
}

// openRequirements returns those that have not passed.
func (v *view) openRequirements() []*record.Requirement {
	return only(v.requirementOrder, func(r *record.Requirement) bool { return r.Result != record.Passed })
}

func requirementWord(r *record.Requirement) (string, table.Tone) {
	switch {
	case r.Result != record.NotRun:
		return resultWord(r.Result), resultTone(r.Result)
	case len(r.Cases) == 0:
		return "no test", table.Warn
	}
	return "not shown", table.Warn
}

func (v *view) requirementTable(rows []*record.Requirement) *table.Table {
	return table.Of(rows, []string{"Result", "Requirement", "Tests"}, func(row *table.Row, r *record.Requirement) {
		row.Word(requirementWord(r)).Cell().CodeLink(r.ID, v.href(r.Source)).Text(" " + r.Title).Note().Text(prefixed("Revision ", r.Revision)).Cell()
		worstFirst := r.Cases
		if r.Result != record.Passed {
			worstFirst = slices.Clone(r.Cases)
			slices.SortStableFunc(worstFirst, func(a, b record.TracedCase) int { return tracedOrder[a.Status] - tracedOrder[b.Status] })
		}
		some(row, worstFirst, 5, func(c record.TracedCase) { v.tracedCase(row, &c) })
		if r.Outdated > 0 {
			row.Note().Text("Not counted: " + counted(r.Outdated, "test") + " of another revision.")
		}
	}).As(table.Stack)
}

var tracedOrder = map[fact.Status]int{fact.Failed: 0, fact.Skipped: 1, fact.Passed: 2}

func (v *view) tracedCase(row *table.Row, c *record.TracedCase) {
	if c.Case == nil {
		row.Link("the check "+c.Name+" of "+c.Gate, v.gateHref(c.Gate))
	} else {
		href, line := v.spotHref(c.Case.File, caseSpot(c.Case))
		row.LineLink(c.Name, href, line)
	}
	if i, ok := v.gateIndex[c.Gate]; c.Status != fact.Passed {
		row.Text(" (" + string(c.Status) + ")")
	} else if ok && (v.Gates[i].Excluded || v.Gates[i].Result != record.Passed) {
		row.Text(" (passed, but its gate is left out or did not)")
	}
}

const tracedRows = 200

// tracedTests is the matrix the other way round. Each gate's own list of tests has it in full.
func (v *view) tracedTests() *table.Table {
	type test struct {
		gate string
		*record.Case
	}
	tests, all := make([]test, 0, tracedRows), 0
	for _, gate := range v.Gates {
		for i := range gate.Cases {
			if c := &gate.Cases[i]; len(c.Requirements) > 0 {
				if all++; all <= tracedRows {
					tests = append(tests, test{gate.ID, c})
				}
			}
		}
	}
	first := table.Of(tests, []string{"Test", "Gate", "Requirements"}, func(row *table.Row, t test) {
		v.tracedCase(row.Cell(), &record.TracedCase{Gate: t.gate, Name: t.Name, Status: t.Status, Case: t.Case})
		v.gateLink(row.Cell(), t.gate, t.Leg).Cell().Text(joined(t.Requirements))
	})
	first.Len = all // the rest are only counted
	return first
}

// openRequirementList is for the first page.
func (v *view) openRequirementList() *table.Table {
	return table.ListOf(v.openRequirements(), table.Warn, func(row *table.Row, r *record.Requirement) {
		row.CodeLink(r.ID, v.chapterHref("requirements")).Text(" " + r.Title + ": ").State(requirementWord(r))
	})
}

func (s *sheet) requirementPoints(points []point) []point {
	open := s.openRequirements()
	if len(open) == 0 {
		return points
	}
	var ids []string
	for _, r := range open[:min(len(open), 30)] {
		ids = append(ids, r.ID)
	}
	return append(points, point{table.Warn, number(len(open)) + " of " + counted(len(s.Requirements), "requirement"), brief(joined(ids)), s.chapterLink("requirements")})
}

// requirementRows has a row for each link, so that it can be sorted either way.
func (v *view) requirementRows(rows *spreadsheet) {
	rows.row("requirement", "revision", "title", "result", "gate", "test", "status")
	var shared []byte
	for i := range v.Requirements {
		r := &v.Requirements[i]
		if shared = markup.AppendCSV(shared[:0], r.ID, r.Revision, r.Title, string(r.Result)); len(r.Cases) == 0 {
			rows.again(shared).row("", "", "")
		}
		for _, c := range r.Cases {
			rows.again(shared).row(c.Gate, c.Name, string(c.Status))
		}
	}
}
