// Package text reads logs and Markdown as the text that a terminal would show.
package text

import (
	"strings"

	"github.com/dossier/dossier/evidence/internal/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// SniffMarkdown goes by the name, since any text is Markdown.
func SniffMarkdown(h *sniff.Head) bool { return h.NameEnds(".md", ".markdown") }

// Read returns {text, lines} with no colour codes and with line feeds for CRLF. What a lone carriage
// return would overwrite is kept, so that a check can still find it. The lines have no trailing space
// and the last is not blank.
func Read(src *source.Source) (fact.Facts, error) {
	text := strings.ReplaceAll(string(source.StripANSI(src.Data)), "\r\n", "\n")
	lines := make([]any, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(strings.TrimRight(text, " \t\r\n")) {
		lines = append(lines, strings.TrimRight(line, " \t\r\n"))
	}
	return source.Located(map[string]any{"text": text, "lines": lines}, func(path []any) int {
		if len(path) > 0 && path[0] == "lines" {
			if i, ok := source.Index(path[1:], len(lines)); ok {
				return i + 1
			}
		}
		return 0
	}), nil
}
