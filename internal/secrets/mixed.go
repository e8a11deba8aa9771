package secrets

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// A log may change its encoding part of the way through: Windows PowerShell's > and >> write UTF-16,
// whatever the file held before and whatever is added after.

// scanWideText applies the rules to the UTF-16 within other data. It reads ASCII alone, which in
// either byte order and at any offset is what remains without the zeros.
func (w *window) scanWideText() {
	raw := w.raw
	narrow, offsets := make([]byte, 0, len(raw)), make([]int32, 0, len(raw)+1)
	trusted := 0
	for i, c := range raw {
		if c == 0 && isHalfOfCharacter(raw, i) {
			continue
		}
		narrow, offsets = append(narrow, c), append(offsets, int32(i))
		if i < w.trusted {
			trusted++
		}
	}
	offsets = append(offsets, int32(len(raw)))
	inner := window{writer: w.writer, last: w.last, trusted: trusted, undecided: len(narrow)}
	inner.read(narrow)
	w.undecided = min(w.undecided, int(offsets[inner.undecided]))
	for _, e := range inner.edits {
		start := int(offsets[e.start])
		end := start
		if e.end > e.start {
			end = int(offsets[e.end-1]) + 1
		}
		// Keeping the zeros keeps the encoding.
		with := bytes.Clone(raw[start:end])
		for i, c := range with {
			if c != 0 {
				with[i] = 'X'
			}
		}
		w.edits = append(w.edits, edit{start: start, end: end, reach: int(offsets[e.reach]), rule: e.rule, with: with, given: e.given})
	}
}

// isHalfOfCharacter tells the zero at i from one that ends a string or pads a record.
func isHalfOfCharacter(raw []byte, i int) bool {
	zero := func(at int) bool { return at >= 0 && at < len(raw) && raw[at] == 0 }
	return !zero(i-1) && !zero(i+1) && (zero(i-2) || zero(i+2))
}

// hasWideText looks for eight ASCII characters of UTF-16 in a row, often enough to meet any run of twelve.
func hasWideText(raw []byte) bool {
	// What has only just begun may go on in the next window.
	if len(raw) > 8 && isWide(binary.LittleEndian.Uint64(raw[len(raw)-9:])) {
		return true
	}
	for ; len(raw) >= 16; raw = raw[8:] {
		if isWide(binary.LittleEndian.Uint64(raw)) && isWide(binary.LittleEndian.Uint64(raw[8:])) {
			return true
		}
	}
	return false
}

// isWide reports whether eight bytes are four printable characters with a zero before, or after, each.
func isWide(word uint64) bool {
	const each = 0x0001_0001_0001_0001
	if word&(0xff*each) == 0 {
		word >>= 8
	}
	// Adding 0x60 carries a character past 0x7f unless it is a control code.
	return word&^(0x7f*each) == 0 && (word+0x60*each)&(0x80*each) == 0x80*each
}

// recodeMixed masks a file that begins as UTF-16 twice: decoded, and then as bytes, which shows the UTF-8 further on.
func (s *Scanner) recodeMixed(dst io.Writer, src io.Reader, form wideForm) (Result, error) {
	w := s.NewWriter(dst)
	defer w.release()
	w.keepLength = true
	windows := bufio.NewWriterSize(w, windowSize)
	result, err := s.recodeWide(windows, src, form)
	if err = cmp.Or(err, windows.Flush(), w.Close()); err != nil || !w.result.Changed() {
		return result, err
	}
	finds := slices.Concat(result.Finds, w.result.Finds)
	slices.SortStableFunc(finds, func(a, b Find) int { return cmp.Compare(a.Line, b.Line) })
	w.result.Finds, w.result.Rewritten = nil, w.result.Rewritten || result.Rewritten
	for _, find := range finds {
		w.result.note(find)
	}
	return w.result, nil
}

// garbleWatch is given decoded UTF-16, and notes a stretch without ASCII, which is what UTF-8 turns into there.
type garbleWatch struct{ seen bool }

func (g *garbleWatch) Write(p []byte) (int, error) {
	const highBits = 0x8080_8080_8080_8080
	for rest := p; len(rest) >= 8 && !g.seen; rest = rest[8:] {
		g.seen = binary.LittleEndian.Uint64(rest)&highBits == highBits
	}
	return len(p), nil
}
