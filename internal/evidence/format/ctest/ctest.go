// Package ctest reads the Test.xml that `ctest -T Test` writes for CDash.
package ctest

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// Sniff looks past the root element, which the reports of a build and of coverage have too.
func Sniff(h *sniff.Head) bool { return h.RootIs("Site") && bytes.Contains(h.Text, []byte("<Testing")) }

// Read returns the tests under their names.
func Read(src *source.Source) (fact.Facts, error) {
	var run testrun.Run
	testing := false
	err := xmldoc.Walk(src, "CTest", []string{"Site"}, func(s *xmldoc.Scanner) {
		for part := range s.Children() {
			if part == "Testing" {
				testing = true
				readTests(s, &run)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if !testing {
		return nil, source.Corrupt(0, "collect Testing/*/Test.xml, which `ctest -T Test` writes", "it has no Testing element")
	}
	return run.Results()
}

func readTests(s *xmldoc.Scanner, run *testrun.Run) {
	listed, line := 0, 0
	for name := range s.Children() {
		switch name {
		case "TestList":
			line = s.Line()
			listed += len(s.Node().All("Test"))
		case "Test":
			test := s.Node()
			run.AddTest(run.InFile(test.ChildText("Path")), attempt(test))
			listed--
		}
	}
	if listed > 0 {
		run.Stop()
		run.Imply(testrun.WholeRun, line, "it lists more tests than it has results", "")
	}
}

func attempt(test *xmldoc.Node) fact.Case {
	c := fact.Case{Name: cmp.Or(test.ChildText("Name"), testrun.Unnamed), Status: fact.Failed, Line: test.Line}
	testrun.LabelFrom(&c, test.Child("Labels"))
	var completion, exit string
	for _, m := range test.Child("Results").All("NamedMeasurement") {
		switch name, value := m.Attr("name"), m.ChildText("Value"); name {
		case "Execution Time":
			c.Duration = testrun.Seconds(value)
		case "Completion Status":
			completion = value
		case "Exit Code":
			exit = value
		case "Exit Value", "Command Line", "Environment", "Processors", "Pass Reason", "Fail Reason":
		default:
			if m.Attr("type") == "text/string" {
				testrun.Label(&c, name, value)
			}
		}
	}
	if output := test.Child("Results", "Measurement", "Value"); output.Attr("encoding") == "" {
		c.Detail = output.ChildText()
	}
	switch status := testrun.Word(test.Attr("Status")); {
	case status == "passed":
		c.Status = fact.Passed
	case status == "notrun" && (completion == "Disabled" || strings.HasPrefix(completion, "SKIP_")):
		c.Status, c.Message = fact.Skipped, completion
	case status == "notrun": // it could not be started, which fails CTest's run too
		c.Message = completion
	default:
		c.Message = cmp.Or(exit, testrun.Unknown(status))
	}
	return c
}
