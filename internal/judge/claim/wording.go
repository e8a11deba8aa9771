package claim

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/phrase"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/report/campaign"
)

var guardedPhrases = []string{"fully compatible", "exactly once", "production-ready", "all N capabilities live verified"}

// CheckWording refuses a scope that says more than the gates showed.
func CheckWording(out *record.Record, notes *finding.Notes) {
	w := &writer{out, notes}
	claim := &w.out.Claim
	claim.Phrases = []record.Phrase{}
	if scope := w.out.Release.Claim.Scope; w.withinEvidence("the claim's scope", scope.Text, scope.Line) {
		claim.Scope = scope.Text
	}
	for _, decision := range w.out.Release.Decisions {
		w.withinEvidence("the scope of the decision on "+decision.Name, decision.Value.Scope, decision.Line)
	}
}

func (w *writer) withinEvidence(what, markdown string, line int) bool {
	if markdown == "" {
		return true
	}
	text, at, before := phrase.Prepare(markdown), record.InRelease(line), len(w.notes.Findings)
	for _, level := range campaign.Level("").Choices()[1:] {
		passed := slices.ContainsFunc(w.out.Gates, func(g *record.Gate) bool { return string(g.Level) == level && g.Result == record.Passed && !g.Excluded })
		if !passed && len(text.Find(level)) > 0 {
			w.notes.Add(nil, finding.ClaimOverreach, at, "%s says %q, and no claimed gate of that level passed", what, level)
		}
	}
	for _, guarded := range guardedPhrases {
		for _, use := range text.Find(guarded) {
			defined := func(own campaign.Entry[*campaign.Phrase]) bool {
				return phrase.Key(own.Name) == phrase.Key(use) || phrase.Key(own.Name) == phrase.Key(guarded)
			}
			if !slices.ContainsFunc(w.out.Campaign.Phrases, defined) {
				w.notes.Add(nil, finding.ClaimOverreach, at, "%s says %q, which the campaign neither defines nor proves", what, use).
					Hint("reword it (what is not claimed belongs under claim.limits), or define and prove the phrase under `phrases` in campaign.yaml")
				break
			}
		}
	}
	for _, own := range w.out.Campaign.Phrases {
		if len(text.Find(canonical(own.Name))) > 0 {
			w.provePhrase(what, at, own)
		}
	}
	return len(w.notes.Findings) == before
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

func (w *writer) provePhrase(what string, at record.Place, own campaign.Entry[*campaign.Phrase]) {
	if len(own.Value.ProvedBy) == 0 {
		w.notes.Add(nil, finding.ClaimOverreach, at, "%s says %q, which the campaign forbids", what, own.Name)
		return
	}
	proved := record.Phrase{Phrase: own.Name, Means: own.Value.Means}
	for _, check := range own.Value.ProvedBy {
		proven := slices.ContainsFunc(w.out.Gates, func(g *record.Gate) bool {
			id, ok := strings.CutPrefix(check.Text, g.ID+".")
			return ok && g.Result == record.Passed && !g.Excluded && record.Holds(g, id)
		})
		if !proven {
			w.notes.Add(nil, finding.ClaimOverreach, at, "%s says %q, which needs the check %s to be true in a claimed gate that passed", what, own.Name, check.Text)
			return
		}
		proved.ProvedBy = append(proved.ProvedBy, check.Text)
	}
	if claim := &w.out.Claim; !slices.ContainsFunc(claim.Phrases, func(p record.Phrase) bool { return p.Phrase == own.Name }) {
		claim.Phrases = append(claim.Phrases, proved)
	}
}
