// Package trx reads the results of Visual Studio's test platform, as `dotnet test --logger trx` writes them.
package trx

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the root element. Catch2 has one of that name too, but no id or namespace.
func Sniff(h *sniff.Head) bool {
	return h.RootIs("TestRun") && (strings.Contains(h.Root.Attr("xmlns"), "TeamTest") || h.Root.Attr("id") != "" || h.NameEnds(".trx"))
}

type reader struct {
	*xmldoc.Scanner
	tests  map[string]*definition // by ID
	scopes *testrun.Scope
	run    testrun.Run
	shown  int
}

type definition struct {
	class  string
	labels fact.Case
}

// Read returns the results, each named CLASS.NAME. A row of a data-driven test is a subtest.
func Read(src *source.Source) (fact.Facts, error) {
	// The definitions, which name the classes, usually come after the results.
	tests, summary, err := readDefinitions(src)
	if err != nil {
		return nil, err
	}
	r := &reader{Scanner: xmldoc.NewScanner(src), tests: tests, scopes: new(testrun.Scope)}
	r.run.Expect(bytes.Count(src.Data, []byte("<UnitTestResult")))
	for r.next() {
		if r.Kind == xmldoc.Start && r.Depth() == 2 && string(r.Name()) == "Results" {
			r.readResults("")
		}
	}
	r.heed(summary, src.LastLine())
	return r.run.Results()
}

func (r *reader) next() bool { return r.run.Err() == nil && r.Next() }

func readDefinitions(src *source.Source) (tests map[string]*definition, summary *xmldoc.Node, err error) {
	tests = map[string]*definition{}
	s, test := xmldoc.NewScanner(src), &definition{}
	for s.Next() {
		switch name := s.Name(); {
		case s.Kind != xmldoc.Start:
		case s.Depth() == 1 && string(name) != "TestRun":
			return nil, nil, source.Corrupt(s.Line(), source.FixFormat, "its root element is %s, where TRX has TestRun", source.Quote(name))
		case s.Depth() == 2 && string(name) == "ResultSummary":
			if summary != nil {
				return nil, nil, source.Corrupt(s.Line(), source.FixOneEach, "it has a second ResultSummary")
			}
			summary = s.Node()
		case string(name) == "UnitTest":
			test = &definition{}
			tests[s.Attr("id")] = test
		case string(name) == "TestCategoryItem":
			testrun.Tag(&test.labels, s.Attr("TestCategory"))
		case string(name) == "Property":
			property := s.Node()
			testrun.Label(&test.labels, property.ChildText("Key"), property.ChildText("Value"))
		case string(name) == "TestMethod":
			test.class, _, _ = strings.Cut(s.Attr("className"), ", ") // the assembly may follow
		}
	}
	return tests, summary, s.Err()
}

// readResults reads Results or InnerResults. Each element in them is a result, whatever its kind of test.
func (r *reader) readResults(parent string) {
	var rows testrun.Names
	for r.next() && r.Kind != xmldoc.End {
		if r.Kind != xmldoc.Start {
			continue
		}
		id, outcome := r.Attr("testId"), r.Attr("outcome")
		c := fact.Case{
			Name: cmp.Or(r.Attr("testName"), "(unnamed)"), Parent: parent, Status: statusOf(outcome), Line: r.Line(),
			Time: testrun.Time(r.Attr("startTime")), Duration: timeSpan(r.Attr("duration")),
		}
		if test := r.tests[id]; test != nil {
			c.Tags, c.Properties = test.labels.Tags, test.labels.Properties
			if test.class != "" && !strings.HasPrefix(c.Name, test.class+".") {
				c.Name = test.class + "." + c.Name
			}
		}
		if row := r.Attr("dataRowInfo"); parent != "" && c.Name == parent {
			c.Name += " (" + strings.TrimSpace("row "+row) + ")"
		}
		if parent != "" {
			c.Name = rows.Unique(c.Name)
		}
		r.readInside(&c)
		if c.Status == fact.Failed {
			r.shown++
			c.Message = cmp.Or(c.Message, "its outcome is "+source.Quote(cmp.Or(outcome, "Error")))
		}
		r.run.Add(r.scopes.In(id), c)
	}
}

func (r *reader) readInside(c *fact.Case) {
	for depth := r.Depth(); r.next() && r.Depth() >= depth; {
		if r.Kind != xmldoc.Start {
			continue
		}
		switch string(r.Name()) {
		case "InnerResults":
			r.readResults(c.Name)
		case "ErrorInfo":
			info := r.Node()
			c.Message = info.ChildText("Message")
			c.Detail = c.Message + "\n" + info.ChildText("StackTrace")
		}
	}
}

// statusOf takes no outcome for Error, the default that the writer leaves out.
func statusOf(outcome string) fact.Status {
	switch testrun.Word(outcome) {
	case "passed":
		return fact.Passed
	case "notexecuted", "inconclusive", "skipped", "warning":
		return fact.Skipped
	}
	return fact.Failed
}

func timeSpan(text string) time.Duration {
	hours, rest, _ := strings.Cut(text, ":")
	minutes, seconds, _ := strings.Cut(rest, ":")
	d, _ := time.ParseDuration(hours + "h" + minutes + "m" + seconds + "s") // 0 if it cannot be read
	return max(d, 0)
}

var abortedRun = lazy.Regexp(`(?i)test run was (?:aborted|cancell?ed)|test host process crashed`)

// heed adds the failure that the summary admits, if no result shows it.
func (r *reader) heed(summary *xmldoc.Node, lastLine int) {
	if summary == nil {
		r.run.Stop()
		r.run.Imply(testrun.WholeRun, lastLine, "the run did not finish: it has no ResultSummary", "")
		return
	}
	var said testrun.Output
	for _, info := range summary.Child("RunInfos").All("RunInfo") {
		if text := info.ChildText("Text"); abortedRun().MatchString(text) && statusOf(info.Attr("outcome")) == fact.Failed {
			r.run.Stop()
			r.run.Imply(testrun.WholeRun, info.Line, text, text)
			return
		}
		said.Add(info.ChildText("Text") + "\n")
	}
	admitted := 0
	for _, counter := range []string{"failed", "error", "timeout", "aborted", "notRunnable", "disconnected", "inProgress"} {
		admitted += testrun.Count(summary.Child("Counters").Attr(counter))
	}
	outcome := cmp.Or(summary.Attr("outcome"), "Error")
	word := testrun.Word(outcome)
	if word == "aborted" {
		r.run.Stop()
	}
	ended := word == "completed" || statusOf(word) != fact.Failed
	switch explained := r.shown > 0 && (word == "failed" || word == "error" || word == "timeout"); {
	case !ended && !explained:
		r.run.Imply(testrun.WholeRun, summary.Line, "the outcome of the run is "+source.Quote(outcome), said.String())
	case admitted > r.shown:
		r.run.Imply(testrun.WholeRun, summary.Line, testrun.Admitted(admitted, r.shown), said.String())
	}
}
