package verdict

import (
	"encoding/json"
	"strings"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
)

// CountReviews counts the listed reviewers who accepted this very evidence root, each once.
func CountReviews(in record.Input, r *rules.Rules, notes *finding.Notes) []record.Review {
	rule, reviews := r.Campaign.Review, []record.Review{}
	accepted, rejected := map[string]bool{}, false
	for _, file := range in.Reviews {
		review, fault := readReview(file, r, in.Root)
		at := record.Place{File: file.Path}
		switch {
		case fault != "":
			notes.Add(nil, finding.ReviewIgnored, at, "%s is not counted: %s", file.Path, fault).Warning()
		case review.Decision.Decision == record.Reject:
			rejected = true
			notes.Add(nil, finding.ReviewRejected, at, "%s", strings.TrimSuffix(review.Reviewer+" rejected the record: "+plain.Cut(plain.Line(review.Notes), 500), ": "))
		default:
			accepted[review.KeyID] = true
		}
		reviews = append(reviews, review)
	}
	if len(accepted) < rule.Required && !rejected {
		notes.Add(nil, finding.ReviewMissing, record.InCampaign(rule.Line), "the campaign requires %s from %s, and the record has %d",
			words.Count(rule.Required, "accepting review"), words.List(rule.Reviewers.Names(), 10), len(accepted))
	}
	return reviews
}

// readReview returns a review and, if it does not count, why. What an unlisted key wrote is not repeated.
func readReview(file record.ReviewFile, r *rules.Rules, root string) (review record.Review, fault string) {
	review.File = file.Path
	envelope, err := dsse.Open(file.Bundle)
	if err != nil {
		return review, "it is not a signed statement"
	}
	if review.Reviewer, review.KeyID = r.SignerOf(file.Bundle, r.Campaign.Review.Reviewers); review.Reviewer == "" {
		return review, "it is not signed by a reviewer whom the campaign lists"
	}
	var decision record.Decision
	statement, err := envelope.Statement()
	if err != nil || statement.PredicateType != record.ReviewPredicateType || json.Unmarshal(statement.Predicate, &decision) != nil ||
		decision.Decision != record.Accept && decision.Decision != record.Reject {
		return review, "it is not a review"
	}
	if !rules.States(statement, record.ReviewPredicateType, record.ReviewSubject, root) {
		return review, "it is of another evidence root, so the evidence has changed since " + review.Reviewer + " saw it"
	}
	decision.Time = decision.Time.UTC()
	review.Decision, review.Counted = decision, true
	return review, ""
}
