package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dossier/dossier/internal/judge/expr"
	"github.com/dossier/dossier/report/campaign"
)

// scope is the variables that some expressions of a unit see.
type scope struct {
	unit   *unit
	own    *source
	asOf   *attempt // if set, the files are those of that earlier attempt
	vars   expr.Vars
	budget *expr.Budget
	bound  map[string][]*source
	places []Place // the files that are read
	hidden bool    // one of them is restricted
}

// unavailable says that an expression reads something absent or corrupt, so it is not evaluated.
type unavailable string

func (why unavailable) Error() string { return string(why) }

// scope binds what the expressions read. If own is given, its name stands for that one file.
func (u *unit) scope(own *source, expressions ...*campaign.Expr) (*scope, error) {
	return (&scope{unit: u, own: own}).bind(expressions...)
}

func (s *scope) bind(expressions ...*campaign.Expr) (*scope, error) {
	s.vars, s.bound = expr.Vars{}, map[string][]*source{}
	digests, size := map[string]any{}, int64(0)
	s.vars[expr.Digests] = digests
	if s.own != nil {
		s.hidden = s.own.restricted
	}
	for _, e := range expressions {
		if e == nil {
			continue
		}
		for _, name := range e.Program.Reads {
			if _, done := s.vars[name]; done || name == campaign.ElementVariable {
				continue
			}
			value, err := s.variable(name)
			if err != nil {
				return nil, err
			}
			s.vars[name] = value
			for _, src := range s.bound[name] {
				size += src.Size
			}
		}
		for _, name := range e.Program.Hashes {
			value, err := s.files(name, func(src *source) (any, bool) { return src.original, true })
			if err != nil {
				return nil, err
			}
			digests[name] = value
		}
	}
	s.budget = expr.NewBudget(size)
	return s, nil
}

func (s *scope) variable(name string) (any, error) {
	u := s.unit
	switch {
	case u.slot(name) != nil:
		return s.files(name, func(src *source) (any, bool) {
			if !src.usable() {
				return nil, false
			}
			return src.reading.view(), true
		})
	case name == campaign.LegVariable:
		return u.leg, nil
	case name == campaign.IdentityVariable:
		s.hidden = s.hidden || u.privateValues
		return u.identityVariable(), nil
	}
	attempts := u.currentAttempts()
	if len(attempts) == 0 {
		// Unlike an optional file, a receipt is not something that a campaign can declare absent.
		return nil, fmt.Errorf("%s has no receipt; run it with %s", u.label(), u.runCommand(""))
	}
	if name == campaign.ReceiptVariable {
		attempts = attempts[len(attempts)-1:]
	}
	var views []any
	for _, a := range attempts {
		views = append(views, a.receipt.View())
		s.uses(a.file)
	}
	if name == campaign.ReceiptVariable {
		return views[0], nil
	}
	return views, nil
}

// files gives one value for a plain path, and a list for a pattern.
func (s *scope) files(name string, value func(*source) (any, bool)) (any, error) {
	slot := s.unit.slot(name)
	var sources []*source
	single := !slot.pattern.wild()
	switch {
	case s.own != nil && s.own.slot == slot:
		sources, single = []*source{s.own}, true
	case s.asOf != nil:
		sources = slot.asOf(s.asOf)
	default:
		sources = slot.live()
	}
	switch {
	case len(sources) == 0:
		return nil, unavailable(slot.pattern.text + " is absent")
	case single && len(sources) > 1:
		return nil, fmt.Errorf("%s is both %s and %s; remove the one that is stale", name, sources[0].name, sources[1].name)
	}
	values := make([]any, len(sources))
	for i, src := range sources {
		var ok bool
		if values[i], ok = value(src); !ok {
			return nil, unavailable(src.name + " is corrupt")
		}
		s.uses(src.stored)
	}
	if s.bound[name] = sources; single {
		return values[0], nil
	}
	return values, nil
}

// markRead notes that a rule which can fail the gate has looked at the files.
func (s *scope) markRead() {
	for name := range s.vars {
		if slot := s.unit.slot(name); slot != nil {
			slot.read = true
		}
	}
}

func (s *scope) uses(f *stored) {
	s.hidden = s.hidden || f.restricted
	s.places = append(s.places, f.place(0))
}

func (u *unit) identityVariable() map[string]any {
	values := map[string]any{}
	for _, name := range u.memberNames() {
		value, ok := u.value(name)
		if !ok {
			continue
		}
		switch kind, _ := u.campaign.KindOf(name); kind {
		case campaign.Bool:
			values[name] = value.Text == "true"
		case campaign.Set:
			var members []any
			_ = json.Unmarshal([]byte(value.Text), &members) // a set is spelled as a JSON list
			values[name] = members
		default:
			values[name] = value.Text
		}
	}
	return values
}

func (s *scope) eval(e *campaign.Expr) (any, error) {
	return e.Program.Eval(s.vars, s.budget)
}

func (s *scope) evalBool(e *campaign.Expr) (bool, error) {
	value, err := s.eval(e)
	truth, ok := value.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("it gives %s, not true or false", expr.Show(value))
	}
	return truth, err
}

func (s *scope) evalList(e *campaign.Expr) ([]any, error) {
	value, err := s.eval(e)
	list, ok := value.([]any)
	if err == nil && !ok {
		err = fmt.Errorf("it gives %s, not a list", expr.Show(value))
	}
	return list, err
}

// evalText evaluates an expression that may be absent; null is "".
func (s *scope) evalText(e *campaign.Expr) (string, error) {
	if e == nil {
		return "", nil
	}
	value, err := s.eval(e)
	text, ok := expr.Scalar(value)
	if err == nil && !ok {
		err = fmt.Errorf("it gives %s, not a single value", expr.Show(value))
	}
	return text, err
}

// evalStrings evaluates an expression that may be absent, and gives a value or a list of them.
func (s *scope) evalStrings(e *campaign.Expr) ([]string, error) {
	if e == nil {
		return nil, nil
	}
	value, err := s.eval(e)
	texts, ok := expr.Strings(value)
	if err == nil && !ok {
		err = fmt.Errorf("it gives %s, not a value or a list of values", expr.Show(value))
	}
	return texts, err
}

// locate returns the line of evidence that an access leads to.
func (s *scope) locate(access expr.Access) (Place, bool) {
	sources, path := s.bound[access.Variable], access.Path
	if len(sources) == 0 {
		return Place{}, false
	}
	src := sources[0]
	if src.slot.pattern.wild() && src != s.own {
		if len(path) == 0 {
			return src.place(0), true
		}
		if i, ok := path[0].(int); ok && i >= 0 && i < len(sources) {
			src, path = sources[i], path[1:]
		}
	}
	if src.reading.parsed == nil {
		return src.place(0), true
	}
	return src.place(src.reading.parsed.Locate(path...)), true
}

// locateElement returns the line of a map that came from one of the files, or of a part of it.
func (s *scope) locateElement(element any, within ...any) (Place, bool) {
	for _, slot := range s.unit.slots {
		for _, src := range s.bound[slot.name] {
			if path, ok := src.reading.pathTo(element); ok {
				return src.place(src.reading.parsed.Locate(slices.Concat(path, within)...)), true
			}
		}
	}
	return Place{}, false
}

// placeOf returns the evidence that an expression starts from, or else its line in the campaign.
func (s *scope) placeOf(e *campaign.Expr) Place {
	if place, ok := s.locate(e.Program.Access()); ok {
		return place
	}
	if len(s.places) > 0 {
		return s.places[0]
	}
	return Place{CampaignPath, e.Line}
}

// quote passes text that may come from the files, unless one is restricted.
func (s *scope) quote(text string) string {
	if s != nil && s.hidden {
		return withheld
	}
	return text
}

// expressionError reports an expression that could not be evaluated. One that reads something absent or corrupt is a gap.
func (u *unit) expressionError(s *scope, e *campaign.Expr, at Place, what string, err error) {
	if why, skipped := errors.AsType[unavailable](err); skipped {
		u.gap("%s: %s was not evaluated, since %s.", u.label(), what, why)
		return
	}
	u.flawed = true
	u.find(CheckError, at, "%s could not be evaluated: %s", what, s.quote(err.Error())).
		fix("correct the evidence or the expression at campaign.yaml:%d; `dossier eval --gate %s EXPR` tries one on the files", e.Line, u.spec.ID)
}
