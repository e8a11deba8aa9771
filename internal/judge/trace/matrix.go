package trace

import (
	"context"
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
)

// matrix is the list while cases are tied to it.
type matrix struct {
	*List
	unknown []stray
}

// Fill gives each requirement its cases and its result, and states those that have not passed. The record has its gates by now.
func (l *List) Fill(out *record.Record, outcomes []*gate.Outcome, notes *finding.Notes) []record.Requirement {
	if len(l.rows) == 0 {
		return nil
	}
	relied := map[string]bool{}
	for _, g := range out.Gates {
		relied[g.ID] = g.Result == record.Passed && !g.Excluded
	}
	batches := l.tieAll(out, outcomes)
	m, byRow := &matrix{l, firstStrays(batches)}, groupByRow(batches, len(l.rows))
	const rowsAtOnce = 256
	_ = parallel.Each(context.Background(), (len(l.rows)+rowsAtOnce-1)/rowsAtOnce, func(part int) error {
		entries := map[entry]int{}
		for i := part * rowsAtOnce; i < min((part+1)*rowsAtOnce, len(l.rows)); i++ {
			fillRow(&l.rows[i], byRow[i], entries)
			l.rows[i].Result = resultOf(l.rows[i].Cases, relied)
		}
		return nil
	})
	if out.Campaign.Requirements.Required {
		m.find(out, notes)
	} else {
		m.stateGaps(notes)
	}
	return l.rows
}

// entry is a test of a requirement, in all of its legs.
type entry struct {
	gate       *record.Gate
	key        string
	check, old bool
}

// fillRow lists each test once. Among its legs a failure decides, and else a pass. entries is scratch.
func fillRow(row *record.Requirement, ties []*tie, entries map[entry]int) {
	clear(entries)
	row.Cases = make([]record.TracedCase, 0, len(ties))
	for _, t := range ties {
		e, c := entry{t.gate, t.Key, t.check, t.old}, record.TracedCase{Gate: t.gate.ID, Name: t.Name, Status: t.Status}
		if !t.check {
			c.Case = t.Case
		}
		switch i, seen := entries[e]; {
		case !seen && t.old:
			entries[e] = 0
			row.Outdated++
		case !seen:
			entries[e], row.Cases = len(row.Cases), append(row.Cases, c)
		case !t.old && row.Cases[i].Status != fact.Failed && c.Status != fact.Skipped && c.Status != row.Cases[i].Status:
			row.Cases[i] = c
		}
	}
}

func resultOf(cases []record.TracedCase, relied map[string]bool) record.Result {
	switch {
	case slices.ContainsFunc(cases, func(c record.TracedCase) bool { return c.Status == fact.Failed }):
		return record.Failed
	case len(cases) > 0 && !slices.ContainsFunc(cases, func(c record.TracedCase) bool { return c.Status != fact.Passed || !relied[c.Gate] }):
		return record.Passed
	}
	return record.NotRun
}

func (m *matrix) stateGaps(notes *finding.Notes) {
	var open, unknown []string
	for _, row := range m.rows {
		if row.Result != record.Passed {
			open = append(open, plain.Line(row.ID))
		}
	}
	if len(open) > 0 {
		notes.Gap(finding.GapRequirementUntested, "Not shown to pass, %d of the %s: %s.", len(open), words.Count(len(m.rows), "requirement"), words.List(open, 200))
	}
	for _, s := range m.unknown {
		unknown = append(unknown, s.text)
	}
	if len(unknown) > 0 {
		notes.Gap(finding.GapRequirementUnknown, "Tests name requirements that the list does not have: %s.", words.List(unknown, 200))
	}
}

func (m *matrix) find(out *record.Record, notes *finding.Notes) {
	for _, row := range m.rows {
		if row.Result != record.Passed {
			why, fix := shortfall(&row, out)
			notes.Add(nil, finding.RequirementUntested, row.Source, "%s (%s) %s", plain.Line(row.ID), plain.Cut(plain.Line(row.Title), 100), why).Hint("%s", fix)
		}
	}
	ids := func() []string { return m.ids[:min(len(m.ids), 5000)] }
	for _, s := range m.unknown {
		f := notes.Add(nil, finding.RequirementUnknown, s.at, "%s names the requirement %s, which the list does not have", s.by, s.text)
		if closest := notes.Closest(s.text, ids); closest != "" {
			f.Hint("if %s is meant, correct the test; otherwise add the requirement to the list", plain.Line(closest))
		}
	}
}

// shortfall says why a requirement has not passed, and what to do.
func shortfall(row *record.Requirement, out *record.Record) (why, fix string) {
	for _, status := range []fact.Status{fact.Failed, fact.Skipped} {
		if i := slices.IndexFunc(row.Cases, func(c record.TracedCase) bool { return c.Status == status }); i >= 0 {
			name := plain.Cut(plain.Line(row.Cases[i].Name), 300)
			if status == fact.Failed {
				return "has a test that failed: " + name, "fix it and run " + row.Cases[i].Gate + " again; a waiver does not make a requirement pass"
			}
			return "has a test that did not run: " + name, "make it run, in at least one leg of " + row.Cases[i].Gate
		}
	}
	for _, g := range out.Gates {
		if (g.Excluded || g.Result != record.Passed) && slices.ContainsFunc(row.Cases, func(c record.TracedCase) bool { return c.Gate == g.ID }) {
			return "has a test in " + g.ID + ", which is left out or did not pass", "have " + g.ID + " pass as part of the claim"
		}
	}
	if row.Outdated > 0 {
		return "has tests only of another revision", "review them, and have them name " + plain.Line(row.ID+"~"+row.Revision)
	}
	return "has no test", "name it in a test: as the property `requirement`, as a tag, or in the test's name"
}
