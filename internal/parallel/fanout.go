package parallel

import (
	"io"
	"sync"
	"sync/atomic"
)

// Fanout writes the same bytes to several writers. After [Fanout.Spread] each has a goroutine of its
// own and may fall a few pieces behind, so that a stream is as fast as its slowest writer.
type Fanout struct {
	to      []io.Writer
	lanes   []chan *piece
	free    chan *piece
	running sync.WaitGroup
	err     atomic.Pointer[error]
}

type piece struct {
	bytes   []byte
	readers atomic.Int32
}

// All the pieces together stay in the processor's cache.
const pieces, pieceSize = 12, 256 << 10

// WorthSpreading is the size of a stream from which the goroutines pay.
const WorthSpreading = 4 << 20

// NewFanout returns a Fanout that calls the writers in turn.
func NewFanout(to ...io.Writer) *Fanout { return &Fanout{to: to} }

// Spread starts the goroutines, unless they run already. [Fanout.Wait] ends them.
func (f *Fanout) Spread() {
	if f.lanes != nil {
		return
	}
	f.free = make(chan *piece, pieces)
	for range pieces {
		f.free <- new(piece)
	}
	for _, to := range f.to {
		lane := make(chan *piece, pieces)
		f.lanes = append(f.lanes, lane)
		f.running.Go(func() {
			for p := range lane {
				if f.write(to, p.bytes); p.readers.Add(-1) == 0 {
					f.free <- p
				}
			}
		})
	}
}

// Write returns the first error that any writer has met so far. After that, nothing is written.
func (f *Fanout) Write(p []byte) (int, error) {
	if f.lanes == nil {
		for _, to := range f.to {
			f.write(to, p)
		}
		return len(p), f.failure()
	}
	for rest := p; len(rest) > 0; {
		next := <-f.free
		next.bytes = append(next.bytes[:0], rest[:min(len(rest), pieceSize)]...)
		next.readers.Store(int32(len(f.lanes)))
		rest = rest[len(next.bytes):]
		for _, lane := range f.lanes {
			lane <- next
		}
	}
	return len(p), f.failure()
}

// Wait returns once every writer has had all the bytes.
func (f *Fanout) Wait() error {
	for _, lane := range f.lanes {
		close(lane)
	}
	f.running.Wait()
	f.lanes, f.free = nil, nil
	return f.failure()
}

func (f *Fanout) write(to io.Writer, p []byte) {
	if f.failure() != nil {
		return
	}
	if _, err := to.Write(p); err != nil {
		f.err.CompareAndSwap(nil, new(err))
	}
}

func (f *Fanout) failure() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}
