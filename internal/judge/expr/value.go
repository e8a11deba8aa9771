package expr

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/plain"
)

// native returns a CEL value as Go data. Maps of a view come back as the very same maps, and rows as rows.
func native(v ref.Val) any {
	switch v := v.(type) {
	case row:
		return v.Row
	case types.Null:
		return nil
	case types.Bool, types.Int, types.String:
		return v.Value()
	case types.Double:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) { // JSON has no such numbers
			return strconv.FormatFloat(float64(v), 'g', -1, 64)
		}
		return float64(v)
	case types.Uint:
		return json.Number(strconv.FormatUint(uint64(v), 10))
	case types.Bytes:
		return string(v)
	case types.Timestamp:
		return v.UTC()
	case types.Duration:
		return v.String()
	case *types.Optional:
		if !v.HasValue() {
			return nil
		}
		return native(v.GetValue())
	case traits.Lister:
		list := make([]any, 0, size(v))
		for it := v.Iterator(); it.HasNext() == types.True; {
			list = append(list, native(it.Next()))
		}
		return list
	case traits.Mapper:
		if m, ok := v.Value().(map[string]any); ok {
			return m
		}
		m := map[string]any{}
		for _, key := range elements(ordered(v).(traits.Mapper)) {
			name, _ := Scalar(native(key))
			m[name] = native(v.Get(key))
		}
		return m
	case ref.Type:
		return v.TypeName()
	}
	return v.Type().TypeName()
}

// Scalar spells a value that is neither a list nor a map. Null is "".
func Scalar(v any) (text string, ok bool) {
	switch v := v.(type) {
	case nil:
		return "", true
	case string:
		return v, true
	case bool:
		return strconv.FormatBool(v), true
	case int64:
		return strconv.FormatInt(v, 10), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case json.Number:
		return v.String(), true
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano), true
	}
	return "", false
}

// Strings reads a scalar or a list of scalars, and leaves out null and "".
func Strings(v any) (texts []string, ok bool) {
	list, isList := v.([]any)
	if !isList {
		list = []any{v}
	}
	for _, item := range list {
		text, ok := Scalar(item)
		if !ok {
			return nil, false
		}
		if text = strings.TrimSpace(text); text != "" {
			texts = append(texts, text)
		}
	}
	return texts, true
}

const longestShown = 200

// Show writes a value for a message, cut short if it is long.
func Show(v any) string {
	var b strings.Builder
	show(&b, v)
	return plain.Cut(b.String(), longestShown)
}

func show(b *strings.Builder, v any) {
	each := func(brackets string, n int, item func(i int)) {
		b.WriteByte(brackets[0])
		for i := 0; i < n && b.Len() <= longestShown; i++ {
			if i > 0 {
				b.WriteString(", ")
			}
			item(i)
		}
		b.WriteByte(brackets[1])
	}
	switch v := fact.Resolve(v).(type) {
	case nil:
		b.WriteString("null")
	case string:
		b.WriteString(`"` + plain.Line(plain.Cut(v, longestShown)) + `"`)
	case []any:
		each("[]", len(v), func(i int) { show(b, v[i]) })
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		each("{}", len(keys), func(i int) {
			b.WriteString(plain.Line(keys[i]) + ": ")
			show(b, v[keys[i]])
		})
	default:
		text, _ := Scalar(v)
		b.WriteString(text)
	}
}
