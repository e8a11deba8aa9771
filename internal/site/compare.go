package site

import (
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
)

// Compare says what changed between two records, going by the results that [Verify] gives them.
// It quotes nothing from a restricted file.
func Compare(before, after *Record) *diff.Diff {
	return diff.Compare(before.toCompare(), after.toCompare())
}

func (r *Record) toCompare() *report.Record {
	verdict := *r.Report
	verdict.Result = r.Verification.Result
	if verdict.Campaign == nil {
		// A public export is not judged again, but still holds its rules. Without them the diff says so.
		verdict.Campaign, _ = r.Campaign()
	}
	return &verdict
}
