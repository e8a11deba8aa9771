package coverage

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// Fill gives each cell its result, and publishes every unobserved row as a gap. The record has its
// gates and reviews by now.
func Fill(rows []record.Row, out *record.Record, outcomes []*gate.Outcome, isRequirement func(string) bool, notes *finding.Notes) record.Coverage {
	matrix := record.Coverage{Rows: record.OrEmpty(slices.Clone(rows))}
	if rows == nil {
		return matrix
	}
	byKey, keys, gates := map[string]*record.Row{}, []string(nil), map[string]*record.Gate{}
	for _, g := range out.Gates {
		gates[g.ID] = g
	}
	for i := range matrix.Rows {
		row := &matrix.Rows[i]
		row.Gates, row.Evidence = map[string]record.Result{}, map[string][]record.Cover{}
		for _, g := range out.Gates {
			row.Gates[g.ID] = record.NotRun
		}
		byKey[row.Key], keys = row, append(keys, row.Key)
		matrix.KeyedApart = matrix.KeyedApart || row.Key != row.ID
	}
	for _, outcome := range outcomes {
		fillCells(outcome, gates[outcome.Leg.Gate.ID], byKey, keys, isRequirement, notes.On(outcome.Leg.Leg))
	}
	var unobserved []string
	for i := range matrix.Rows {
		row := &matrix.Rows[i]
		row.Failures, row.Controls, row.Decision = record.SortedSet(row.Failures), record.SortedSet(row.Controls), decisionOn(row, out)
		if !row.Observed {
			unobserved = append(unobserved, row.Key)
		}
	}
	if len(unobserved) > 0 {
		notes.Gap(finding.GapCoverageUnobserved, "Not tested in a required gate that passed, %d of the %s: %s.", len(unobserved), words.Count(len(rows), "capability"), words.List(unobserved, 200))
	}
	for _, decision := range out.Release.Decisions {
		if !slices.ContainsFunc(rows, func(row record.Row) bool {
			return campaign.NameMatches(decision.Name, row.Key) || decision.Name == row.ID
		}) {
			notes.Add(nil, finding.CoverageMismatch, record.InRelease(decision.Line), "the decision on %s names no row of the catalogue", decision.Name).
				Hint("use a row's key, or remove the decision")
		}
	}
	return matrix
}

func fillCells(outcome *gate.Outcome, g *record.Gate, byKey map[string]*record.Row, keys []string, isRequirement func(string) bool, notes finding.LegNotes) {
	unknown := map[string]bool{}
	for _, c := range outcome.Covers {
		for _, key := range c.Covers {
			row := byKey[key]
			if row == nil && !unknown[key] && !isRequirement(key) {
				unknown[key] = true
				unknownRow(c, key, keys, notes)
			}
			if row == nil || !c.Counts {
				continue
			}
			row.Gates[g.ID] = g.Result
			row.Observed = row.Observed || g.Result == record.Passed && !g.Excluded
			if cell := row.Evidence[g.ID]; len(cell) == 0 || cell[len(cell)-1].Name != c.Name {
				row.Evidence[g.ID] = append(cell, c.Cover)
			}
			if !c.Hidden && g.Result == record.Passed {
				row.Failures, row.Controls = append(row.Failures, c.Failure...), append(row.Controls, c.Controls...)
			}
		}
	}
}

func unknownRow(c gate.Cover, key string, keys []string, notes finding.LegNotes) {
	if c.Hidden {
		key = "a withheld name"
	}
	f := notes.Find(finding.CoverageMismatch, c.Place, "%s covers %s, which is not in the catalogue", c.Name, key)
	if closest := notes.Closest(key, func() []string { return keys }); closest != "" && !c.Hidden {
		f.Hint("if %s is meant, correct `covers`; otherwise publish the capability in the catalogue", closest)
	}
}

func decisionOn(row *record.Row, out *record.Record) (decided record.RowDecision) {
	decision, ok := out.Release.Decisions.Get(row.ID)
	if !ok {
		decision, ok = campaign.Lookup(out.Release.Decisions, row.Key)
	}
	if ok {
		decided = record.RowDecision{Scope: decision.Scope, Limitation: decision.Limitation, Owner: decision.Owner}
	}
	var reviewers []string
	for _, review := range out.Reviews {
		if review.Counted && review.Decision.Decision == record.Accept {
			reviewers = append(reviewers, review.Reviewer)
			if decided.Time == nil || review.Time.After(*decided.Time) {
				decided.Time = &review.Time
			}
		}
	}
	decided.Reviewer = strings.Join(record.SortedSet(reviewers), ", ")
	return decided
}
