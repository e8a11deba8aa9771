package schema

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
)

// ofJSON describes a type as encoding/json writes it.
func ofJSON(t reflect.Type) *node {
	if t.Kind() == reflect.Pointer {
		return orNull(ofJSON(t.Elem()))
	}
	switch reflect.Zero(t).Interface().(type) {
	case time.Time:
		return &node{Type: types{"string"}, Format: "date-time"}
	case record.Result:
		return oneOf(record.Passed, record.Failed, record.Blocked, record.NotRun, record.Historical)
	case record.Severity:
		return oneOf(record.Error, record.Warning)
	case record.Outcome:
		return oneOf(record.True, record.False, record.Errored, record.NotEvaluated)
	}
	switch t.Kind() {
	case reflect.Bool:
		return &node{Type: types{"boolean"}}
	case reflect.Int, reflect.Int64:
		return &node{Type: types{"integer"}}
	case reflect.Float64:
		return &node{Type: types{"number"}}
	case reflect.String:
		return &node{Type: types{"string"}}
	case reflect.Slice:
		return orNull(&node{Type: types{"array"}, Items: ofJSON(t.Elem())})
	case reflect.Map:
		return orNull(&node{Type: types{"object"}, Additional: ofJSON(t.Elem())})
	case reflect.Struct:
		object := &node{Type: types{"object"}, Properties: map[string]*node{}}
		addFields(object, t)
		return object
	}
	panic("schema: no rule for " + t.String())
}

func addFields(object *node, t reflect.Type) {
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		switch {
		case tag[0] == "-" || !field.IsExported():
		case tag[0] == "" && field.Anonymous:
			addFields(object, field.Type)
		case field.Type.Kind() == reflect.Slice && field.Type.Elem() == t:
			object.Properties[tag[0]] = &node{Type: types{"array"}, Items: &node{Type: types{"object"}}, Description: "More of the same kind, one level down."}
		default:
			name := cmp.Or(tag[0], field.Name)
			object.Properties[name] = ofJSON(field.Type)
			if !slices.Contains(tag[1:], "omitempty") && !slices.Contains(tag[1:], "omitzero") {
				object.Required = append(object.Required, name)
			}
		}
	}
}

func orNull(n *node) *node {
	n.Type = append(n.Type, "null")
	return n
}

func oneOf[S ~string](values ...S) *node {
	n := &node{Type: types{"string"}}
	for _, value := range values {
		n.Enum = append(n.Enum, string(value))
	}
	return n
}
