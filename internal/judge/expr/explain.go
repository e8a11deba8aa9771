package expr

import (
	"reflect"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
	"cel.dev/cel-go/parser"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/plain"
)

// Term is a part of an expression with the value that it had.
type Term struct {
	Text  string
	Value any
	Access
	// Element is set when Variable belongs to an all() macro: it is the element that failed.
	Element any
}

// Access is a variable and the keys (strings) and indexes (ints) that lead from it to a value.
type Access struct {
	Variable string
	Path     []any
}

type term struct {
	id     int64
	text   string
	access Access
	exact  bool  // the term is the access itself, not a function of it
	over   int64 // the list of the all() whose variable this term reads, or 0
}

// Access returns the first access in the expression.
func (p *Program) Access() Access {
	for _, t := range p.terms {
		if t.access.Variable != "" && t.over == 0 {
			return t.access
		}
	}
	if len(p.Reads) > 0 {
		return Access{Variable: p.Reads[0]}
	}
	return Access{}
}

// Path returns the access that the whole expression is, if it is no more than that.
func (p *Program) Path() (Access, bool) { return accessOf(p.checked.NativeRep().Expr()) }

// Explain evaluates again and returns the values that were compared.
// Inside all(), they are those of the first element that failed.
func (p *Program) Explain(vars Vars, budget *Budget) []Term {
	plan, err := p.env.Program(p.checked, cel.EvalOptions(cel.OptTrackState), cel.CostTracking(tariff{}), cel.CostLimit(budget.limit))
	if err != nil {
		return nil
	}
	_, details, _ := plan.Eval(vars)
	if details == nil {
		return nil
	}
	var terms []Term
	for _, t := range p.terms {
		value, ok := valueOf(details.State(), t.id)
		if !ok || slices.ContainsFunc(terms, func(seen Term) bool { return seen.Text == t.text }) {
			continue
		}
		terms = append(terms, Term{Text: t.text, Value: value, Access: t.access, Element: p.element(details.State(), t.over)})
	}
	return terms
}

func valueOf(state interpreter.EvalState, id int64) (any, bool) {
	value, ok := state.Value(id)
	if !ok || value == nil || types.IsUnknownOrError(value) {
		return nil, false
	}
	return native(value), true
}

// element finds the element at which an all() stopped: the first that has the values last seen.
func (p *Program) element(state interpreter.EvalState, over int64) any {
	value, _ := valueOf(state, over)
	list, _ := value.([]any)
	var tests []func(any) bool
	for _, t := range p.terms {
		if seen, ok := valueOf(state, t.id); ok && t.over == over && t.exact {
			tests = append(tests, func(item any) bool { return reflect.DeepEqual(follow(item, t.access.Path), seen) })
		}
	}
	for _, item := range list {
		if len(tests) > 0 && !slices.ContainsFunc(tests, func(test func(any) bool) bool { return !test(item) }) {
			return item
		}
	}
	return nil
}

func follow(v any, path []any) any {
	for _, step := range path {
		list, _ := v.([]any)
		fields, _ := fact.Resolve(v).(map[string]any)
		switch step := step.(type) {
		case string:
			v = fields[step]
		case int:
			if step < 0 || step >= len(list) {
				return nil
			}
			v = list[step]
		}
	}
	return v
}

var connectives = []string{operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Conditional}

// findTerms picks the parts worth showing: the operands of each comparison that are not constants.
func findTerms(tree *ast.AST) []term {
	var terms []term
	loops := map[string]int64{}
	var operand, condition func(e ast.Expr)
	operand = func(e ast.Expr) {
		if e.Kind() == ast.CallKind && e.AsCall().FunctionName() == operators.Add {
			for _, part := range e.AsCall().Args() {
				operand(part)
			}
			return
		}
		text, err := parser.Unparse(e, tree.SourceInfo())
		if err != nil || constant(e) {
			return
		}
		t := term{id: e.ID(), text: plain.Cut(strings.Join(strings.Fields(text), " "), 100)}
		t.access, t.exact = accessOf(e)
		t.over = loops[t.access.Variable]
		terms = append(terms, t)
	}
	condition = func(e ast.Expr) {
		if macro, ok := tree.SourceInfo().GetMacroCall(e.ID()); ok && macro.AsCall().FunctionName() == operators.All {
			loop := e.AsComprehension()
			loops[loop.IterVar()] = loop.IterRange().ID()
			condition(loop.LoopStep().AsCall().Args()[1])
			return
		}
		if _, isAccess := accessOf(e); isAccess || e.Kind() != ast.CallKind {
			operand(e)
			return
		}
		for _, part := range operands(e.AsCall()) {
			if slices.Contains(connectives, e.AsCall().FunctionName()) {
				condition(part)
			} else {
				operand(part)
			}
		}
	}
	condition(tree.Expr())
	// Beside size(list), the list itself says what was found.
	for _, t := range slices.Clone(terms) {
		ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
			if e.ID() == t.id && e.Kind() == ast.CallKind && e.AsCall().FunctionName() == "size" {
				operand(operands(e.AsCall())[0])
			}
		}))
	}
	return terms
}

func constant(e ast.Expr) bool {
	free := true
	ast.PreOrderVisit(e, ast.NewExprVisitor(func(e ast.Expr) {
		free = free && e.Kind() != ast.IdentKind && (e.Kind() != ast.CallKind || e.AsCall().FunctionName() != digestFunction)
	}))
	return free
}

// accessOf returns the access that e starts from, and whether e is that access and no more.
func accessOf(e ast.Expr) (access Access, exact bool) {
	var step any
	switch e.Kind() {
	case ast.IdentKind:
		return Access{Variable: e.AsIdent()}, true
	case ast.ComprehensionKind:
		access, _ = accessOf(e.AsComprehension().IterRange())
		return access, false
	case ast.SelectKind:
		access, exact = accessOf(e.AsSelect().Operand())
		if !e.AsSelect().IsTestOnly() {
			step = e.AsSelect().FieldName()
		}
	case ast.CallKind:
		parts := operands(e.AsCall())
		if len(parts) == 0 {
			return Access{}, false
		}
		access, exact = accessOf(parts[0])
		if name := e.AsCall().FunctionName(); name == operators.Index || name == operators.OptIndex || name == operators.OptSelect {
			switch key := parts[1].AsLiteral().(type) {
			case types.String:
				step = string(key)
			case types.Int:
				step = int(key)
			}
		}
	}
	if !exact || step == nil {
		return access, false
	}
	access.Path = append(access.Path, step)
	return access, true
}
