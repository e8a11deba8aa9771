// Package tap reads the Test Anything Protocol, versions 12 to 14.
package tap

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

const subtestIndent = 4

// Sniff wants more than a line that begins with "ok", which any log may have.
func Sniff(h *sniff.Head) bool {
	named := h.NameEnds(".tap")
	var planned, pointed, other bool
	prose := h.Prose()
	for line := range source.Lines(prose[:min(len(prose), 2*source.MaxBanner)]) {
		indent, text := indentation(source.StripANSI(line.Text))
		switch {
		case len(text) == 0 || text[0] == '#' || indent%subtestIndent != 0:
		case indent == 0 && versionLine().Match(text):
			return true
		case planLine().Match(text):
			planned = true
			if !other || named || bytes.HasPrefix(text, []byte("1..0 #")) {
				return true
			}
		case isPoint(text):
			p := parsePoint(string(text))
			if named || p.number == 1 && !other || p.number > 0 && !p.ok && (pointed || p.number == 1) {
				return true
			}
			pointed = pointed || p.number == 1 || planned
		case isBailOut(text) && (named || !other):
			return true
		default:
			other = true
		}
		if planned && pointed {
			return true
		}
	}
	return false
}

type reader struct {
	levels  []*level // the document, then each open subtest
	last    *test    // takes the diagnostics that follow it
	indent  int      // of the last test's line
	block   int      // the indentation of the open YAML block, or 0
	tests   int
	version int
	begun   bool
	bailed  bool
	stopped bool        // any stream ended early
	alarm   source.Line // a comment that admits a failure
	prove   *harness    // nil unless the file is the output of prove
	summed  bool        // prove has printed its totals
	search  *search     // nil unless the file is a log, in which one stream may follow another
	ended   []*test     // of the streams before this one
}

// Read returns the test points. A subtest is named PARENT/NAME, and one with no description "test N".
func Read(src *source.Source) (fact.Facts, error) {
	r := &reader{}
	r.reset()
	for line := range source.Lines(src.Data) {
		if err := r.take(line); err != nil {
			return nil, err
		}
		if r.tests > source.EarlierMaxCases {
			return nil, testrun.TooMany(line.Number)
		}
	}
	if err := r.checkEnd(src); err != nil {
		return nil, err
	}
	return r.finish(src.LastLine()).Results()
}

func (r *reader) checkEnd(src *source.Source) error {
	switch {
	case !r.begun:
		return source.Corrupt(0, source.FixFormat, "it holds no TAP: no plan such as 1..3, and no test point")
	case r.block > 0:
		return src.CutShort("inside a YAML block")
	}
	return nil
}

func (r *reader) finish(line int) *testrun.Run {
	r.endRun(line)
	var run testrun.Run
	run.Expect(r.tests)
	if r.stopped {
		run.Stop()
	}
	emit(&run, r.ended, "", false)
	return &run
}

func (r *reader) endStream(line int) []*test {
	r.unwind(0, line)
	top := r.levels[0]
	r.close(top, line, true)
	if r.alarm.Number > 0 && !hasFailure(top.tests) {
		r.admit(top, r.alarm.Number, "its summary admits a failure that no test point shows: "+string(r.alarm.Text))
	}
	return top.tests
}

func (r *reader) take(line source.Line) error {
	indent, text := indentation(source.StripANSI(line.Text))
	if len(text) == 0 || r.takeDiagnostic(indent, text) || indent == 0 && (r.takeProve(text, line.Number) || r.takeGoPackage(text, line.Number)) {
		return nil
	}
	isPlan := text[0] == '1' && planLine().Match(text)
	if r.awaitsStream() && indent%subtestIndent == 0 && (isPlan || isPoint(text) || indent == 0 && versionLine().Match(text)) {
		if err := r.nextStream(line); err != nil {
			return err
		}
	}
	switch {
	case isBailOut(text):
		r.begun, r.bailed, r.stopped = true, true, true
		r.admit(r.levels[0], line.Number, "the run was stopped: "+string(text))
	case text[0] == '#':
		if indent == 0 && totalsLine().Match(text) {
			r.alarm = source.Line{Text: text, Number: line.Number}
		}
	case text[0] == 'T' && indent == 0 && versionLine().Match(text):
		if top := r.levels[0]; top.planLine > 0 || top.points > 0 {
			if err := r.nextStream(line); err != nil {
				return err
			}
		}
		r.begun, r.version = true, testrun.Count(string(versionLine().FindSubmatch(text)[1]))
	case string(text) == "}":
		r.endBlock(indent/subtestIndent, line.Number)
	case !isPlan && !isPoint(text):
		if r.last != nil && indent > r.indent {
			r.last.note("", text) // how Mocha gives a trace
		}
	case indent%subtestIndent != 0:
		// This is not TAP, but a failure is not passed over for its layout.
		if p := parsePoint(string(text)); text[0] == 'n' && !p.todo {
			r.imply(r.levels[0], line.Number, "a failure stands outside any subtest: "+string(text))
		}
	case indent/subtestIndent >= source.MaxDepth:
		return source.TooDeep(line.Number)
	case isPlan:
		return r.takePlan(indent/subtestIndent, text, line)
	default:
		r.indent = indent
		r.takePoint(indent/subtestIndent, parsePoint(string(text)), line.Number)
	}
	return nil
}

// takeDiagnostic reports whether the line is part of a YAML block, in which nothing is a result.
func (r *reader) takeDiagnostic(indent int, text []byte) bool {
	if r.block > 0 && indent < r.block && (indent <= r.indent || string(text) == "...") {
		r.block = 0
	}
	switch {
	case r.last == nil:
		return false
	case r.block == 0 && indent > r.indent && string(text) == "---":
		r.block = indent
		return true
	case r.block == indent && r.block > 0 && string(text) == "...":
		r.block, r.last = 0, nil
		return true
	case r.block > 0:
		if milliseconds, ok := bytes.CutPrefix(text, []byte("duration_ms: ")); ok && indent == r.block {
			r.last.duration = testrun.Seconds(string(milliseconds)) / 1000
		} else {
			r.last.note(strings.Repeat(" ", min(max(indent-r.block, 0), 32)), text)
		}
		return true
	case bytes.HasPrefix(text, []byte("# Subtest")) || bytes.HasPrefix(text, []byte("# tests ")):
		r.last = nil
	case text[0] == '#':
		r.last.note("", bytes.TrimSpace(text[1:]))
	}
	return false
}

func (r *reader) takePlan(depth int, text []byte, line source.Line) error {
	if depth > 0 && depth < len(r.levels) && r.levels[depth].planLine > 0 {
		r.unwind(depth-1, line.Number)
	}
	r.unwind(depth, line.Number)
	if r.level(depth).planLine > 0 {
		if err := r.nextStream(line); err != nil {
			return err
		}
	}
	l := r.level(depth)
	l.plan, _ = strconv.Atoi(string(planLine().FindSubmatch(text)[1])) // nine digits at most
	l.planLine, l.beforePlan, r.begun, r.last = line.Number, l.points, true, nil
	return nil
}

func (r *reader) takePoint(depth int, p point, line int) {
	t := &test{name: strings.TrimPrefix(p.description, "Subtest: "), status: fact.Passed, line: line, todo: p.todo}
	t.duration, _ = time.ParseDuration(p.duration) // 0 if there is none
	switch {
	case p.todo || p.skip && (p.ok || r.version >= 14): // older harnesses fail "not ok # SKIP"
		t.status, t.message = fact.Skipped, strings.TrimLeft(p.reason, "- ")
	case !p.ok:
		t.status = fact.Failed
	}
	t.subtests = r.takeSubtests(depth, line)
	l := r.level(depth)
	l.add(t, p.number)
	if p.opensBlock {
		l.buffered = t
	}
	r.tests++
	r.begun, r.last = true, t
}
