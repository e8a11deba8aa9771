package expr

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"cel.dev/cel-go/cel"

	"github.com/dossier/dossier/internal/plain"
)

// Vars holds the variables of one evaluation, in the types of a fact's view.
type Vars = map[string]any

// Budget is the work that one expression, or one mapping over a list, may do.
type Budget struct {
	limit, spent uint64
}

// NewBudget allows ten million steps, or about four for each byte read if that is more: enough
// for several passes over any input, and too few for a pass within a pass over a large one.
func NewBudget(inputBytes int64) *Budget {
	return &Budget{limit: max(10_000_000, uint64(1)<<bits.Len64(uint64(inputBytes)*4))}
}

// Spent reports whether nothing more can be evaluated.
func (b *Budget) Spent() bool { return b.spent > b.limit }

// Eval returns the value of the expression in the types of a view, or a time.Time.
func (p *Program) Eval(vars Vars, budget *Budget) (any, error) {
	plan, ok := p.plans.Load(budget.limit)
	if !ok {
		program, err := p.env.Program(p.checked, cel.CostTracking(tariff{}), cel.CostLimit(budget.limit))
		if err != nil {
			return nil, err
		}
		plan, _ = p.plans.LoadOrStore(budget.limit, program)
	}
	value, details, err := plan.(cel.Program).Eval(vars)
	if details != nil && details.ActualCost() != nil {
		budget.spent += *details.ActualCost()
	}
	switch {
	case budget.Spent(), err != nil && strings.Contains(err.Error(), "cost limit exceeded"):
		return nil, fmt.Errorf("it went past the cost limit of %d steps; sets.contains and distinct() do the work of a loop within a loop", budget.limit)
	case err != nil && strings.Contains(err.Error(), "parsing regexp"): // Go's own words change with the toolchain
		return nil, errors.New("the pattern given to matches() is not a regular expression in RE2 syntax")
	case err != nil:
		return nil, errors.New(plain.Cut(err.Error(), 300))
	}
	return native(value), nil
}
