package listing

import (
	"strings"

	"github.com/dossier/dossier/templates/internal/markup"
)

const beforeKey = " \t\n{[" // what may precede the first key on a line of JSON

// stringEnd returns the index after the JSON string that opens at start.
func stringEnd(s string, start int) int {
	for i := start + 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(s)
}

func looksLikeJSON(s string) bool {
	s = strings.TrimLeft(s, beforeKey)
	return strings.HasPrefix(s, `"`) && !strings.ContainsAny(s, "\x1b\r")
}

// appendJSON appends s with its keys picked out.
func appendJSON(b []byte, s string) []byte {
	for {
		start := strings.IndexByte(s, '"')
		if start < 0 {
			return markup.AppendHTML(b, s)
		}
		end := stringEnd(s, start)
		if strings.HasPrefix(strings.TrimLeft(s[end:], " "), ":") {
			b = append(markup.AppendHTML(append(markup.AppendHTML(b, s[:start]), "<b>"...), s[start:end]), "</b>"...)
		} else {
			b = markup.AppendHTML(b, s[:end])
		}
		s = s[end:]
	}
}
