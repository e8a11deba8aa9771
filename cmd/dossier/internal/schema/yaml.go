package schema

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/evidence"
)

// word is any scalar: dossier reads 1.10 and no as the text typed, where an editor sees a number and a bool.
func word() *node { return &node{Type: types{"string", "number", "boolean"}} }

// ofYAML describes a type as the campaign reader fills it in.
func ofYAML(t reflect.Type) *node {
	if t.Kind() == reflect.Pointer {
		return ofYAML(t.Elem())
	}
	switch value := reflect.Zero(t).Interface().(type) {
	case interface{ Choices() []string }:
		return &node{Enum: value.Choices()}
	case campaign.Ref, campaign.Expr, campaign.Date, campaign.Age:
		return word()
	case campaign.Reason:
		reason := word()
		reason.MinLength = 1
		return reason
	case campaign.Declared:
		return &node{AnyOf: []*node{word(), {Type: types{"array"}, Items: word()}}}
	}
	switch t.Kind() {
	case reflect.Bool:
		return &node{Type: types{"boolean"}}
	case reflect.Int:
		return &node{Type: types{"integer"}, Minimum: new(0)}
	case reflect.String:
		return word()
	case reflect.Slice:
		if strings.HasPrefix(t.Name(), "Map[") {
			value, _ := t.Elem().FieldByName("Value")
			return &node{Type: types{"object"}, Additional: ofYAML(value.Type)}
		}
		return &node{Type: types{"array"}, Items: ofYAML(t.Elem())}
	case reflect.Struct:
		return ofMapping(t)
	}
	panic("schema: no rule for " + t.String())
}

func ofMapping(t reflect.Type) *node {
	mapping := &node{Type: types{"object"}, Properties: map[string]*node{}, Additional: false}
	var alone *node
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("key"), ",")
		if tag[0] == "" {
			continue
		}
		property := ofYAML(field.Type)
		if t == reflect.TypeFor[campaign.File]() && field.Name == "Format" {
			property = &node{Enum: append(evidence.Formats(), campaign.RecordFormat)}
		}
		property.Description = field.Tag.Get("help")
		mapping.Properties[tag[0]] = property
		if slices.Contains(tag[1:], "required") {
			mapping.Required = append(mapping.Required, tag[0])
		}
		if slices.Contains(tag[1:], "alone") {
			alone = property
		}
	}
	if alone != nil {
		return &node{AnyOf: []*node{alone, mapping}}
	}
	return mapping
}
