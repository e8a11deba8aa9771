package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/evidence"
	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/expr"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/report/campaign"
)

// mapCases makes cases of a list in a file of any other shape.
func (u *unit) mapCases(src *source) []try {
	rule := src.slot.spec.Cases
	s, err := u.scope(src, rule.Each, rule.Name, rule.Status, rule.Time, rule.Detail, rule.Covers, rule.Failure, rule.Controls)
	var items []any
	if err == nil {
		items, err = s.evalList(rule.Each)
	}
	faults := 0
	report := func(e *campaign.Expr, at Place, what string, err error) {
		if faults++; src.superseded {
			src.attempt.troubled = true
		} else if faults == 1 {
			u.expressionError(s, e, at, what, err)
		}
	}
	if err != nil {
		report(rule.Each, src.place(0), "the list of cases in "+src.name, err)
		return nil
	}
	s.markRead()
	tries := make([]try, 0, len(items))
	for i, item := range items {
		at := s.placeOfItem(rule.Each, item, i)
		if at.File != src.Path {
			at = src.place(0)
		}
		s.vars[campaign.ElementVariable] = item
		t := try{Case: &fact.Case{Line: at.Line}, src: src, hidden: s.hidden}
		if e, err := s.fillCase(&t, rule); err != nil {
			report(e, at, fmt.Sprintf("`%s` for case %d of %s", plain.Cut(plain.Line(e.Text), 80), i+1, src.name), err)
			if s.budget.Spent() {
				break
			}
			continue
		}
		tries = append(tries, t)
	}
	return tries
}

// placeOfItem returns the line of the i-th element of a list.
func (s *scope) placeOfItem(each *campaign.Expr, item any, i int) Place {
	if access, plainPath := each.Program.Path(); plainPath {
		access.Path = append(slices.Clone(access.Path), i)
		if place, ok := s.locate(access); ok {
			return place
		}
	}
	if place, ok := s.locateElement(item); ok {
		return place
	}
	return s.placeOf(each)
}

// fillCase evaluates one case, and on an error returns the expression at fault.
func (s *scope) fillCase(t *try, rule *campaign.Cases) (_ *campaign.Expr, err error) {
	if t.Name, err = s.evalText(rule.Name); err != nil || t.Name == "" {
		return rule.Name, cmp.Or(err, errors.New("the name is empty"))
	}
	status, err := s.evalText(rule.Status)
	if err != nil {
		return rule.Status, err
	}
	switch word := fact.Status(strings.ToLower(strings.TrimSpace(status))); word {
	case fact.Passed, "true":
		t.Status = fact.Passed
	case fact.Failed, "false":
		t.Status = fact.Failed
	case fact.Skipped:
		t.Status = fact.Skipped
	default:
		return rule.Status, fmt.Errorf("the status is %s, not passed, failed, skipped or a bool", expr.Show(status))
	}
	when, err := s.evalText(rule.Time)
	if err != nil {
		return rule.Time, err
	}
	if when != "" {
		if t.Time, err = evidence.ParseTime(when); err != nil {
			return rule.Time, fmt.Errorf("%s is not a time, or could be read as two", expr.Show(when))
		}
	}
	if rule.Detail != nil {
		detail, err := s.eval(rule.Detail)
		if err != nil {
			return rule.Detail, err
		}
		text, ok := expr.Scalar(detail)
		if !ok {
			text = expr.Show(detail)
		}
		first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
		if t.Message = plain.Cut(first, 300); rest != "" || t.Message != first {
			t.Detail = plain.Cut(text, 4096)
		}
	}
	if rule.Covers == nil && rule.Failure == nil && rule.Controls == nil {
		return nil, nil
	}
	t.tags = &tags{}
	if t.tags.covers, err = s.evalStrings(rule.Covers); err != nil {
		return rule.Covers, err
	}
	if t.tags.failure, err = s.evalStrings(rule.Failure); err != nil {
		return rule.Failure, err
	}
	t.tags.controls, err = s.evalStrings(rule.Controls)
	return rule.Controls, err
}
