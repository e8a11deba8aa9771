package diff

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/lazy"
)

// rule is a part of a campaign, without its layout: a value, or rules by name.
type rule struct {
	value    string
	names    []string
	children map[string]*rule // nil for a value
	open     bool             // the user chooses the names
	listed   bool             // it is an element of a list of values, and its own name
}

func (r *rule) add(name string, child *rule) {
	if child != nil && r.children[name] == nil {
		r.names, r.children[name] = append(r.names, name), child
	}
}

// String returns the rule on one line, and "" for none.
func (r *rule) String() string {
	switch {
	case r == nil:
		return ""
	case r.children == nil:
		return r.value
	}
	var parts []string
	for _, name := range r.names {
		switch child := r.children[name]; {
		case child.listed:
			parts = append(parts, name)
		case name != "id" && child.String() != "{}" || r.open:
			parts = append(parts, name+": "+child.String())
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// outline follows the `key` tags that the campaign's reader follows. It returns nil for a key that
// is absent or has its default value.
func outline(v reflect.Value) *rule {
	if text, ok := scalar(v); ok {
		if text == "" {
			return nil
		}
		return &rule{value: text}
	}
	r := &rule{children: map[string]*rule{}}
	switch v.Kind() {
	case reflect.Pointer:
		return outline(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("key"), ","); name != "" && name != "title" {
				r.add(name, outline(value))
			}
		}
	default:
		r.open = true
		for i := range v.Len() {
			r.add(element(v.Index(i), i))
		}
	}
	return r
}

// element names a member of a list so that its place in the list does not matter.
func element(v reflect.Value, i int) (string, *rule) {
	if text, ok := scalar(v); ok {
		return text, &rule{value: cmp.Or(text, `""`), listed: true}
	}
	if v.Kind() == reflect.Struct && strings.HasPrefix(v.Type().Name(), "Entry[") {
		return v.FieldByName("Name").String(), cmp.Or(outline(v.FieldByName("Value")), &rule{value: "{}"})
	}
	r := outline(v)
	return cmp.Or(r.children["id"].String(), strconv.Itoa(i+1)), r
}

// scalar returns the text of anything that is no group of rules; "" if it is absent or the default.
func scalar(v reflect.Value) (string, bool) {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return "", true
	}
	switch value := v.Interface().(type) {
	case campaign.Ref:
		return value.Text, true
	case *campaign.Expr:
		return evenSpacing(value.Text), true
	case *campaign.PublicKey:
		return value.ID, true
	case *int:
		return strconv.Itoa(*value), true
	case campaign.Age:
		if value != 0 {
			return strings.Replace(time.Duration(value).String(), "h0m0s", "h", 1), true
		}
	case campaign.Retries, campaign.Severity, campaign.OnFind, campaign.Reruns:
		if text := v.String(); text == "fail" || text == "error" || text == "allow" {
			return "", true
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Struct && hasKeys(v.Type()):
		return "", false
	case v.IsZero():
		return "", true
	}
	return strings.TrimSpace(fmt.Sprint(v.Interface())), true
}

func hasKeys(t reflect.Type) bool {
	for field := range t.Fields() {
		if field.Tag.Get("key") != "" {
			return true
		}
	}
	return strings.HasPrefix(t.Name(), "Entry[")
}

var spaceOrString = lazy.Regexp(`\s+|"[^"]*"|'[^']*'`)

// evenSpacing lets an expression be wrapped otherwise. One with a comment, a backslash or a string
// of several lines is left alone, since a space may matter anywhere in it.
func evenSpacing(expr string) string {
	if expr = strings.TrimSpace(expr); strings.Contains(expr, "//") || strings.Contains(expr, `\`) || strings.Contains(expr, `"""`) || strings.Contains(expr, "'''") {
		return expr
	}
	return spaceOrString().ReplaceAllStringFunc(expr, func(match string) string {
		if strings.TrimSpace(match) == "" {
			return " "
		}
		return match
	})
}
