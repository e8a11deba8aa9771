package trace

import (
	"cmp"
	"context"
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/plain"
)

// tie is a result that names a listed requirement.
type tie struct {
	*record.Case
	gate       *record.Gate
	row        int
	check, old bool // old: it names another revision
}

// stray is a link to no listed requirement.
type stray struct {
	text, by string
	at       record.Place
	link     string // as written, which may be withheld
}

// batch is some results of one leg, which are tied on one core.
type batch struct {
	gate   *record.Gate
	cases  []record.Case
	runs   []read.CaseRuns // of those cases
	ties   []tie
	strays []stray
}

// tieAll gives each case its requirements, and returns the ties in the order of the results.
func (l *List) tieAll(out *record.Record, outcomes []*gate.Outcome) []*batch {
	const casesAtOnce = 2048
	coversAreOurs := out.Campaign.Coverage == nil
	gates, taken := map[string]*record.Gate{}, map[string]int{}
	for _, g := range out.Gates {
		gates[g.ID] = g
	}
	var batches []*batch
	for _, outcome := range outcomes { // a gate has its legs' cases in turn
		g := gates[outcome.Leg.Gate.ID]
		for runs := range slices.Chunk(outcome.Leg.Cases[:len(outcome.Cases)], casesAtOnce) {
			batches = append(batches, &batch{gate: g, cases: g.Cases[taken[g.ID]:][:len(runs)], runs: runs})
			taken[g.ID] += len(runs)
		}
		batches = append(batches, l.tieChecks(g, outcome, coversAreOurs))
	}
	_ = parallel.Each(context.Background(), len(batches), func(i int) error {
		b := batches[i]
		b.ties = slices.Grow(b.ties, len(b.cases))
		var links []link
		for j := range b.cases {
			links = l.linksOf(links[:0], b.runs[j], coversAreOurs)
			l.add(b, links, &b.cases[j], false)
		}
		return nil
	})
	return batches
}

func (l *List) tieChecks(g *record.Gate, outcome *gate.Outcome, coversAreOurs bool) *batch {
	b := &batch{gate: g}
	for _, spec := range outcome.Leg.Gate.Checks {
		var links []link
		for _, row := range spec.Covers {
			links = append(links, link{row.Text, coversAreOurs})
		}
		status := fact.Failed
		switch outcome.Checks[slices.IndexFunc(outcome.Checks, func(c *record.Check) bool { return c.ID == spec.ID })].Outcome {
		case record.True:
			status = fact.Passed
		case record.NotEvaluated:
			status = fact.Skipped
		}
		l.add(b, links, &record.Case{Case: &fact.Case{Name: spec.ID, Status: status, Line: spec.Line}, Key: spec.ID, File: record.CampaignPath}, true)
	}
	return b
}

// add ties one result to its rows.
func (l *List) add(b *batch, links []link, c *record.Case, check bool) {
	first := len(b.ties)
	for _, link := range links {
		if row, listed, current := l.resolve(link.text); listed {
			b.ties = append(b.ties, tie{c, b.gate, row, check, !current})
		} else if link.meant {
			s := stray{link.text, c.Name, record.Place{File: c.File, Line: c.Line}, link.text}
			if c.Key != c.Name {
				s.text = "a withheld name"
			}
			b.strays = append(b.strays, s)
		}
	}
	own, last := b.ties[first:], -1
	slices.SortFunc(own, func(x, y tie) int { return cmp.Compare(x.row, y.row) })
	for _, t := range own {
		switch {
		case t.old || t.row == last:
			continue
		case last < 0: // most name one, and share its slice
			c.Requirements = l.ids[t.row : t.row+1 : t.row+1]
		default:
			c.Requirements = append(c.Requirements, l.ids[t.row])
		}
		last = t.row
	}
}

// firstStrays returns the first use of each link to no listed requirement.
func firstStrays(batches []*batch) (strays []stray) {
	seen := map[string]bool{}
	for _, b := range batches {
		for _, s := range b.strays {
			if !seen[s.link] {
				seen[s.link], s.text, s.by = true, plain.Cut(plain.Line(s.text), 100), plain.Cut(plain.Line(s.by), 300)
				strays = append(strays, s)
			}
		}
	}
	return strays
}

func groupByRow(batches []*batch, rows int) [][]*tie {
	counts, byRow := make([]int, rows), make([][]*tie, rows)
	for _, b := range batches {
		for i := range b.ties {
			counts[b.ties[i].row]++
		}
	}
	for row, count := range counts {
		byRow[row] = make([]*tie, 0, count)
	}
	for _, b := range batches {
		for i := range b.ties {
			byRow[b.ties[i].row] = append(byRow[b.ties[i].row], &b.ties[i])
		}
	}
	return byRow
}
