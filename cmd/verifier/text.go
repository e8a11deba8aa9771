package main

import "strings"

// reserved are the characters that HTML would change in a script element, or that could end it.
const reserved = "\x00\r<"

// asText puts seven bits in each byte of UTF-8, where base64 has six, which keeps the page under 10 MB.
// A reserved character and the next are joined in one of two bytes. page/worker.js undoes it.
func asText(data []byte) string {
	groups := make([]byte, 0, len(data)*8/7+2)
	var bits, count uint
	for _, b := range data {
		bits, count = bits<<8|uint(b), count+8
		for ; count >= 7; count -= 7 {
			groups = append(groups, byte(bits>>(count-7))&127)
		}
	}
	groups = append(groups, byte(bits<<(7-count))&127, 0) // the last is there to be joined to
	var text strings.Builder
	for i := 0; i < len(groups)-1; i++ {
		if which := strings.IndexByte(reserved, groups[i]); which < 0 {
			text.WriteByte(groups[i])
		} else {
			i++
			text.WriteRune(rune(2+which)<<7 | rune(groups[i]))
		}
	}
	return text.String()
}
