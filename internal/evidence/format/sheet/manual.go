// Package sheet reads what people keep in tables: the results of manual tests, and requirements.
package sheet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/evidence/format/csv"
	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/evidence/when"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// The names of each column, the likeliest first.
var (
	testIDs   = []string{"case id", "test id", "test case id", "test key", "issue key", "key", "id"}
	testNames = []string{"test", "test name", "test case", "case", "title", "summary", "name", "scenario"}
	results   = []string{"result", "test result", "outcome", "verdict", "pass/fail", "status", "test status"}
	testers   = []string{"tester", "tested by", "executed by", "performed by", "run by", "signed by", "signed off by", "by"}
	dates     = []string{"date", "tested on", "test date", "date tested", "executed on", "executed", "when"}
	links     = []string{"requirement", "requirements", "requirement id", "requirement ids", "req", "req id", "verifies"}
	remarks   = []string{"comment", "comments", "notes", "note", "remarks", "actual result"}
)

var notDone = []string{"", "todo", "to do", "untested", "not tested", "not run", "not executed", "pending", "blocked", "retest", "skip", "skipped", "not applicable", "n/a"}

var (
	failure       = regexp.MustCompile(`(?i)^(fail|failed|not ok|nok|not passed|rejected)$`)
	unfinished    = regexp.MustCompile(`(?i)^(blocked|retest|not (run|tested|executed))$`)
	notTheOutcome = regexp.MustCompile(`expected|previous|prior|input|step$`)
)

// ReadManual reads a sign-off sheet, with a row for each result.
func ReadManual(src *source.Source) (fact.Facts, error) {
	const fix = "name the columns Test, Result, Tester, Date and Requirement, and save the sheet as CSV"
	s := csv.FindSheet(src, func(s *csv.Sheet) bool {
		return s.Column(results...) != "" && s.Column(slices.Concat(testNames, testIDs)...) != ""
	})
	if s == nil {
		return nil, source.Corrupt(0, fix, "no row is a header with a column for the test and one for its result")
	}
	id, name, result := s.Column(testIDs...), s.Column(testNames...), s.Column(results...)
	if s.Repeated(result) {
		return nil, source.Corrupt(s.Line, "give each result a row of its own", "the column %s is repeated", source.Quote(result))
	}
	if above := strings.Join(s.Above, " "); source.ReportsFailure([]byte(above)) {
		return nil, source.Corrupt(0, "give that failure a row of its own, below the header", "the text above the header reports a failure: %s", source.Quote(above))
	}
	var run testrun.Run
	last, rows := "", 0
	// A further column may hold the result of a retest, or on another system.
	others := slices.DeleteFunc(s.Columns(), func(column string) bool { return column == id || column == name || notTheOutcome.MatchString(column) })
	for s.Next() {
		c := fact.Case{Name: strings.Join(strings.Fields(s.Cell(id)+" "+s.Cell(name)), " "), Line: s.Line, Detail: s.Cell(remarks...)}
		failed := slices.ContainsFunc(s.Cells(others...), failure.MatchString)
		switch {
		case s.Overflows():
			return nil, source.Corrupt(s.Line, "put quotes around a cell that holds the separator, or name the further column", "the row has more cells than the header")
		case c.Name != "":
			last, rows = c.Name, 1
		case len(s.Cells(results...)) == 0 && !failed: // a further step, or the rest of a long cell
			continue
		case last == "":
			return nil, source.Corrupt(s.Line, "name the test in this row", "the row has a result and no test")
		default:
			rows++
			c.Name = last + " (row " + strconv.Itoa(rows) + ")"
		}
		signOff(&c, s, s.Cell(result), failed)
		run.Add(nil, c)
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	return run.Results()
}

// signOff gives a case its status, and says whose word that is.
func signOff(c *fact.Case, s *csv.Sheet, result string, failedElsewhere bool) {
	fails := func(cell string) bool { return strings.HasPrefix(strings.ToLower(cell), "fail") }
	switch word := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(result), "_", " ")), " "); {
	case failedElsewhere || slices.ContainsFunc(s.Cells(results...), fails):
		c.Status, c.Message = fact.Failed, "Failed"
	case strings.HasPrefix(word, "pass") && slices.ContainsFunc(s.Cells(results...), unfinished.MatchString):
		c.Status, c.Message = fact.Failed, "Another column says that it is not finished"
	case word == "pass" || word == "passed":
		c.Status, c.Message = fact.Passed, "Passed"
	case slices.Contains(notDone, word):
		c.Status, c.Message = fact.Skipped, "Not done"
	default:
		c.Status, c.Message = fact.Failed, source.Quote(result)+" is no plain word for a pass"
	}
	if tester := s.Cell(testers...); tester != "" {
		testrun.Label(c, "tester", tester)
		c.Message += ", says " + tester
	}
	// The date stays as it was written: 03/04 is March for one tester and April for another.
	if date := s.Cell(dates...); date != "" {
		testrun.Label(c, "date", date)
		c.Message, c.Time = c.Message+" ("+date+")", when.Zoned(date)
	}
	for _, link := range s.Cells(links...) {
		testrun.Label(c, "requirement", link)
	}
	// These also name tickets, so they count only where they are listed.
	for _, references := range s.Cells("references", "refs", "tags", "labels") {
		testrun.Tag(c, strings.FieldsFunc(references, func(r rune) bool { return strings.ContainsRune(",; \n", r) })...)
	}
}
