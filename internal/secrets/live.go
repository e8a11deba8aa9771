package secrets

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"time"
)

// Live masks a program's output for a file and for whoever is watching. The file gets what a [Writer]
// gives, whatever the timing. The watcher also gets a line that is slow to end, such as a prompt or a
// progress bar, as far as it cannot be the start of a secret.
type Live struct {
	turn    sync.Mutex
	writer  *Writer
	screen  io.Writer
	command []byte // starts a line that the watcher must get as it is
	shown   int    // of the pending text
	timer   *time.Timer
	waiting bool
}

const (
	// patience is too short for a person to notice, and longer than a program takes between two writes of a line.
	patience = 50 * time.Millisecond
	// maxUnfinished bounds what is scanned anew each time that patience runs out.
	maxUnfinished = 4 * windowSize
)

// NewLive returns a writer to both. A line that starts with command, unless that is "", is shown unmasked:
// it is how a program tells a CI system of a secret to hide.
func (s *Scanner) NewLive(file, screen io.Writer, command string) *Live {
	l := &Live{writer: s.NewWriter(file), screen: screen, command: []byte(command)}
	l.writer.emitted = func(text []byte, edits []edit) {
		l.show(text, edits)
		l.shown -= len(text)
	}
	l.timer = time.AfterFunc(patience, l.showUnfinished)
	return l
}

// Write implements [io.Writer]. Errors of the screen are ignored.
func (l *Live) Write(p []byte) (int, error) {
	l.turn.Lock()
	defer l.turn.Unlock()
	n, err := l.writer.Write(p)
	if !l.waiting || bytes.IndexByte(p, '\n') >= 0 {
		l.waiting = true
		l.timer.Reset(patience)
	}
	return n, err
}

// Close passes on what is left, and returns what was found.
func (l *Live) Close() (Result, error) {
	l.turn.Lock()
	defer l.turn.Unlock()
	l.timer.Stop()
	err := l.writer.Close()
	return l.writer.result, err
}

// show takes text from the start of what is pending.
func (l *Live) show(text []byte, edits []edit) {
	var masked []byte
	for _, e := range edits {
		line := text[bytes.LastIndexByte(text[max(0, e.start-maxValue):e.start], '\n')+1+max(0, e.start-maxValue):]
		if e.end <= l.shown || len(l.command) > 0 && bytes.HasPrefix(line, l.command) {
			continue
		}
		masked = append(masked, text[min(l.shown, e.start):e.start]...)
		if mask, known := l.writer.masks[string(text[e.start:e.end])]; e.with != nil {
			masked = append(masked, e.with...)
		} else if known {
			masked = append(masked, mask...)
		} else {
			masked = append(masked, maskWord...)
		}
		l.shown = e.end
	}
	rest := text[min(l.shown, len(text)):]
	if masked != nil {
		rest = append(masked, rest...)
	}
	if l.shown = max(l.shown, len(text)); len(rest) > 0 {
		_, _ = l.screen.Write(rest)
	}
}

func (l *Live) showUnfinished() {
	l.turn.Lock()
	defer l.turn.Unlock()
	w := l.writer
	if l.waiting = false; w.workspace == nil || len(w.pending) == l.shown || len(w.pending) > maxUnfinished {
		return
	}
	end := len(w.pending) - unfinishedSecret(w.pending, slices.Concat(w.scanner.values, w.announced))
	// The rules know a secret by its place too. They are asked what they would make of the text if it went on like one.
	const more, tag = "Zq8Lm2Xw4Tb7Rv9Kd3Hs6Jn1Pc5Fy0Ga8Ue2Wi7Ok3Mx9Bt4Nh6Vr1Cj5Dz0Qs8El2", "</password>"
	for _, ending := range []string{more, more + `"`, more + "'", more + "@host", more + tag, tag[begun(w.pending, tag):]} {
		for _, e := range w.editsIf(ending + "\n") {
			if e.end >= len(w.pending)-begun(w.pending, tag) {
				end = min(end, e.start)
			}
		}
	}
	edits := w.editsIf("")
	for i, e := range edits {
		if max(e.end, e.reach) > end || e.end == len(w.pending) {
			edits, end = edits[:i], min(end, e.start)
			break
		}
	}
	l.show(w.pending[:end], edits)
}

// editsIf returns the edits that the pending text would get if the file ended with that.
func (w *Writer) editsIf(ending string) []edit {
	text := append(bytes.Clone(w.pending), ending...)
	trial := &Writer{scanner: w.scanner, syntax: w.syntax, advisories: w.advisories, recent: w.recent, announced: slices.Clip(w.announced)}
	if trial.syntax == unknownSyntax {
		trial.syntax = syntaxOf(text)
	}
	edits, _ := new(window).scan(trial, text, len(text), true)
	return edits
}

// unfinishedSecret returns the length of the end of text that is the start of a value, or looks like that of a token.
func unfinishedSecret(text []byte, values []string) (length int) {
	for length < len(text) && credentialChars[text[len(text)-1-length]] {
		length++
	}
	if word := text[len(text)-length:]; length < 8 || !letters.hasAny(word) || lowers.hasAll(word[1:length-1]) ||
		word[length-1] == '=' || bytes.Contains(word, []byte("..")) {
		length = 0
	}
	for _, value := range values {
		length = max(length, begun(text, value))
	}
	return length
}

// begun returns how much of word stands at the end of text, short of the whole.
func begun(text []byte, word string) int {
	n := min(len(word)-1, len(text))
	for string(text[len(text)-n:]) != word[:n] {
		n--
	}
	return n
}
