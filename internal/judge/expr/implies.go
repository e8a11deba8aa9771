package expr

import (
	"cmp"
	"slices"
	"time"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"
)

// Implies reports whether b is sure to be true whenever a is. It goes by their form alone: a
// further condition, or a tighter bound on the same value. Where it cannot tell, it says no.
func Implies(a, b string) bool {
	const longest = 4096 // the search is quadratic in the number of conditions
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true))
	if err != nil || len(a) > longest || len(b) > longest {
		return false
	}
	var trees [2]ast.Expr
	for i, text := range []string{a, b} {
		tree, issues := p.Parse(common.NewTextSource(text))
		if len(issues.GetErrors()) > 0 {
			return false
		}
		trees[i] = tree.Expr()
	}
	return implication{}.holds(trees[0], trees[1])
}

// implication remembers its answers by the IDs of the two parts.
type implication map[[2]int64]bool

func (known implication) holds(a, b ast.Expr) bool {
	key := [2]int64{a.ID(), b.ID()}
	if _, done := known[key]; !done {
		known[key] = known.decide(a, b)
	}
	return known[key]
}

func (known implication) decide(a, b ast.Expr) bool {
	x, y := a.AsCall(), b.AsCall()
	givesB := func(part ast.Expr) bool { return known.holds(part, b) }
	followsFromA := func(part ast.Expr) bool { return known.holds(a, part) }
	switch {
	case y.FunctionName() == operators.LogicalAnd:
		return followsFromA(y.Args()[0]) && followsFromA(y.Args()[1])
	case x.FunctionName() == operators.LogicalOr:
		return givesB(x.Args()[0]) && givesB(x.Args()[1])
	case x.FunctionName() == operators.LogicalAnd && slices.ContainsFunc(x.Args(), givesB),
		y.FunctionName() == operators.LogicalOr && slices.ContainsFunc(y.Args(), followsFromA), same(a, b):
		return true
	case x.FunctionName() == y.FunctionName() && slices.Contains([]string{operators.All, operators.Exists}, x.FunctionName()):
		return len(x.Args()) == 2 && len(y.Args()) == 2 && same(x.Target(), y.Target()) && same(x.Args()[0], y.Args()[0]) &&
			known.holds(x.Args()[1], y.Args()[1])
	}
	return boundOf(x).within(boundOf(y))
}

func same(a, b ast.Expr) bool {
	x, errX := parser.Unparse(a, nil)
	y, errY := parser.Unparse(b, nil)
	return errX == nil && errY == nil && x == y
}

// bound is a comparison of a value with a number or a duration.
type bound struct {
	value  ast.Expr // nil: it is no such comparison
	side   int      // +1: the value lies above the limit; -1: below it; 0: at it
	strict bool
	limit  float64
}

func boundOf(call ast.CallExpr) bound {
	b, ok := map[string]bound{
		operators.Greater: {side: 1, strict: true}, operators.GreaterEquals: {side: 1},
		operators.Less: {side: -1, strict: true}, operators.LessEquals: {side: -1}, operators.Equals: {},
	}[call.FunctionName()]
	if !ok {
		return bound{}
	}
	if b.limit, ok = number(call.Args()[1]); ok {
		b.value = call.Args()[0]
	} else if b.limit, ok = number(call.Args()[0]); ok {
		b.value, b.side = call.Args()[1], -b.side
	}
	return b
}

func (b bound) within(other bound) bool {
	if b.value == nil || other.value == nil || other.side == 0 || b.side == -other.side || !same(b.value, other.value) {
		return false
	}
	margin := cmp.Compare(b.limit, other.limit) * other.side
	return margin > 0 || margin == 0 && (b.strict || !other.strict)
}

func number(e ast.Expr) (float64, bool) {
	if call := e.AsCall(); call.FunctionName() == "duration" && len(call.Args()) == 1 {
		text, _ := stringLiteral(call.Args()[0])
		d, err := time.ParseDuration(text)
		return d.Seconds(), err == nil
	}
	switch n := e.AsLiteral().(type) {
	case types.Int:
		return float64(n), n > -1<<53 && n < 1<<53
	case types.Double:
		return float64(n), true
	}
	return 0, false
}
