// Package libtest reads what Rust's test harness prints: plain, terse (-q) or as JSON events.
package libtest

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// Sniff looks for a suite's first event, or for "running N tests" with a result on the next line.
func Sniff(h *sniff.Head) bool {
	isEvent := func(e *sniff.Head) bool {
		return e.Value("type") == "suite" && e.Has("event", "test_count") || e.Value("type") == "test" && e.Has("event", "name") && outcomes[e.Value("event")] != ""
	}
	if h.AnyEvent(isEvent) {
		return true
	}
	announced := false
	for line := range source.Lines(h.Prose()) {
		text := bytes.Trim(source.StripANSI(line.Text), " \t")
		if len(text) == 0 {
			continue
		}
		if announced && (testLine().Match(text) || summaryLine().Match(text) || terseLine().Match(text) || terseFailure().Match(text)) {
			return true
		}
		announced = text[0] == 'r' && runningLine().Match(text)
	}
	return announced && runningLine().Match(bytes.TrimSpace(h.Text))
}

// Read returns the tests of every suite, each a test binary or the doc-tests of a crate.
func Read(src *source.Source) (fact.Facts, error) {
	r := &reader{scopes: new(testrun.Scope)}
	read := r.readEvents
	if isText(src.Data) {
		read = r.readText
	}
	if err := read(src); err != nil {
		return nil, err
	}
	r.abandon()
	if r.alarm.Number > 0 && !r.run.HasFailure() {
		r.imply(testrun.WholeRun, r.alarm.Number, string(r.alarm.Text))
	}
	if r.suites == 0 && r.run.Len() == 0 {
		return nil, source.Corrupt(0, source.FixFormat, "it holds no run of Rust's test harness")
	}
	return r.run.Results()
}

type reader struct {
	run    testrun.Run
	scopes *testrun.Scope
	suite  *suite // nil between suites
	suites int
	title  string      // what cargo calls the next suite
	alarm  source.Line // cargo's word that a test failed
}

type suite struct {
	name    string
	scope   *testrun.Scope
	line    int
	running map[string]int // the line on which each began
	counts  fact.Counts
}

func (s *suite) runningNames() []string {
	return slices.SortedFunc(maps.Keys(s.running), func(a, b string) int { return cmp.Or(s.running[a]-s.running[b], cmp.Compare(a, b)) })
}

// current returns the open suite, beginning one if the file lacks its start.
func (r *reader) current(line int) *suite {
	if r.suite == nil {
		r.suites++
		number := "suite " + strconv.Itoa(r.suites)
		r.suite = &suite{name: cmp.Or(r.title, "("+number+")"), scope: r.scopes.In(r.title, number), line: line, running: map[string]int{}}
		r.title = ""
	}
	return r.suite
}

func (r *reader) begin(line int) {
	r.abandon()
	r.current(line)
}

func (r *reader) start(name string, line int) {
	r.run.Begin(line)
	r.current(line).running[name] = line
}

func (r *reader) add(c fact.Case) {
	s := r.current(c.Line)
	delete(s.running, c.Name)
	s.counts.Add(c.Status)
	r.run.Add(s.scope, c)
}

func (r *reader) imply(name string, line int, message string) { r.run.Imply(name, line, message, "") }

// failRunning fails the tests that began and have no result, and reports whether there were any.
func (r *reader) failRunning() bool {
	names := r.suite.runningNames()
	for _, name := range names {
		r.add(fact.Case{Name: name, Status: fact.Failed, Line: r.suite.running[name], Message: "the test did not finish"})
	}
	return len(names) > 0
}

// end closes the suite with what its summary says.
func (r *reader) end(line int, ok bool, failures int) {
	s := r.current(line)
	r.failRunning()
	if !ok {
		failures = max(failures, 1)
	}
	if failures > s.counts.Failed {
		r.imply(s.name, line, testrun.Admitted(failures, s.counts.Failed))
	}
	r.suite = nil
}

// abandon fails a suite that has no summary.
func (r *reader) abandon() {
	if r.suite != nil {
		r.run.Stop()
	}
	if r.suite != nil && !r.failRunning() {
		r.imply(r.suite.name, r.suite.line, "the suite did not finish")
	}
	r.suite = nil
}

// takeCargo reads what cargo prints around the suites.
func (r *reader) takeCargo(line source.Line) {
	if m := titleLine().FindSubmatch(line.Text); m != nil {
		r.title = string(bytes.TrimPrefix(m[1], []byte("Running ")))
	} else if bytes.HasPrefix(line.Text, []byte("error: could not compile")) {
		r.imply(testrun.WholeRun, line.Number, string(line.Text))
	} else if r.alarm.Number == 0 && cargoFailure().Match(line.Text) {
		r.alarm = line
	}
}
