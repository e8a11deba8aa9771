// Package json reads any one JSON document.
package json

import (
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes a document at the top of the file, or below a banner if the name says JSON or nothing follows it.
func Sniff(h *sniff.Head) bool {
	return h.Syntax == source.JSON && (!h.HasBanner() || h.NameEnds(".json") || len(h.AfterJSON()) == 0)
}

// Read returns the document.
func Read(src *source.Source) (fact.Facts, error) {
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	viewer := jsondoc.NewViewer(src)
	view, err := viewer.View(span)
	if err != nil {
		return nil, err
	}
	return source.Located(fact.Resolve(view), src.IsLarge(), func(path []any) int { return viewer.Line(span.Start, path) }), nil
}
