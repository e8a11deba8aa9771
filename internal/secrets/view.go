package secrets

import (
	"bytes"
	"sort"
	"strconv"
	"unicode/utf8"
)

// view is text as a reader would see it: JSON, YAML and XML escapes undone and colour codes left out.
// It maps its positions back, so that a mask never splits an escape.
type view struct {
	raw     []byte
	text    []byte // raw itself, if that has no escape
	buffer  []byte
	escapes []escape
	wraps   []seam // noted on the way, and not left out
}

// escape is a range of the raw text that stands for a shorter, maybe empty, range of the view.
type escape struct{ start, end, rawStart, rawEnd int32 }

const escapeChar = 0x1b

var commonEscapes = [256]byte{'n': '\n', 't': '\t', '"': '"'}

// load makes the view of raw, without the seams.
func (v *view) load(raw []byte, seams ...seam) {
	v.raw, v.text, v.buffer, v.escapes, v.wraps = raw, raw, v.buffer[:0], v.escapes[:0], v.wraps[:0]
	copied := 0
	for _, s := range seams {
		copied = v.decode(raw[:s.start], copied)
		v.buffer = append(v.buffer, raw[copied:s.start]...)
		v.escapes = append(v.escapes, escape{int32(len(v.buffer)), int32(len(v.buffer)), int32(s.start), int32(s.end)})
		copied = s.end
	}
	if copied = v.decode(raw, copied); copied > 0 {
		v.buffer = append(v.buffer, raw[copied:]...)
		v.text = v.buffer
	}
}

// decode adds raw[copied:] to the buffer as far as its last escape, and returns where that ends.
func (v *view) decode(raw []byte, copied int) int {
	next := func(c byte, from int) int {
		if at := bytes.IndexByte(raw[from:], c); at >= 0 {
			return from + at
		}
		return len(raw)
	}
	backslash, ampersand, colour := next('\\', copied), next('&', copied), next(escapeChar, copied)
	for {
		at := min(backslash, ampersand, colour)
		if at == len(raw) {
			return copied
		}
		// Nearly all escapes are one of three, which need no closer look.
		if at == backslash && at+1 < len(raw) && commonEscapes[raw[at+1]] != 0 {
			v.buffer = append(append(v.buffer, raw[copied:at]...), commonEscapes[raw[at+1]])
			v.escapes = append(v.escapes, escape{int32(len(v.buffer) - 1), int32(len(v.buffer)), int32(at), int32(at + 2)})
			copied = at + 2
			backslash = next('\\', copied)
			continue
		}
		r, length, after := unescape(raw, at)
		if length > 0 {
			v.buffer = append(v.buffer, raw[copied:after-length]...)
			start := len(v.buffer)
			if r >= 0 {
				v.buffer = utf8.AppendRune(v.buffer, r)
			}
			v.escapes = append(v.escapes, escape{int32(start), int32(len(v.buffer)), int32(after - length), int32(after)})
			copied = after
		} else {
			v.noteWrap(raw, at)
		}
		if backslash < after {
			backslash = next('\\', after)
		}
		if ampersand < after {
			ampersand = next('&', after)
		}
		if colour < after {
			colour = next(escapeChar, after)
		}
	}
}

// unescape reads what may be an escape at raw[at], and returns where to go on. The rune is -1 for a
// colour code, and the length 0 if there is no escape.
func unescape(raw []byte, at int) (r rune, length, after int) {
	switch raw[at] {
	case '\\':
		r, length = backslashEscape(raw[at:])
	case '&':
		r, length = entity(raw[at:])
	default:
		r, length = escapeChar, 1
	}
	after = at + max(length, 1)
	if r == escapeChar {
		if rest := colourCode(raw[after:]); rest > 0 {
			return -1, length + rest, after + rest
		}
	}
	return r, length, after
}

// backslashEscape takes a run of backslashes as one, which also undoes JSON held in a JSON string.
func backslashEscape(text []byte) (r rune, length int) {
	n := 1
	for n < len(text) && text[n] == '\\' {
		n++
	}
	if n < len(text) {
		switch c := text[n]; {
		case c == 'n':
			return '\n', n + 1
		case c == 'r':
			return '\r', n + 1
		case c == 't':
			return '\t', n + 1
		case c == '/', c == '\'', c == '_', c == ' ', c == '"' && n%2 == 1:
			return rune(c), n + 1
		case c == 'u' && n+5 <= len(text):
			if code, err := strconv.ParseUint(string(text[n+1:n+5]), 16, 16); err == nil {
				return rune(code), n + 5
			}
		case c == 'x' && n+3 <= len(text), c == 'U' && hasAt(text, n+1, "000000") && n+9 <= len(text):
			end := n + 3
			if c == 'U' {
				end = n + 9
			}
			if hexDigits.hasAll(text[end-2 : end]) {
				code, _ := strconv.ParseUint(string(text[end-2:end]), 16, 8)
				return rune(code), end
			}
		}
	}
	if n == 1 {
		return 0, 0
	}
	return '\\', n - n%2
}

// entity also undoes one that was escaped again, as in "&amp;quot;".
func entity(text []byte) (r rune, length int) {
	for r, length = '&', 1; r == '&'; {
		named, n := entityName(text[length:])
		if n == 0 {
			break
		}
		r, length = named, length+n
	}
	if length == 1 {
		return 0, 0
	}
	return r, length
}

// entityName reads what follows an ampersand, up to and with its semicolon.
func entityName(text []byte) (r rune, length int) {
	const longest = 16
	end := bytes.IndexByte(text[:min(len(text), longest)], ';')
	if end < 2 {
		return 0, 0
	}
	switch name := text[:end]; string(name) {
	case "amp":
		r = '&'
	case "quot":
		r = '"'
	case "apos":
		r = '\''
	case "lt":
		r = '<'
	case "gt":
		r = '>'
	default:
		number, base := name[1:], 10
		if name[1]|0x20 == 'x' {
			number, base = name[2:], 16
		}
		if name[0] != '#' {
			return 0, 0
		}
		code, err := strconv.ParseUint(string(number), base, 21)
		if err != nil {
			return 0, 0
		}
		r = rune(code)
	}
	return r, end + 1
}

// colourCode returns the length of what follows ESC in a code like "[1;31m", "[?25l" or "(B", or 0.
func colourCode(text []byte) int {
	if hasAt(text, 0, "(B") {
		return 2
	}
	if len(text) == 0 || text[0] != '[' {
		return 0
	}
	for i := 1; i < min(len(text), 64); i++ {
		if c := text[i]; lowers[c] || uppers[c] {
			return i + 1
		} else if !codeParameters[c] {
			break
		}
	}
	return 0
}

var codeParameters = setOf(digitChars + ";:?")

// rawStart returns where the view's byte i starts in the raw text.
func (v *view) rawStart(i int) int {
	n := sort.Search(len(v.escapes), func(n int) bool { return int(v.escapes[n].start) > i })
	if n == 0 {
		return i
	}
	e := v.escapes[n-1]
	if i < int(e.end) {
		return int(e.rawStart)
	}
	return int(e.rawEnd) + i - int(e.end)
}

// rawEnd returns where the view's byte i-1 ends in the raw text.
func (v *view) rawEnd(i int) int {
	n := sort.Search(len(v.escapes), func(n int) bool { return int(v.escapes[n].start) >= i })
	if n == 0 {
		return i
	}
	e := v.escapes[n-1]
	return int(e.rawEnd) + max(0, i-int(e.end))
}

// isEscaped reports whether the view's byte i was written as an escape.
func (v *view) isEscaped(i int) bool { return v.rawEnd(i+1)-v.rawStart(i) > 1 }
