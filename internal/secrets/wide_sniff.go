package secrets

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// sniffSize is how many bytes it takes to recognise UTF-16 that has no byte-order mark.
const sniffSize = 8

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// UTF-32 comes first because its little-endian mark begins with that of UTF-16.
var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xef\xbb\xbf", nil},
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", utf16LE},
	{"\xfe\xff", utf16BE},
}

// sniffWide returns the encoding of text that begins with head, nil for UTF-8. It knows more than the
// readers of evidence do, since a secret leaves in a file that nobody could read just as well.
func sniffWide(head []byte) encoding.Encoding {
	for _, m := range byteOrderMarks {
		if len(head) >= len(m.mark) && string(head[:len(m.mark)]) == m.mark {
			return m.encoding
		}
	}
	switch {
	case isWideASCII(head, 0):
		return utf16LE
	case isWideASCII(head, 1):
		return utf16BE
	}
	return nil
}

// isWideASCII reports whether head begins with pairs of a zero and, at index low, an ASCII character.
func isWideASCII(head []byte, low int) bool {
	if len(head) < sniffSize {
		return false
	}
	for i := 0; i < sniffSize; i += 2 {
		if c := head[i+low]; c < '\t' || c > '~' || head[i+1-low] != 0 {
			return false
		}
	}
	return true
}
