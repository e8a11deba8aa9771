// Package googletest reads what GoogleTest writes for --gtest_output=json. Its XML is JUnit's.
package googletest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the suites, whose tests are under the key testsuite.
func Sniff(h *sniff.Head) bool {
	return h.Has("testsuites.[].testsuite.[]") || h.Value("name") == "AllTests" && h.Has("testsuites")
}

type report struct {
	Failures jsondoc.Text `json:"failures"`
	Errors   jsondoc.Text `json:"errors"`
	Suites   []struct {
		Name     string             `json:"name"`
		Failures jsondoc.Text       `json:"failures"`
		Tests    []jsondoc.At[test] `json:"testsuite"`
	} `json:"testsuites"`
}

type test struct {
	Name      string         `json:"name"`
	Status    testrun.Status `json:"status"`
	Result    testrun.Status `json:"result"`
	Time      jsondoc.Text   `json:"time"`
	File      jsondoc.Text   `json:"file"`
	Line      jsondoc.Text   `json:"line"`
	Class     jsondoc.Text   `json:"classname"`
	Timestamp jsondoc.Text   `json:"timestamp"` // not used: it is local time, though it ends in Z
	Failures  []struct {
		Failure jsondoc.Text `json:"failure"`
	} `json:"failures"`

	Properties map[string]jsondoc.Text `json:",embed"` //nolint:staticcheck // an option of the JSON library that we use
}

// Read returns the tests, each named SUITE.NAME.
func Read(src *source.Source) (fact.Facts, error) {
	var doc report
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Suites == nil {
		return nil, testrun.Lacks("testsuites", "GoogleTest")
	}
	admitted := 0
	for _, suite := range doc.Suites {
		admitted += testrun.Count(suite.Failures)
		for _, at := range suite.Tests {
			c := at.Value.attempt()
			c.Name, c.Line = cmp.Or(strings.Trim(suite.Name+"."+at.Value.Name, "."), testrun.Unnamed), run.Line(&at)
			c.Implied = at.Value.Name == "" && c.Status == fact.Failed // in the set-up of a suite or of the program
			run.AddTest(nil, c)
		}
	}
	run.Admit(run.Top(), max(admitted, testrun.Count(doc.Failures)+testrun.Count(doc.Errors)))
	return run.Results()
}

func (t *test) attempt() fact.Case {
	c := fact.Case{Status: fact.Failed, Duration: testrun.Seconds(string(t.Time))}
	for _, name := range slices.Sorted(maps.Keys(t.Properties)) {
		if value := t.Properties[name]; value != "" {
			testrun.Label(&c, name, string(value))
		}
	}
	switch {
	case len(t.Failures) > 0:
		c.Detail = string(t.Failures[0].Failure)
		c.Message = strings.Replace(c.Detail, "\n", ": ", 1) // the first line is only a place
	case t.Status == "" && t.Result == "":
		c.Status, c.Message = fact.Skipped, testrun.OnlyListed
	case t.Status == "notrun" || t.Status == "skipped" || t.Result == "skipped" || t.Result == "suppressed":
		c.Status = fact.Skipped
	case t.Status == "run" && (t.Result == "completed" || t.Result == ""):
		c.Status = fact.Passed
	default:
		c.Message = testrun.Unknown(t.Status + " " + t.Result)
	}
	return c
}
