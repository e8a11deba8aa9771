// Package text reads logs and Markdown as the text that a terminal would show.
package text

import (
	"bytes"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/memory"
	"github.com/dossier/dossier/internal/source"
)

// SniffMarkdown goes by the name, since any text is Markdown.
func SniffMarkdown(h *sniff.Head) bool { return h.NameEnds(".md", ".markdown") }

// Read returns {text, lines} with no colour codes and with line feeds for CRLF. What a lone carriage
// return would overwrite is kept, so that a check can still find it. The lines have no trailing space
// and the last is not blank.
func Read(src *source.Source) (fact.Facts, error) {
	count := 0
	if err := src.Keep(&count, bytes.Count(src.Data, []byte{'\n'})); err != nil {
		return nil, err
	}
	memory.Expect(len(src.Data))
	var shown strings.Builder // a line at a time, so that a large log is copied only once
	shown.Grow(len(src.Data))
	for line := range bytes.Lines(src.Data) {
		line, crlf := bytes.CutSuffix(source.StripANSI(line), []byte("\r\n"))
		if shown.Write(line); crlf {
			shown.WriteByte('\n')
		}
	}
	text, lines := shown.String(), make([]any, 0, count+1)
	for line := range strings.Lines(strings.TrimRight(text, " \t\r\n")) {
		lines = append(lines, strings.TrimRight(line, " \t\r\n"))
	}
	return source.Located(map[string]any{"text": text, "lines": lines}, false, func(path []any) int {
		if len(path) > 0 && path[0] == "lines" {
			if i, ok := source.Index(path[1:], len(lines)); ok {
				return i + 1
			}
		}
		return 0
	}), nil
}
