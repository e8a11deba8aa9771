// Package playwright reads the report of Playwright's json reporter.
package playwright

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

// Sniff goes by the configuration, which comes first, or by the tests.
func Sniff(h *sniff.Head) bool {
	return h.Has("config.rootDir", "config.forbidOnly") || h.Has("config", "suites", "errors") || h.Has("suites.[].specs", "suites.[].title")
}

type report struct {
	Suites []suite             `json:"suites"`
	Errors []jsondoc.At[fault] `json:"errors"`
	Stats  struct {
		Unexpected jsondoc.Text `json:"unexpected"`
		Flaky      jsondoc.Text `json:"flaky"`
	} `json:"stats"`
}

type suite struct {
	Title  string  `json:"title"`
	Specs  []spec  `json:"specs"`
	Suites []suite `json:"suites"`
}

type spec struct {
	Title string             `json:"title"`
	OK    jsondoc.Text       `json:"ok"`
	Tags  []jsondoc.Text     `json:"tags"`
	Tests []jsondoc.At[test] `json:"tests"`
}

type test struct {
	Project     string               `json:"projectName"`
	Expected    testrun.Status       `json:"expectedStatus"`
	Status      testrun.Status       `json:"status"`
	Results     []jsondoc.At[result] `json:"results"`
	Annotations []struct {
		Type        jsondoc.Text `json:"type"`
		Description jsondoc.Text `json:"description"`
	} `json:"annotations"`
}

type result struct {
	Status   testrun.Status `json:"status"`
	Duration jsondoc.Text   `json:"duration"`
	Start    jsondoc.Text   `json:"startTime"`
	Error    fault          `json:"error"`
}

type fault struct {
	Message jsondoc.Text `json:"message"`
	Stack   jsondoc.Text `json:"stack"`
	Value   jsondoc.Text `json:"value"` // what was thrown, if it was no Error
}

const separator = " › "

// Read returns the tests, named as Playwright lists them: [PROJECT] › FILE › GROUP › TITLE.
func Read(src *source.Source) (fact.Facts, error) {
	var doc report
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Suites == nil {
		return nil, testrun.Lacks("suites", "Playwright")
	}
	addSuites(run, doc.Suites, "")
	run.Admit(run.Top(), testrun.Count(doc.Stats.Unexpected)+testrun.Count(doc.Stats.Flaky))
	for _, at := range doc.Errors {
		message := string(cmp.Or(at.Value.Message, at.Value.Value, "the run had an error outside its tests"))
		if strings.Contains(message, "Testing stopped early") || strings.Contains(message, "Timed out waiting") {
			run.Stop()
		}
		run.Imply(testrun.WholeRun, run.Line(&at), message, string(at.Value.Stack))
	}
	return run.Results()
}

func addSuites(run *testrun.Report, suites []suite, outer string) {
	for _, s := range suites {
		prefix := outer
		if s.Title != "" {
			prefix += s.Title + separator
		}
		for i := 0; i < len(s.Specs) && run.Err() == nil; i++ {
			s.Specs[i].addTo(run, prefix)
		}
		addSuites(run, s.Suites, prefix)
	}
}

func (s *spec) addTo(run *testrun.Report, prefix string) {
	name, shown := cmp.Or(prefix+s.Title, testrun.Unnamed), false
	for _, at := range s.Tests {
		t := &at.Value
		last, retried := t.attempts(run)
		last.Name, last.Line = name, cmp.Or(last.Line, run.Line(&at))
		if t.Project != "" {
			last.Name = "[" + t.Project + "]" + separator + name
		}
		testrun.Tag(&last, s.Tags...)
		for _, note := range t.Annotations {
			testrun.Label(&last, note.Type, note.Description)
			if last.Status == fact.Skipped && (note.Type == "skip" || note.Type == "fixme") {
				last.Message = string(note.Description)
			}
		}
		shown = shown || last.Status == fact.Failed || len(retried) > 0
		run.AddTest(nil, last, retried...)
	}
	if s.OK == "false" && !shown {
		run.Imply(name, run.Top(), "it is marked as not ok, though none of its results failed", "")
	}
}

func (t *test) attempts(run *testrun.Report) (last fact.Case, retried []fact.Case) {
	last = fact.Case{Status: fact.Skipped, Message: "the test did not run"}
	for _, at := range t.Results {
		c := at.Value.attempt(cmp.Or(t.Expected, "passed"))
		c.Line = run.Line(&at)
		if at.Value.Status == "interrupted" {
			run.Stop()
		}
		// In a serial group, a test is run again or skipped for its neighbour's sake.
		if last.Status == fact.Failed && c.Status == fact.Skipped && t.Status != "flaky" {
			continue
		}
		if last.Status == fact.Failed {
			retried = append(retried, last)
		}
		last = c
	}
	switch {
	case t.Status == "flaky" && last.Status != fact.Failed && len(retried) == 0:
		retried = []fact.Case{{}}
	case last.Status != fact.Failed && !slices.Contains([]testrun.Status{"", "expected", "skipped", "flaky"}, t.Status):
		last.Status, last.Message = fact.Failed, testrun.Unknown(t.Status)
	case last.Status == fact.Skipped && t.Expected == "passed" && run.HasFailure():
		run.Stop() // nothing asked to skip it
	}
	return last, retried
}

func (r *result) attempt(expected testrun.Status) fact.Case {
	c := fact.Case{
		Status: fact.Failed, Time: testrun.Time(string(r.Start)), Duration: testrun.Milliseconds(r.Duration),
		Message: string(cmp.Or(r.Error.Message, r.Error.Value)), Detail: string(r.Error.Stack),
	}
	switch {
	case r.Status == "skipped":
		c.Status = fact.Skipped
	case r.Status == "failed" && expected == "failed":
		c.Status, c.Message = fact.Skipped, "the test is expected to fail"
	case r.Status == "passed" && expected == "failed":
		c.Message = "the test passed, but is expected to fail"
	case r.Status == "passed":
		c.Status = fact.Passed
	case c.Message == "":
		c.Message = testrun.Unknown(r.Status)
	}
	return c
}
