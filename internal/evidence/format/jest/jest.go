// Package jest reads the JSON reports of Jest and Vitest.
package jest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the totals, which come first, or by the tests.
func Sniff(h *sniff.Head) bool {
	return h.Has("numFailedTests", "testResults") || h.Has("numFailedTestSuites", "numTotalTests", "snapshot") || h.Has("testResults.[].assertionResults")
}

type report struct {
	Failed       jsondoc.Text       `json:"numFailedTests"`
	FailedSuites jsondoc.Text       `json:"numFailedTestSuites"`
	BrokenSuites jsondoc.Text       `json:"numRuntimeErrorTestSuites"`
	Suites       jsondoc.Text       `json:"numTotalTestSuites"`
	Success      jsondoc.Text       `json:"success"`
	Interrupted  jsondoc.Text       `json:"wasInterrupted"`
	Files        []jsondoc.At[file] `json:"testResults"`
}

type file struct {
	Name    jsondoc.Text       `json:"name"`
	Status  testrun.Status     `json:"status"`
	Message jsondoc.Text       `json:"message"`
	Start   jsondoc.Text       `json:"startTime"`
	Tests   []jsondoc.At[test] `json:"assertionResults"`

	// A reporter or a results processor is handed the same under other names.
	RawName    jsondoc.Text       `json:"testFilePath"`
	RawMessage jsondoc.Text       `json:"failureMessage"`
	RawTests   []jsondoc.At[test] `json:"testResults"`
}

type test struct {
	Ancestors    []string       `json:"ancestorTitles"`
	Title        string         `json:"title"`
	FullName     string         `json:"fullName"`
	Status       testrun.Status `json:"status"`
	Duration     jsondoc.Text   `json:"duration"`
	Failures     []jsondoc.Text `json:"failureMessages"`
	Failing      jsondoc.Text   `json:"failing"`
	Invocations  jsondoc.Text   `json:"invocations"`
	RetryReasons []jsondoc.Text `json:"retryReasons"`
	Tags         []jsondoc.Text `json:"tags"`
	Meta         jsondoc.Pairs  `json:"meta"`
}

// Read returns the tests under their full names.
func Read(src *source.Source) (fact.Facts, error) {
	var doc report
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Files == nil {
		return nil, testrun.Lacks("testResults", "Jest or Vitest")
	}
	for i := range doc.Files {
		doc.Files[i].Value.addTo(run, run.Line(&doc.Files[i]))
	}
	run.Admit(run.Top(), testrun.Count(doc.Failed))
	// Only Jest says whether it was interrupted, and only its suites are files.
	if doc.Interrupted == "true" || doc.Interrupted != "" && testrun.Count(doc.Suites) > len(doc.Files) {
		run.Stop()
	}
	switch {
	case doc.Interrupted == "true":
		run.Imply(testrun.WholeRun, run.Top(), "the run was interrupted", "")
	case !run.EndedInFailure() && (doc.Success == "false" || testrun.Count(doc.FailedSuites)+testrun.Count(doc.BrokenSuites) > 0):
		run.Imply(testrun.WholeRun, run.Top(), "the report says that the run failed, though none of its tests did", "")
	}
	return run.Results()
}

func (f *file) addTo(run *testrun.Report, line int) {
	name, shown := string(cmp.Or(f.Name, f.RawName)), false
	scope := run.InFile(name)
	for _, at := range slices.Concat(f.Tests, f.RawTests) {
		last, retried := at.Value.attempts()
		last.Line, last.Time = run.Line(&at), testrun.Time(string(f.Start))
		shown = shown || last.Status == fact.Failed
		run.AddTest(scope, last, retried...)
	}
	if !shown && (f.Status == "failed" || f.RawMessage != "") {
		detail := string(cmp.Or(f.Message, f.RawMessage))
		run.Imply(cmp.Or(name[strings.LastIndexAny(name, `/\`)+1:], testrun.WholeRun), line,
			cmp.Or(testrun.Message(detail), "the file failed, though none of its tests did"), detail)
	}
}

func (t *test) attempts() (last fact.Case, retried []fact.Case) {
	name := cmp.Or(t.FullName, strings.Join(append(t.Ancestors, t.Title), " "))
	last = fact.Case{Name: cmp.Or(strings.TrimSpace(name), testrun.Unnamed), Status: fact.Failed, Duration: testrun.Milliseconds(t.Duration)}
	testrun.Tag(&last, t.Tags...)
	for _, pair := range t.Meta {
		testrun.Label(&last, pair.Name, pair.Value)
	}
	reasons := t.RetryReasons
	switch t.Status {
	case "passed":
		last.Status = fact.Passed
		if t.Failing == "true" {
			last.Status, last.Message = fact.Skipped, "the test is expected to fail"
		} else if len(reasons) == 0 {
			reasons = t.Failures // Vitest's only sign of a retry
		}
	case "pending", "skipped", "todo", "disabled":
		last.Status = fact.Skipped
	case "failed":
		if len(t.Failures) > 0 {
			last.Detail = string(t.Failures[0])
		}
	default:
		last.Message = testrun.Unknown(t.Status)
	}
	if len(reasons) == 0 && testrun.Count(t.Invocations) > 1 {
		reasons = []jsondoc.Text{""}
	}
	for _, reason := range reasons {
		retried = append(retried, fact.Case{Detail: string(reason)})
	}
	return last, retried
}
