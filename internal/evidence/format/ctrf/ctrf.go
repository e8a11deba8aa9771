// Package ctrf reads the Common Test Report Format.
package ctrf

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff allows for older reports, which do not name their format. A script's own report may have
// results.tests too, so without a tool it takes CTRF's own words.
func Sniff(h *sniff.Head) bool {
	return strings.EqualFold(h.Value("reportFormat"), "CTRF") || h.Has("results.tool.name", "results.summary") ||
		h.Has("results.tests.[].name") && slices.Contains(statuses, testrun.Word(h.Value("results.tests.[].status"))) ||
		h.Has("results.summary.tests", "results.summary.failed", "results.summary.pending", "results.summary.other")
}

var statuses = []string{"passed", "failed", "skipped", "pending", "other"}

type report struct {
	Results struct {
		Summary jsondoc.At[summary]                 `json:"summary"`
		Tests   jsondoc.Later                       `json:"tests"`
		Errors  artifact.Many[jsondoc.At[runError]] `json:"errors"`
	} `json:"results"`
}

// runError is a failure outside any test, which the summary does not count.
type runError = artifact.TextOr[struct {
	Message jsondoc.Text `json:"message"`
	Trace   jsondoc.Text `json:"trace"`
}]

type summary struct {
	Tests  jsondoc.Text `json:"tests"`
	Failed jsondoc.Text `json:"failed"`
	Other  jsondoc.Text `json:"other"`
}

type test struct {
	Name       jsondoc.Text                `json:"name"`
	Status     jsondoc.Text                `json:"status"`
	Duration   jsondoc.Text                `json:"duration"`
	Start      jsondoc.Text                `json:"start"`
	Message    jsondoc.Text                `json:"message"`
	Trace      jsondoc.Text                `json:"trace"`
	Suite      jsondoc.Any                 `json:"suite"` // a text, or since version 1 a list
	FilePath   jsondoc.Text                `json:"filePath"`
	Browser    jsondoc.Text                `json:"browser"`
	Device     jsondoc.Text                `json:"device"`
	Parameters jsondoc.Any                 `json:"parameters"`
	Tags       artifact.Many[jsondoc.Text] `json:"tags"`
	Labels     jsondoc.Pairs               `json:"labels"`
	Flaky      jsondoc.Text                `json:"flaky"`
	Retries    jsondoc.Text                `json:"retries"`
	Retry      jsondoc.Text                `json:"retry"` // its name before version 1

	RetryAttempts []jsondoc.At[test] `json:"retryAttempts"`
}

// Read returns the tests under their own names.
func Read(src *source.Source) (fact.Facts, error) {
	var doc report
	whole, err := jsondoc.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	list, ok := doc.Results.Tests.Span(whole)
	if !ok || src.Data[list.Start] != '[' {
		return nil, source.Corrupt(0, source.FixFormat, "it has no list at results.tests, as a CTRF report does")
	}
	r := reader{src: src, scopes: new(testrun.Scope)}
	r.run.Expect(bytes.Count(src.Data, []byte(`"status"`)))
	entries := 0
	for _, start := range jsondoc.Members(src.Data, list.Start) {
		entries++
		span, err := jsondoc.Measure(src, start, list.End)
		if err == nil {
			err = r.readTest(span)
		}
		if err != nil {
			return nil, err
		}
	}
	totals := &doc.Results.Summary
	if totals.Value.Tests != "" && testrun.Count(totals.Value.Tests) < entries {
		r.run.MarkReruns(0)
	}
	if admitted := testrun.Count(string(totals.Value.Failed)) + testrun.Count(string(totals.Value.Other)); admitted > r.shown {
		r.run.Imply(testrun.WholeRun, totals.Line(src, whole), testrun.Admitted(admitted, r.shown), "")
	}
	if faults := doc.Results.Errors; len(faults) > 0 {
		first := faults[0].Value
		message := cmp.Or(first.Text, string(first.Object.Message), "the run had an error outside its tests")
		r.run.Imply(testrun.WholeRun, faults[0].Line(src, whole), message, string(first.Object.Trace))
	}
	return r.run.Results()
}

type reader struct {
	src    *source.Source
	run    testrun.Run
	scopes *testrun.Scope
	shown  int
}

func (r *reader) readTest(span jsondoc.Span) error {
	var t test
	if err := span.Decode(r.src, &t); err != nil {
		return err
	}
	scope := r.scopes.In(string(t.FilePath), describe(t.Suite.Value), string(t.Browser), string(t.Device), describe(t.Parameters.Value))
	final := t.attempt(cmp.Or(string(t.Name), testrun.Unnamed), r.src.Line(span.Start))
	testrun.Tag(&final, t.Tags...)
	for _, label := range t.Labels {
		testrun.Label(&final, label.Name, label.Value)
	}
	before := r.shown
	// A test that failed in the end is one failure, however often it was tried.
	if final.Status != fact.Failed {
		for _, earlier := range t.RetryAttempts {
			if c := earlier.Value.attempt(final.Name, earlier.Line(r.src, span)); c.Status == fact.Failed {
				c.Retried, c.Time, c.Tags, c.Properties = true, final.Time, final.Tags, final.Properties
				r.add(scope, c)
			}
		}
		retried := testrun.Count(string(cmp.Or(t.Retries, t.Retry))) > 0 && final.Status == fact.Passed
		if r.shown == before && (t.Flaky == "true" || retried) {
			r.add(scope, fact.Case{Name: final.Name, Status: fact.Failed, Retried: true, Line: final.Line, Time: final.Time,
				Message: testrun.UntoldFailure, Tags: final.Tags, Properties: final.Properties})
		}
	}
	r.add(scope, final)
	return r.run.Err()
}

func (r *reader) add(scope *testrun.Scope, c fact.Case) {
	if c.Status == fact.Failed {
		r.shown++
	}
	r.run.Add(scope, c)
}

func (t *test) attempt(name string, line int) fact.Case {
	c := fact.Case{Name: name, Status: fact.Failed, Line: line, Message: string(t.Message), Detail: string(t.Trace)}
	c.Duration = testrun.Seconds(string(t.Duration)) / (time.Second / time.Millisecond)
	if len(t.Start) >= len("1000000000") { // some writers count from the start of the run
		c.Time = testrun.Time(string(t.Start))
	}
	switch testrun.Word(string(t.Status)) {
	case "passed":
		c.Status = fact.Passed
	case "skipped", "pending":
		c.Status = fact.Skipped
	case "failed":
	default:
		c.Message = cmp.Or(c.Message, "its status is "+source.Quote(string(t.Status)))
	}
	return c
}

// describe writes a suite or parameters on one line, with keys in order.
func describe(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, element := range value {
			parts = append(parts, describe(element))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+"="+describe(value[key]))
		}
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(parts, ", ")
}
