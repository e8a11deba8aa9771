package jsondoc

import (
	"bytes"

	"github.com/dossier/dossier/internal/source"
)

// Measure finds the end of the value that begins at start, looking no further than limit, and holds it
// to the limits on nesting and width. It only matches brackets and quotes: a value that never closes runs to limit.
func Measure(src *source.Source, start, limit int) (Span, error) {
	end, shallow := skipValue(src.Data[:limit], start)
	if !shallow {
		return Span{}, source.TooDeep(src.Line(end))
	}
	span := Span{start, end}
	return span, span.checkWidth(src)
}

// checkWidth comes before any decoder, which would keep every key and fill a struct for every object.
func (s Span) checkWidth(src *source.Source) error {
	data := src.Data[:s.End]
	many := func(sign byte, limit int) bool {
		return limit > 0 && s.End-s.Start > limit && bytes.Count(data[s.Start:], []byte{sign}) > limit
	}
	if src.Earlier || !many(':', source.MaxKeys) && !many('{', src.MaxListed) || data[s.Start] != '{' && data[s.Start] != '[' {
		return nil
	}
	var open [source.MaxDepth + 1]struct{ keys, objects int }
	for i, depth := s.Start, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = skipString(data, i+1) - 1
		case ':':
			if open[depth].keys++; open[depth].keys > source.MaxKeys {
				return source.TooWide(src.Line(i), source.MaxKeys, "keys in one object")
			}
		case '{':
			if open[depth].objects++; open[depth].objects > src.MaxListed && src.MaxListed > 0 {
				return source.TooWide(src.Line(i), src.MaxListed, "objects in one list")
			}
			fallthrough
		case '[':
			depth++
			open[depth].keys, open[depth].objects = 0, 0
		case '}', ']':
			depth--
		}
	}
	return nil
}

var structural = [256]bool{'"': true, '{': true, '}': true, '[': true, ']': true}

func skipValue(data []byte, i int) (end int, shallow bool) {
	if i >= len(data) {
		return len(data), true
	}
	if c := data[i]; c != '"' && c != '{' && c != '[' {
		if n := bytes.IndexAny(data[i+1:], " \t\r\n,]}"); n >= 0 {
			return i + 1 + n, true
		}
		return len(data), true
	}
	for depth := 0; i < len(data); {
		c := data[i]
		i++
		if !structural[c] {
			continue
		}
		switch c {
		case '"':
			i = skipString(data, i)
		case '{', '[':
			if depth++; depth > source.MaxDepth {
				return i, false
			}
		default:
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return i, true
}

// skipString returns the offset after the quote that closes the string whose content begins at i.
func skipString(data []byte, i int) int {
	for {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return len(data)
		}
		slashes := 0
		for slashes < n && data[i+n-1-slashes] == '\\' {
			slashes++
		}
		i += n + 1
		if slashes%2 == 0 {
			return i
		}
	}
}

// skipSpace also passes a byte-order mark, left by joining files, and the Ctrl-Z with which `copy` ends one.
func skipSpace(data []byte, i int) int {
	for i < len(data) {
		switch c := data[i]; {
		case c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == 0x1a && i == len(data)-1:
			i++
		case c == 0xef && bytes.HasPrefix(data[i:], []byte("\ufeff")):
			i += 3
		default:
			return i
		}
	}
	return i
}
