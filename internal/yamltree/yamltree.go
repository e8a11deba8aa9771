// Package yamltree reads the YAML files that people write for dossier into a tree with line numbers.
package yamltree

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
)

// Limits on a file.
const (
	largestFile = 1 << 20
	deepestNest = 64
	mostValues  = 500_000 // with aliases expanded
)

// Shape is the kind of a [Node], in the words of a message.
type Shape string

// The shapes.
const (
	Null     Shape = "nothing"
	Scalar   Shape = "a single value"
	Sequence Shape = "a list"
	Mapping  Shape = "a mapping"
)

// Node is a YAML value whose scalars are the very words written: 1.10, 0123456 and no stay text.
type Node struct {
	Shape  Shape
	Line   int
	Text   string
	Items  []*Node
	Fields []Field
}

// Field is one key of a mapping.
type Field struct {
	Name  string
	Line  int
	Value *Node
}

// Get returns the value of a mapping's key, or nil.
func (n *Node) Get(name string) *Node {
	for _, field := range n.Fields {
		if field.Name == name {
			return field.Value
		}
	}
	return nil
}

// Document is one YAML file as it is read and checked.
type Document struct {
	Name    string
	lines   []string
	anchors map[*yaml.Node]*Node
	values  int
	runes   []rune // of the line runesOf, since the library counts columns in those
	runesOf int
}

// ErrorAt returns a complaint that quotes a line, if line is not 0.
func (d *Document) ErrorAt(line int, format string, args ...any) *problem.Error {
	p := problem.New(format, args...)
	if line > 0 && line <= len(d.lines) {
		p.Text = plain.Cut(strings.TrimSpace(d.lines[line-1]), 200)
	}
	return p.At(d.Name, line)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Parse reads the file's one document. Its errors are *problem.Error.
func (d *Document) Parse(data []byte) (root *Node, err error) {
	if len(data) > largestFile {
		return nil, d.ErrorAt(0, "the file has %d bytes, and the limit is %d", len(data), largestFile).Hint("move long lists into evidence files")
	}
	data = textenc.Decode(data)
	if at := invalidAt(data); at >= 0 {
		return nil, problem.New("the file is not UTF-8 or UTF-16 text").At(d.Name, 1+bytes.Count(data[:at], []byte("\n"))).Hint("save it as UTF-8")
	}
	text := lineEnds.Replace(string(data))
	d.lines, d.anchors = strings.Split(text, "\n"), map[*yaml.Node]*Node{}
	root = &Node{Shape: Null, Line: 1}
	text = forLibrary(text)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(text, err)
		}
		next, err := d.convert(doc.Content[0], 0)
		switch {
		case err != nil:
			return nil, err
		case next.Shape != Null && root.Shape != Null:
			return nil, d.ErrorAt(next.Line, "a second YAML document starts here").Hint("remove the --- line and keep one document")
		case next.Shape != Null:
			root = next
		}
	}
}

func invalidAt(data []byte) int {
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return -1
}

var tagged = lazy.Regexp(`^(?:&\S+\s+)?(!\S*)`)

// tagAt refuses a tag, which would swallow an expression such as !it.ok. The library drops a lone ! in silence.
func (d *Document) tagAt(n *yaml.Node) error {
	if n.Line > len(d.lines) {
		return nil
	}
	if d.runesOf != n.Line {
		d.runes, d.runesOf = []rune(d.lines[n.Line-1]), n.Line
	}
	if rest := d.runes[min(n.Column-1, len(d.runes)):]; len(rest) > 0 && (rest[0] == '!' || rest[0] == '&') {
		if m := tagged().FindStringSubmatch(string(rest[:min(len(rest), 200)])); m != nil {
			return d.tagError(n.Line, m[1])
		}
	}
	if n.Style&yaml.TaggedStyle != 0 {
		return d.tagError(n.Line, n.Tag)
	}
	return nil
}

func (d *Document) convert(n *yaml.Node, depth int) (out *Node, err error) {
	if depth > deepestNest {
		return nil, d.tooDeep(n.Line)
	}
	if err := d.tagAt(n); err != nil {
		return nil, err
	}
	if len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 {
		n.Line = n.Content[0].Line // not that of its anchor
	}
	switch {
	case n.Kind == yaml.AliasNode && d.anchors[n.Alias] != nil:
		return d.anchors[n.Alias], nil
	case n.Kind == yaml.AliasNode:
		return nil, d.aliasError(n.Line, n.Value)
	case n.Kind == yaml.MappingNode:
		out, err = d.convertMapping(n, depth)
	case n.Kind == yaml.SequenceNode:
		out = &Node{Shape: Sequence, Line: n.Line, Items: make([]*Node, len(n.Content))}
		for i := 0; i < len(n.Content) && err == nil; i++ {
			out.Items[i], err = d.convert(n.Content[i], depth+1)
		}
	case n.Tag == "!!null":
		out = &Node{Shape: Null, Line: n.Line}
	default:
		out = &Node{Shape: Scalar, Line: n.Line, Text: written(n)}
	}
	if n.Anchor != "" {
		d.anchors[n] = out
	}
	return out, err
}

func (d *Document) convertMapping(n *yaml.Node, depth int) (*Node, error) {
	line := n.Line
	m, seen := &Node{Shape: Mapping, Line: line}, map[string]bool{}
	var merged []*Node
	for i := 0; i < len(n.Content); i += 2 {
		key, err := d.convert(n.Content[i], depth+1)
		if err != nil {
			return nil, err
		}
		value, err := d.convert(n.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if n.Content[i].Tag == "!!merge" {
			if merged = append(merged, value.Items...); value.Shape != Sequence {
				merged = append(merged, value)
			}
			continue
		}
		if name, rest, glued := strings.Cut(key.Text, ":"); glued && value.Shape == Null && n.Style == yaml.FlowStyle && n.Content[i].Style == 0 {
			key, value = &Node{Shape: Scalar, Line: key.Line, Text: name}, &Node{Shape: Scalar, Line: key.Line, Text: rest} // {count:3}
		}
		switch {
		case key.Shape != Scalar:
			return nil, d.ErrorAt(key.Line, "a key is %s", key.Shape).Hint("put the key in double quotes")
		case seen[key.Text]:
			return nil, d.ErrorAt(key.Line, "%s is given twice", key.Text).Hint("keep one of the two")
		}
		seen[key.Text] = true
		m.Fields = append(m.Fields, Field{key.Text, key.Line, value})
	}
	for _, base := range merged {
		if base.Shape != Mapping {
			return nil, d.ErrorAt(line, "<< merges %s", base.Shape).Hint("give it the alias of a mapping")
		}
		for _, field := range base.Fields {
			if err := d.Count(line); err != nil {
				return nil, err
			}
			if !seen[field.Name] {
				seen[field.Name] = true
				m.Fields = append(m.Fields, field)
			}
		}
	}
	return m, nil
}

// Count counts one use of a value, which stops aliases from multiplying a small file into a huge one.
func (d *Document) Count(line int) error {
	if d.values++; d.values > mostValues {
		return d.ErrorAt(line, "with its aliases expanded the file has more than %d values", mostValues).Hint("use fewer aliases")
	}
	return nil
}
