package source

import (
	"bytes"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"github.com/dossier/dossier/internal/textenc"
)

// New returns the text of data, which is not compressed. It does not change data, but may keep it.
func New(data []byte) *Source {
	_, mark := textenc.Sniff(data)
	data = textenc.Decode(data)
	if !utf8.Valid(data) {
		data = fromLegacy(data, mark == 0)
	}
	// A lone carriage return ends a line only in a file that has no other line ending.
	if bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte{'\r'}, []byte{'\n'})
	}
	return &Source{Data: data}
}

var declaredEncoding = regexp.MustCompile(`<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)["']`)

// fromLegacy decodes text that is not UTF-8, by its XML declaration if it has one.
func fromLegacy(data []byte, heedDeclaration bool) []byte {
	var decoder transform.Transformer = mender{}
	if declared := declaredEncoding.FindSubmatch(data[:min(len(data), 1024)]); declared != nil && heedDeclaration {
		// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
		name := bytes.ToLower(declared[1])
		if !bytes.Contains(name, []byte("utf")) && !bytes.Contains(name, []byte("unicode")) && !bytes.Contains(name, []byte("ucs")) {
			if encoding, err := htmlindex.Get(string(name)); err == nil {
				decoder = encoding.NewDecoder()
			}
		}
	}
	// These decoders replace what they cannot read, so they never fail.
	decoded, _, _ := transform.Bytes(decoder, data)
	return decoded
}

// Mend returns r as valid UTF-8, by the same rule as [New].
func Mend(r io.Reader) io.Reader { return transform.NewReader(r, mender{}) }

// mender keeps UTF-8 and reads any other byte as Windows-1252, so that names which differ stay different.
type mender struct{ transform.NopResetter }

func (mender) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if n := min(len(src), len(dst)); utf8.Valid(src[:n]) {
		written, read = copy(dst, src[:n]), n
	}
	for read < len(src) {
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(src[read])
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}

// StripANSI removes the sequences that colour a terminal, move its cursor or make a link.
func StripANSI(text []byte) []byte {
	before, rest, found := bytes.Cut(text, []byte{0x1b})
	if !found {
		return text
	}
	plain := make([]byte, 0, len(text))
	for found {
		plain = append(plain, before...)
		before, rest, found = bytes.Cut(rest[escapeLength(rest):], []byte{0x1b})
	}
	return append(plain, before...)
}

// escapeLength measures the sequence that follows an ESC. It never reaches past the line.
func escapeLength(rest []byte) int {
	if len(rest) == 0 {
		return 0
	}
	switch rest[0] {
	case '[':
		i := 1
		for i < len(rest) && rest[i] >= ' ' && rest[i] < '@' {
			i++
		}
		if i < len(rest) && rest[i] >= '@' && rest[i] <= '~' {
			return i + 1
		}
	case ']':
		if end := bytes.IndexAny(rest, "\a\x1b\n"); end > 0 && rest[end] == '\a' {
			return end + 1
		} else if end > 0 && rest[end] == 0x1b {
			return end
		}
	case '(', ')':
		if len(rest) > 1 && rest[1] > ' ' && rest[1] <= '~' {
			return 2
		}
	case '\\':
		return 1
	}
	return 0
}
