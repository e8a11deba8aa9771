// Package nunit reads the XML of NUnit 2 and 3, which Pester and Unity write too.
package nunit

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

// Sniff goes by the root element. Allure also has a test-suite, but with no result or count.
func Sniff(h *sniff.Head) bool {
	return h.RootIs("test-run", "test-results") || h.RootIs("test-suite") && h.Root.Attr("result")+h.Root.Attr("testcasecount")+h.Root.Attr("success") != ""
}

type reader struct {
	*xmldoc.Scanner
	run testrun.Run
}

// Read returns the cases under their full names.
func Read(src *source.Source) (fact.Facts, error) {
	r := &reader{Scanner: xmldoc.NewScanner(src)}
	r.run.Expect(bytes.Count(src.Data, []byte("<test-case")))
	for r.next() {
		switch string(r.Name()) {
		case "test-run", "test-results", "test-suite":
			r.readSuite(r.run.In(), fact.Case{})
		default:
			return nil, source.Corrupt(r.Line(), source.FixFormat, "its root element is %s, where NUnit has test-run or test-results", source.Quote(r.Name()))
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return r.run.Results()
}

func (r *reader) next() bool { return r.run.Err() == nil && r.Next() }

// readSuite reads a suite or the root, and returns how many failures it shows.
func (r *reader) readSuite(outer *testrun.Scope, labels fact.Case) (shown int) {
	suite := r.Element()
	scope := outer.In(suite.Attr("name"))
	var failure *xmldoc.Node
	for depth := r.Depth(); r.next() && r.Depth() >= depth; {
		if r.Kind != xmldoc.Start {
			continue
		}
		switch string(r.Name()) {
		case "test-suite":
			shown += r.readSuite(scope, testrun.Inherit(labels))
		case "test-case":
			shown += r.readCase(scope, testrun.Inherit(labels))
		case "properties", "categories":
			label(&labels, r.Node())
		case "failure", "reason":
			failure = r.Node()
		}
	}
	admitted := 0
	for _, counter := range []string{"failed", "failures", "errors", "invalid"} {
		admitted += testrun.Count(suite.Attr(counter))
	}
	name := cmp.Or(suite.Attr("fullname"), suite.Attr("name"), testrun.WholeRun)
	stated := suite.Attr("result") != "" || suite.Attr("success") != ""
	// A teardown fails after the cases, so none of them shows that.
	ownFailure := suite.Attr("site") == "TearDown" || suite.Attr("label") == "Cancelled" && suite.Name == "test-run"
	if suite.Attr("label") == "Cancelled" {
		r.run.Stop()
	}
	switch {
	case stated && statusOf(suite) == fact.Failed && (shown == 0 || ownFailure):
		message := cmp.Or(failure.ChildText("message"), "the suite failed, though none of its cases did")
		r.run.Imply(name, suite.Line, message, failure.ChildText("stack-trace"))
		shown++
	case admitted > shown:
		r.run.Imply(name, suite.Line, testrun.Admitted(admitted, shown), "")
	}
	return max(admitted, shown)
}

func (r *reader) readCase(scope *testrun.Scope, labels fact.Case) (shown int) {
	node := r.Node()
	c := fact.Case{
		Name: cmp.Or(node.Attr("fullname"), node.Attr("name"), "(unnamed)"), Status: statusOf(node), Line: node.Line,
		Time: testrun.Time(node.Attr("start-time")), Duration: testrun.Seconds(cmp.Or(node.Attr("duration"), node.Attr("time"))),
		Tags: labels.Tags, Properties: labels.Properties,
	}
	label(&c, node.Child("categories"))
	label(&c, node.Child("properties"))
	failure := node.Child("failure")
	if c.Status == fact.Passed && failure.ChildText("message")+failure.ChildText("stack-trace") != "" {
		c.Status = fact.Failed
	}
	if c.Status != fact.Passed {
		why := cmp.Or(failure, node.Child("reason"))
		c.Message = cmp.Or(why.ChildText("message"), node.Attr("label"), node.Attr("result"))
		c.Detail = why.ChildText("message") + "\n" + why.ChildText("stack-trace")
	}
	// NUnit reports only a test's last attempt, so two IDs are two tests.
	r.run.Add(scope.In(node.Attr("id")), c)
	if c.Status == fact.Failed {
		return 1
	}
	return 0
}

// label leaves out NUnit's own properties, such as _PID.
func label(c *fact.Case, list *xmldoc.Node) {
	for _, n := range append(list.All("category"), list.All("property")...) {
		if !strings.HasPrefix(n.Attr("name"), "_") {
			testrun.LabelFrom(c, n)
		}
	}
}

func statusOf(n *xmldoc.Node) fact.Status {
	result, _, _ := strings.Cut(testrun.Word(n.Attr("result")), "(") // Unity writes "Failed(Child)"
	result, _, _ = strings.Cut(result, ":")
	success := testrun.Word(n.Attr("success"))
	switch result {
	case "passed", "success":
		if success != "false" {
			return fact.Passed
		}
	case "skipped", "ignored", "inconclusive", "warning":
		if n.Attr("runstate") != "NotRunnable" && n.Attr("label") != "Invalid" {
			return fact.Skipped
		}
	case "": // before NUnit 2.5
		if testrun.Word(n.Attr("executed")) == "false" {
			return fact.Skipped
		}
		if success == "true" {
			return fact.Passed
		}
	}
	return fact.Failed
}
