package robot

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// output is output.json, which Robot writes from 7.2 on.
type output struct {
	Suite      *jsondoc.At[suite] `json:"suite"`
	Statistics jsondoc.At[struct {
		Total struct {
			Fail jsondoc.Text `json:"fail"`
		} `json:"total"`
	}] `json:"statistics"`
}

type suite struct {
	Name     string              `json:"name"`
	Status   testrun.Status      `json:"status"`
	Message  string              `json:"message"`
	Tests    []jsondoc.At[test]  `json:"tests"`
	Suites   []jsondoc.At[suite] `json:"suites"`
	Teardown jsondoc.At[struct {
		Status  testrun.Status `json:"status"`
		Message string         `json:"message"`
	}] `json:"teardown"`
}

type test struct {
	Name    string         `json:"name"`
	Status  testrun.Status `json:"status"`
	Message string         `json:"message"`
	Seconds jsondoc.Text   `json:"elapsed_time"`
	Tags    []string       `json:"tags"`
	Body    []step         `json:"body"`
}

// step is a keyword, which has no type, a control structure or a message.
type step struct {
	Type   string         `json:"type"`
	Status testrun.Status `json:"status"`
	Body   []step         `json:"body"`
}

func readJSON(src *source.Source) (fact.Facts, error) {
	var doc output
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Suite == nil {
		return nil, testrun.Lacks("suite", "Robot Framework")
	}
	addSuite(run, "", doc.Suite)
	run.Admit(run.Line(&doc.Statistics), testrun.Count(doc.Statistics.Value.Total.Fail))
	return run.Results()
}

// addSuite reports whether the suite shows a failure.
func addSuite(run *testrun.Report, prefix string, at *jsondoc.At[suite]) (shown bool) {
	s := &at.Value
	name, first, line := prefix+cmp.Or(s.Name, testrun.Unnamed), run.Len(), run.Line(at)
	for i := 0; i < len(s.Suites) && run.Err() == nil; i++ {
		shown = addSuite(run, name+".", &s.Suites[i]) || shown
	}
	for i := 0; i < len(s.Tests) && run.Err() == nil; i++ {
		t := &s.Tests[i].Value
		c := fact.Case{Name: name + "." + cmp.Or(t.Name, testrun.Unnamed), Line: run.Line(&s.Tests[i]), Detail: t.Message, Duration: testrun.Seconds(string(t.Seconds))}
		testrun.Tag(&c, t.Tags...)
		ran, notRun := leaves(t.Body)
		shown = addTest(&run.Run, c, string(t.Status), notRun && !ran) || shown
	}
	if teardown := s.Teardown.Value; teardown.Status != "" {
		shown = heedTeardown(&run.Run, ending{string(teardown.Status), teardown.Message, run.Line(&s.Teardown)}, name, first) || shown
	}
	return shown || heedSuite(&run.Run, ending{string(s.Status), s.Message, line}, name)
}

// leaves reports whether any innermost step ran, and whether any innermost keyword did not.
func leaves(steps []step) (ran, notRun bool) {
	for _, s := range steps {
		if slices.ContainsFunc(s.Body, func(inner step) bool { return inner.Type != "MESSAGE" }) {
			innerRan, innerNotRun := leaves(s.Body)
			ran, notRun = ran || innerRan, notRun || innerNotRun && s.Type == ""
		} else if s.Type != "MESSAGE" {
			ran, notRun = ran || s.Status != "notrun", notRun || s.Status == "notrun" && s.Type == ""
		}
	}
	return ran, notRun
}
