// Package yaml reads any one YAML document.
package yaml

import (
	"bytes"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/yamldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the name or by the line that opens a document, since most text is YAML of some kind.
func Sniff(h *sniff.Head) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(h.Text), []byte{'\n'})
	return h.NameEnds(".yaml", ".yml") || string(bytes.TrimSpace(first)) == "---" || bytes.HasPrefix(first, []byte("%YAML "))
}

// Read returns the document.
func Read(src *source.Source) (fact.Facts, error) {
	doc, err := yamldoc.Parse(src)
	if err != nil {
		return nil, err
	}
	return source.Located(doc.Value, src.IsLarge(), doc.Line), nil
}
