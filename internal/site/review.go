package site

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site/payload"
	"github.com/dossier/dossier/internal/verify"
)

const newReview = verify.ReviewDir + "new" + verify.BundleSuffix

// Reviewed is a signed review, and what it does to the record.
type Reviewed struct {
	Bundle []byte         // for [BuildOptions.Reviews]
	Record *record.Record // the verdict and the claim once the review is added
	// Reviewer is the campaign's name for the key. If it is empty, the review will not count.
	Reviewer string
}

// Review signs a decision on the record's evidence root. It does not change the record. A zero
// decision.Time means now.
func (r *Record) Review(ctx context.Context, signer dsse.Signer, decision record.Decision) (*Reviewed, error) {
	if err := r.requireOneVerdict(); err != nil {
		return nil, err
	}
	if decision.Decision != record.Accept && decision.Decision != record.Reject {
		return nil, problem.New("the decision is %q", decision.Decision).Hint("decide accept or reject")
	}
	for _, text := range decision.Confirmed {
		if !slices.ContainsFunc(r.Report.Checklist, func(item record.ChecklistItem) bool { return item.Text == text }) {
			return nil, problem.New("%q is not on the checklist", text).Hint("confirm only items of this record's checklist")
		}
	}
	if payload.HoldsSecret(r.Report.Campaign, decision.Notes) {
		return nil, problem.New("the notes hold a secret, and they are published").Hint("leave the secret out of --notes")
	}
	if decision.Time.IsZero() {
		decision.Time = time.Now()
	}
	decision.Time = decision.Time.UTC().Truncate(time.Second)
	statement, err := dsse.NewStatement(record.ReviewPredicateType, decision, dsse.NewSubject(record.ReviewSubject, r.Verification.EvidenceRoot))
	if err != nil {
		return nil, err
	}
	reviewed := &Reviewed{}
	if reviewed.Bundle, err = signer.Sign(ctx, statement); err != nil {
		return nil, err
	}
	if len(reviewed.Bundle) > verify.MaxBundleBytes {
		return nil, problem.New("the review would be larger than 1 MiB").Hint("shorten the notes")
	}
	if reviewed.Record, err = r.judgeWith(ctx, record.ReviewFile{Path: newReview, Bundle: reviewed.Bundle}); err != nil {
		return nil, err
	}
	for _, review := range reviewed.Record.Reviews {
		if review.File == newReview {
			reviewed.Reviewer = review.Reviewer
		}
	}
	return reviewed, nil
}

func (r *Record) reviews() (reviews []record.ReviewFile, err error) {
	for _, path := range r.PathsUnder(verify.ReviewDir) {
		bundle, err := fs.ReadFile(r.FS, path)
		if err != nil {
			return nil, err
		}
		reviews = append(reviews, record.ReviewFile{Path: path, Bundle: bundle})
	}
	return reviews, nil
}

func (r *Record) judgeWith(ctx context.Context, review record.ReviewFile) (*record.Record, error) {
	reviews, err := r.reviews()
	if err != nil {
		return nil, err
	}
	reviews = append(reviews, review)
	slices.SortFunc(reviews, func(a, b record.ReviewFile) int { return strings.Compare(a.Path, b.Path) })
	return judge.Judge(record.Input{
		FS: r.FS, Files: r.Payload, Root: r.Verification.EvidenceRoot, Campaign: r.Report.Campaign,
		EarlierLimits: r.Report.Generator != verify.Generator(),
		Built:         r.Report.Built, Reviews: reviews, Generator: verify.Generator(), ParseRoot: authority.ParseRoot, Verify: verify.Components(ctx, authority.ParseRoot),
	})
}
