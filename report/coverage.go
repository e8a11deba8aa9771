package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/expr"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// cover is a case or check that names coverage rows.
type cover struct {
	Cover
	tags
	check  *Check // nil for a case
	counts bool   // for a case: it ran and is not waived
	hidden bool
}

func (u *unit) coverWith(t try, c *Case, hidden bool) {
	// A failure that a pass followed covers nothing: the pass names its own rows.
	counts := c.Status != fact.Skipped && (t.Status == fact.Passed || t.Status == c.Status) && !c.Waived
	u.covers = append(u.covers, cover{Cover: Cover{Name: c.Name, Place: t.src.place(t.Line)}, tags: *t.tags, counts: counts, hidden: hidden})
}

// readCatalogue makes a row of each published capability.
func (j *judge) readCatalogue() {
	rule := j.campaign.Coverage
	if rule == nil {
		return
	}
	at := Place{CampaignPath, rule.Line}
	var from *unit
	for _, u := range j.unitsOf(rule.Catalogue.Gate.Text) {
		rows, ok := u.catalogue(&rule.Catalogue)
		switch {
		case !ok:
		case from == nil:
			from, j.record.Coverage.Rows, j.catalogued = u, rows, true
		case !slices.EqualFunc(rows, j.record.Coverage.Rows, func(a, b Row) bool { return a.Key == b.Key }):
			u.find(CoverageMismatch, at, "the catalogue of %s differs from that of %s", u.label(), from.label())
		}
	}
	if from == nil {
		j.gaps = append(j.gaps, Statement{Text: "There is no coverage matrix: the catalogue in gate " + rule.Catalogue.Gate.Text + " could not be read."})
		return
	}
	rows := j.record.Coverage.Rows
	if rule.Count != nil && *rule.Count != len(rows) {
		if len(rows) > 0 {
			at = Place{File: rows[0].Source.File}
		}
		from.find(CoverageMismatch, at, "the catalogue has %s, and coverage.count is %d", words.Count(len(rows), "row"), *rule.Count)
	}
}

func (u *unit) catalogue(rule *campaign.Catalogue) ([]Row, bool) {
	if !u.current {
		return nil, false
	}
	expressions := []*campaign.Expr{rule.Each, rule.ID, rule.Key}
	for _, field := range rule.Contract {
		expressions = append(expressions, field.Value)
	}
	s, err := u.scope(nil, expressions...)
	var items []any
	if err == nil && s.hidden {
		err = errors.New("the matrix would publish a restricted file")
	}
	if err == nil {
		items, err = s.evalList(rule.Each)
	}
	if err != nil {
		u.expressionError(s, rule.Each, Place{CampaignPath, rule.Each.Line}, "the coverage catalogue", err)
		return nil, false
	}
	rows, keys := make([]Row, len(items)), map[string]bool{}
	for i, item := range items {
		row := &rows[i]
		s.vars[campaign.ElementVariable] = item
		row.Source = s.placeOfItem(rule.Each, item, i)
		if e, err := s.fillRow(row, rule); err != nil {
			u.expressionError(s, e, row.Source, fmt.Sprintf("`%s` for row %d of the catalogue", e.Text, i+1), err)
			return nil, false
		}
		switch {
		case row.ID == "" || row.Key == "":
			u.find(CoverageMismatch, row.Source, "row %d of the catalogue has no identifier or no key", i+1)
		case keys[row.Key]:
			u.find(CoverageMismatch, row.Source, "the catalogue has the key %s twice", row.Key)
		}
		keys[row.Key] = true
		for _, field := range rule.Contract {
			if row.Contract[field.Name] == "" {
				u.find(CoverageMismatch, row.Source, "the row %s has no %s", row.ID, field.Name)
			}
		}
	}
	return rows, true
}

func (s *scope) fillRow(row *Row, rule *campaign.Catalogue) (_ *campaign.Expr, err error) {
	if row.ID, err = s.evalText(rule.ID); err != nil {
		return rule.ID, err
	}
	if row.Key, err = s.evalText(cmp.Or(rule.Key, rule.ID)); err != nil {
		return rule.Key, err
	}
	row.Contract = map[string]string{}
	for _, field := range rule.Contract {
		value, err := s.eval(field.Value)
		if err != nil {
			return field.Value, err
		}
		texts, flat := expr.Strings(value)
		if row.Contract[field.Name] = strings.Join(texts, ", "); !flat && expr.Show(value) != "{}" {
			row.Contract[field.Name] = expr.Show(value)
		}
	}
	return nil, nil
}

// fillCoverage gives each cell its result, and publishes every unobserved row as a gap.
func (j *judge) fillCoverage() {
	if !j.catalogued {
		return
	}
	coverage := &j.record.Coverage
	byKey, keys := map[string]*Row{}, []string(nil)
	for i := range coverage.Rows {
		row := &coverage.Rows[i]
		row.Gates, row.Evidence = map[string]Result{}, map[string][]Cover{}
		for _, gate := range j.record.Gates {
			row.Gates[gate.ID] = NotRun
		}
		byKey[row.Key], keys = row, append(keys, row.Key)
		coverage.KeyedApart = coverage.KeyedApart || row.Key != row.ID
	}
	for _, u := range j.running() {
		u.fillCells(byKey, keys)
	}
	var unobserved []string
	for i := range coverage.Rows {
		row := &coverage.Rows[i]
		row.Failures, row.Controls, row.Decision = sortedSet(row.Failures), sortedSet(row.Controls), j.decisionOn(row)
		if !row.Observed {
			unobserved = append(unobserved, row.Key)
		}
	}
	if len(unobserved) > 0 {
		j.gaps = append(j.gaps, Statement{Text: fmt.Sprintf("No claimed gate that passed observed %d of the %s: %s.",
			len(unobserved), words.Count(len(coverage.Rows), "coverage row"), words.List(unobserved, 200))})
	}
	for _, decision := range j.release.Decisions {
		if !slices.ContainsFunc(coverage.Rows, func(row Row) bool { return nameMatches(decision.Name, row.Key) || decision.Name == row.ID }) {
			j.findFor(nil, CoverageMismatch, Place{ReleasePath, decision.Line}, "the decision on %s names no row of the catalogue", decision.Name).
				fix("use a row's key, or remove the decision")
		}
	}
}

func (u *unit) fillCells(byKey map[string]*Row, keys []string) {
	unknown := map[string]bool{}
	for _, c := range u.covers {
		for _, key := range c.covers {
			row := byKey[key]
			if row == nil {
				if !unknown[key] {
					unknown[key] = true
					u.unknownRow(c, key, keys)
				}
				continue
			}
			if !c.counts && (c.check == nil || c.check.Outcome != True) {
				continue
			}
			id := u.spec.ID
			row.Gates[id] = u.gate.Result
			row.Observed = row.Observed || u.gate.Result == Passed && !u.gate.Excluded
			if cell := row.Evidence[id]; len(cell) == 0 || cell[len(cell)-1].Name != c.Name {
				row.Evidence[id] = append(cell, c.Cover)
			}
			if !c.hidden && u.gate.Result == Passed {
				row.Failures, row.Controls = append(row.Failures, c.failure...), append(row.Controls, c.controls...)
			}
		}
	}
}

func (u *unit) unknownRow(c cover, key string, keys []string) {
	if c.hidden {
		key = "a withheld name"
	}
	f := u.find(CoverageMismatch, c.Place, "%s covers %s, which is not in the catalogue", c.Name, key)
	if closest := u.closest(key, func() []string { return keys }); closest != "" && !c.hidden {
		f.fix("if %s is meant, correct `covers`; otherwise publish the capability in the catalogue", closest)
	}
}

func (j *judge) decisionOn(row *Row) RowDecision {
	var out RowDecision
	decision, ok := j.release.Decisions.Get(row.ID)
	if !ok {
		decision, ok = lookup(j.release.Decisions, row.Key)
	}
	if ok {
		out = RowDecision{Scope: decision.Scope, Limitation: decision.Limitation, Owner: decision.Owner}
	}
	var reviewers []string
	for _, review := range j.record.Reviews {
		if review.Counted && review.Decision.Decision == accept {
			reviewers = append(reviewers, review.Reviewer)
			if out.Time == nil || review.Time.After(*out.Time) {
				out.Time = &review.Time
			}
		}
	}
	out.Reviewer = strings.Join(sortedSet(reviewers), ", ")
	return out
}
