package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/dossier/dossier/internal/site"
)

// progressLine shows long work on one line of a terminal. Quick work never shows it.
type progressLine struct {
	mutex  sync.Mutex
	latest site.Progress
	done   chan struct{}
	ended  sync.WaitGroup
}

// startProgress returns nil, on which stop does nothing, unless w is a terminal.
func startProgress(w io.Writer, options *site.BuildOptions) *progressLine {
	if terminalWidth(w) == 0 {
		return nil
	}
	p := &progressLine{done: make(chan struct{})}
	options.Progress = func(latest site.Progress) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.latest = latest
	}
	p.ended.Go(func() { p.show(w) })
	return p
}

func (p *progressLine) show(w io.Writer) {
	width := 0
	for wait := 400 * time.Millisecond; ; wait = 100 * time.Millisecond {
		select {
		case <-p.done:
			if width > 0 {
				fmt.Fprintf(w, "\r%*s\r", width, "")
			}
			return
		case <-time.After(wait):
			p.mutex.Lock()
			line := describeProgress(p.latest)
			p.mutex.Unlock()
			width = max(width, len(line))
			fmt.Fprintf(w, "\r%-*s", width, line)
		}
	}
}

func describeProgress(p site.Progress) string {
	if p.Total == 0 {
		return p.Step + "..."
	}
	return fmt.Sprintf("%s: %d of %d files, %d MB", p.Step, p.Files, p.Total, p.Bytes/1e6)
}

func (p *progressLine) stop() {
	if p != nil {
		close(p.done)
		p.ended.Wait()
	}
}
