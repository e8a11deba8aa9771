// Package rspec reads the report of `rspec --format json`.
package rspec

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the examples, or by the totals that follow them.
func Sniff(h *sniff.Head) bool {
	return h.Has("examples.[].full_description", "examples.[].status") || h.Has("examples", "summary.example_count")
}

type report struct {
	Messages []jsondoc.Text        `json:"messages"`
	Examples []jsondoc.At[example] `json:"examples"`
	Summary  jsondoc.At[struct {
		Examples jsondoc.Text `json:"example_count"`
		Failures jsondoc.Text `json:"failure_count"`
		Errors   jsondoc.Text `json:"errors_outside_of_examples_count"`
	}] `json:"summary"`
}

type example struct {
	Name      string         `json:"full_description"`
	File      string         `json:"file_path"`
	Status    testrun.Status `json:"status"`
	Seconds   jsondoc.Text   `json:"run_time"`
	Pending   jsondoc.Text   `json:"pending_message"`
	Exception struct {
		Message   jsondoc.Text `json:"message"`
		Backtrace []string     `json:"backtrace"`
	} `json:"exception"`
}

// Read returns the examples under their full descriptions.
func Read(src *source.Source) (fact.Facts, error) {
	var doc report
	run, err := testrun.Decode(src, &doc)
	if err != nil {
		return nil, err
	}
	if doc.Examples == nil {
		return nil, testrun.Lacks("examples", "RSpec")
	}
	for _, at := range doc.Examples {
		e := &at.Value
		c := fact.Case{Name: cmp.Or(e.Name, testrun.Unnamed), Status: fact.Failed, Line: run.Line(&at), Duration: testrun.Seconds(string(e.Seconds))}
		switch e.Status {
		case "passed":
			c.Status = fact.Passed
		case "pending":
			c.Status, c.Message = fact.Skipped, string(e.Pending)
		default:
			c.Message = cmp.Or(string(e.Exception.Message), testrun.Unknown(e.Status))
			c.Detail = c.Message + "\n" + strings.Join(e.Exception.Backtrace, "\n")
		}
		run.AddTest(run.InFile(e.File), c)
	}
	totals, line := &doc.Summary.Value, run.Line(&doc.Summary)
	run.Admit(line, testrun.Count(totals.Failures))
	if testrun.Count(totals.Errors) > 0 {
		var said testrun.Output
		for _, message := range doc.Messages {
			said.Add(string(message) + "\n")
		}
		run.Imply(testrun.WholeRun, line, "an error occurred outside the examples", said.String())
	}
	return run.Results()
}
