package report

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/phrase"
	"github.com/dossier/dossier/report/campaign"
)

var guardedPhrases = []string{"fully compatible", "exactly once", "production-ready", "all N capabilities live verified"}

// checkWording refuses a scope that says more than the gates showed.
func (j *judge) checkWording() {
	claim := &j.record.Claim
	claim.Phrases = []Phrase{}
	if scope := j.release.Claim.Scope; j.withinEvidence("the claim's scope", scope.Text, scope.Line) {
		claim.Scope = scope.Text
	}
	for _, decision := range j.release.Decisions {
		j.withinEvidence("the scope of the decision on "+decision.Name, decision.Value.Scope, decision.Line)
	}
}

func (j *judge) withinEvidence(what, markdown string, line int) bool {
	if markdown == "" {
		return true
	}
	text, at, before := phrase.Prepare(markdown), Place{ReleasePath, line}, len(j.findings)
	for _, level := range campaign.Level("").Choices()[1:] {
		passed := slices.ContainsFunc(j.record.Gates, func(g *Gate) bool { return string(g.Level) == level && g.Result == Passed && !g.Excluded })
		if !passed && len(text.Find(level)) > 0 {
			j.findFor(nil, ClaimOverreach, at, "%s says %q, and no claimed gate of that level passed", what, level)
		}
	}
	for _, guarded := range guardedPhrases {
		for _, use := range text.Find(guarded) {
			defined := func(own campaign.Entry[*campaign.Phrase]) bool {
				return phrase.Key(own.Name) == phrase.Key(use) || phrase.Key(own.Name) == phrase.Key(guarded)
			}
			if !slices.ContainsFunc(j.campaign.Phrases, defined) {
				j.findFor(nil, ClaimOverreach, at, "%s says %q, which the campaign neither defines nor proves", what, use).
					fix("reword it (what is not claimed belongs under claim.limits), or define and prove the phrase under `phrases` in campaign.yaml")
				break
			}
		}
	}
	for _, own := range j.campaign.Phrases {
		if len(text.Find(canonical(own.Name))) > 0 {
			j.provePhrase(what, at, own)
		}
	}
	return len(j.findings) == before
}

// canonical returns the built-in spelling of a phrase that a campaign defines, so that both find the same uses.
func canonical(name string) string {
	for _, guarded := range guardedPhrases {
		if phrase.Key(guarded) == phrase.Key(name) {
			return guarded
		}
	}
	return name
}

func (j *judge) provePhrase(what string, at Place, own campaign.Entry[*campaign.Phrase]) {
	if len(own.Value.ProvedBy) == 0 {
		j.findFor(nil, ClaimOverreach, at, "%s says %q, which the campaign forbids", what, own.Name)
		return
	}
	proved := Phrase{Phrase: own.Name, Means: own.Value.Means}
	for _, check := range own.Value.ProvedBy {
		proven := slices.ContainsFunc(j.record.Gates, func(g *Gate) bool {
			id, ok := strings.CutPrefix(check.Text, g.ID+".")
			return ok && g.Result == Passed && !g.Excluded && g.holds(id)
		})
		if !proven {
			j.findFor(nil, ClaimOverreach, at, "%s says %q, which needs the check %s to be true in a claimed gate that passed", what, own.Name, check.Text)
			return
		}
		proved.ProvedBy = append(proved.ProvedBy, check.Text)
	}
	if claim := &j.record.Claim; !slices.ContainsFunc(claim.Phrases, func(p Phrase) bool { return p.Phrase == own.Name }) {
		claim.Phrases = append(claim.Phrases, proved)
	}
}
