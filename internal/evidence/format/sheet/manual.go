// Package sheet reads what people keep in tables: the results of manual tests, and requirements.
package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/evidence/format/csv"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/when"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// The names of each column, the likeliest first.
var (
	testIDs   = []string{"case id", "test id", "test case id", "tc id", "test key", "test case key", "test no", "issue key", "key", "id"}
	testNames = []string{"test", "test name", "test case", "test case name", "test title", "test summary", "case", "title", "summary", "name", "scenario", "test description"}
	results   = []string{"result", "test result", "outcome", "verdict", "pass fail", "execution result", "status", "test status", "test run status", "execution status"}
	testers   = []string{"tester", "tested by", "executed by", "performed by", "run by", "signed by", "signed off by", "by"}
	dates     = []string{"date", "tested on", "test date", "date tested", "executed on", "execution date", "executed", "when"}
	links     = []string{"requirement", "requirements", "requirement id", "requirement ids", "requirement key", "requirement keys", "requirement no", "req", "reqs", "req id", "req ids", "req no", "verifies"}
	remarks   = []string{"comment", "comments", "notes", "note", "remarks", "actual result"}
)

var notDone = []string{"", "todo", "to do", "untested", "not tested", "not run", "not executed", "pending", "blocked", "retest", "skip", "skipped", "not applicable", "n/a"}

const failureWords = `fail|failed|not ok|nok|not passed|rejected|not approved`

var (
	failure       = lazy.Regexp(`(?i)^(` + failureWords + `)$`)
	failureAbove  = lazy.Regexp(`(?i)\b(result|outcome|verdict|status)[\s:=]+(` + failureWords + `)\b|\b(failed|failures)[\s:=]+[1-9]`)
	unfinished    = lazy.Regexp(`(?i)^(blocked|retest|aborted|error|executing|in progress|not (run|tested|executed))$`)
	unmarked      = lazy.Regexp(`(?i)^(0|no?|false|n/a|[-–—☐])$`)
	notTheOutcome = lazy.Regexp(`expected|previous|prior|input|step$`)
	outcome       = lazy.Regexp(`\b(result|outcome|verdict|pass fail)\b`)
	signatory     = lazy.Regexp(`(?i)^(approved|reviewed|signed( off)?|tested|witnessed|prepared|checked) by:?$`)
	underName     = lazy.Regexp(`(?i)^(signature|date|role):?$`)
	overall       = lazy.Regexp(`(?i)^overall( result| verdict| status)?:?$`)
)

// signOff is a sign-off sheet, with the columns that can speak against a row's result.
type signOff struct {
	*csv.Sheet
	id, name, result string
	others           []string // a whole cell of any of these may say that the test failed
	outcomes         []string // further results, as on another system
	retests          []string // which need not have been done
}

func findSignOff(src *source.Source) *signOff {
	sheet := csv.FindSheet(src, func(s *csv.Sheet) bool {
		return s.Column(results...) != "" && s.Column(slices.Concat(testNames, testIDs)...) != ""
	})
	if sheet == nil {
		return nil
	}
	s := &signOff{Sheet: sheet, id: sheet.Column(testIDs...), name: sheet.Column(testNames...), result: sheet.Column(results...)}
	s.others = s.Columns(func(column string) bool {
		return column != s.id && column != s.name && !notTheOutcome().MatchString(column)
	})
	for _, column := range s.others {
		switch {
		case !slices.Contains(results, column) && (!outcome().MatchString(column) || strings.Contains(column, "actual")): // that one is prose
		case strings.HasPrefix(strings.ReplaceAll(column, " ", ""), "retest"):
			s.retests = append(s.retests, column)
		default:
			s.outcomes = append(s.outcomes, column)
		}
	}
	return s
}

// ReadManual reads a sign-off sheet, with a row for each result.
func ReadManual(src *source.Source) (fact.Facts, error) {
	const fix = "name the columns Test, Result, Tester, Date and Requirement, and save the sheet as CSV"
	s := findSignOff(src)
	if s == nil {
		return nil, source.Corrupt(0, fix, "no row is a header with a column for the test and one for its result")
	}
	if s.Repeated(s.result) {
		return nil, source.Corrupt(s.Line, "give each result a row of its own", "the column %s is repeated", source.Quote(s.result))
	}
	if above := strings.Join(s.Above, " "); source.ReportsFailure([]byte(above)) || failureAbove().MatchString(above) {
		return nil, source.Corrupt(0, "give that failure a row of its own, below the header", "the text above the header reports a failure: %s", source.Quote(above))
	}
	var run testrun.Run
	var test fact.Case // the name and links of the row that began the current test
	rows, signing := 0, false
	for s.Next() {
		c := fact.Case{Name: strings.Join(strings.Fields(s.Cell(s.id)+" "+s.Cell(s.name)), " "), Line: s.Line, Detail: s.Cell(remarks...)}
		c.Status, c.Message = s.status()
		label := s.Cell(s.id, s.name)
		signing = signatory().MatchString(label) || signing && underName().MatchString(label)
		switch {
		case s.Overflows():
			return nil, source.Corrupt(s.Line, "put quotes around a cell that holds the separator, or name the further column", "the row has more cells than the header")
		case signing && !s.failed(), overall().MatchString(label) && c.Status == fact.Passed: // the foot of the sheet
			continue
		case c.Name != "" && c.Name != test.Name:
			test, rows = fact.Case{Name: c.Name}, 1
		case c.Name != "":
		case len(s.Cells(s.outcomes...)) == 0 && !s.failed(): // a further step, or the rest of a long cell
			continue
		case test.Name == "":
			return nil, source.Corrupt(s.Line, "name the test in this row", "the row has a result and no test")
		default:
			rows++
			c.Name = test.Name + " (row " + strconv.Itoa(rows) + ")"
		}
		// A cell that is merged over a test's rows is saved in the first alone.
		if own := s.links(); len(own.Tags)+len(own.Properties) > 0 {
			test.Tags, test.Properties = own.Tags, own.Properties
		}
		c.Tags, c.Properties = slices.Clip(test.Tags), slices.Clip(test.Properties)
		s.sign(&c)
		run.Add(nil, c)
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	return run.Results()
}

// failed reports whether any cell of the row says so.
func (s *signOff) failed() bool {
	fails := func(cell string) bool { return strings.HasPrefix(strings.ToLower(cell), "fail") }
	return slices.ContainsFunc(s.Cells(s.others...), failure().MatchString) ||
		slices.ContainsFunc(s.Cells(s.outcomes...), fails) || slices.ContainsFunc(s.Cells(s.retests...), fails) ||
		slices.ContainsFunc(s.Cells("fail", "failed"), func(cell string) bool { return !unmarked().MatchString(cell) })
}

func (s *signOff) status() (_ fact.Status, message string) {
	result := s.Cell(s.result)
	switch word := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(result), "_", " ")), " "); {
	case s.failed():
		return fact.Failed, "Failed"
	case slices.Contains(notDone, word):
		return fact.Skipped, "Not done"
	case word != "pass" && word != "passed":
		return fact.Failed, source.Quote(result) + " is no plain word for a pass"
	case slices.ContainsFunc(s.Cells(s.outcomes...), unfinished().MatchString):
		return fact.Failed, "Another column says that it is not finished"
	}
	return fact.Passed, "Passed"
}

// links returns a case with only the row's requirements.
func (s *signOff) links() (c fact.Case) {
	for _, link := range s.Cells(links...) {
		testrun.Label(&c, "requirement", link)
	}
	// These also name tickets, so they count only where they are listed.
	for _, references := range s.Cells("references", "refs", "tags", "labels") {
		testrun.Tag(&c, strings.FieldsFunc(references, func(r rune) bool { return strings.ContainsRune(",; \n", r) })...)
	}
	return c
}

// sign says whose word a result is.
func (s *signOff) sign(c *fact.Case) {
	if tester := s.Cell(testers...); tester != "" {
		testrun.Label(c, "tester", tester)
		c.Message += ", says " + tester
	}
	// The date stays as it was written: 03/04 is March for one tester and April for another.
	if date := s.Cell(dates...); date != "" {
		testrun.Label(c, "date", date)
		c.Message, c.Time = c.Message+" ("+date+")", when.Zoned(date)
	}
}
