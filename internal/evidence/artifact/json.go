package artifact

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Documents returns the JSON objects of a file that holds one, a list of them or a stream of either.
// The syntax of a list is checked; that of an object is checked when it is decoded.
func Documents(src *source.Source) ([]jsondoc.Span, error) {
	var objects []jsondoc.Span
	err := jsondoc.Each(src, func(span jsondoc.Span) error {
		if src.Data[span.Start] == '{' {
			objects = append(objects, span)
			return nil
		}
		var elements []jsondoc.Later
		if err := span.Decode(src, &elements); err != nil {
			return err
		}
		for _, element := range elements {
			if object, ok := element.Span(span); ok {
				objects = append(objects, object)
			}
		}
		return nil
	})
	return objects, err
}

// First returns where the first element of the list at start begins; of any other value, start.
func First(src *source.Source, start int) int {
	if src.Data[start] == '[' {
		for _, first := range jsondoc.Members(src.Data, start) {
			return first
		}
	}
	return start
}

// Keys returns the keys of the object at span.
func Keys(src *source.Source, span jsondoc.Span) map[string]bool {
	keys := map[string]bool{}
	for key := range jsondoc.Members(src.Data[:span.End], span.Start) {
		keys[key] = true
	}
	return keys
}

// Unrecognised refuses the JSON at span for its syntax if that is at fault, and otherwise for reason.
func Unrecognised(src *source.Source, span jsondoc.Span, fix, reason string) error {
	return cmp.Or[error](span.Check(src), source.Corrupt(src.Line(span.Start), fix, "%s", reason))
}

// Many is a field that takes a list, or one element in place of it.
type Many[T any] []T

// UnmarshalJSONFrom reads either shape.
func (m *Many[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind == '[' || kind == 'n' {
		return json.UnmarshalDecode(d, (*[]T)(m))
	}
	*m = make(Many[T], 1)
	return json.UnmarshalDecode(d, &(*m)[0])
}

// TextOr is a field that takes an object, or a text in place of it.
type TextOr[T any] struct {
	Text   string
	Object T
}

// UnmarshalJSONFrom reads either shape.
func (t *TextOr[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		return json.UnmarshalDecode(d, &t.Text)
	}
	return json.UnmarshalDecode(d, &t.Object)
}
