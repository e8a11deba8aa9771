package xmldoc

import (
	"bytes"
	"iter"
	"slices"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Node is an element with all that is in it. Its methods take a nil Node for one that is absent.
type Node struct {
	Name     string // without its prefix
	Attrs    []Attr
	Text     string // its own text, trimmed
	Children []*Node
	Line     int
}

// Attr is an attribute. Its name keeps any prefix.
type Attr struct{ Name, Value string }

// Parse returns the root of the one document of src.
func Parse(src *source.Source) (*Node, error) {
	var root *Node
	s := NewScanner(src)
	for s.Next() {
		root = s.Node()
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	return root, nil
}

var doctype = lazy.Regexp(`<!DOCTYPE\s+([\w-]+)\s*\[`)

// Root returns as much of the root's tag as text shows, or nil. The document need not be well-formed.
func Root(text []byte) *Node {
	s := NewScanner(&source.Source{Data: text})
	if s.Next(); len(s.name) > 0 {
		return s.Element()
	}
	if m := doctype().FindSubmatch(text[:min(len(text), 1024)]); m != nil {
		return &Node{Name: string(m[1])}
	}
	return nil
}

// After returns what follows the root of the document that text begins with, trimmed. It is empty
// if the root does not end.
func After(text []byte) []byte {
	for s := NewScanner(&source.Source{Data: text}); s.Next(); {
		if s.Depth() == 0 {
			return bytes.TrimSpace(text[s.pos:])
		}
	}
	return nil
}

// Element returns the current Start with its attributes alone.
func (s *Scanner) Element() *Node {
	node := &Node{Name: string(s.Name()), Line: s.Line(), Attrs: make([]Attr, len(s.attrs))}
	for i, a := range s.attrs {
		node.Attrs[i] = Attr{string(a.name), unescape(a.value)}
	}
	return node
}

// Node reads from the current Start to its End. The result is partial if [Scanner.Err] is then set.
func (s *Scanner) Node() *Node {
	node := s.Element()
	var text []byte
	for s.Next() && s.Kind != End {
		if s.Kind == Start {
			node.Children = append(node.Children, s.Node())
		} else if len(text) > 0 || len(bytes.TrimSpace(s.text)) > 0 {
			text = s.AppendText(text)
		}
	}
	node.Text = string(bytes.TrimSpace(text))
	return node
}

// Attr returns the value of an attribute, or "".
func (n *Node) Attr(name string) string {
	if n != nil {
		for _, a := range n.Attrs {
			if a.Name == name {
				return a.Value
			}
		}
	}
	return ""
}

// Child follows a path of names, taking the first child of each, and returns nil if it leads nowhere.
func (n *Node) Child(path ...string) *Node {
	if n == nil || len(path) == 0 {
		return n
	}
	for _, child := range n.Children {
		if child.Name == path[0] {
			return child.Child(path[1:]...)
		}
	}
	return nil
}

// ChildText returns the text of the [Node.Child] at path, or "".
func (n *Node) ChildText(path ...string) string {
	if child := n.Child(path...); child != nil {
		return child.Text
	}
	return ""
}

// All returns the children of one name.
func (n *Node) All(name string) []*Node {
	var all []*Node
	if n != nil {
		for _, child := range n.Children {
			if child.Name == name {
				all = append(all, child)
			}
		}
	}
	return all
}

// Children yields the name of each element directly in the current Start, with the scanner on it.
// What the caller does not read of one is skipped.
func (s *Scanner) Children() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := s.Depth(); s.Next() && s.Depth() >= depth; {
			if s.Kind == Start && s.Depth() == depth+1 && !yield(string(s.Name())) {
				return
			}
		}
	}
}

// Walk calls read with the scanner on the root, which must have one of the names, and then checks the rest of the document.
func Walk(src *source.Source, tool string, roots []string, read func(*Scanner)) error {
	s := NewScanner(src)
	if s.Next() {
		if !slices.Contains(roots, string(s.Name())) {
			return source.Corrupt(s.Line(), source.FixFormat, "its root element is %s, where %s has %s", source.Quote(s.Name()), tool, roots[0])
		}
		read(s)
	}
	for more := true; more; {
		more = s.Next()
	}
	return s.Err()
}
