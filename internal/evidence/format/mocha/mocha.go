// Package mocha reads the reports of Mocha's json reporter and of mochawesome, which Cypress writes too.
package mocha

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the totals and a list of tests.
func Sniff(h *sniff.Head) bool {
	return h.Has("stats.passes", "stats.failures") && (h.Has("tests") || h.Has("passes", "failures"))
}

type report struct {
	Stats    stats              `json:"stats"`
	Tests    []jsondoc.At[test] `json:"tests"`
	Passes   []jsondoc.At[test] `json:"passes"`
	Pending  []jsondoc.At[test] `json:"pending"`
	Failures []jsondoc.At[test] `json:"failures"`
}

type stats struct {
	Failures jsondoc.Text `json:"failures"`
	Other    jsondoc.Text `json:"other"` // mochawesome's count of failed hooks
	Start    jsondoc.Text `json:"start"`
}

type test struct {
	Title     string        `json:"title"`
	FullTitle string        `json:"fullTitle"`
	File      string        `json:"file"`
	Duration  jsondoc.Text  `json:"duration"`
	Retry     jsondoc.Text  `json:"currentRetry"`
	Err       jsondoc.Pairs `json:"err"` // whatever was thrown

	// Only mochawesome has these.
	State   testrun.Status `json:"state"`
	Pass    bool           `json:"pass"`
	Fail    bool           `json:"fail"`
	Pending bool           `json:"pending"`
	Skipped bool           `json:"skipped"`
}

// Read returns the tests under their full titles. Only the list that a test is in shows how it ended.
func Read(src *source.Source) (fact.Facts, error) {
	var doc report
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Passes == nil || doc.Failures == nil {
		return nil, testrun.Lacks("passes or failures", "Mocha")
	}
	type key struct{ file, name string }
	unlisted := map[key]int{}
	for _, at := range doc.Tests {
		unlisted[key{at.Value.File, at.Value.name()}]++
	}
	add := func(at jsondoc.At[test], status fact.Status) {
		t := &at.Value
		c, k := t.attempt(status, run.Line(&at), &doc.Stats), key{t.File, t.name()}
		if unlisted[k]--; status == fact.Failed && unlisted[k] < 0 && strings.Contains(t.Title, `" hook`) {
			c.Implied = true
			run.Stop() // the rest of its suite did not run, and is not listed
		}
		run.AddTest(run.InFile(t.File), c, make([]fact.Case, min(testrun.Count(t.Retry), 1))...)
	}
	for _, at := range doc.Passes {
		add(at, fact.Passed)
	}
	for _, at := range doc.Pending {
		add(at, fact.Skipped)
	}
	for _, at := range doc.Failures {
		add(at, fact.Failed)
	}
	for _, at := range doc.Tests {
		if unlisted[key{at.Value.File, at.Value.name()}] > 0 {
			add(at, fact.Failed)
		}
	}
	run.Admit(run.Top(), testrun.Count(doc.Stats.Failures))
	return run.Results()
}

func (t *test) name() string { return cmp.Or(strings.TrimSpace(t.FullTitle), t.Title, testrun.Unnamed) }

func (t *test) attempt(status fact.Status, line int, totals *stats) fact.Case {
	c := fact.Case{Name: t.name(), Status: status, Line: line, Time: testrun.Time(string(totals.Start)), Duration: testrun.Milliseconds(t.Duration)}
	for _, field := range t.Err {
		switch field.Name {
		case "message":
			c.Message = string(field.Value)
		case "stack", "estack":
			c.Detail = string(field.Value)
		}
	}
	return c
}
