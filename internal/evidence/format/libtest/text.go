package libtest

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

var (
	runningLine  = lazy.Regexp(`^running \d+ tests?(?: \(shuffle seed: \d+\))?$`)
	testLine     = lazy.Regexp(`^test (.+?)(?: - should panic| - compile fail| - compile)? +\.\.\.(?: (.*))?$`)
	summaryLine  = lazy.Regexp(`^test result: (\w+)\. (\d+) passed; (\d+) failed[^;]*; (\d+) ignored;`)
	terseLine    = lazy.Regexp(`^([.iF]+)(?: \d+/\d+)?$`)
	terseFailure = lazy.Regexp(`^(.+) --- FAILED$`)
	outputTitle  = lazy.Regexp(`^---- (.+) std(?:out|err) ----$`)
	titleLine    = lazy.Regexp(`^(Running .+?|Doc-tests \S+)(?: \(.*\))?$`)
	cargoFailure = lazy.Regexp(`^(?:error: (?:test|doctest|bench|\d+ targets?|test run) failed|\{"reason":"build-finished","success":false)`)
	resultWord   = lazy.Regexp(`^(ok|FAILED|ignored|bench:)(?:$|, (.*)| +<([\d.]+)s>$| \((.*)\)$| +[\d,.]+ ns/iter)`)
	panicLine    = lazy.Regexp(`(?m)^thread '.*panicked at (.*:\n.*|.*)`)
)

var resultWords = map[string]fact.Status{"ok": fact.Passed, "bench:": fact.Passed, "FAILED": fact.Failed, "ignored": fact.Skipped}

func panicIn(output string) string {
	if m := panicLine().FindStringSubmatch(output[:min(len(output), testrun.MaxDetail)]); m != nil {
		return m[1]
	}
	return ""
}

// textReader holds what is known of the open suite in the plain and terse forms.
type textReader struct {
	*reader
	waiting   string         // a test whose own output stands between its name and its result
	failures  map[string]int // indexes into the run
	marks     int            // of tests that the terse form does not name
	recapping bool           // past the results, in the output that was captured
	outputOf  string
	output    testrun.Output
}

func (r *reader) readText(src *source.Source) error {
	t := &textReader{reader: r}
	r.run.Expect(bytes.Count(src.Data, []byte(" ... ")))
	for line := range source.Lines(src.Data) {
		line.Text = bytes.TrimSpace(source.StripANSI(line.Text))
		if t.take(line); r.run.Err() != nil {
			return r.run.Err()
		}
	}
	return nil
}

func (t *textReader) take(line source.Line) {
	text := string(line.Text)
	if m := summaryLine().FindStringSubmatch(text); m != nil {
		t.takeSummary(m, line.Number)
		return
	}
	switch {
	case t.recapping:
		t.takeRecap(text)
	case text == "":
	case runningLine().MatchString(text):
		*t = textReader{reader: t.reader}
		t.begin(line.Number)
	case t.suite != nil && (text == "failures:" || text == "successes:"):
		t.recapping = true
	case t.suite != nil || strings.HasSuffix(text, "... FAILED"):
		t.takeResult(text, line)
	default:
		t.takeCargo(line)
	}
}

func (t *textReader) takeResult(text string, line source.Line) {
	if m := testLine().FindStringSubmatch(text); m != nil {
		t.start(m[1], line.Number)
		t.waiting, text = m[1], m[2]
	}
	if m := resultWord().FindStringSubmatch(text); m != nil && t.waiting != "" {
		t.addNamed(fact.Case{Name: t.waiting, Status: resultWords[m[1]], Line: line.Number, Message: m[2] + m[4], Duration: testrun.Seconds(m[3])})
		t.waiting = ""
	} else if m := terseFailure().FindStringSubmatch(text); m != nil {
		t.addNamed(fact.Case{Name: m[1], Status: fact.Failed, Line: line.Number})
	} else if m := terseLine().FindStringSubmatch(text); m != nil {
		t.marks += len(m[1])
	} else {
		t.takeCargo(line)
	}
}

func (t *textReader) addNamed(c fact.Case) {
	if t.add(c); c.Status == fact.Failed && t.run.Err() == nil {
		if t.failures == nil {
			t.failures = map[string]int{}
		}
		t.failures[c.Name] = t.run.Len() - 1
	}
}

// takeRecap gives each failed test its captured output, in which nothing is a result.
func (t *textReader) takeRecap(text string) {
	m := outputTitle().FindStringSubmatch(text)
	if m == nil && text != "failures:" {
		t.output.Add(text + "\n")
		return
	}
	if i, ok := t.failures[t.outputOf]; ok {
		c := t.run.Case(i)
		c.Detail = testrun.Detail(t.output.String())
		if c.Message = testrun.Message(panicIn(c.Detail)); c.Message == "" {
			c.Message = testrun.Message(c.Detail)
		}
	}
	t.outputOf, t.output = "", testrun.Output{}
	if m != nil {
		t.outputOf = m[1]
	}
}

func (t *textReader) takeSummary(m []string, line int) {
	s := t.current(line)
	ok, passed, failed, ignored := m[1] == "ok", testrun.Count(m[2]), testrun.Count(m[3]), testrun.Count(m[4])
	// With --nocapture a result may be lost in a test's own output; the totals then vouch for it.
	if ok == (failed == 0) && s.counts.Failed == failed && s.counts.Passed+len(s.running) == passed {
		for _, name := range s.runningNames() {
			t.add(fact.Case{Name: name, Status: fact.Passed, Line: s.running[name]})
		}
	}
	if unnamed := passed + ignored; s.counts.Passed+s.counts.Skipped == 0 && t.marks >= unnamed {
		for i := 0; i < unnamed && t.run.Err() == nil; i++ {
			c := fact.Case{Name: s.name + " test " + strconv.Itoa(i+1), Status: fact.Passed, Line: line}
			if i >= passed {
				c.Status = fact.Skipped
			}
			t.add(c)
		}
	}
	t.end(line, ok, failed)
	*t = textReader{reader: t.reader}
}
