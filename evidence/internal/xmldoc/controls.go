package xmldoc

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// XML 1.0 forbids control characters, and test runners write them all the same. The decoder is shown
// private characters in their place.
const hidden = 0xf0000

func forbidden(r rune) bool {
	return r >= 0 && r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
}

func hide(r rune) rune {
	if forbidden(r) {
		return hidden + r
	}
	return r
}

func reveal(r rune) rune {
	if forbidden(r - hidden) {
		return r - hidden
	}
	return r
}

var reference = regexp.MustCompile(`&#(?:[xX][0-9a-fA-F]{1,12}|\d{1,12});`)

// hideControls returns nil if data has none, written out or as a reference.
func hideControls(data []byte) []byte {
	changed := false
	if bytes.ContainsFunc(data, forbidden) {
		data, changed = bytes.Map(hide, data), true
	}
	if bytes.Contains(data, []byte("&#")) {
		data = reference.ReplaceAllFunc(data, func(written []byte) []byte {
			digits, base := written[2:len(written)-1], 10
			if digits[0]|0x20 == 'x' {
				digits, base = digits[1:], 16
			}
			if code, err := strconv.ParseInt(string(digits), base, 32); err == nil && forbidden(rune(code)) {
				changed = true
				return utf8.AppendRune(nil, hide(rune(code)))
			}
			return written
		})
	}
	if !changed {
		return nil
	}
	return data
}
