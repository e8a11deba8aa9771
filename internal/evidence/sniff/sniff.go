// Package sniff describes the beginning of a file, so that each format can say whether it is its own.
// The file may be cut anywhere.
package sniff

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// How far into a JSON document a Head looks.
const (
	maxDepth    = 4
	maxElements = 4
	maxKeys     = 256
)

// Head is the beginning of a file.
type Head struct {
	Text   []byte // UTF-8, banner included
	Name   string // the base name in lower case, without ".gz"; only a hint
	Syntax source.Syntax
	Start  int          // of the document in Text, past any banner
	Root   *xmldoc.Node // of XML, with its attributes and no children; otherwise nil

	values map[string]string
}

// New describes text, the beginning of the file of that name.
func New(text []byte, name string) *Head {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	h := &Head{Text: text, Name: strings.TrimSuffix(strings.ToLower(name), ".gz"), values: map[string]string{}}
	h.Syntax, h.Start = source.Document(text)
	if h.isQuotation() || h.HasBanner() && h.NameEnds(".zip", ".tar", ".jar") { // an archive may hold a document as it is
		h.Syntax, h.Start = source.Plain, 0
	}
	switch h.Syntax {
	case source.JSON:
		h.outline("", h.Start, 1)
	case source.XML:
		h.Root = xmldoc.Root(text[h.Start:])
	}
	return h
}

// isQuotation reports whether the document has other text both above and below it, as in a log that quotes one.
func (h *Head) isQuotation() bool {
	if h.Syntax == source.Plain || !h.HasBanner() || h.NameEnds(".json", ".jsonl", ".ndjson", ".xml", ".trx", ".sarif") {
		return false
	}
	if h.Syntax == source.JSON {
		after := h.AfterJSON()
		return len(after) > 0 && after[0] != '{'
	}
	after := xmldoc.After(h.Text[h.Start:])
	return len(after) > 0 && after[0] != '<'
}

func (h *Head) outline(prefix string, start, depth int) {
	seen, limit := 0, maxKeys
	for key, offset := range jsondoc.Members(h.Text, start) {
		if h.Text[start] == '[' {
			key, limit = "[]", maxElements
		}
		if _, known := h.values[prefix+key]; !known {
			h.values[prefix+key] = jsondoc.Scalar(h.Text[:min(len(h.Text), offset+512)], offset)
		}
		if depth < maxDepth {
			h.outline(prefix+key+".", offset, depth+1)
		}
		if seen++; seen == limit {
			return
		}
	}
}

// Has reports whether the first JSON document has every one of the paths. A path is up to four steps
// joined by dots, "[]" standing for any of a list's first few elements: "results.tests.[].name".
func (h *Head) Has(paths ...string) bool {
	for _, p := range paths {
		if _, ok := h.values[p]; !ok {
			return false
		}
	}
	return true
}

// Value returns the beginning of the first string, number or word at a path, or "".
func (h *Head) Value(path string) string { return h.values[path] }

// RootIs reports whether the file is XML whose root has one of the names.
func (h *Head) RootIs(names ...string) bool {
	return h.Root != nil && slices.Contains(names, h.Root.Name)
}

// NameEnds reports whether the file's name has one of the endings, such as ".csv".
func (h *Head) NameEnds(endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(h.Name, ending) })
}

// HasLine reports whether a line of the banner's length or so begins with prefix.
func (h *Head) HasLine(prefix string) bool {
	text := h.Text[:min(len(h.Text), source.MaxBanner)]
	return bytes.HasPrefix(text, []byte(prefix)) || bytes.Contains(text, []byte("\n"+prefix))
}

// HasBanner reports whether other text stands above the document.
func (h *Head) HasBanner() bool { return len(bytes.TrimSpace(h.Text[:h.Start])) > 0 }

// AfterJSON returns what follows the first JSON document, trimmed.
func (h *Head) AfterJSON() []byte {
	// The limits on width are left to the reader.
	span, err := jsondoc.Measure(&source.Source{Data: h.Text, Earlier: true}, h.Start, len(h.Text))
	if err != nil {
		return nil
	}
	return bytes.TrimSpace(h.Text[span.End:])
}

// Prose returns the text above the document, or all of it if there is none.
func (h *Head) Prose() []byte {
	if h.Syntax == source.Plain {
		return h.Text
	}
	return h.Text[:h.Start]
}

// AnyEvent reports whether is accepts the first JSON document, or one of the first few lines that open an object.
func (h *Head) AnyEvent(is func(event *Head) bool) bool {
	if is(h) {
		return true
	}
	text, tries := h.Text, 16
	if h.Syntax == source.XML {
		text = h.Prose()
	}
	for line := range source.Lines(text[:min(len(text), 2*source.MaxBanner)]) {
		if len(line.Text) == 0 || line.Text[0] != '{' {
			continue
		}
		event := &Head{Text: line.Text, Syntax: source.JSON, values: map[string]string{}}
		if event.outline("", 0, maxDepth); is(event) {
			return true
		}
		if tries--; tries == 0 {
			break
		}
	}
	return false
}
