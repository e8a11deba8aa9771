// Package fact names what evidence.Read finds in a file. Test results have types of their own here;
// every kind of file can be read through its View.
package fact

import "github.com/dossier/dossier/internal/fact"

// These are what a file holds.
//
//nolint:revive // the comment is of the group
type (
	Facts    = fact.Facts
	Results  = fact.Results
	Case     = fact.Case
	Property = fact.Property
	Status   = fact.Status
	Counts   = fact.Counts
	Corrupt  = fact.Corrupt
)

// The outcomes of a case. Whatever a reader does not recognise is Failed.
const (
	Passed  = fact.Passed
	Failed  = fact.Failed
	Skipped = fact.Skipped
)
