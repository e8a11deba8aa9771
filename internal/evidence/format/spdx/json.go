package spdx

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spdx/tools-golang/spdx"
	"github.com/spdx/tools-golang/spdx/v2/common"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// The model's types without their own UnmarshalJSON, which would parse each value twice and pass over [lenient].
type (
	modelDocument  spdx.Document
	modelPackage   spdx.Package
	modelReference spdx.PackageExternalReference
)

// jsonDocument takes the long lists out of the model. The library's json.Read holds a document three
// times over, 270 MB for 50,000 packages where the goal for a whole build is 200, and cannot be made [lenient].
type jsonDocument struct {
	modelDocument
	Packages  []jsondoc.At[*listedPackage]       `json:"packages"`
	Files     []listedFile                       `json:"files"`
	Describes artifact.Many[common.DocElementID] `json:"documentDescribes"`

	// A fault in these must not refuse the document.
	Snippets    jsondoc.Later `json:"snippets"`
	Annotations jsondoc.Later `json:"annotations"`
	External    jsondoc.Later `json:"externalDocumentRefs"`
}

// UnmarshalJSONFrom reads a package by way of the model.
func (p *listedPackage) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var model modelPackage
	err := json.UnmarshalDecode(d, &model)
	*p = listPackage((*spdx.Package)(&model))
	return err
}

// UnmarshalJSONFrom reads a file by way of the model.
func (f *listedFile) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var model spdx.File
	err := json.UnmarshalDecode(d, &model)
	*f = listFile(&model)
	return err
}

type leniently struct{ into *jsonDocument }

// UnmarshalJSONFrom reads the document with [lenient].
func (l *leniently) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return json.UnmarshalDecode(d, l.into, lenient)
}

// decodeJSON returns the document at span, whose packages have their lines in src.
func decodeJSON(src *source.Source, span jsondoc.Span) (*document, error) {
	var written jsonDocument
	if err := span.Decode(src, &leniently{&written}); err != nil {
		return nil, err
	}
	d := &document{Document: spdx.Document(written.modelDocument), files: written.Files, packages: make([]*listedPackage, len(written.Packages))}
	d.Relationships = slices.DeleteFunc(d.Relationships, func(r *spdx.Relationship) bool { return r == nil })
	for _, id := range written.Describes {
		d.describe(id)
	}
	for i := range written.Packages {
		d.packages[i] = cmp.Or(written.Packages[i].Value, &listedPackage{})
		at := written.Packages[i].Place(src, span)
		d.packages[i].Line, d.packages[i].Offset = at.Line, at.Offset
	}
	return d, nil
}

// lenient takes what real tools write and the library refuses a whole document for: a number for a text,
// one text for a list, a supplier with no "Organization:" and an ID with no "SPDXRef-".
var lenient = json.WithUnmarshalers(json.JoinUnmarshalers(
	fromText(func(into *string, text string) { *into = text }),
	fromText(func(into *bool, text string) { *into = text == "true" }),
	fromText(func(*common.PackageVerificationCode, string) {}),
	fromText(func(*common.Annotator, string) {}),
	byLibrary(func(text string) common.Supplier { return common.Supplier{Supplier: text} }),
	byLibrary(func(text string) common.Originator { return common.Originator{Originator: text} }),
	byLibrary(func(text string) common.Creator { return common.Creator{Creator: text} }),
	byLibrary(func(text string) common.ElementID { return common.ElementID(text) }),
	byLibrary(func(text string) common.DocElementID { return common.MakeDocElementID("", text) }),
	oneOrMany[string](), oneOrMany[common.Creator](),
	json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *spdx.PackageExternalReference) error {
		return json.UnmarshalDecode(d, (*modelReference)(into))
	}),
))

// fromText passes any value as text. A list or an object stays as written, so that a licence in it is not lost.
func fromText[T any](set func(into *T, text string)) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *T) error {
		if kind := d.PeekKind(); kind == '{' || kind == '[' {
			value, err := d.ReadValue()
			set(into, string(value))
			return err
		}
		var text jsondoc.Text
		err := text.UnmarshalJSONFrom(d)
		set(into, string(text))
		return err
	})
}

// byLibrary has the library parse a text, which it wants in quotes and with no escapes.
func byLibrary[T any, P interface {
	*T
	json.Unmarshaler
}](otherwise func(text string) T) *json.Unmarshalers {
	return fromText(func(into *T, text string) {
		if P(into).UnmarshalJSON([]byte(`"`+text+`"`)) != nil {
			*into = otherwise(text)
		}
	})
}

func oneOrMany[T any]() *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *[]T) error {
		if kind := d.PeekKind(); kind == '[' || kind == 'n' {
			return errors.ErrUnsupported // read as usual
		}
		*into = make([]T, 1)
		return json.UnmarshalDecode(d, &(*into)[0])
	})
}
