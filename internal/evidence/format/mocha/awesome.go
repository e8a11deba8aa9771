package mocha

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffAwesome goes by the totals that mochawesome adds to Mocha's, or by its tree of suites.
func SniffAwesome(h *sniff.Head) bool {
	return h.Has("stats.passes", "stats.failures") && (h.Has("stats.testsRegistered") && !h.Has("tests") || h.Has("results.[].suites"))
}

type awesomeReport struct {
	Stats   stats           `json:"stats"`
	Results []optionalSuite `json:"results"`
	Root    optionalSuite   `json:"suites"` // before version 4
}

type suite struct {
	File        string             `json:"file"`
	Tests       []jsondoc.At[test] `json:"tests"`
	BeforeHooks []jsondoc.At[test] `json:"beforeHooks"`
	AfterHooks  []jsondoc.At[test] `json:"afterHooks"`
	Suites      []optionalSuite    `json:"suites"`
}

// optionalSuite is false where a suite has no tests.
type optionalSuite struct{ *suite }

func (o *optionalSuite) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == 'f' {
		return d.SkipValue()
	}
	return json.UnmarshalDecode(d, &o.suite)
}

// ReadAwesome returns the tests of a mochawesome report under their full titles.
func ReadAwesome(src *source.Source) (fact.Facts, error) {
	var doc awesomeReport
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Results == nil && doc.Root.suite == nil {
		return nil, testrun.Lacks("results", "mochawesome")
	}
	doc.add(run, append(doc.Results, doc.Root), "")
	run.Admit(run.Top(), testrun.Count(doc.Stats.Failures)+testrun.Count(doc.Stats.Other))
	return run.Results()
}

func (doc *awesomeReport) add(run *testrun.Report, suites []optionalSuite, outerFile string) {
	for _, s := range suites {
		if s.suite == nil {
			continue
		}
		file := cmp.Or(s.File, outerFile)
		for _, at := range s.Tests {
			if at.Value.Skipped && testrun.Count(doc.Stats.Failures)+testrun.Count(doc.Stats.Other) > 0 {
				run.Stop()
			}
			run.AddTest(run.InFile(file), at.Value.attempt(at.Value.status(), run.Line(&at), &doc.Stats))
		}
		for _, at := range slices.Concat(s.BeforeHooks, s.AfterHooks) {
			if at.Value.Fail || at.Value.State == "failed" {
				c := at.Value.attempt(fact.Failed, run.Line(&at), &doc.Stats)
				run.Imply(c.Name, c.Line, c.Message, c.Detail)
			}
		}
		doc.add(run, s.Suites, file)
	}
}

func (t *test) status() fact.Status {
	switch {
	case t.Fail || !slices.Contains([]testrun.Status{"", "passed", "pending", "skipped"}, t.State):
	case t.Pending || t.Skipped || t.State == "pending" || t.State == "skipped":
		return fact.Skipped
	case t.Pass || t.State == "passed":
		return fact.Passed
	}
	return fact.Failed
}
