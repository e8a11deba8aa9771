// Package claim is the last of the judge's stages: it checks what people wrote against what was shown, and writes the claim.
package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// writer fills in the claim of a record.
type writer struct {
	out   *record.Record
	notes *finding.Notes
}

// Write says what the results support, and no more, and leaves the rest to the reviewer's checklist.
func Write(out *record.Record, notes *finding.Notes) {
	w := &writer{out, notes}
	w.writeClaim()
	w.writeChecklist()
}

func (w *writer) writeClaim() {
	claim := &w.out.Claim
	claim.Established = w.out.Result == record.Passed
	claim.Passed, claim.Unmet, claim.Exclusions = []record.Statement{}, []record.Statement{}, []record.Statement{}
	for _, gate := range w.out.Gates {
		switch {
		case gate.Excluded:
			claim.Exclusions = append(claim.Exclusions, record.Statement{Gate: gate.ID, Text: fmt.Sprintf("%s is excluded: %s Its own result is %s.", nameOf(gate), words.Sentence(gate.Exclusion), gate.Result)})
		case gate.Result == record.Passed:
			claim.Passed = append(claim.Passed, record.Statement{Gate: gate.ID, Text: achievement(gate)})
		default:
			claim.Unmet = append(claim.Unmet, record.Statement{Gate: gate.ID, Text: nameOf(gate) + " " + outcomes[gate.Result] + "."})
		}
	}
	claim.Headline = w.headline()
	claim.Gaps, claim.Disclosures = distinctStatements(w.notes.Gaps), distinctStatements(w.notes.Disclosures)
	if until := w.out.Release.Claim.ValidUntil; until.Line > 0 && (claim.ValidUntil == nil || until.Time.Before(*claim.ValidUntil)) {
		claim.ValidUntil = &until.Time
	}
	claim.Text = w.claimText()
}

var outcomes = map[record.Result]string{record.Failed: "failed", record.Blocked: "is blocked", record.NotRun: "was not run in full", record.Historical: "has only results for another source or artifact"}

func nameOf(g *record.Gate) string {
	if g.Title == g.ID {
		return g.ID
	}
	return fmt.Sprintf("%s (%s)", g.Title, g.ID)
}

func achievement(g *record.Gate) string {
	text := nameOf(g) + " passed"
	if g.Level != "" {
		text += " at level " + string(g.Level)
	}
	if len(g.Legs) > 0 {
		var legs []string
		for _, leg := range g.Legs {
			legs = append(legs, leg.Name)
		}
		text += " on " + words.List(legs, 20)
	}
	if len(g.BoundTo) == 0 {
		return text + ", and its evidence names no source or build."
	}
	return text + ", and its evidence names " + words.List(g.BoundTo, 20) + "."
}

func (w *writer) headline() string {
	r := w.out
	subject := r.Name
	if naming := w.artifactNames(); len(naming) > 0 {
		subject += " (" + strings.Join(naming, ", ") + ")"
	}
	passed, claimed := len(r.Claim.Passed), len(r.Claim.Passed)+len(r.Claim.Unmet)
	switch {
	case r.Result != record.Passed:
		return fmt.Sprintf("At %s the claim for %s is not established: the result is %s, with %d of %s passed.", words.Instant(r.Built), subject, r.Result, passed, words.Count(claimed, "required gate"))
	case claimed == 1:
		return fmt.Sprintf("At %s the evidence shows that %s passed its one required gate.", words.Instant(r.Built), subject)
	}
	return fmt.Sprintf("At %s the evidence shows that %s passed its %d required gates.", words.Instant(r.Built), subject, claimed)
}

// artifactNames returns the values that say which thing the claim is about.
func (w *writer) artifactNames() []string {
	var names []string
	for _, v := range w.out.Identity {
		ofArtifact := strings.HasPrefix(v.Name, campaign.ArtifactClass) && (v.Kind == campaign.Digest || v.Name == "artifact.version")
		if v.Value != "" && v.Gate == "" && (ofArtifact || v.Name == campaign.SourceCommit || v.Name == campaign.SourceSnapshot) {
			names = append(names, v.Name+" "+v.Value)
		}
	}
	return names
}

func (w *writer) claimText() string {
	claim := &w.out.Claim
	paragraphs := []string{claim.Headline}
	if w.out.Illustrative {
		paragraphs = []string{"Illustrative: the evidence is made up, and this claim is about no real release.", claim.Headline}
	}
	list := func(title string, items []string) {
		if len(items) > 0 {
			paragraphs = append(paragraphs, title+":\n- "+strings.Join(items, "\n- "))
		}
	}
	var phrases, reviewers []string
	for _, p := range claim.Phrases {
		phrases = append(phrases, fmt.Sprintf("%q means: %s Proved by %s.", p.Phrase, words.Sentence(p.Means), words.List(p.ProvedBy, 20)))
	}
	for _, review := range w.out.Reviews {
		if review.Counted {
			reviewers = append(reviewers, fmt.Sprintf("%s: %sed at %s.", review.Reviewer, review.Decision.Decision, words.Instant(review.Time)))
		}
	}
	list("Passed", texts(claim.Passed))
	list("Not passed", texts(claim.Unmet))
	list("Exclusions", texts(claim.Exclusions))
	list("Gaps", texts(claim.Gaps))
	list("Disclosed", texts(claim.Disclosures))
	if claim.Scope != "" {
		paragraphs = append(paragraphs, "Scope: "+claim.Scope)
	}
	list("Defined phrases", phrases)
	list("Limits", claim.Limits)
	list("Reviews", reviewers)
	if claim.ValidUntil != nil {
		paragraphs = append(paragraphs, "Valid until "+words.Day(*claim.ValidUntil)+".")
	}
	return strings.Join(paragraphs, "\n\n")
}

func texts(statements []record.Statement) []string {
	all := make([]string, len(statements))
	for i, s := range statements {
		all[i] = s.Text
	}
	return all
}

// distinctStatements puts each statement on one line, so that no reason can pose as a further one, and drops repeats.
func distinctStatements(statements []record.Statement) []record.Statement {
	seen := map[record.Statement]bool{}
	for i := range statements {
		statements[i].Text = strings.Join(strings.Fields(statements[i].Text), " ")
	}
	return record.OrEmpty(slices.DeleteFunc(statements, func(s record.Statement) bool {
		defer func() { seen[s] = true }()
		return seen[s]
	}))
}
