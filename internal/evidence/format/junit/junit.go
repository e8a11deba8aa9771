// Package junit reads JUnit XML in the dialects of Ant, Surefire, Gradle, pytest, Jest, Mocha, Node,
// go-junit-report, GoogleTest, CTest, Bazel, PHPUnit, nextest and others.
package junit

import (
	"bytes"
	"cmp"
	"strconv"
	"time"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the root element. That of Eclipse is testrun.
func Sniff(h *sniff.Head) bool {
	return h.RootIs("testsuites", "testsuite", "testrun", "testSuites", "testSuite") || h.RootIs("testcase") && h.Root.Attr("classname") != ""
}

type reader struct {
	*xmldoc.Scanner
	run     testrun.Run
	unnamed testrun.Names
	entries int  // the cases so far that no header has counted
	listing bool // GoogleTest wrote the file for --gtest_list_tests
}

// suite is what a case takes from the suites around it.
type suite struct {
	name    string
	scope   *testrun.Scope
	started time.Time
}

// Read returns the cases, each named CLASS.NAME.
func Read(src *source.Source) (fact.Facts, error) {
	r := &reader{Scanner: xmldoc.NewScanner(src)}
	r.run.Expect(bytes.Count(src.Data, []byte("<testcase")))
	outer := suite{name: testrun.WholeRun, scope: new(testrun.Scope)}
	for r.next() {
		switch r.element() {
		case "testsuites", "testsuite", "testrun":
			r.listing = r.is("name", "AllTests") && r.RawAttr("tests") != nil && r.RawAttr("failures") == nil && r.RawAttr("time") == nil
			r.readSuite(outer)
		case "testcase":
			r.readCase(outer, "")
		default:
			return nil, source.Corrupt(r.Line(), source.FixFormat, "its root element is %s, where JUnit XML has testsuites or testsuite", source.Quote(r.Name()))
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if !r.run.HasFailure() {
		r.heedNodeTotals(src)
	}
	return r.run.Results()
}

func (r *reader) next() bool { return r.run.Err() == nil && r.Next() }

// element returns the current element's name, folded by [testrun.Word].
func (r *reader) element() string {
	if string(r.Name()) == "testcase" {
		return "testcase" // spares the commonest name an allocation
	}
	if bytes.HasPrefix(r.Name(), []byte("test-")) {
		return string(r.Name()) // NUnit's, which must not be taken for these
	}
	return testrun.Word(string(r.Name()))
}

// readSuite reads a suite, or the root that holds them, and returns how many failures it shows.
func (r *reader) readSuite(outer suite) (shown int) {
	line := r.Line()
	s := suite{
		name: cmp.Or(r.Attr("name"), outer.name),
		// Playwright gives its project, which is usually a browser, as the host.
		scope:   outer.scope.In(r.Attr("name"), r.Attr("package"), r.Attr("hostname")),
		started: cmp.Or(testrun.Time(r.Attr("timestamp")), outer.started),
	}
	admitted, errors := testrun.Count(cmp.Or(r.Attr("failures"), r.Attr("failed"))), testrun.Count(r.Attr("errors"))
	if errors != admitted { // some writers count each failure under both names
		admitted += errors
	}
	if status := r.Attr("status"); status != "" && statusOf(status) == fact.Failed {
		admitted = max(admitted, 1)
	}
	first, tests, skipped := r.run.Len(), r.Attr("tests"), r.Attr("skipped")
	entriesBefore := r.entries
	for depth := r.Depth(); r.next() && r.Depth() >= depth; {
		if r.Kind != xmldoc.Start {
			continue
		}
		// Any other element may only be a wrapper, so what is in it is read as the suite's.
		switch name := r.element(); {
		case name == "testcase":
			shown += r.readCase(s, "")
			r.entries++
		case name == "testsuite" || name == "testsuites":
			shown += r.readSuite(s)
		case roles[name] == failure:
			p := r.readProblem()
			r.run.Imply(s.name, p.line, cmp.Or(p.message, testrun.Message(p.detail), "the suite itself failed"), p.detail)
			shown++
		case name == "properties" || name == "systemout" || name == "systemerr":
			r.Skip()
		}
	}
	if tests == skipped && tests == strconv.Itoa(r.run.Len()-first) {
		r.skipFrom(first)
	}
	if counted, err := strconv.Atoi(tests); err == nil {
		if counted < r.entries-entriesBefore {
			r.run.MarkReruns(first)
		}
		r.entries = entriesBefore
	}
	if admitted > shown {
		r.run.Imply(s.name, line, testrun.Admitted(admitted, shown), "")
	}
	return max(admitted, shown)
}

// skipFrom heeds a header that counts every case as skipped, where the cases do not say so.
func (r *reader) skipFrom(first int) {
	for i := first; i < r.run.Len(); i++ {
		if c := r.run.Case(i); c.Status == fact.Passed {
			c.Status, c.Message = fact.Skipped, "its suite counts every case as skipped"
		}
	}
}

var nodeTotals = lazy.Regexp(`<!-- (?:fail|cancelled) ([1-9]\d*) -->`)

// heedNodeTotals reads the comments that end Node's report. They are the only sign of a test that
// failed after its subtests had passed.
func (r *reader) heedNodeTotals(src *source.Source) {
	start := max(0, len(src.Data)-1024)
	if at := nodeTotals().FindSubmatchIndex(src.Data[start:]); at != nil {
		admitted := testrun.Count(string(src.Data[start+at[2] : start+at[3]]))
		r.run.Imply(testrun.WholeRun, src.Line(start+at[0]), testrun.Admitted(admitted, 0), "")
	}
}
