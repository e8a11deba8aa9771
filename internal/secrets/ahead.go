package secrets

import (
	"bytes"
	"io"
	"runtime"
)

// readAheadAfter is how much of a file is scanned on one core. Most files end before that.
const readAheadAfter = 4 << 20

// block is whole lines that another core scans ahead, as if nothing stood before them. Nearly always
// they hold nothing and nothing is pending, and they are passed on as they are. If not, the writer
// scans them itself, so the copy is the same on any number of cores.
type block struct {
	*Writer // its pending text is the block
	clean   bool
	done    chan struct{}
}

// readAhead is ReadFrom for the rest of a large file.
func (w *Writer) readAhead(r io.Reader) (total int64, err error) {
	inFlight := min(runtime.GOMAXPROCS(0), 4) + 2
	var queue []*block
	var rest []byte // of the last line read
	for ended := false; len(queue) > 0 || !ended; {
		if !ended && len(queue) < inFlight {
			b := &block{Writer: w.scanner.NewWriter(io.Discard), done: make(chan struct{})}
			b.syntax, b.pending = w.syntax, append(b.pending, rest...)
			var n int
			n, ended, err = b.fill(r)
			total, ended, rest = total+int64(n), ended || err != nil || w.err != nil, rest[:0]
			cut := bytes.LastIndexByte(b.pending, '\n') + 1
			if queue = append(queue, b); ended || cut == 0 || len(b.pending)-cut > longLine {
				close(b.done)
				continue
			}
			rest, b.pending = append(rest, b.pending[cut:]...), b.pending[:cut]
			go b.scan()
			continue
		}
		<-queue[0].done
		w.take(queue[0])
		queue = queue[1:]
	}
	if err == nil {
		err = w.err
	}
	return total, err
}

func (b *block) scan() {
	defer close(b.done)
	defer func() { _ = recover() }() // the writer meets the same panic, where its caller can recover
	edits, undecided := b.window.scan(b.Writer, b.pending, len(b.pending), false)
	b.line = bytes.Count(b.pending, newline)
	b.clean = len(edits) == 0 && undecided == len(b.pending) && b.result.Unscanned == ""
}

func (w *Writer) take(b *block) {
	defer b.release()
	if !b.clean || len(w.pending) > 0 || len(w.announced) > 0 || w.err != nil {
		_, _ = w.Write(b.pending) // w.err keeps the error
		return
	}
	w.line, w.advisories = w.line+b.line, w.advisories || b.advisories
	w.remember(b.pending)
	_, w.err = w.dst.Write(b.pending)
}

// allowsReadingAhead is false where the rules count lines or call back.
func (s *Scanner) allowsReadingAhead() bool {
	return s.sparedLines == nil && s.onCommand == nil && s.digests == nil
}
