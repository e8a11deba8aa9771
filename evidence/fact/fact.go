// Package fact names what evidence.Read finds in a file. Test results have types of their own here;
// every kind of file can be read through its View.
package fact

import "github.com/dossier/dossier/internal/fact"

type (
	// Facts is what a file holds.
	Facts = fact.Facts
	// Results are the Facts of a test report.
	Results = fact.Results
	// Case is one test.
	Case = fact.Case
	// Status is the outcome of a case.
	Status = fact.Status
)

// The outcomes of a case. Whatever a reader does not recognise is Failed.
const (
	Passed  = fact.Passed
	Failed  = fact.Failed
	Skipped = fact.Skipped
)
