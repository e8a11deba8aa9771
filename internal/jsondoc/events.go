package jsondoc

import (
	"bytes"

	"github.com/dossier/dossier/internal/source"
)

// Events reads a runner's stream of JSON objects, between which other programs may have printed lines.
// Every event has the key marker, given with its quotes. A line that has the marker must hold a whole
// event, so a damaged one is never passed over as text. Text is handed over trimmed and without colour.
func Events(src *source.Source, marker string, event func(span Span, line int) error, text func(line source.Line) error) error {
	read := 0
	for line := range source.Lines(src.Data) {
		end := line.Offset + len(line.Text)
		if line.Offset >= read && isQuotedCode(line.Text) {
			continue
		}
		for at := max(read, line.Offset); at < end; at = read {
			rest := src.Data[at:end]
			open, limit := opening(src.Data, at, end, []byte(marker))
			if open != 0 {
				if open < 0 {
					open = len(rest)
				}
				read = at + open
				if err := prose(rest[:open], marker, line, text); err != nil {
					return err
				}
				continue
			}
			span, err := Measure(src, at, limit)
			if err == nil {
				err = event(span, line.Number)
			}
			if err != nil {
				return err
			}
			read = span.End
		}
	}
	return nil
}

// isQuotedCode recognises a line of source in a compiler's warning, which may hold JSON: "12 |  …".
func isQuotedCode(line []byte) bool {
	return len(line) > 0 && line[0] != '{' && bytes.HasPrefix(bytes.TrimLeft(source.StripANSI(line), " 0123456789"), []byte("| "))
}

// opening finds an event in data[at:end], or returns -1, and says how far the event may reach.
func opening(data []byte, at, end int, marker []byte) (open, limit int) {
	rest := data[at:end]
	if at == 0 || data[at-1] == '\n' {
		if string(rest) == "{" && bytes.Contains(data[at:min(len(data), at+256)], marker) {
			return 0, len(data) // indented, as by jq
		}
	}
	before, _, found := bytes.Cut(rest, marker)
	if !found {
		if rest[0] == '{' && skipSpace(data, end) == len(data) && (len(rest) == 1 || source.OpensJSON(rest)) {
			return 0, end // the last line, perhaps cut before its marker
		}
		return -1, end
	}
	if rest[0] == '{' {
		return 0, end
	}
	return bytes.IndexByte(before, '{'), end
}

func prose(raw []byte, marker string, line source.Line, visit func(source.Line) error) error {
	line.Text = bytes.TrimSpace(source.StripANSI(raw))
	if len(line.Text) == 0 {
		return nil
	}
	closesUnopened := bytes.HasSuffix(line.Text, []byte("}")) && bytes.Contains(line.Text, []byte(`":`)) && bytes.IndexByte(line.Text, '{') < 0
	if closesUnopened || bytes.Contains(line.Text, []byte(marker+":")) {
		return source.Corrupt(line.Number, source.FixMalformed, "the line is only a part of an event: %s", source.Quote(line.Text))
	}
	return visit(line)
}
