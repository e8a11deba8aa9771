package site

import (
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
)

// Compare says what changed between two records, going by the results that [Verify] gives them.
// It quotes nothing from a restricted file.
func Compare(before, after *Record) *diff.Diff {
	d := diff.Compare(before.toCompare(), after.toCompare())
	if before.cannotBeJudged() || after.cannotBeJudged() {
		// Nothing is known of its evidence, which is not to say that the other's is gone.
		for _, changes := range []*[]diff.Change{&d.Cases, &d.Checks, &d.Coverage, &d.Requirements, &d.Claim} {
			for _, change := range *changes {
				if change.Regression {
					d.Regressions--
				}
			}
			*changes = []diff.Change{}
		}
		d.Notes = []string{"Only results, rules and identity were compared: this version cannot judge one of the records."}
	} else if len(before.Verification.Withheld)+len(after.Verification.Withheld) > 0 {
		d.Notes = append(d.Notes, "The results and counts of a public export are its signer's word: it could not be judged again.")
	}
	return d
}

func (r *Record) cannotBeJudged() bool {
	return r.Verification.JudgedResult == "" && len(r.Verification.Withheld) == 0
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
