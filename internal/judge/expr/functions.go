package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/dossier/dossier/internal/evidence"
)

const (
	digestFunction = "sha256"
	longestString  = 128 << 20
	longestList    = 10_000_000
)

func functions() []cel.EnvOption {
	one, two := []*cel.Type{cel.DynType}, []*cel.Type{cel.DynType, cel.DynType}
	unary := func(name string, do func(ref.Val) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.Overload(name+"_1", one, cel.DynType), cel.SingletonUnaryBinding(do))
	}
	binary := func(name string, do func(a, b ref.Val) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.Overload(name+"_2", two, cel.DynType), cel.SingletonBinaryBinding(do))
	}
	return []cel.EnvOption{
		cel.Function(digestFunction, cel.Overload("sha256_name", []*cel.Type{cel.StringType}, cel.DynType)),
		cel.Function("time", cel.Overload("time_any", one, cel.TimestampType), cel.SingletonUnaryBinding(readTime)),
		cel.Function("@replace", cel.Overload("@replace_n", one, cel.DynType), cel.SingletonFunctionBinding(replace)),
		cel.Macros(cel.ReceiverMacro("groupBy", 2, expandGroupBy)),
		unary("@group", group),
		binary("fields", fields),
		unary("@ordered", ordered),
		unary("@bounded", bounded),
		unary("@distinct", distinct),
		binary("@equals", func(a, b ref.Val) ref.Val { return compare(a, b, true) }),
		binary("@differs", func(a, b ref.Val) ref.Val { return compare(a, b, false) }),
		binary("@contains", onSets(func(_, b, both int) bool { return both == b })),
		binary("@equivalent", onSets(func(a, b, both int) bool { return both == max(a, b) })),
		binary("@intersects", onSets(func(_, _, both int) bool { return both > 0 })),
	}
}

func readTime(v ref.Val) ref.Val {
	text, _ := Scalar(native(v))
	t, err := evidence.ParseTime(text)
	if err != nil {
		return types.NewErr("%s is not a time", Show(native(v)))
	}
	return types.Timestamp{Time: t.UTC()}
}

// compare is == and !=, but for one case: plain CEL finds "0" != 0 true, and the check passes.
func compare(a, b ref.Val, wantEqual bool) ref.Val {
	if spells(a, b) || spells(b, a) {
		return types.NewErr("%s and %s differ only in that one is text; convert one with string(), int() or bool()", Show(native(a)), Show(native(b)))
	}
	return types.Bool((types.Equal(a, b) == types.True) == wantEqual)
}

func spells(text, value ref.Val) bool {
	s, ok := text.(types.String)
	if !ok {
		return false
	}
	switch value.(type) {
	case types.Bool, types.Int, types.Uint, types.Double:
		spelling, _ := Scalar(native(value))
		return strings.EqualFold(strings.TrimSpace(string(s)), spelling)
	}
	return false
}

// sortedMap iterates in the order of its keys, where a Go map would differ from run to run.
type sortedMap struct {
	traits.Mapper
	keys traits.Lister
}

func (m sortedMap) Iterator() traits.Iterator { return m.keys.Iterator() }

func ordered(v ref.Val) ref.Val {
	m, ok := v.(traits.Mapper)
	if !ok {
		return v
	}
	keys := elements(m)
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if x, ok := a.(types.String); ok {
			if y, ok := b.(types.String); ok {
				return strings.Compare(string(x), string(y))
			}
		}
		return strings.Compare(fingerprint(a), fingerprint(b))
	})
	return sortedMap{m, types.NewRefValList(types.DefaultTypeAdapter, keys)}
}

func bounded(v ref.Val) ref.Val {
	if _, isList := v.(traits.Lister); isList && size(v) > longestList || size(v) > longestString {
		return types.NewErr("the expression builds a value of more than %d elements or %d MiB", longestList, longestString>>20)
	}
	return v
}

func replace(args ...ref.Val) ref.Val {
	var texts [3]string
	for i := range texts {
		s, ok := args[i].(types.String)
		if !ok {
			return types.NewErr("replace needs text, not %s", args[i].Type().TypeName())
		}
		texts[i] = string(s)
	}
	n := strings.Count(texts[0], texts[1])
	if len(args) > len(texts) {
		if limit, ok := args[3].(types.Int); ok && limit >= 0 {
			n = min(n, int(limit))
		}
	}
	if n*(len(texts[2])-len(texts[1])) > longestString {
		return types.NewErr("replace would add more than %d MiB", longestString>>20)
	}
	return types.String(strings.Replace(texts[0], texts[1], texts[2], n))
}

func distinct(v ref.Val) ref.Val {
	list, ok := v.(traits.Lister)
	if !ok {
		return types.NewErr("distinct needs a list, not %s", v.Type().TypeName())
	}
	seen := map[string]bool{}
	return types.NewRefValList(types.DefaultTypeAdapter, slices.DeleteFunc(elements(list), func(item ref.Val) bool {
		key := fingerprint(item)
		defer func() { seen[key] = true }()
		return seen[key]
	}))
}

// onSets makes a set function from a test on the sizes of two sets and of their intersection.
func onSets(test func(a, b, both int) bool) func(a, b ref.Val) ref.Val {
	return func(a, b ref.Val) ref.Val {
		var sets [2]map[string]bool
		for i, v := range []ref.Val{a, b} {
			list, ok := v.(traits.Lister)
			if !ok {
				return types.NewErr("sets are lists, not %s", v.Type().TypeName())
			}
			sets[i] = map[string]bool{}
			for _, item := range elements(list) {
				sets[i][fingerprint(item)] = true
			}
		}
		both := 0
		for key := range sets[1] {
			if sets[0][key] {
				both++
			}
		}
		return types.Bool(test(len(sets[0]), len(sets[1]), both))
	}
}

// fingerprint is equal for values that CEL finds equal.
func fingerprint(v ref.Val) string {
	switch v := v.(type) {
	case types.String:
		return strconv.Quote(string(v))
	case types.Int, types.Uint, types.Double, types.Bool:
		text, _ := Scalar(native(v))
		return text
	case traits.Lister:
		var parts []string
		for _, item := range elements(v) {
			parts = append(parts, fingerprint(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case traits.Mapper:
		var parts []string
		for _, key := range elements(v) {
			parts = append(parts, fingerprint(key)+":"+fingerprint(v.Get(key)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return fmt.Sprintf("%s(%v)", v.Type().TypeName(), native(v))
}

func elements(v traits.Iterable) []ref.Val {
	var items []ref.Val
	for it := v.Iterator(); it.HasNext() == types.True; {
		items = append(items, it.Next())
	}
	return items
}

func size(v ref.Val) uint64 {
	switch v := v.(type) {
	case types.String:
		return uint64(len(v))
	case traits.Sizer:
		n, _ := v.Size().(types.Int)
		return uint64(n)
	}
	return 1
}

// tariff charges calls by the size of what they touch, also where the operands' types are not known.
type tariff struct{}

func (tariff) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	cost := uint64(1)
	switch function {
	case "@equals", "@differs":
		cost += min(size(args[0]), size(args[1])) / 10
	case "@ordered":
		if _, sorted := result.(sortedMap); sorted {
			cost += size(result)
		}
	case "@bounded":
		if _, isText := result.(types.String); isText {
			cost += size(result) / 10
		}
	case "@replace":
		cost += (size(args[0]) + size(result)) / 10
	case "fields":
		if list, ok := result.(found); ok {
			cost += list.cost
		}
	case "@group", "@distinct", "@contains", "@equivalent", "@intersects":
		for _, arg := range args {
			cost += size(arg)
		}
	case "@in":
		if _, isList := args[1].(traits.Lister); isList {
			cost += size(args[1])
		}
	default:
		return nil
	}
	return &cost
}
