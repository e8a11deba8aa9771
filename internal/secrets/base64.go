package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/unpack"
)

const (
	// A run of minBase64 characters is decoded wherever it stands, and a shorter one after a keyword.
	minBase64      = 40
	minNamedBase64 = 24
	minWrapped     = 56 // the line of a block
	maxPayload     = 64 << 20
	maxDepth       = 3
)

var base64Body = setOf(alnumChars + "+/_-")

func noteEncoded(w *window, _, start int) { w.encoded = append(w.encoded, start) }

func noteEncodedJSON(w *window, before, _ int) { w.encoded = append(w.encoded, before+1) }

func noteAttachment(w *window, _, keyEnd int) {
	if quote, ok := w.jsonValue(keyEnd, '"'); ok {
		w.encoded = append(w.encoded, quote+1)
	}
}

// findBase64 inspects each run of base64 once.
func (w *window) findBase64() {
	slices.Sort(w.encoded)
	for _, start := range slices.Compact(w.encoded) {
		if length := w.span(start, base64Body) - start; length >= minNamedBase64 && length < minBase64 {
			w.inspectBase64(start, start+length)
		}
	}
	at := 0
	for _, run := range w.runs {
		if !mayEncodeText(w.text[run.From:run.To]) {
			continue
		}
		for at = max(at, run.From-1); at < run.To; {
			start := at
			if at = w.skip(at, base64Body); at-start >= minBase64 {
				at = w.inspectBase64(start, at)
			}
			at = max(at, start+1)
		}
	}
}

// mayEncodeText tells base64 from a digest, which has no letter past f.
func mayEncodeText(run []byte) bool {
	const ones = 0x0101010101010101
	var past uint64
	for ; len(run) >= 8; run = run[8:] {
		past |= binary.LittleEndian.Uint64(run)&(0x5f*ones) + (0x80-'G')*ones
	}
	return past&(0x80*ones) != 0
}

// inspectBase64 scans what a run holds, with the lines that it goes on in, and returns where that ends.
func (w *window) inspectBase64(start, end int) int {
	var head [minBase64 / 4 * 3]byte
	first := w.text[start:min(end, start+minBase64)]
	n, _ := encodingOf(first).Decode(head[:], first)
	// A JSON Web Token has a rule of its own, and so has a key in PEM.
	if !isWorthDecoding(head[:n]) || w.at(start-1) == '.' && base64Body[w.at(start-2)] || w.at(end) == '.' && base64Body[w.at(end+1)] ||
		bytes.Contains(w.text[max(0, start-64):start], []byte("PRIVATE KEY")) {
		return end
	}
	lines, looked := w.base64Lines(start, end)
	end = lines[len(lines)-1][1]
	if w.waitsFor(start, looked, maxPayload) {
		return end
	}
	outer := w.writer
	if end-start > maxPayload || outer.scanner.depth >= maxDepth {
		outer.result.noteUnscanned("base64 that is over 64 MiB or nested too deep")
		return end
	}
	encoded := w.text[start:end]
	if len(lines) > 1 {
		encoded = make([]byte, 0, end-start)
		for _, line := range lines {
			encoded = append(encoded, w.text[line[0]:line[1]]...)
		}
	}
	encoding := encodingOf(encoded)
	decoded, _ := encoding.AppendDecode(nil, encoded) // what was cut short is scanned as far as it goes
	inner := *outer.scanner
	inner.sparedLines, inner.onCommand = nil, nil
	inner.depth++
	result, _ := inner.Copy(io.Discard, bytes.NewReader(decoded)) // memory does not fail
	if result.Unscanned != "" && result.Unscanned != binaryData && !IsMedia(result.Unscanned) {
		outer.result.noteUnscanned(result.Unscanned + " in base64")
	}
	if !result.Changed() {
		return end
	}
	var masked bytes.Buffer
	_, _ = inner.copy(&masked, bytes.NewReader(decoded), len(lines) > 1)
	edits := len(w.edits)
	rule, given := rewritten, false
	for _, find := range result.Finds {
		if rule == rewritten || given && !find.Given {
			rule, given = find.Rule, find.Given
		}
	}
	switch {
	case result.LeftOut || len(lines) > 1 && masked.Len() != len(decoded):
		w.blankLines(lines, rule)
	case len(lines) > 1:
		w.replaceLines(lines, rule, encoding.AppendEncode(nil, decoded), encoding.AppendEncode(nil, masked.Bytes()))
	default:
		if padded := w.span(end, padding); padded > end || encoding == base64.RawStdEncoding {
			end, encoding = padded, encoding.WithPadding(base64.StdPadding)
		}
		w.mask(start, end, rule, encoding.AppendEncode(nil, masked.Bytes()))
	}
	if given {
		w.markGiven(edits)
	}
	if tell := outer.scanner.onCommand; tell != nil {
		tell(w.text[start:end], rule)
	}
	return end
}

var padding = setOf("=")

func encodingOf(encoded []byte) *base64.Encoding {
	if bytes.IndexByte(encoded, '-') >= 0 || bytes.IndexByte(encoded, '_') >= 0 {
		return base64.RawURLEncoding
	}
	return base64.RawStdEncoding
}

// isWorthDecoding tells text, archives and keys from pictures, digests and signatures.
func isWorthDecoding(head []byte) bool {
	if len(head) < 16 {
		return false
	}
	if _, wide := sniffWide(head); wide || unpack.Sniff(head) != "" || hasAt(head, 0, "%PDF-") || hasAt(head, 0, "\xfe\xed\xfe\xed") ||
		head[0] == 0x30 && (head[1] >= 0x80 && head[1] <= 0x83 || head[2] == 0x02) {
		return true
	}
	for i, c := range head {
		// A tar archive starts with a name and zeros.
		if c < ' ' && !whiteSpace[c] && c != escapeChar && c != '\b' && (c != 0 || i == 0) {
			return false
		}
	}
	// One byte of a legacy encoding, or a character that the head's end cuts, is still text.
	return len(bytes.ToValidUTF8(head, nil)) > len(head)-utf8.UTFMax
}

// base64Lines follows a run over line breaks, as mail, PEM, YAML and the base64 command wrap one. The
// next line may be indented, or have a log's prefix of the same width. It also returns how far it has looked.
func (w *window) base64Lines(start, end int) (lines [][2]int, looked int) {
	lines = append(lines, [2]int{start, end})
	column := len(w.lineBefore(start))
	for width := 0; end-start >= max(width, minBase64); {
		lineStart, ok := w.nextLine(end)
		if !ok {
			break
		}
		if lineStart >= len(w.text) {
			return lines, len(w.text)
		}
		next := w.span(lineStart, blanks)
		if prefixed := lineStart + column; !w.endsBlockLine(next) && prefixed > next && !base64Body[w.at(prefixed-1)] &&
			prefixed < len(w.text) && !slices.Contains(w.text[next:prefixed], '\n') {
			next = prefixed
		}
		nextEnd := w.skip(next, base64Chars)
		for nextEnd > next && w.text[nextEnd-1] == '=' {
			nextEnd--
		}
		if !w.endsBlockLine(next) || width > 0 && nextEnd-next > width || max(end-start, nextEnd-next) < minWrapped {
			break
		}
		if width == 0 {
			width = max(end-start, nextEnd-next)
		}
		start, end = next, nextEnd
		lines = append(lines, [2]int{start, end})
	}
	return lines, w.span(end, padding)
}

// endsBlockLine reports whether base64, and nothing else, runs from i to the end of a line or a value.
func (w *window) endsBlockLine(i int) bool {
	end := w.span(i, standardBase64)
	return end > i && blockEnders[w.at(w.span(end, padding))]
}

var (
	standardBase64 = setOf(alnumChars + "+/")
	blockEnders    = setOf("\r\n\"'<)]")
)

// replaceLines changes only the lines that differ, since the last may be other text.
func (w *window) replaceLines(lines [][2]int, rule string, before, after []byte) {
	for _, line := range lines {
		n := min(line[1]-line[0], len(before))
		if !bytes.Equal(before[:n], after[:n]) {
			w.mask(line[0], line[0]+n, rule, after[:n])
			rule = continued
		}
		before, after = before[n:], after[n:]
	}
}

// blankLines masks all of what cannot be masked in part.
func (w *window) blankLines(lines [][2]int, rule string) {
	for i, line := range lines {
		if end := w.span(line[1], padding); i == 0 || end > line[1] || end-line[0] >= len(maskWord) {
			w.mask(line[0], end, rule, []byte(maskWord))
			rule = continued
		}
	}
}
