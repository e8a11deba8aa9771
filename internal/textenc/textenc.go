// Package textenc turns text into UTF-8. A byte-order mark says that it is UTF-16; with none it is UTF-8 already.
package textenc

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data without its byte-order mark. Bytes that are not UTF-8 are kept, as a key or a secret needs.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read
	return text
}
