package report

import (
	"slices"

	"github.com/dossier/dossier/internal/judge/expr"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// Evaluation is the value of an expression for one gate or leg.
type Evaluation struct {
	Leg      string `json:"leg,omitempty"`
	Value    any    `json:"value"`
	Compared string `json:"compared,omitempty"` // for false, the values that were compared
}

// Eval evaluates an expression as a check of the gate would be, for each of its legs or for the one named.
func Eval(in Input, gate, leg, expression string) ([]Evaluation, error) {
	j, err := prepare(in)
	if err != nil {
		return nil, err
	}
	spec := j.campaign.Gate(gate)
	if spec == nil {
		var ids []string
		for _, g := range j.campaign.Gates {
			ids = append(ids, g.ID)
		}
		return nil, problem.New("%q is not a gate of the campaign", gate).Hint("%s", words.Suggest(gate, ids))
	}
	if legs := legsOf(spec); leg != "" && !slices.Contains(legs, leg) {
		return nil, problem.New("%q is not a leg of %s", leg, gate).Hint("%s", words.Suggest(leg, slices.DeleteFunc(legs, func(l string) bool { return l == "" })))
	}
	program, err := expr.Compile(expression, append(spec.Variables(), campaign.IdentityVariable))
	if err != nil {
		return nil, err
	}
	for _, name := range program.Hashes {
		if _, ok := spec.Files.Get(name); !ok {
			return nil, problem.New("%q is not a file of gate %s", name, gate).Hint("%s", words.Suggest(name, spec.Files.Names()))
		}
	}
	var results []Evaluation
	for _, u := range j.unitsOf(gate) {
		if leg != "" && u.leg != leg {
			continue
		}
		result, e := Evaluation{Leg: u.leg}, &campaign.Expr{Text: expression, Program: program}
		s, err := u.scope(nil, e)
		if err == nil {
			result.Value, err = s.eval(e)
		}
		if err != nil {
			return nil, problem.New("the expression could not be evaluated for %s: %w", u.label(), err).
				Hint("evaluate a variable alone to see what it holds: %s", words.List(spec.Variables(), 20))
		}
		if result.Value == false {
			result.Compared = showTerms(program.Explain(s.vars, s.budget))
		}
		results = append(results, result)
	}
	return results, j.ioErr
}
