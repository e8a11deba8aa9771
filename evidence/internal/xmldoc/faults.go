package xmldoc

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/dossier/dossier/internal/source"
)

// explain says why the decoder stopped, unless the document simply ended.
func (s *Scanner) explain(err error) {
	switch {
	case errors.Is(err, io.EOF) && s.rooted && len(s.open) == 0:
	case errors.Is(err, io.EOF) || strings.Contains(err.Error(), "unexpected EOF") || len(bytes.TrimSpace(s.src.Data[s.position():])) == 0 && len(s.open) > 0:
		s.cutShort()
	default:
		at := max(s.position()-1, s.offset)
		s.malformed(s.offset + bytes.LastIndexByte(s.src.Data[s.offset:at], '\n') + 1)
	}
}

func (s *Scanner) cutShort() {
	switch {
	case len(s.open) > 0:
		s.err = s.src.CutShort("inside the element " + source.Quote(prefixed(s.open[len(s.open)-1])))
	case s.rooted:
		s.err = s.src.CutShort("inside markup after the root element")
	default:
		s.err = s.src.CutShort("before its root element is complete")
	}
}

func (s *Scanner) fail(offset int, fix, format string, args ...any) bool {
	s.err = source.Corrupt(s.src.Line(offset), fix, format, args...)
	return false
}

func (s *Scanner) quoteAt(offset int) string {
	line, _, _ := bytes.Cut(s.src.Data[offset:], []byte{'\n'})
	return source.Quote(bytes.TrimSpace(bytes.Map(reveal, line[:min(len(line), 1024)])))
}

func (s *Scanner) malformed(offset int) bool {
	return s.fail(offset, source.FixMalformed, "it is not well-formed XML at %s", s.quoteAt(offset))
}

func (s *Scanner) secondDocument() bool {
	return s.fail(s.offset, source.FixOneEach, "a second XML document follows the first")
}

// checkStray refuses text outside the root. Joining files leaves a byte-order mark or a Ctrl-Z there.
func (s *Scanner) checkStray() {
	stray := bytes.TrimLeft(s.src.Data[s.offset:s.position()], " \t\r\n\ufeff"+string(rune(hidden+0x1a)))
	switch at := s.position() - len(stray); {
	case len(stray) == 0:
	case s.rooted:
		s.fail(at, source.FixMalformed, "other text follows the XML document: %s", s.quoteAt(at))
	default:
		s.malformed(at)
	}
}

// checkDoctype passes a document type, which is never fetched or applied.
func (s *Scanner) checkDoctype(directive []byte) {
	const keyword = "DOCTYPE"
	switch {
	case s.rooted || !bytes.EqualFold(directive[:min(len(directive), len(keyword))], []byte(keyword)):
		s.malformed(s.offset)
	case bytes.Contains(directive, []byte("<!ENTITY")):
		s.fail(s.offset, "write the file with its entities expanded, as `xmllint --noent --dropdtd` does", "it declares an XML entity, and dossier expands none")
	}
}
