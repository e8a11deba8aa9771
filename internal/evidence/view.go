package evidence

import (
	"maps"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// typedOnly is closed: a campaign never saw these formats as plain documents. Any other may be read by
// expressions that were written against the document itself.
var typedOnly = map[string]bool{
	"receipt": true, "gotest": true, "libtest": true, "tap": true, "junit": true, "trx": true, "nunit": true, "ctrf": true,
	"intoto": true, "vex": true, "spdx": true, "cyclonedx": true, "sarif": true, "vulns": true, "image": true,
	"coverage": true, "checksums": true,
}

// Document returns the file as plain JSON or XML, if no format was named and a campaign may know it as
// such. Otherwise it returns nil. Like [File.View], it is not for concurrent use.
func (f *File) Document() *File {
	if f.undeclared != nil {
		f.document, f.undeclared = readPlain(f.undeclared), nil
	}
	return f.document
}

func readPlain(src *source.Source) *File {
	for _, name := range []string{"json", "jsonl", "xml"} {
		if file, err := lookup(name).parse(src); err == nil {
			return file
		}
	}
	return nil
}

// View returns what expressions see: the view of the facts, and over it the keys of [File.Document].
// A document that is a list stays that list. In a large file, each small map is a value with a method
// Fields, which builds it; the View of [File.Facts] has plain maps alone.
func (f *File) View() any {
	document := f.Document()
	if document == nil {
		return fact.Compact(f.Facts)
	}
	own, isMap := document.View().(map[string]any)
	view, alsoMap := fact.Compact(f.Facts).(map[string]any)
	if !isMap || !alsoMap {
		return document.View()
	}
	view = maps.Clone(view)
	maps.Copy(view, own)
	return view
}

// owns reports whether path leads into the document's own part of the view.
func (f *File) owns(path []any) bool {
	if f.Document() == nil || len(path) == 0 {
		return false
	}
	own, isMap := f.document.View().(map[string]any)
	key, _ := path[0].(string)
	_, found := own[key]
	return found || !isMap
}
