package unread

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/dossier/dossier/internal/source"
)

// readXML takes the attributes and leaves of an element for its fields.
func (s *statements) readXML(in *lineReader) (whole, isPage bool) {
	banner := in.lines
	d := xml.NewDecoder(&printable{Reader: bufio.NewReader(in)})
	d.Strict, d.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	s.line = func() int { line, _ := d.InputPos(); return banner + line }
	var text []byte
	for leaf := false; ; {
		token, err := d.Token()
		if err != nil {
			return errors.Is(err, io.EOF), false
		}
		switch t := token.(type) {
		case xml.StartElement:
			if name := strings.ToLower(t.Name.Local); len(s.stack) == 0 && (name == "html" || name == "svg") {
				return false, true
			}
			if len(s.stack) > source.MaxDepth {
				return false, false
			}
			s.element(t)
			leaf, text = true, text[:0]
		case xml.CharData:
			if len(s.stack) == 0 && len(bytes.TrimSpace(t)) > 0 {
				return false, false
			}
			if value := bytes.TrimSpace(t); len(text) < maxValue {
				text = append(text, value[:min(len(value), maxValue)]...)
			}
		case xml.EndElement:
			if s.close(); leaf {
				s.field(t.Name.Local, string(text))
			}
			leaf = false
		case xml.Directive:
			if bytes.HasPrefix(bytes.ToLower(t), []byte("doctype html")) {
				return false, true
			}
		}
	}
}

func (s *statements) element(t xml.StartElement) {
	if t.Name.Local == "failure" && len(t.Attr) > 0 {
		s.field("failed", "true")
	}
	s.open(t.Name.Local, false)
	for _, a := range t.Attr {
		if a.Name.Local == "value" {
			s.field(t.Name.Local, a.Value)
		} else {
			s.field(a.Name.Local, a.Value)
		}
	}
}

// printable hides from encoding/xml the bytes that it would refuse. The words that matter are ASCII.
type printable struct {
	*bufio.Reader
	last           uint32 // the four bytes that came last
	inData, inNote bool   // CDATA, a comment
}

func (p *printable) ReadByte() (byte, error) {
	c, err := p.Reader.ReadByte()
	p.last = p.last<<8 | uint32(c)
	switch three := p.last & 0xffffff; {
	case p.inNote:
		if next, _ := p.Peek(2); c == '-' && string(next) == "->" {
			p.inNote = false
		} else if c == '-' {
			c = '_'
		}
	case three == ']'<<16|']'<<8|'>':
		if !p.inData {
			c = '_'
		}
		p.inData = false
	case p.inData:
	case three == '<'<<16|'!'<<8|'[':
		p.inData = true
	case p.last == '<'<<24|'!'<<16|'-'<<8|'-':
		p.inNote = true
	}
	if c > '~' || c < ' ' && c != '\n' && c != '\r' && c != '\t' {
		c = '_'
	}
	return c, err
}
