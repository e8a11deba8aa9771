package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// writeClaim says what the results support, and no more.
func (j *judge) writeClaim() {
	claim := &j.record.Claim
	claim.Established = j.record.Result == Passed
	claim.Passed, claim.Unmet, claim.Exclusions = []Statement{}, []Statement{}, []Statement{}
	for _, gate := range j.record.Gates {
		switch {
		case gate.Excluded:
			claim.Exclusions = append(claim.Exclusions, Statement{Gate: gate.ID, Text: fmt.Sprintf("%s is excluded: %s Its own result is %s.", gate.name(), sentence(gate.Exclusion), gate.Result)})
		case gate.Result == Passed:
			claim.Passed = append(claim.Passed, Statement{Gate: gate.ID, Text: gate.achievement()})
		default:
			claim.Unmet = append(claim.Unmet, Statement{Gate: gate.ID, Text: gate.name() + " " + outcomes[gate.Result] + "."})
		}
	}
	claim.Headline = j.headline()
	claim.Gaps, claim.Disclosures = distinctStatements(j.gaps), distinctStatements(j.disclosures)
	claim.Limits = orEmpty(j.release.Claim.Limits)
	if until := j.release.Claim.ValidUntil; until.Line > 0 {
		claim.ValidUntil = &until.Time
	}
	claim.Text = j.claimText()
}

var outcomes = map[Result]string{Failed: "failed", Blocked: "is blocked", NotRun: "was not run in full", Historical: "has only results for another source or artifact"}

func (g *Gate) name() string {
	if g.Title == g.ID {
		return g.ID
	}
	return fmt.Sprintf("%s (%s)", g.Title, g.ID)
}

func (g *Gate) achievement() string {
	text := g.name() + " passed"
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
		return text + ", bound to no identity."
	}
	return text + ", bound to " + words.List(g.BoundTo, 20) + "."
}

func (j *judge) headline() string {
	r := j.record
	subject := r.Name
	if naming := j.artifactNames(); len(naming) > 0 {
		subject += " (" + strings.Join(naming, ", ") + ")"
	}
	passed, claimed := len(r.Claim.Passed), len(r.Claim.Passed)+len(r.Claim.Unmet)
	switch {
	case r.Result != Passed:
		return fmt.Sprintf("At %s the claim for %s is not established: the result is %s, with %d of %s passed.", instant(r.Built), subject, r.Result, passed, words.Count(claimed, "claimed gate"))
	case claimed == 1:
		return fmt.Sprintf("At %s the evidence shows that %s passed its one claimed gate.", instant(r.Built), subject)
	}
	return fmt.Sprintf("At %s the evidence shows that %s passed its %d claimed gates.", instant(r.Built), subject, claimed)
}

// artifactNames returns the values that say which thing the claim is about.
func (j *judge) artifactNames() []string {
	var names []string
	for _, v := range j.record.Identity {
		ofArtifact := strings.HasPrefix(v.Name, campaign.ArtifactClass) && (v.Kind == campaign.Digest || v.Name == "artifact.version")
		if v.Value != "" && v.Gate == "" && (ofArtifact || v.Name == campaign.SourceCommit || v.Name == campaign.SourceSnapshot) {
			names = append(names, v.Name+" "+v.Value)
		}
	}
	return names
}

func (j *judge) claimText() string {
	claim := &j.record.Claim
	paragraphs := []string{claim.Headline}
	if j.record.Illustrative {
		paragraphs = []string{"Illustrative: the evidence is made up, and this claim is about no real release.", claim.Headline}
	}
	list := func(title string, items []string) {
		if len(items) > 0 {
			paragraphs = append(paragraphs, title+":\n- "+strings.Join(items, "\n- "))
		}
	}
	var phrases, reviewers []string
	for _, p := range claim.Phrases {
		phrases = append(phrases, fmt.Sprintf("%q means: %s Proved by %s.", p.Phrase, sentence(p.Means), words.List(p.ProvedBy, 20)))
	}
	for _, review := range j.record.Reviews {
		if review.Counted {
			reviewers = append(reviewers, fmt.Sprintf("%s: %sed at %s.", review.Reviewer, review.Decision.Decision, instant(review.Time)))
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
		paragraphs = append(paragraphs, "Valid until "+day(*claim.ValidUntil)+".")
	}
	return strings.Join(paragraphs, "\n\n")
}

func texts(statements []Statement) []string {
	all := make([]string, len(statements))
	for i, s := range statements {
		all[i] = s.Text
	}
	return all
}

// distinctStatements puts each statement on one line, so that no reason can pose as a further one, and drops repeats.
func distinctStatements(statements []Statement) []Statement {
	seen := map[Statement]bool{}
	for i := range statements {
		statements[i].Text = strings.Join(strings.Fields(statements[i].Text), " ")
	}
	return orEmpty(slices.DeleteFunc(statements, func(s Statement) bool {
		defer func() { seen[s] = true }()
		return seen[s]
	}))
}

// sentence ends text with a full stop.
func sentence(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}
