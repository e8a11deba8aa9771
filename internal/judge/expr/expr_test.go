package expr

import (
	"strings"
	"testing"
)

func evaluate(text string) (any, error) {
	many := make([]any, 30_000)
	for i := range many {
		many[i] = int64(i)
	}
	vars := Vars{"many": many, "m": map[string]any{"c": int64(3), "a": int64(1), "b": 2.5, "none": nil}, "type": "t", "list": []any{"x"}}
	program, err := Compile(text, []string{"many", "m", "type", "list"})
	if err != nil {
		return nil, err
	}
	return program.Eval(vars, NewBudget(0))
}

func TestTrue(t *testing.T) {
	for _, text := range []string{
		`m.map(k, k) == ['a', 'b', 'c', 'none']`,
		`{'z': 1, 'y': 2, 'x': 3, 'w': 4}.map(k, k) == ['w', 'x', 'y', 'z']`,
		`m.transformMap(k, v, 0).transformList(k, v, k) == ['a', 'b', 'c', 'none']`,
		`m.a + 1 == 2 && m.a == 1.0 && m.b > 2 && m.none == null && m.a != 'one'`,
		`m.?z.orValue(4) == 4 && type == 't' && list == ['x']`,
		`size(many.distinct()) == 30000 && [1, dyn(1.0), 2].distinct() == [1, 2]`,
		`sets.contains(many, many) && !sets.contains([1], [2]) && sets.equivalent([1, 2], [2, 1, 1]) && !sets.intersects([[1]], [[2]])`,
		`'a-b-c'.replace('-', '+') == 'a+b+c' && 'a-b-c'.replace('-', '+', 1) == 'a+b-c'`,
		`time('2026-12-01 12:00:00+0200') - time(1796119200) == duration('0s')`,
		`timestamp('2026-12-01T12:00:00+02:00').getHours() == 10`,
		`cel.bind(n, m.c, n + n == 6)`,
	} {
		if got, err := evaluate(text); got != true {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func TestRefused(t *testing.T) {
	doubled := func(seed string) string {
		return "size([" + seed + "]" + strings.Repeat(".map(s, s + s)", 32) + "[0]) > 0"
	}
	for text, want := range map[string]string{
		`mny == []`:                          "mny",
		`type.matches('(')`:                  "RE2",
		`m.a ==`:                             "does not compile",
		`m.a != '1'`:                         "one is text",
		`sha256(type) == ''`:                 "in quotes",
		`timestamp(type).getHours('Local')`:  "time zone",
		`many.all(a, many.all(b, b >= 0))`:   "cost limit",
		`many.all(a, a in many)`:             "cost limit",
		`size(lists.range(1000000000)) == 0`: "range",
		doubled("'0123456789'"):              "limit",
		doubled("[1]"):                       "elements",
		`cel.bind(s, many.map(i, string(i)).join(), s.replace('', s) == '')`: "replace",
	} {
		if _, err := evaluate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: %v, want an error with %q", text, err, want)
		}
	}
}
