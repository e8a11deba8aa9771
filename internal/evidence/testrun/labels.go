package testrun

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
)

// Tag gives a case tags.
func Tag[T ~string](c *fact.Case, tags ...T) {
	for _, tag := range tags {
		if tag := strings.TrimPrefix(strings.TrimSpace(string(tag)), "@"); tag != "" {
			c.Tags = append(c.Tags, tag)
		}
	}
}

// Label gives a case a property. Formats with no place for tags write them as one.
func Label[T ~string](c *fact.Case, name, value T) {
	if name == "" {
		return
	}
	c.Properties = append(c.Properties, fact.Property{Name: string(name), Value: strings.TrimSpace(string(value))})
	switch Word(string(name)) {
	case "tag", "tags", "category", "testcategory", "marker", "markers":
		Tag(c, strings.Split(string(value), ",")...)
	}
}

// LabelFrom takes the tags and properties of an element such as properties, traits or categories.
func LabelFrom(c *fact.Case, n *xmldoc.Node) {
	if n == nil {
		return
	}
	name, value := n.Attr("name"), n.Attr("value")
	if value == "" {
		value = n.Text
	}
	switch kind := Word(n.Name); {
	case len(n.Children) > 0:
		for _, child := range n.Children {
			LabelFrom(c, child)
		}
	case name != "" && value != "" || kind == "property":
		Label(c, name, value)
	case kind == "requirement" || kind == "requirements":
		Label(c, kind, n.Attr("id")+name+value)
	case kind == "tag" || kind == "tags" || kind == "label" || kind == "category":
		Tag(c, strings.Split(name+value, ",")...)
	}
}

// Inherit returns a case with only the tags and properties of outer, to which its own can be added.
func Inherit(outer fact.Case) fact.Case {
	return fact.Case{Tags: slices.Clip(outer.Tags), Properties: slices.Clip(outer.Properties)}
}

// labelBytes is about what a case's labels take. Inherited ones can outgrow the file, as names can.
func labelBytes(c *fact.Case) int { return 16*len(c.Tags) + 32*len(c.Properties) }
