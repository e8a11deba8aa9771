// Package allure reads the files of Allure's results folder: a result is one attempt at one test,
// and a container holds the fixtures around some tests.
package allure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the keys, or by the name where long steps come before them.
func Sniff(h *sniff.Head) bool {
	return h.Has("uuid") && (h.Has("historyId") || h.Has("testCaseId", "status") || h.Has("name", "status", "stage") || h.Has("fullName", "status", "labels") ||
		h.Has("befores") || h.Has("afters") || h.Has("children") && h.NameEnds("-container.json")) ||
		h.NameEnds("-result.json") && (h.Has("name", "steps.[].start", "steps.[].stop") || h.Has("name", "statusDetails"))
}

type item struct {
	UUID      string         `json:"uuid"`
	Name      string         `json:"name"`
	FullName  string         `json:"fullName"`
	HistoryID string         `json:"historyId"`
	Status    testrun.Status `json:"status"`
	Stage     string         `json:"stage"`
	Start     jsondoc.Text   `json:"start"`
	Stop      jsondoc.Text   `json:"stop"`
	Details   struct {
		Message jsondoc.Text `json:"message"`
		Trace   jsondoc.Text `json:"trace"`
	} `json:"statusDetails"`
	Labels     []pair `json:"labels"`
	Parameters []pair `json:"parameters"`
	Links      []pair `json:"links"`

	Children []jsondoc.Text     `json:"children"`
	Befores  []jsondoc.At[item] `json:"befores"`
	Afters   []jsondoc.At[item] `json:"afters"`
}

type pair struct {
	Name     jsondoc.Text `json:"name"`
	Value    jsondoc.Text `json:"value"`
	Type     jsondoc.Text `json:"type"`
	Mode     jsondoc.Text `json:"mode"`
	Excluded bool         `json:"excluded"`
}

// Read returns the test of a result, under its full name and parameters, or the failed fixtures of a container.
func Read(src *source.Source) (fact.Facts, error) {
	var doc item
	run, err := testrun.Decode(src, &doc)
	switch {
	case err != nil:
		return nil, err
	case doc.Status == "" && (doc.Children != nil || doc.Befores != nil || doc.Afters != nil):
		for _, at := range slices.Concat(doc.Befores, doc.Afters) {
			if f := &at.Value; f.Status != "" && f.Status != "passed" && f.Status != "skipped" {
				run.Imply(cmp.Or(f.Name, testrun.WholeRun), run.Line(&at), cmp.Or(string(f.Details.Message), "the fixture failed"), string(f.Details.Trace))
			}
		}
	case doc.UUID == "" && doc.Status == "":
		return nil, source.Corrupt(0, "match only *-result.json and *-container.json", "it has no uuid or status, as a result of Allure does")
	default:
		c := doc.attempt()
		c.Line = run.Top()
		run.Add(nil, c)
	}
	return run.Results()
}

func (t *item) attempt() fact.Case {
	c := fact.Case{
		Name: t.name(), RetryKey: t.HistoryID, Status: fact.Failed, Time: testrun.Time(string(t.Start)),
		Message: string(t.Details.Message), Detail: string(t.Details.Trace),
	}
	if stop := testrun.Time(string(t.Stop)); !c.Time.IsZero() && stop.After(c.Time) {
		c.Duration = stop.Sub(c.Time)
	}
	for _, label := range t.Labels {
		testrun.Label(&c, label.Name, label.Value)
	}
	for _, link := range t.Links {
		testrun.Label(&c, link.Type, link.Name)
	}
	switch {
	case t.Status == "skipped":
		c.Status = fact.Skipped
	case t.Status != "passed":
		c.Message = cmp.Or(c.Message, testrun.Unknown(t.Status))
	case t.Stage == "running" || t.Stage == "interrupted":
		c.Message = "the test did not finish"
	default:
		c.Status = fact.Passed
	}
	return c
}

func (t *item) name() string {
	var shown []string
	for _, p := range t.Parameters {
		if !p.Excluded && p.Mode != "hidden" && p.Mode != "masked" {
			shown = append(shown, string(p.Name)+"="+plain.Cut(string(p.Value), 60))
		}
	}
	name := cmp.Or(t.FullName, t.Name, testrun.Unnamed)
	if len(shown) > 0 {
		name += " [" + strings.Join(shown, ", ") + "]"
	}
	return name
}
