package expr

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// substitutes are our versions of functions that are silent about an ambiguity, take quadratic
// time, or can fill memory before they are charged for it.
var substitutes = map[string]string{
	operators.Equals:    "@equals",
	operators.NotEquals: "@differs",
	"distinct":          "@distinct",
	"replace":           "@replace",
	"sets.contains":     "@contains",
	"sets.equivalent":   "@equivalent",
	"sets.intersects":   "@intersects",
}

// harden rewrites a checked expression. Nodes keep their IDs, so that terms can still be looked up.
func harden(tree *ast.AST) {
	factory, next := ast.NewExprFactory(), ast.MaxID(tree)
	newID := func() int64 { next++; return next }
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		become := func(function string, args ...ast.Expr) {
			delete(tree.ReferenceMap(), e.ID())
			e.SetKindCase(factory.NewCall(e.ID(), function, args...))
		}
		switch e.Kind() {
		case ast.ComprehensionKind:
			loop := e.AsComprehension()
			if loop.IterRange().Kind() == ast.ListKind {
				return
			}
			e.SetKindCase(factory.NewComprehensionTwoVar(e.ID(), factory.NewCall(newID(), "@ordered", loop.IterRange()),
				loop.IterVar(), loop.IterVar2(), loop.AccuVar(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()))
		case ast.CallKind:
			call := e.AsCall()
			switch name := call.FunctionName(); {
			case name == digestFunction:
				become(operators.Index, factory.NewIdent(newID(), Digests), call.Args()[0])
			case substitutes[name] != "":
				become(substitutes[name], operands(call)...)
			case name == operators.Add && call.Args()[0].AsIdent() != factory.AccuIdentName():
				become("@bounded", factory.NewCall(newID(), operators.Add, call.Args()...))
			}
		}
	}))
}

func operands(call ast.CallExpr) []ast.Expr {
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.Args()
}
