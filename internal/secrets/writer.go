package secrets

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"
)

const (
	// windowSize stays within a core's cache, so a window is scanned, hashed and written from there.
	windowSize = 256 << 10
	// A line longer than longLine is scanned in pieces that overlap. Only what ends a margin before the
	// end of a piece counts, as more text could change it.
	longLine = 64 << 10
	overlap  = 16 << 10
	margin   = 4 << 10

	maskWord = "REDACTED"
)

// Writer masks UTF-8 text on its way to another writer. It passes on each line once it is complete.
type Writer struct {
	scanner *Scanner
	dst     io.Writer
	*workspace
	rescanAt   int // text that was kept back is looked at again when it has grown to this
	line       int
	syntax     syntax
	keepLength bool     // in a binary file, offsets must not move
	advisories bool     // the file is a scanner's report
	recent     []byte   // then, the text before the window
	announced  []string // the values that the text has asked a CI system to hide
	masks      map[string]string
	maskCount  int
	emitted    func(text []byte, edits []edit) // is told of what has been passed on
	result     Result
	err        error
}

// workspace is the memory that one writer hands on to the next.
type workspace struct {
	pending []byte
	window  window
}

var workspaces = sync.Pool{New: func() any { return &workspace{pending: make([]byte, 0, windowSize)} }}

// NewWriter returns a writer to dst. Close it to pass on the last line.
func (s *Scanner) NewWriter(dst io.Writer) *Writer {
	return &Writer{scanner: s, dst: dst, workspace: workspaces.Get().(*workspace), line: 1}
}

// Write implements [io.Writer].
func (w *Writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0 && w.err == nil; {
		piece := rest[:min(len(rest), windowSize)]
		rest = rest[len(piece):]
		w.pending = append(w.pending, piece...)
		if len(w.pending) >= w.rescanAt && (len(w.pending) > longLine || bytes.IndexByte(piece, '\n') >= 0) {
			w.flush(false)
		}
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// ReadFrom reads r to its end. It scans whole windows, so how r splits its bytes makes no difference.
func (w *Writer) ReadFrom(r io.Reader) (total int64, err error) {
	for w.err == nil {
		n, ended, err := w.fill(r)
		if total += int64(n); err != nil || ended {
			return total, err
		}
		if w.flush(false); total >= readAheadAfter && w.syntax != unknownSyntax && w.scanner.allowsReadingAhead() {
			n, err := w.readAhead(r)
			return total + n, err
		}
	}
	return total, w.err
}

func (w *Writer) fill(r io.Reader) (total int, ended bool, err error) {
	size := max(windowSize, 2*len(w.pending))
	w.pending = slices.Grow(w.pending, size-len(w.pending))
	for len(w.pending) < size {
		n, err := r.Read(w.pending[len(w.pending):size])
		w.pending = w.pending[:len(w.pending)+n]
		total += n
		if errors.Is(err, io.EOF) {
			return total, true, nil
		}
		if err != nil {
			return total, false, err
		}
	}
	return total, false, nil
}

var errClosed = errors.New("write after close")

// Close passes on what is left. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.workspace == nil {
		return nil
	}
	if w.err == nil {
		w.flush(true)
	}
	err := w.err
	w.release()
	return err
}

func (w *Writer) release() {
	if w.workspace != nil && cap(w.pending) <= 4*windowSize {
		w.pending, w.window.writer = w.pending[:0], nil
		workspaces.Put(w.workspace)
	}
	w.workspace, w.err = nil, errClosed
}

// Result returns what has been found so far.
func (w *Writer) Result() Result { return w.result }

// flush masks and passes on as much of the pending text as no later text can change.
func (w *Writer) flush(last bool) {
	text := w.pending
	trusted, cut := len(text), len(text)
	if !last {
		// Searching forwards is many times faster, which counts in a file that is all one line.
		if len(text) <= longLine || bytes.IndexByte(text[len(text)-longLine:], '\n') >= 0 {
			lineStart := bytes.LastIndexByte(text, '\n') + 1
			text, trusted, cut = text[:lineStart], lineStart, lineStart
		} else {
			trusted, cut = len(text)-margin, boundaryBefore(text, len(text)-overlap)
		}
	}
	if w.syntax == unknownSyntax {
		w.syntax = syntaxOf(text)
	}
	edits, undecided := w.window.scan(w, text, trusted, last)
	if undecided < len(text) {
		trusted = boundaryBefore(text, undecided)
		cut = min(cut, trusted)
	}
	for i, e := range edits {
		if max(e.end, e.reach) > trusted {
			edits, cut = edits[:i], min(cut, boundaryBefore(text, e.start))
			break
		}
	}
	if len(edits) > 0 {
		cut = max(cut, edits[len(edits)-1].end)
	}
	w.emit(text[:cut], edits)
	w.remember(text[:cut])
	w.pending = w.pending[:copy(w.pending, w.pending[cut:])]
	if w.rescanAt = 0; len(w.pending) > margin && undecided < len(text) {
		w.rescanAt = 2 * len(w.pending)
	}
}

// boundaryBefore returns a place at or before i where a window can start without being in the
// middle of a word, an escape or, if the line is short, a line.
func boundaryBefore(text []byte, i int) int {
	from := max(0, i-margin)
	if at := bytes.LastIndexByte(text[from:i], '\n'); at >= 0 || from == 0 {
		return from + at + 1
	}
	if at := bytes.LastIndexAny(text[from:i], ",{>"); at >= 0 {
		return from + at + 1
	}
	return from
}

func (w *Writer) emit(text []byte, edits []edit) {
	done := 0
	for _, e := range edits {
		w.pass(text[done:e.start])
		w.note(e)
		w.pass(w.replacement(text[e.start:e.end], e))
		done = e.end
	}
	if w.pass(text[done:]); w.emitted != nil {
		w.emitted(text, edits)
	}
}

func (w *Writer) pass(text []byte) {
	if len(text) > 0 && w.err == nil {
		w.line += bytes.Count(text, newline)
		_, w.err = w.dst.Write(text)
	}
}

var newline = []byte{'\n'}

func (w *Writer) note(e edit) {
	switch e.rule {
	case continued:
	case rewritten:
		w.result.Rewritten = true
	default:
		w.result.note(Find{Line: w.line, Rule: e.rule, Given: e.given})
	}
}

func (w *Writer) replacement(secret []byte, e edit) []byte {
	switch {
	case w.keepLength && len(e.with) != len(secret):
		return bytes.Repeat([]byte{'X'}, len(secret))
	case e.with != nil:
		return e.with
	}
	// Different secrets get different masks, or two keys of one object could become the same.
	mask, known := w.masks[string(secret)]
	if !known {
		if mask, w.maskCount = maskWord, w.maskCount+1; w.maskCount > 1 {
			mask += "-" + strconv.Itoa(w.maskCount)
		}
		if w.masks == nil {
			w.masks = map[string]string{}
		}
		if len(w.masks) < maxFinds {
			w.masks[string(secret)] = mask
		}
	}
	return []byte(mask)
}
