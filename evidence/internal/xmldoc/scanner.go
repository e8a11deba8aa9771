// Package xmldoc reads XML as test and inventory tools write it, with encoding/xml.
//
// It also takes control characters (coloured output) and XML 1.1. It refuses a repeated attribute, a second
// root and declared entities. Every error is a [fact.Corrupt] with a line, and in our own words.
package xmldoc

import (
	"bytes"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/source"
)

// Kind is what a [Scanner] stands on.
type Kind int

// An empty element is a Start and then an End. Comments and instructions are passed over.
const (
	Start Kind = iota + 1
	End
	Text
)

// maxAttributes keeps the search for a repeated attribute cheap.
const maxAttributes = 1024

// Scanner walks the one document of a source.
type Scanner struct {
	Kind Kind

	src     *source.Source
	hidden  bool // src has stand-ins for control characters
	decoder *xml.Decoder
	start   int // of the decoder in src
	offset  int // of the current token
	name    xml.Name
	attrs   []Attr
	text    []byte
	open    []xml.Name // outermost first
	rooted  bool
	err     error
}

// NewScanner starts below any banner.
func NewScanner(src *source.Source) *Scanner {
	s := &Scanner{src: src}
	if data := hideControls(src.Data); data != nil {
		s.src, s.hidden = &source.Source{Data: data}, true
	}
	if s.start, s.err = src.Start(source.XML); s.hidden {
		s.start, _ = s.src.Start(source.XML) // the same banner, in which only the original shows what is coloured
	}
	// The text is UTF-8 by now, whatever the declaration says, and the decoder knows only version 1.0.
	if declaration, _, found := bytes.Cut(s.src.Data[s.start:], []byte("?>")); found && bytes.HasPrefix(declaration, []byte("<?xml ")) {
		s.start += len(declaration) + len("?>")
	}
	s.decoder = xml.NewDecoder(bytes.NewReader(s.src.Data[s.start:]))
	s.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return s
}

// Err returns why Next stopped, or nil if the document was read to its end.
func (s *Scanner) Err() error { return s.err }

// Line returns the line on which the current token begins.
func (s *Scanner) Line() int { return s.src.Line(s.offset) }

// Depth counts the open elements: 1 at the root's Start, 0 at its End.
func (s *Scanner) Depth() int { return len(s.open) }

// Name returns the current element's name without its prefix.
func (s *Scanner) Name() string { return s.name.Local }

// Attrs returns the attributes of the current Start. They are good until the next token.
func (s *Scanner) Attrs() []Attr { return s.attrs }

// HasAttr reports whether the current Start has an attribute, even an empty one.
func (s *Scanner) HasAttr(name string) bool {
	return slices.ContainsFunc(s.attrs, func(a Attr) bool { return a.Name == name })
}

// Attr returns the value of an attribute of the current Start, or "".
func (s *Scanner) Attr(name string) string { return (&Node{Attrs: s.attrs}).Attr(name) }

// Content reads from the current Start to its End, and returns about the first limit bytes of the text in it.
func (s *Scanner) Content(limit int) string {
	var content []byte
	for depth := s.Depth(); s.Next() && s.Depth() >= depth; {
		if s.Kind == Text {
			content = append(content, s.text[:min(len(s.text), limit-len(content))]...)
		}
	}
	return string(bytes.ToValidUTF8(bytes.TrimSpace(content), nil))
}

// Skip reads from the current Start to its End.
func (s *Scanner) Skip() {
	for depth, more := s.Depth(), true; more && s.Depth() >= depth; {
		more = s.Next()
	}
}

func (s *Scanner) position() int { return s.start + int(s.decoder.InputOffset()) }

// Next moves to the next token, and reports false at the end of the document or at an error.
func (s *Scanner) Next() bool {
	for s.err == nil {
		s.offset = s.position()
		token, err := s.decoder.RawToken()
		if err != nil {
			s.explain(err)
			return false
		}
		switch t := token.(type) {
		case xml.StartElement:
			return s.takeStart(t)
		case xml.EndElement:
			return s.takeEnd(t)
		case xml.CharData:
			if s.Kind, s.text = Text, t; s.hidden {
				s.text = bytes.Map(reveal, t)
			}
			if len(s.open) > 0 {
				return true
			}
			s.checkStray()
		case xml.ProcInst:
			if t.Target == "xml" && s.rooted {
				s.secondDocument()
			}
		case xml.Directive:
			s.checkDoctype(t)
		}
	}
	return false
}

func prefixed(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (s *Scanner) takeStart(t xml.StartElement) bool {
	s.Kind, s.name, s.attrs = Start, t.Name, s.attrs[:0]
	switch {
	case len(s.open) == 0 && s.rooted:
		return s.secondDocument()
	case len(s.open) == source.MaxDepth:
		s.err = source.TooDeep(s.Line())
		return false
	case len(t.Attr) > maxAttributes:
		return s.fail(s.offset, source.FixFormat, "an element has more than %d attributes", maxAttributes)
	}
	for _, a := range t.Attr {
		if s.HasAttr(prefixed(a.Name)) {
			return s.fail(s.offset, "keep one of them: readers disagree on which counts", "the attribute %s is repeated", source.Quote(prefixed(a.Name)))
		}
		if s.hidden {
			a.Value = strings.Map(reveal, a.Value)
		}
		s.attrs = append(s.attrs, Attr{prefixed(a.Name), a.Value})
	}
	s.rooted, s.open = true, append(s.open, t.Name)
	return true
}

func (s *Scanner) takeEnd(t xml.EndElement) bool {
	switch {
	case len(s.open) == 0:
		return s.malformed(s.offset)
	case t.Name != s.open[len(s.open)-1]:
		return s.fail(s.offset, source.FixMalformed, "the element %s is closed by %s", source.Quote(prefixed(s.open[len(s.open)-1])), source.Quote(prefixed(t.Name)))
	}
	s.Kind, s.name, s.open = End, t.Name, s.open[:len(s.open)-1]
	return true
}
