// Package jsondoc reads JSON strictly: a repeated key, a second document and deep nesting are refused,
// in parts that the caller does not look at too. Every error is a [fact.Corrupt] with a line.
//
// Structs are filled as by encoding/json, except that keys match with regard to case (tag a field
// `json:"name,case:ignore"` otherwise). A field of type any gets a float64 for each number: use [Any].
package jsondoc

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/source"
)

// JavaScript tools write half a surrogate pair when they shorten a message.
var options = jsontext.AllowInvalidUTF8(true)

// Span is where a value lies in a source.
type Span struct{ Start, End int }

// Decode fills into, a pointer, from the one document of src, and returns where that is.
func Decode(src *source.Source, into any) (Span, error) {
	span, err := One(src)
	if err == nil {
		err = span.Decode(src, into)
	}
	return span, err
}

// One finds the one document of src, below any banner.
func One(src *source.Source) (Span, error) {
	start, err := src.Start(source.JSON)
	if err != nil {
		return Span{}, err
	}
	span, err := Measure(src, start, len(src.Data))
	if err != nil {
		return Span{}, err
	}
	next := skipSpace(src.Data, span.End)
	if next == len(src.Data) {
		return span, nil
	}
	if err := span.Check(src); err != nil {
		return Span{}, err
	}
	if c := src.Data[next]; c == '{' || c == '[' && source.OpensJSON(restOfLine(src.Data, next)) {
		return Span{}, source.Corrupt(src.Line(next), source.FixOneEach+"; if each line is a document, the format is jsonl",
			"a second JSON document follows the first")
	}
	return Span{}, source.Corrupt(src.Line(next), source.FixMalformed, "other text follows the JSON document: %s", source.Quote(restOfLine(src.Data, next)))
}

// Each calls visit for every document of a stream, below any banner. A document may take several lines.
// Only decoding or checking a span shows that it is well-formed.
func Each(src *source.Source, visit func(Span) error) error {
	start, err := src.Start(source.JSON)
	for err == nil && start < len(src.Data) {
		var span Span
		if span, err = Measure(src, start, len(src.Data)); err == nil {
			err = visit(span)
		}
		start = skipSpace(src.Data, span.End)
	}
	return err
}

// Decode fills into, a pointer, from the span. The offset of each [At] in it counts from the span's start,
// which [At.Line] allows for.
func (s Span) Decode(src *source.Source, into any) error {
	if err := json.Unmarshal(src.Data[s.Start:s.End], into, options); err != nil {
		return s.explain(src, err)
	}
	return nil
}

// DecodeExact is Decode, but refuses a key that into has no field for.
func (s Span) DecodeExact(src *source.Source, into any) error {
	if err := json.Unmarshal(src.Data[s.Start:s.End], into, options, json.RejectUnknownMembers(true)); err != nil {
		return s.explain(src, err)
	}
	return nil
}

// Check reports what is wrong with the span's syntax, if anything.
func (s Span) Check(src *source.Source) error {
	if _, err := newDecoder(src.Data[s.Start:s.End]).ReadValue(); err != nil {
		return s.explain(src, err)
	}
	return nil
}

func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), options)
}

// explain puts a library's error in words that never change.
func (s Span) explain(src *source.Source, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at := min(s.Start+int(syntax.ByteOffset), s.End)
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return source.Corrupt(src.Line(at), "keep one of them: readers disagree on which counts",
				"the key %s is repeated", source.Quote(syntax.JSONPointer.LastToken()))
		case !errors.Is(err, io.ErrUnexpectedEOF) && skipSpace(src.Data[:s.End], at) < s.End:
			rest := restOfLine(src.Data, at)
			return source.Corrupt(src.Line(at), remedyAt(rest), "it is not valid JSON at %s", source.Quote(rest))
		}
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		line := src.Line(s.Start + int(meaning.ByteOffset))
		place := "the document"
		if meaning.JSONPointer != "" {
			place = source.Quote(strings.ReplaceAll(string(meaning.JSONPointer[1:]), "/", "."))
		}
		if errors.Is(err, json.ErrUnknownName) {
			return source.Corrupt(line, source.FixFormat, "this format has no key %s", place)
		}
		return source.Corrupt(line, source.FixFormat, "%s is %s, which this format does not allow there", place, describe(meaning.JSONKind))
	}
	if skipSpace(src.Data, s.End) < len(src.Data) {
		return source.Corrupt(src.Line(s.End), source.FixCutShort, "the line is cut short: it ends inside a JSON value")
	}
	return src.CutShort("inside a JSON value")
}

// remedyAt knows what other languages allow and JSON does not.
func remedyAt(rest []byte) string {
	switch text := string(rest[:min(len(rest), 8)]); {
	case strings.HasPrefix(text, "NaN") || strings.HasPrefix(text, "Infinity"):
		return "write null or a text there: JSON has no NaN or Infinity"
	case strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "#"):
		return "remove the comment: JSON has none"
	case strings.HasPrefix(text, ","):
		return "remove the comma: JSON has one only between two members of a list or an object"
	case strings.HasPrefix(text, "'"):
		return "use double quotes"
	}
	return source.FixMalformed
}

func describe(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a text"
	case '0':
		return "a number"
	case 't', 'f':
		return "a boolean"
	}
	return "a value"
}

func restOfLine(data []byte, offset int) []byte {
	line, _, _ := bytes.Cut(data[offset:], []byte{'\n'})
	return bytes.TrimSpace(line)
}
