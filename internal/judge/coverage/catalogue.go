// Package coverage makes the matrix of published capabilities: its rows before the gates have results, and its cells after.
package coverage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/expr"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// Read makes a row of each published capability. It gives nil if the campaign has no catalogue, or that cannot be read.
func Read(rule *campaign.Coverage, e *read.Evidence, notes *finding.Notes) []record.Row {
	if rule == nil {
		return nil
	}
	at := record.InCampaign(rule.Line)
	var from *read.Leg
	var rows []record.Row
	for _, l := range e.LegsOf(rule.Catalogue.Gate.Text) {
		switch own := catalogue(l, &rule.Catalogue, notes.On(l.Leg)); {
		case own == nil:
		case from == nil:
			from, rows = l, own
		case !slices.EqualFunc(own, rows, func(a, b record.Row) bool { return a.Key == b.Key }):
			notes.On(l.Leg).Find(finding.CoverageMismatch, at, "the catalogue of %s differs from that of %s", l.Label(), from.Label())
		}
	}
	switch {
	case from == nil:
		notes.Gap(finding.GapCoverageUnread, "Which capabilities were tested is not known: their list in gate %s could not be read.", rule.Catalogue.Gate.Text)
	case rule.Count != nil && *rule.Count != len(rows):
		if len(rows) > 0 {
			at = record.Place{File: rows[0].Source.File}
		}
		notes.On(from.Leg).Find(finding.CoverageMismatch, at, "the catalogue has %s, and coverage.count is %d", words.Count(len(rows), "row"), *rule.Count)
	}
	return rows
}

func catalogue(l *read.Leg, rule *campaign.Catalogue, notes finding.LegNotes) []record.Row {
	if l.Absent != "" {
		return nil
	}
	s, err := l.Bind(read.Binding{}, campaign.CatalogueExpressions(rule)...)
	var items []any
	if err == nil && s.Hidden {
		err = errors.New("the matrix would publish a restricted file")
	}
	if err == nil {
		items, err = s.List(rule.Each)
	}
	if err != nil {
		l.NotEvaluated(notes, s, rule.Each, record.InCampaign(rule.Each.Line), "the coverage catalogue", err)
		return nil
	}
	rows, keys := make([]record.Row, len(items)), map[string]bool{}
	for i, item := range items {
		row := &rows[i]
		s.SetElement(item)
		row.Source = s.PlaceOfItem(rule.Each, item, i)
		if e, err := fillRow(s, row, rule); err != nil {
			l.NotEvaluated(notes, s, e, row.Source, fmt.Sprintf("`%s` for row %d of the catalogue", e.Text, i+1), err)
			return nil
		}
		switch {
		case row.ID == "" || row.Key == "":
			notes.Find(finding.CoverageMismatch, row.Source, "row %d of the catalogue has no identifier or no key", i+1)
		case keys[row.Key]:
			notes.Find(finding.CoverageMismatch, row.Source, "the catalogue has the key %s twice", row.Key)
		}
		keys[row.Key] = true
		for _, field := range rule.Contract {
			if row.Contract[field.Name] == "" {
				notes.Find(finding.CoverageMismatch, row.Source, "the row %s has no %s", row.ID, field.Name)
			}
		}
	}
	return rows
}

func fillRow(s *read.Scope, row *record.Row, rule *campaign.Catalogue) (_ *campaign.Expr, err error) {
	if row.ID, err = s.Text(rule.ID); err != nil {
		return rule.ID, err
	}
	if row.Key, err = s.Text(cmp.Or(rule.Key, rule.ID)); err != nil {
		return rule.Key, err
	}
	row.Contract = map[string]string{}
	for _, field := range rule.Contract {
		value, err := s.Eval(field.Value)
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
