// Package xml reads any XML document.
package xml

import (
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes markup at the top of the file, or below a banner if it is declared or named as XML.
func Sniff(h *sniff.Head) bool {
	return h.Syntax == source.XML && (!h.HasBanner() || h.HasLine("<?xml ") || h.NameEnds(".xml"))
}

// Read returns the root as {name, attributes, text, children}.
func Read(src *source.Source) (fact.Facts, error) {
	if src.IsLarge() {
		return readLarge(src)
	}
	root, err := xmldoc.Parse(src)
	if err != nil {
		return nil, err
	}
	return source.Located(view(root), false, func(path []any) int { return locate(root, path) }), nil
}

func view(n *xmldoc.Node) map[string]any {
	attributes := make(map[string]any, len(n.Attrs))
	for _, a := range n.Attrs {
		attributes[a.Name] = a.Value
	}
	children := make([]any, len(n.Children))
	for i, child := range n.Children {
		children[i] = view(child)
	}
	return map[string]any{"name": n.Name, "attributes": attributes, "text": n.Text, "children": children}
}

func locate(n *xmldoc.Node, path []any) int {
	if len(path) > 0 && path[0] == "children" {
		if i, ok := source.Index(path[1:], len(n.Children)); ok {
			return locate(n.Children[i], path[2:])
		}
	}
	return n.Line
}
