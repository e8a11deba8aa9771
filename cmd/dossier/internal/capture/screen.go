package capture

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/dossier/dossier/cmd/dossier/internal/project"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

// screen shows output and remarks to whoever is watching. A reader that has gone must not cost the
// evidence, and one that has stopped reading must not keep a run from ending.
type screen struct {
	remarks io.Writer
	hurry   func() // from then on, a stream that does not move is given up
	hurried chan struct{}
	turn    sync.Mutex // two streams may be one writer
}

func newScreen(remarks io.Writer) *screen {
	s := &screen{hurried: make(chan struct{})}
	s.hurry, s.remarks = sync.OnceFunc(func() { close(s.hurried) }), s.writer(remarks)
	return s
}

func (s *screen) writer(to io.Writer) io.Writer { return &shownStream{screen: s, to: to} }

type shownStream struct {
	screen *screen
	to     io.Writer // nil once given up
	piece  []byte    // a copy, since a write that is given up goes on
}

func (s *shownStream) Write(p []byte) (int, error) {
	const patience = 500 * time.Millisecond
	s.screen.turn.Lock()
	defer s.screen.turn.Unlock()
	if s.to == nil || len(p) == 0 {
		return len(p), nil
	}
	s.piece = append(s.piece[:0], p...)
	done := make(chan struct{})
	go func(to io.Writer, p []byte) {
		_, _ = to.Write(p)
		close(done)
	}(s.to, s.piece)
	select {
	case <-done:
	case <-s.screen.hurried:
		select {
		case <-done:
		case <-time.After(patience):
			s.to = nil
		}
	}
	return len(p), nil
}

func (k *keeper) notify(format string, args ...any) {
	fmt.Fprintf(k.screen.remarks, "dossier: %s\n", plain.Line(k.secrets.scanner.Mask(fmt.Sprintf(format, args...))))
}

// report says how a finished attempt went, and what the record will make of it.
func (k *keeper) report(p *project.Project) {
	r := k.receipt
	for _, text := range r.Problems {
		k.notify("%s", text)
	}
	if len(r.Cut) > 0 {
		k.notify("the command left a process that was still writing %s, and the record will say so; have the command wait for it or stop it", words.List(r.Cut, 3))
	}
	for _, omitted := range r.Omitted {
		if omitted.Why == receipt.OmittedLink {
			k.notify("%s is left out, since it is a link that leads elsewhere; to keep it, put a copy in its place", omitted.File)
		} else {
			k.notify("%s is left out, since it holds a secret that cannot be masked in place", omitted.File)
		}
	}
	if len(r.Leaks) > 0 {
		k.notify("%s gave away a secret (%s); it is not kept, but revoke it and keep it out of the output", r.Leaks[0].File, r.Leaks[0].Rule)
	}
	folder := k.folder
	if here, err := os.Getwd(); err == nil {
		if near, err := filepath.Rel(here, folder); err == nil && len(near) < len(folder) {
			folder = near
		}
	}
	k.notify("%s, attempt %d: %s; kept in %s", path.Join(r.Gate, r.Leg), r.Attempt, endingOf(r), folder)
	if remark := p.Unjudged(r); remark != "" {
		k.notify("%s", remark)
	}
}

func endingOf(r *receipt.Receipt) string {
	took := r.Finished.Sub(r.Started).Round(10 * time.Millisecond)
	switch {
	case r.Imported != nil:
		return "imported " + words.Count(len(r.Files), "file")
	case r.Blocked != "":
		return "blocked (" + r.Blocked + ")"
	case r.TimedOut:
		return fmt.Sprintf("timed out after %s", took)
	case r.ExitCode == nil:
		return fmt.Sprintf("ended by %s after %s", r.Signal, took)
	case r.Passed():
		return fmt.Sprintf("exit %d in %s", *r.ExitCode, took)
	}
	return fmt.Sprintf("failed, exit %d in %s", *r.ExitCode, took)
}
