package secrets

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
)

// indexLiterals puts plain values into an index, where there are enough that one pass beats a search for each.
func indexLiterals(literals []Literal) (indexed *index, rest []Literal) {
	var keywords []keyword
	for _, literal := range literals {
		if literal.BesideName || len(literal.Value) < 6 || strings.ContainsAny(literal.Value, "\\&") {
			rest = append(rest, literal)
			continue
		}
		keywords = append(keywords, keyword{text: literal.Value, inspect: func(w *window, at, end int) { w.mask(at, end, literal.Name, nil) }})
	}
	if len(keywords) < 4 {
		return nil, literals
	}
	return newIndex(keywords), rest
}

func (w *window) findLiteral(literal Literal) {
	value := []byte(literal.Value)
	if literal.BesideName {
		eachIndex(w.text, []byte(literal.Name), func(at int) {
			start := w.span(at+len(literal.Name), separators)
			if w.hasFolded(w.span(start, pairGap), "value") {
				start = w.span(w.span(start, pairGap)+len("value"), separators)
			}
			if end := start + len(value); start > at+len(literal.Name) && w.has(start, literal.Value) && !alphanumerics[w.at(end)] {
				w.mask(start, end, literal.Name, w.maskFor(start, end))
			}
		})
		return
	}
	eachIndex(w.text, value, func(at int) { w.mask(at, at+len(value), literal.Name, nil) })
	if len(w.escapes) == 0 || !bytes.ContainsAny(value, "\\&") {
		return
	}
	// The value has what the view takes for an escape. It may stand as it is, or escaped once more.
	eachIndex(w.raw, value, func(at int) { w.edits = append(w.edits, edit{start: at, end: at + len(value), rule: literal.Name}) })
	var own view
	own.load(value)
	if len(own.text) > 0 && !bytes.Equal(own.text, value) {
		eachIndex(w.text, own.text, func(at int) { w.maskLines(at, at+len(own.text), literal.Name) })
	}
}

// maskFor returns nil for the usual mask, which cannot stand for a number in JSON.
func (w *window) maskFor(start, end int) []byte {
	if w.writer.syntax == jsonSyntax && digits.hasAll(w.text[start:end]) && w.at(w.spanBack(start, blanks, maxValue)-1) == ':' {
		return []byte("1")
	}
	return nil
}

func eachIndex(text, value []byte, found func(at int)) {
	for at := 0; ; at += len(value) {
		next := bytes.Index(text[at:], value)
		if next < 0 {
			return
		}
		at += next
		found(at)
	}
}

const patternRule = "campaign-pattern"

func (w *window) findPattern(pattern *regexp.Regexp) {
	group := max(0, pattern.SubexpIndex("secret"))
	for _, match := range pattern.FindAllSubmatchIndex(w.text, -1) {
		start, end := match[2*group], match[2*group+1]
		if start < end && !endsMasked(w.text[start:end]) && !w.isSpared(start) && !w.allowed(start, end) {
			w.maskLines(start, end, patternRule)
		}
	}
}

func endsMasked(match []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(match, digitChars+`-]"'`), []byte(maskWord))
}

func (w *window) isSpared(at int) bool {
	spared := w.writer.scanner.sparedLines
	return spared != nil && slices.Contains(spared, w.writer.line+bytes.Count(w.raw[:w.rawStart(at)], newline))
}

// maskLines masks a range that may run over line breaks and over the marks that give a file its
// structure. It leaves those, and the JSON keys and XML tags that they enclose.
func (w *window) maskLines(start, end int, rule string) {
	syntax := w.writer.syntax
	if syntax == plainSyntax && bytes.HasPrefix(w.lineBefore(start), []byte(`{"`)) {
		syntax = jsonSyntax
	}
	marks := "\r\n\"',[]{}"
	switch syntax {
	case jsonSyntax:
		marks = "\r\n\""
	case xmlSyntax:
		marks = "\r\n\"<>"
	}
	var pieces, kept [][2]int
	for from, at := start, start; at <= end; at++ {
		if at < end && (!bytes.Contains([]byte(marks), w.text[at:at+1]) || w.isEscaped(at)) {
			continue
		}
		if from < at && w.isStructure(syntax, from, at) {
			kept = append(kept, [2]int{from, at})
		} else if from < at {
			pieces = append(pieces, [2]int{from, at})
		}
		from = at + 1
	}
	if len(pieces) == 0 {
		// A secret outranks the structure.
		pieces = kept
	}
	for _, piece := range pieces {
		var with []byte
		if syntax == jsonSyntax && digits.hasAll(w.text[piece[0]:piece[1]]) {
			with = []byte("1") // right both in a string and in a number
		}
		w.mask(piece[0], piece[1], rule, with)
		rule = continued
	}
}

var betweenStrings = lazy.Regexp(`^\s*[:,\]}](?:[\s:,\[\]{}\d.+-]|true|false|null)*$|^[\s\[\]{},]*$`)

func (w *window) isStructure(syntax syntax, start, end int) bool {
	piece := w.text[start:end]
	switch syntax {
	case jsonSyntax:
		return betweenStrings().Match(piece) || w.at(end) == '"' && w.at(w.span(end+1, blanks)) == ':'
	case xmlSyntax:
		return w.at(start-1) == '<' || w.at(end) == '>' || w.at(end) == '"' && w.at(end-1) == '=' && w.at(start-1) != '"' ||
			w.at(start-1) == '"' && blanks[piece[0]] || whiteSpace.hasAll(piece)
	}
	return len(bytes.Trim(piece, " \t:")) == 0
}
