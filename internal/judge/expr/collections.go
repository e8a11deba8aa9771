package expr

import (
	"regexp"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/parser"
)

// expandGroupBy makes list.groupBy(e, KEY) a map from each key to its elements, in their order.
func expandGroupBy(helper cel.MacroExprFactory, list ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	pair := helper.NewList(args[1], helper.Copy(args[0]))
	pairs, err := parser.MakeMap(helper, list, []ast.Expr{args[0], pair})
	if err != nil {
		return nil, err
	}
	return helper.NewCall("@group", pairs), nil
}

func group(pairs ref.Val) ref.Val {
	groups := map[string][]ref.Val{}
	for _, pair := range elements(pairs.(traits.Lister)) {
		parts := elements(pair.(traits.Lister))
		key, ok := Scalar(native(parts[0]))
		if !ok {
			return types.NewErr("groupBy needs a single value as its key, not %s", parts[0].Type().TypeName())
		}
		groups[key] = append(groups[key], parts[1])
	}
	lists := make(map[ref.Val]ref.Val, len(groups))
	for key, members := range groups {
		lists[types.String(key)] = types.NewRefValList(types.DefaultTypeAdapter, members)
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, lists)
}

// found is what fields() gives, with the work that it took.
type found struct {
	traits.Lister
	cost uint64
}

// fields returns {path, value, parent} for each single value, at any depth, whose path matches
// the pattern. A path is the keys that lead to the value, joined by dots.
func fields(root, pattern ref.Val) ref.Val {
	text, _ := pattern.(types.String)
	rule, err := regexp.Compile(string(text))
	if err != nil || pattern.Type() != types.StringType {
		return types.NewErr("the pattern given to fields() is not a regular expression in RE2 syntax")
	}
	var list []ref.Val
	var cost uint64
	matches := map[string]bool{}
	var walk func(path string, value, parent ref.Val)
	walk = func(path string, value, parent ref.Val) {
		if cost += 1 + uint64(len(path))/32; cost > longestString {
			return
		}
		switch v := value.(type) {
		case traits.Mapper:
			if path != "" {
				path += "."
			}
			for _, key := range elements(ordered(v).(traits.Mapper)) {
				name, _ := Scalar(native(key))
				walk(path+name, v.Get(key), v)
			}
		case traits.Lister:
			for _, item := range elements(v) {
				walk(path, item, parent)
			}
		default:
			match, seen := matches[path]
			if !seen {
				match = rule.MatchString(path)
				matches[path], cost = match, cost+uint64(len(path))
			}
			if match {
				list = append(list, types.NewRefValMap(types.DefaultTypeAdapter, map[ref.Val]ref.Val{
					types.String("path"): types.String(path), types.String("value"): value, types.String("parent"): parent,
				}))
			}
		}
	}
	if walk("", root, types.NullValue); cost > longestString {
		return types.NewErr("the value given to fields() is too large")
	}
	return found{types.NewRefValList(types.DefaultTypeAdapter, list), cost}
}
