// Package robot reads the output.xml of Robot Framework 2 to 7, and its output.json.
package robot

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Sniff goes by the generator, or the root element. A URDF model has one of that name too, but no generator.
func Sniff(h *sniff.Head) bool {
	if by := h.Value("generator"); strings.HasPrefix(by, "Robot ") || strings.HasPrefix(by, "Rebot ") {
		return h.Has("suite")
	}
	return h.RootIs("robot") && (h.Root.Attr("generator")+h.Root.Attr("generated") != "" || bytes.Contains(h.Text, []byte("<suite ")))
}

type reader struct {
	*xmldoc.Scanner
	run testrun.Run
}

// Read returns the tests under their long names, SUITE.SUITE.TEST.
func Read(src *source.Source) (fact.Facts, error) {
	if syntax, _ := source.Document(src.Data); syntax == source.JSON {
		return readJSON(src)
	}
	r := &reader{}
	err := xmldoc.Walk(src, "Robot Framework", []string{"robot"}, func(s *xmldoc.Scanner) {
		r.Scanner = s
		for name := range s.Children() {
			switch name {
			case "suite":
				r.readSuite("")
			case "statistics":
				for _, total := range s.Node().Child("total").All("stat") {
					r.run.Admit(total.Line, testrun.Count(total.Attr("fail")))
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return r.run.Results()
}

// readSuite reports whether the suite shows a failure.
func (r *reader) readSuite(prefix string) (shown bool) {
	name, first := prefix+cmp.Or(r.Attr("name"), testrun.Unnamed), r.run.Len()
	for child := range r.Children() {
		switch {
		case r.run.Err() != nil:
		case child == "suite":
			shown = r.readSuite(name+".") || shown
		case child == "test":
			shown = r.readTest(name) || shown
		case child == "kw" && strings.EqualFold(r.Attr("type"), "teardown"):
			shown = heedTeardown(&r.run, endingOf(r.readBody(nil).status), name, first) || shown
		case child == "status" && !shown:
			shown = heedSuite(&r.run, endingOf(r.Node()), name)
		}
	}
	return shown
}

// ending is how a suite, test or keyword ended.
type ending struct {
	status, message string
	line            int
}

func endingOf(status *xmldoc.Node) ending {
	if status == nil {
		return ending{}
	}
	return ending{testrun.Word(status.Attr("status")), status.Text, status.Line}
}

// heedSuite is for a suite in which nothing shows a failure.
func heedSuite(run *testrun.Run, e ending, suite string) (failed bool) {
	if e.status == "fail" {
		run.Imply(suite, e.line, cmp.Or(e.message, "the suite failed, though none of its tests did"), e.message)
	}
	return e.status == "fail"
}

// heedTeardown does as Robot does when it reads the file: the tests were written before their suite's teardown ran.
func heedTeardown(run *testrun.Run, e ending, suite string, first int) (failed bool) {
	switch e.status {
	case "fail":
		run.Imply(suite, e.line, strings.TrimSuffix("the suite's teardown failed: "+e.message, ": "), e.message)
		return true
	case "skip":
		for i := first; i < run.Len(); i++ {
			if c := run.Case(i); c.Status == fact.Passed {
				c.Status, c.Message = fact.Skipped, "its suite's teardown skipped it"
			}
		}
	}
	return false
}

// body is what a test, keyword or control structure holds.
type body struct {
	status      *xmldoc.Node
	ran, notRun bool // of the keywords at its leaves
}

func (r *reader) readBody(test *fact.Case) (b body) {
	leaf := true
	for child := range r.Children() {
		switch child {
		case "status":
			b.status = r.Node()
		case "tag", "tags":
			if test != nil {
				testrun.LabelFrom(test, r.Node())
			}
		case "kw":
			inner := r.readBody(nil)
			leaf, b.ran, b.notRun = false, b.ran || inner.ran, b.notRun || inner.notRun
		case "if", "try", "for", "while", "group", "iter", "branch", "return", "variable":
			leaf, b.ran = false, r.readBody(nil).ran || b.ran
		}
	}
	if leaf && test == nil {
		word := testrun.Word(b.status.Attr("status"))
		b.ran, b.notRun = word != "notrun", word == "notrun"
	}
	return b
}

var (
	// `rebot --merge` and the RetryFailed listener keep an earlier failure only in the message.
	retriedMessage = lazy.Regexp(`Old status:(?:</span>)? *(?:<span[^>]*>)?FAIL|^\[RETRY\] `)
	stoppedMessage = lazy.Regexp(`exit-on-(?:failure|error) mode is in use|execution stopped due to a fatal error|Execution terminated by signal`)
)

func (r *reader) readTest(suite string) (failed bool) {
	c := fact.Case{Name: suite + "." + cmp.Or(r.Attr("name"), testrun.Unnamed), Line: r.Line()}
	b := r.readBody(&c)
	if b.status != nil {
		c.Detail, c.Duration = b.status.Text, elapsed(b.status)
	}
	return addTest(&r.run, c, endingOf(b.status).status, b.notRun && !b.ran)
}

func addTest(run *testrun.Run, c fact.Case, status string, dry bool) (failed bool) {
	c.Status = fact.Failed
	switch {
	case status == "pass" && dry:
		c.Status, c.Message = fact.Skipped, "none of its keywords ran, as in a dry run"
	case status == "pass":
		c.Status = fact.Passed
	case status == "skip" || status == "notrun":
		c.Status = fact.Skipped
	case status != "fail":
		c.Message = testrun.Unknown(status)
	case stoppedMessage().MatchString(c.Detail):
		run.Stop()
	}
	var retried []fact.Case
	if retriedMessage().MatchString(c.Detail) {
		retried = []fact.Case{{}}
	}
	run.AddTest(nil, c, retried...)
	return c.Status == fact.Failed
}

func elapsed(status *xmldoc.Node) time.Duration {
	const layout = "20060102 15:04:05" // before version 7
	start, startErr := time.Parse(layout, status.Attr("starttime"))
	end, endErr := time.Parse(layout, status.Attr("endtime"))
	if startErr != nil || endErr != nil {
		return testrun.Seconds(status.Attr("elapsed"))
	}
	return max(end.Sub(start), 0)
}
