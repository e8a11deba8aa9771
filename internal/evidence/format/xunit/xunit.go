// Package xunit reads the XML of xUnit.net 1 to 3.
package xunit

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

// Sniff wants the totals, since build files and manifests have such roots too.
func Sniff(h *sniff.Head) bool {
	return h.RootIs("assembly") && h.Root.Attr("total") != "" ||
		h.RootIs("assemblies") && (h.Root.Attr("timestamp") != "" || bytes.Contains(h.Text, []byte(" total=")) || bytes.Contains(h.Text, []byte("<collection")))
}

// Read returns the tests under their display names.
func Read(src *source.Source) (fact.Facts, error) {
	var run testrun.Run
	err := xmldoc.Walk(src, "xUnit.net", []string{"assemblies", "assembly"}, func(s *xmldoc.Scanner) { readGroup(s, &run, run.In()) })
	if err != nil {
		return nil, err
	}
	return run.Results()
}

// readGroup reads an element that holds tests, and returns how many failures it shows.
func readGroup(s *xmldoc.Scanner, run *testrun.Run, scope *testrun.Scope) (shown int) {
	header := s.Element()
	name := header.Attr("name")
	if header.Name == "assembly" {
		scope, name = run.InFile(name), name[strings.LastIndexAny(name, `/\`)+1:]
	}
	name = cmp.Or(name, testrun.WholeRun)
	for child := range s.Children() {
		switch child {
		case "assembly", "collection", "class", "errors":
			shown += readGroup(s, run, scope)
		case "error", "failure": // in a fixture's clean-up, or a crash
			fault := s.Node()
			why := cmp.Or(fault.Child("failure"), fault)
			if fault.Attr("type") == "fatal" {
				run.Stop()
			}
			run.Imply(cmp.Or(fault.Attr("name"), name), fault.Line, cmp.Or(why.ChildText("message"), "an error occurred outside the tests"), why.ChildText("stack-trace"))
			shown++
		case "test":
			c := attempt(s.Node())
			if run.AddTest(scope, c); c.Status == fact.Failed {
				shown++
			}
		}
	}
	admitted := testrun.Count(header.Attr("failed")) + testrun.Count(header.Attr("errors"))
	if admitted > shown {
		run.Imply(name, header.Line, testrun.Admitted(admitted, shown), "")
	}
	return max(admitted, shown)
}

func attempt(test *xmldoc.Node) fact.Case {
	c := fact.Case{
		Name: cmp.Or(test.Attr("name"), testrun.Unnamed), Status: fact.Failed, Line: test.Line,
		Time: testrun.Time(test.Attr("start-rtf")), Duration: testrun.Seconds(test.Attr("time")),
	}
	testrun.LabelFrom(&c, test.Child("traits"))
	switch result, failure := testrun.Word(test.Attr("result")), test.Child("failure"); {
	case failure == nil && result == "pass":
		c.Status = fact.Passed
	case failure == nil && (result == "skip" || result == "notrun"):
		c.Status, c.Message = fact.Skipped, cmp.Or(test.ChildText("reason"), test.ChildText("reason", "message"))
	default:
		c.Message = cmp.Or(failure.ChildText("message"), testrun.Unknown(result))
		c.Detail = c.Message + "\n" + failure.ChildText("stack-trace")
	}
	return c
}
