package trace

import (
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
)

// matrix is the list while cases are tied to it.
type matrix struct {
	*List
	entries     map[entry]int  // where in its row's Cases
	lastNamedBy []*record.Case // by row
	unknown     []stray
	strayed     map[string]bool
}

// entry is a test of a requirement, in all of its legs.
type entry struct {
	row        int
	gate, name string
	check, old bool
}

// stray is the first use of a link to no listed requirement.
type stray struct {
	text, by string
	at       record.Place
}

// Fill gives each requirement its cases and its result, and states those that have not passed. The record has its gates by now.
func (l *List) Fill(out *record.Record, outcomes []*gate.Outcome, notes *finding.Notes) []record.Requirement {
	if len(l.rows) == 0 {
		return nil
	}
	m := &matrix{List: l, lastNamedBy: make([]*record.Case, len(l.rows)), strayed: map[string]bool{}}
	relied, cases, total := map[string]bool{}, map[string][]record.Case{}, 0
	for _, g := range out.Gates {
		relied[g.ID], cases[g.ID], total = g.Result == record.Passed && !g.Excluded, g.Cases, total+len(g.Cases)
	}
	m.entries = make(map[entry]int, min(total, 16*len(l.rows)))
	for _, outcome := range outcomes { // a gate has its legs' cases in turn
		id := outcome.Leg.Gate.ID
		m.addLeg(outcome, cases[id][:len(outcome.Cases)], out.Campaign.Coverage == nil)
		cases[id] = cases[id][len(outcome.Cases):]
	}
	for i := range l.rows {
		row := &l.rows[i]
		switch {
		case slices.ContainsFunc(row.Cases, func(c record.TracedCase) bool { return c.Status == fact.Failed }):
			row.Result = record.Failed
		case len(row.Cases) > 0 && !slices.ContainsFunc(row.Cases, func(c record.TracedCase) bool { return c.Status != fact.Passed || !relied[c.Gate] }):
			row.Result = record.Passed
		default:
			row.Result = record.NotRun
		}
	}
	if out.Campaign.Requirements.Required {
		m.find(out, notes)
	} else {
		m.stateGaps(notes)
	}
	return l.rows
}

func (m *matrix) addLeg(outcome *gate.Outcome, cases []record.Case, coversAreOurs bool) {
	id := outcome.Leg.Gate.ID
	var links []link
	for i := range cases {
		c := &cases[i]
		links = m.linksOf(links[:0], outcome.Leg.Cases[i], coversAreOurs)
		m.add(links, record.TracedCase{Gate: id, Name: c.Name, Status: c.Status, Case: c}, c.Key, record.Place{File: c.File, Line: c.Line})
	}
	for _, spec := range outcome.Leg.Gate.Checks {
		at := slices.IndexFunc(outcome.Checks, func(c *record.Check) bool { return c.ID == spec.ID })
		links = links[:0]
		for _, row := range spec.Covers {
			links = append(links, link{row.Text, coversAreOurs})
		}
		status := fact.Failed
		switch outcome.Checks[at].Outcome {
		case record.True:
			status = fact.Passed
		case record.NotEvaluated:
			status = fact.Skipped
		}
		m.add(links, record.TracedCase{Gate: id, Name: spec.ID, Status: status}, spec.ID, record.InCampaign(spec.Line))
	}
}

// add ties one result to its rows. Among a test's legs a failure decides, and else a pass.
func (m *matrix) add(links []link, c record.TracedCase, key string, at record.Place) {
	for _, link := range links {
		index, listed, current := m.resolve(link.text)
		if !listed {
			if link.meant && !m.strayed[link.text] {
				m.strayed[link.text] = true
				if key != c.Name {
					link.text = "a withheld name"
				}
				m.unknown = append(m.unknown, stray{plain.Cut(plain.Line(link.text), 100), plain.Cut(plain.Line(c.Name), 300), at})
			}
			continue
		}
		row, e := &m.rows[index], entry{index, c.Gate, key, c.Case == nil, !current}
		if current && c.Case != nil && m.lastNamedBy[index] != c.Case {
			m.lastNamedBy[index], c.Case.Requirements = c.Case, append(c.Case.Requirements, row.ID)
		}
		i, seen := m.entries[e]
		switch {
		case !seen && current:
			m.entries[e], row.Cases = len(row.Cases), append(row.Cases, c)
		case !seen:
			m.entries[e] = 0
			row.Outdated++
		case current && row.Cases[i].Status != fact.Failed && c.Status != fact.Skipped && c.Status != row.Cases[i].Status:
			row.Cases[i] = c
		}
	}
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
	ids := func() (ids []string) {
		for _, row := range m.rows[:min(len(m.rows), 5000)] {
			ids = append(ids, row.ID)
		}
		return ids
	}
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
