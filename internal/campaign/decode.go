package campaign

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/internal/yamltree"
)

// document is one YAML file as it is decoded and checked.
type document struct{ yamltree.Document }

func newDocument(name string) *document { return &document{yamltree.Document{Name: name}} }

// scalarReader is a type that is written as one YAML scalar. Its errors are *problem.Error with no place.
type scalarReader interface {
	read(text string, line int) error
}

// completer is a mapping whose keys depend on each other. Its error has no place.
type completer interface{ complete() *problem.Error }

type chooser interface{ Choices() []string }

// entryList is any [Map].
type entryList interface {
	add(name string, line int) (value reflect.Value)
}

func (m *Map[V]) add(name string, line int) reflect.Value {
	*m = append(*m, Entry[V]{Name: name, Line: line})
	return reflect.ValueOf(&(*m)[len(*m)-1].Value).Elem()
}

// decodeAll fills what target points to from the whole of data.
func (d *document) decodeAll(data []byte, name string, target any) error {
	root, err := d.Parse(data)
	if err != nil {
		return err
	}
	return d.decode(root, name, reflect.ValueOf(target).Elem())
}

// decode fills target from n. Name is the key that n stands under, for messages.
func (d *document) decode(n *yamltree.Node, name string, target reflect.Value) error {
	if err := d.Count(n.Line); err != nil {
		return err
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch t := target.Addr().Interface().(type) {
	case scalarReader:
		if _, isSet := t.(*Declared); isSet && n.Shape == yamltree.Sequence {
			return d.decodeList(n, name, target)
		}
		if n.Shape != yamltree.Scalar && n.Shape != yamltree.Null {
			return d.wrongShape(n, name, yamltree.Scalar)
		}
		if p, ok := errors.AsType[*problem.Error](t.read(n.Text, n.Line)); ok {
			return d.ErrorAt(n.Line, "%s: %w", name, p.Err).Hint("%s", p.Fix)
		}
		return nil
	case entryList:
		if n.Shape != yamltree.Mapping && n.Shape != yamltree.Null {
			return d.wrongShape(n, name, yamltree.Mapping)
		}
		for _, field := range n.Fields {
			if err := d.decode(field.Value, field.Name, t.add(field.Name, field.Line)); err != nil {
				return err
			}
		}
		return nil
	}
	switch target.Kind() {
	case reflect.Struct:
		return d.decodeStruct(n, name, target)
	case reflect.Slice:
		return d.decodeList(n, name, target)
	}
	return d.decodeScalar(n, name, target)
}

func (d *document) decodeList(n *yamltree.Node, name string, target reflect.Value) error {
	if n.Shape != yamltree.Sequence {
		return d.wrongShape(n, name, yamltree.Sequence)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(n.Items), len(n.Items)))
	for i, item := range n.Items {
		if err := d.decode(item, "an entry of "+name, target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) decodeScalar(n *yamltree.Node, name string, target reflect.Value) error {
	if n.Shape != yamltree.Scalar {
		return d.wrongShape(n, name, yamltree.Scalar)
	}
	switch word := strings.ToLower(n.Text); target.Kind() {
	case reflect.Bool:
		if word != "true" && word != "false" {
			return d.ErrorAt(n.Line, "%s is %q", name, n.Text).Hint("write true or false")
		}
		target.SetBool(word == "true")
	case reflect.Int:
		number, err := strconv.ParseUint(word, 10, 31)
		if err != nil {
			return d.ErrorAt(n.Line, "%s is %q", name, n.Text).Hint("write a whole number, 0 or more")
		}
		target.SetInt(int64(number))
	default:
		target.SetString(strings.TrimSpace(n.Text))
		if options, ok := target.Interface().(chooser); ok {
			if !slices.Contains(options.Choices(), word) {
				return d.ErrorAt(n.Line, "%s cannot be %q", name, n.Text).Hint("%s", words.Suggest(word, options.Choices()))
			}
			target.SetString(word)
		}
	}
	return nil
}

// key is what a struct field's tag says.
type key struct {
	name     string
	field    int
	required bool
	alone    bool // a scalar in place of the mapping is this key's value
}

func keysOf(t reflect.Type) []key {
	var keys []key
	for i := range t.NumField() {
		if tag, ok := t.Field(i).Tag.Lookup("key"); ok {
			parts := strings.Split(tag, ",")
			keys = append(keys, key{parts[0], i, slices.Contains(parts[1:], "required"), slices.Contains(parts[1:], "alone")})
		}
	}
	return keys
}

func (d *document) decodeStruct(n *yamltree.Node, name string, target reflect.Value) error {
	keys, fields := keysOf(target.Type()), n.Fields
	switch {
	case n.Shape == yamltree.Scalar && keys[0].alone:
		fields = []yamltree.Field{{Name: keys[0].name, Line: n.Line, Value: n}}
	case n.Shape != yamltree.Mapping && n.Shape != yamltree.Null:
		return d.wrongShape(n, name, yamltree.Mapping)
	}
	if line := target.FieldByName("Line"); line.IsValid() {
		line.SetInt(int64(n.Line))
	}
	given := map[string]bool{}
	for _, field := range fields {
		at := slices.IndexFunc(keys, func(k key) bool { return k.name == field.Name })
		if at < 0 {
			return d.unknownKey(field, name, keys)
		}
		if field.Value.Shape == yamltree.Null {
			continue
		}
		given[field.Name] = true
		if err := d.decode(field.Value, field.Name, target.Field(keys[at].field)); err != nil {
			return err
		}
	}
	for _, k := range keys {
		if k.required && !given[k.name] {
			return d.ErrorAt(n.Line, "%s has no %s", name, k.name).Hint("add %s: %s", k.name, target.Type().Field(k.field).Tag.Get("help"))
		}
	}
	if whole, ok := target.Addr().Interface().(completer); ok {
		if p := whole.complete(); p != nil {
			return d.ErrorAt(n.Line, "%s: %w", name, p.Err).Hint("%s", p.Fix)
		}
	}
	return nil
}

func (d *document) unknownKey(field yamltree.Field, parent string, keys []key) error {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	err := d.ErrorAt(field.Line, "%s has an unknown key, %s", parent, field.Name)
	if field.Value.Shape == yamltree.Null && words.Closest(field.Name, names) == "" && strings.Contains(err.Text, "{") {
		return err.Hint("inside { }, put a value that holds a comma in double quotes")
	}
	return err.Hint("%s", words.Suggest(field.Name, names))
}

func (d *document) wrongShape(n *yamltree.Node, name string, want yamltree.Shape) error {
	err := d.ErrorAt(n.Line, "%s must be %s, and is %s", name, want, n.Shape)
	switch {
	case n.Shape == yamltree.Null:
		return err.Hint("give it a value, or remove it")
	case want == yamltree.Scalar:
		return err.Hint("put text that holds ': ' or starts with [ or { in double quotes")
	case want == yamltree.Sequence && n.Shape == yamltree.Scalar:
		return err.Hint("write %s: [%s]", name, n.Text)
	case want == yamltree.Sequence:
		return err.Hint("start each entry with '- '")
	}
	return err.Hint("write its keys beneath it, one `key: value` a line")
}
