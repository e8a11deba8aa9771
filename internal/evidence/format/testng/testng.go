// Package testng reads testng-results.xml.
package testng

import (
	"cmp"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the root element.
func Sniff(h *sniff.Head) bool { return h.RootIs("testng-results") }

type reader struct {
	*xmldoc.Scanner
	run    testrun.Run
	groups map[string][]string // by CLASS.METHOD
}

// Read returns the test methods, each named CLASS.METHOD. A configuration method is a case only if it failed.
func Read(src *source.Source) (fact.Facts, error) {
	r := &reader{}
	err := xmldoc.Walk(src, "TestNG", []string{"testng-results"}, func(s *xmldoc.Scanner) {
		r.Scanner = s
		header := s.Element()
		r.readIn(r.run.In())
		r.run.Admit(header.Line, testrun.Count(header.Attr("failed"))+testrun.Count(header.Attr("retried")))
	})
	if err != nil {
		return nil, err
	}
	return r.run.Results()
}

func (r *reader) readIn(scope *testrun.Scope) {
	for name := range r.Children() {
		switch name {
		case "suite", "test":
			r.readIn(scope.In(r.Attr("name")))
		case "groups":
			r.groups = map[string][]string{}
			for _, group := range r.Node().All("group") {
				for _, m := range group.All("method") {
					method := m.Attr("class") + "." + m.Attr("name")
					r.groups[method] = append(r.groups[method], group.Attr("name"))
				}
			}
		case "class":
			r.readClass(scope, r.Node())
		}
	}
}

func (r *reader) readClass(scope *testrun.Scope, class *xmldoc.Node) {
	// Methods are in no fixed order, and a retry must come after what it retries.
	for _, retried := range []bool{true, false} {
		for _, method := range class.All("test-method") {
			if (method.Attr("retried") == "true") == retried && r.run.Err() == nil {
				r.add(scope, class.Attr("name")+"."+method.Attr("name"), method, retried)
			}
		}
	}
}

func (r *reader) add(scope *testrun.Scope, name string, method *xmldoc.Node, retried bool) {
	exception := method.Child("exception")
	c := fact.Case{
		Name: name, Status: fact.Failed, Line: method.Line, Retried: retried, Implied: method.Attr("is-config") == "true",
		Time: testrun.Time(method.Attr("started-at")), Duration: testrun.Milliseconds(method.Attr("duration-ms")),
	}
	switch status := testrun.Word(method.Attr("status")); {
	case status == "pass" && !retried:
		c.Status = fact.Passed
	case status == "skip" && !retried:
		c.Status, c.Message = fact.Skipped, exception.ChildText("message")
	default:
		c.Message = cmp.Or(exception.ChildText("message"), exception.Attr("class"), testrun.Unknown(status))
		c.Detail = exception.ChildText("full-stacktrace")
	}
	if c.Implied && c.Status != fact.Failed {
		return
	}
	testrun.Tag(&c, r.groups[name]...)
	testrun.LabelFrom(&c, method.Child("attributes"))
	if !c.Implied {
		for _, param := range method.Child("params").All("param") {
			scope = scope.In(identityHash().ReplaceAllString(param.ChildText("value"), ""))
		}
	}
	r.run.Add(scope, c)
}

// identityHash is how Java tells objects apart. It differs from run to run.
var identityHash = lazy.Regexp(`@[0-9a-f]{5,8}\b`)
