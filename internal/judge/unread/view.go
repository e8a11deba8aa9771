package unread

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/plain"
)

// Failure is a field of a view that plainly reports a failure or a critical finding.
type Failure struct {
	Field string // the keys that lead to it, between dots
	Check string // an expression that is false while it does
}

// FailureIn returns the first in the view that the expression at yields, or nil.
func FailureIn(at string, view any) *Failure {
	said := inValue(view)
	if said == nil {
		return nil
	}
	var keys []string
	for _, step := range said.within {
		keys = append(keys, step.key)
	}
	if said.value != "" {
		keys = append(keys, said.key)
	}
	return &Failure{strings.Join(slices.DeleteFunc(keys, func(key string) bool { return key == "" }), "."), said.check(at)}
}

// inValue looks in a view.
func inValue(value any) *statement { return inRow(value, nil) }

// inRow is inValue for one of many rows, which share the meanings of their keys.
func inRow(value any, keys map[string]Key) *statement {
	s := statements{keys: keys}
	s.value("", value)
	return s.said
}

func (s *statements) value(key string, value any) {
	switch value := fact.Resolve(value).(type) {
	case nil:
	case map[string]any:
		s.open(key, false)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.value(key, value[key])
		}
		s.close()
	case []any:
		s.open(key, true)
		for _, element := range value {
			s.value("", element)
		}
		s.close()
	case string:
		s.text(key, value)
	default:
		s.field(key, fmt.Sprint(value))
	}
}

// step is one object or list on the way to a field.
type step struct {
	key  string
	list bool
}

var identifier = lazy.Regexp(`^[A-Za-z_]\w{2,}$`)

// check returns an expression that is false while the field says this, of the document that at yields.
func (s *statement) check(at string) string {
	loops, closing := "", ""
	member := func(key string) {
		if identifier().MatchString(key) {
			at += "." + key
		} else if key != "" {
			at += "[" + celText(key) + "]"
		}
	}
	for i, step := range s.within {
		if member(step.key); step.list && s.value == "" && i == len(s.within)-1 {
			return loops + at + " == []" + closing
		} else if step.list {
			it := "it" + strings.Repeat("_", len(closing))
			at, loops, closing = it, loops+at+".all("+it+", ", closing+")"
		}
	}
	member(s.key)
	if _, err := strconv.ParseFloat(s.value, 64); err == nil {
		return loops + "int(" + at + ") == 0" + closing
	}
	return loops + "string(" + at + ") != " + celText(s.value) + closing
}

func celText(text string) string {
	return quoted(plain.Cut(plain.Line(strings.ToValidUTF8(text, "")), 200), "'")
}

// Literal returns text as a quoted scalar of YAML. Unlike strconv.Quote it depends on no Unicode table.
func Literal(text string) string { return quoted(text, `"`) }

func quoted(text, mark string) string {
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark, "\n", `\n`).Replace(text) + mark
}
