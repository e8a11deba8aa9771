package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/lazy"
)

// A document that a check reads is no longer searched for a failure. So whatever it says of itself
// becomes a check, since a line that init wrote is nobody's decision to ignore the rest.

// maxVerdicts bounds the checks of one file that hold today. All that fail are written.
const maxVerdicts = 12

// verdict is a condition on one field of a document, or on that field in every element of a list.
type verdict struct {
	field, expr string
	fails       bool
	overall     bool // it is the outcome of the document, not a count or that of a part
}

// verdictsIn returns the conditions on a value that the expression at yields, of which there is a sample for each leg.
// It leaves out the field skip.
func verdictsIn(at string, samples []any, skip string) []verdict {
	all, failing := verdictsAt(at, "", samples, 0), false
	for _, sample := range samples {
		found := unread.FailureIn(at, sample)
		failing = failing || found != nil
		// Some fields are a failure only by where they stand.
		if found != nil && !slices.ContainsFunc(all, func(v verdict) bool { return v.fails && v.field == found.Field }) {
			all = append(all, verdict{field: found.Field, expr: found.Check, fails: true})
		}
	}
	var kept []verdict
	for _, v := range all {
		// A field that looks bad in a document that does not is qualified by its neighbours.
		if (skip == "" || v.field != skip && !strings.HasPrefix(v.field, skip+".")) && (v.fails && failing || !v.fails && len(kept) < maxVerdicts) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (g *gate) addVerdicts(f *file, verdicts []verdict) {
	for _, v := range verdicts {
		id := f.name + "-verdict"
		if f.verdicts++; f.verdicts > 1 {
			id += "-" + strconv.Itoa(f.verdicts)
		}
		g.checks = append(g.checks, check{id: id, title: scalar("Its field " + v.field + " reports no failure"), expr: v.expr})
	}
}

func verdictsAt(at, field string, samples []any, depth int) (verdicts []verdict) {
	var elements []any
	fields, objects, lists := map[string][]any{}, 0, 0
	for _, sample := range samples {
		switch sample := sample.(type) {
		case []any:
			elements, lists = append(elements, sample...), lists+1
		case map[string]any:
			objects++
			for key, value := range sample {
				fields[key] = append(fields[key], value)
			}
		}
	}
	guard := func(v verdict, needed bool, condition string) verdict {
		if needed {
			v.expr = condition + " || " + v.expr
		}
		return v
	}
	if it := "it" + strings.TrimPrefix(strconv.Itoa(depth), "0"); len(elements) > 0 {
		for _, v := range verdictsAt(it, field, elements, depth+1) {
			v.expr, v.overall = fmt.Sprintf("%s.all(%s, %s)", at, it, v.expr), false
			verdicts = append(verdicts, guard(v, lists < len(samples), "type("+at+") != list"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		key, inner, path := unread.ReadKey(name), selector(at, name), strings.TrimPrefix(field+"."+name, ".")
		if key.HoldsSettings() || strings.Count(path, ".") > 8 {
			continue
		}
		found := verdictsAt(inner, path, fields[name], depth)
		if v, ok := verdictOf(key, inner, fields[name]); ok {
			v.field, v.overall = path, v.overall && strings.Count(path, ".") < 2
			found = append(found, v)
		}
		for _, v := range found {
			// What varies from element to element may be absent. A document's own verdict may not.
			v = guard(v, len(fields[name]) < objects || depth > 0, "!("+celText(name)+" in "+at+")")
			verdicts = append(verdicts, guard(v, objects < len(samples), "type("+at+") != map"))
		}
	}
	return verdicts
}

// verdictOf allows what the field says today, if that is no failure, and the usual words for a pass.
func verdictOf(key unread.Key, at string, samples []any) (v verdict, ok bool) {
	var allowed []string
	for _, sample := range samples {
		literal, usual := "", ""
		switch sample := sample.(type) {
		case string:
			literal, usual = celText(sample), "'passed' 'pass' 'success' 'ok'"
			if _, err := strconv.Atoi(sample); err == nil {
				usual = "'0'"
			} else if sample == strings.ToUpper(sample) {
				usual = strings.ToUpper(usual)
			}
		case bool:
			literal, usual = strconv.FormatBool(sample), strconv.FormatBool(!sample)
		case int64, float64:
			literal, usual = fmt.Sprint(sample), "0"
		case nil:
			allowed = append(allowed, "null")
			continue
		case []any:
			if key.ListsFailures() {
				return verdict{expr: at + " in [[], null]", fails: slices.ContainsFunc(samples, func(s any) bool { list, _ := s.([]any); return len(list) > 0 })}, true
			}
			continue
		default:
			continue
		}
		written := fmt.Sprint(sample)
		if key.Fails(written) {
			v.fails, allowed = true, append(allowed, strings.Fields(usual)...)
		} else {
			allowed = append(allowed, literal)
		}
		ok = ok || v.fails || key.Passes(written)
	}
	slices.Sort(allowed)
	switch allowed = slices.Compact(allowed); {
	case key.IsSeverity():
		v.expr = "!(string(" + at + ").lowerAscii() in ['critical', 'blocker'])"
	case len(allowed) == 1:
		v.expr = at + " == " + allowed[0]
	default:
		v.expr = at + " in [" + strings.Join(allowed, ", ") + "]"
	}
	v.overall = key.IsOutcome()
	return v, ok
}

var identifier = lazy.Regexp(`^[A-Za-z_]\w{2,}$|^ok$`)

func selector(at, name string) string {
	if identifier().MatchString(name) && name != "null" && name != "true" && name != "false" {
		return at + "." + name
	}
	return at + "[" + celText(name) + "]"
}

func celText(s string) string {
	if quoted := strconv.Quote(s); strings.ContainsAny(s, `'\`) || quoted != `"`+s+`"` {
		return quoted
	}
	return "'" + s + "'"
}
