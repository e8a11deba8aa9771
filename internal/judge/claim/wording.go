package claim

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/phrase"
	"github.com/dossier/dossier/internal/judge/record"
)

// statement is a text that a person wrote and that pages show as the record's own.
type statement struct {
	phrase.Text
	what string
	at   record.Place
	gate *record.Gate // set if it says what a pass of that gate would show
}

// CheckWording refuses each text that says more than the gates showed, and leaves it out of the record.
func CheckWording(out *record.Record, notes *finding.Notes) {
	w, release := &writer{out, notes}, out.Release
	out.Claim.Phrases, out.Claim.Limits = []record.Phrase{}, []string{}
	if w.overreaches(statement{phrase.Prepare(out.Title), "the campaign's title", record.InCampaign(0), nil}) {
		out.Title = out.Name
	}
	for i, gate := range out.Gates {
		at := record.InCampaign(out.Campaign.Gates[i].Line)
		if gate.Title != gate.ID && w.overreaches(statement{phrase.Prepare(gate.Title), "the title of gate " + gate.ID, at, gate}) {
			gate.Title = gate.ID
		}
		if w.overreaches(statement{phrase.Prepare(gate.Proves), "`proves` of gate " + gate.ID, at, gate}) {
			gate.Proves = ""
		}
	}
	if scope := release.Claim.Scope; !w.scopeOverreaches(scope.Text, "the claim's scope", scope.Line) {
		out.Claim.Scope = scope.Text
	}
	for _, limit := range release.Claim.Limits {
		if !w.overreaches(statement{phrase.PrepareLimit(limit), "a limit of the claim", record.InRelease(0), nil}) {
			out.Claim.Limits = append(out.Claim.Limits, limit)
		}
	}
	for _, decision := range release.Decisions {
		w.scopeOverreaches(decision.Value.Scope, "the scope of the decision on "+decision.Name, decision.Line)
		w.overreaches(statement{phrase.PrepareLimit(decision.Value.Limitation), "the limitation of the decision on " + decision.Name, record.InRelease(decision.Line), nil})
	}
}

// scopeOverreaches also refuses the name of a level that no gate passed.
func (w *writer) scopeOverreaches(markdown, what string, line int) bool {
	s, before := statement{phrase.Prepare(markdown), what, record.InRelease(line), nil}, len(w.notes.Findings)
	for _, level := range campaign.Level("").Choices()[1:] {
		if !w.passed(func(g *record.Gate) bool { return string(g.Level) == level }) && len(s.Asserts(level)) > 0 {
			w.refuse(s, level, "and no claimed gate of that level passed")
		}
	}
	return w.overreaches(s) || len(w.notes.Findings) > before
}

func (w *writer) overreaches(s statement) bool {
	before := len(w.notes.Findings)
	for _, guarded := range phrase.Guarded {
		if use := w.undefinedUse(s, guarded); use != "" {
			w.refuse(s, use, "which the campaign neither defines nor proves").
				Hint("reword it or deny it plainly, or define and prove %q under `phrases` in campaign.yaml", guarded)
		}
	}
	if use := w.undefinedUse(s, phrase.NoVulnerabilities); use != "" && !w.passed(decidesVulnerabilities) && (!s.unmet() || !w.scans(s.gate)) {
		w.refuse(s, use, "and no claimed gate passed a rule on vulnerabilities").
			Hint("reword it, or give a gate a scan and a `vulnerabilities` rule in campaign.yaml")
	}
	for _, own := range w.out.Campaign.Phrases {
		if len(s.Asserts(own.Name)) > 0 {
			w.provePhrase(s, own)
		}
	}
	return len(w.notes.Findings) > before
}

// unmet reports whether the text is about a gate that the claim does not rest on, so that it need only be provable.
func (s statement) unmet() bool {
	return s.gate != nil && (s.gate.Result != record.Passed || s.gate.Excluded)
}

func (w *writer) refuse(s statement, use, why string) *finding.Finding {
	return w.notes.Add(nil, finding.ClaimOverreach, s.at, "%s says %q, %s", s.what, use, why)
}

// undefinedUse returns the first use of a built-in phrase that none of the campaign's own stands for, or "".
func (w *writer) undefinedUse(s statement, guarded string) string {
	for _, use := range s.Asserts(guarded) {
		defines := func(name string) bool {
			return phrase.Key(name) == phrase.Key(use) || phrase.Key(name) == phrase.Key(guarded)
		}
		if !slices.ContainsFunc(w.out.Campaign.Phrases.Names(), defines) {
			return use
		}
	}
	return ""
}

// passed reports whether the test holds for a claimed gate that passed.
func (w *writer) passed(test func(*record.Gate) bool) bool {
	return slices.ContainsFunc(w.out.Gates, func(g *record.Gate) bool { return g.Result == record.Passed && !g.Excluded && test(g) })
}

func decidesVulnerabilities(g *record.Gate) bool {
	return slices.ContainsFunc(g.Checks, func(c record.Check) bool { return c.Decides == campaign.VulnerabilitiesCheck && record.Holds(g, c.ID) })
}

func (w *writer) scans(g *record.Gate) bool {
	spec := w.out.Campaign.Gate(g.ID)
	return spec.Vulnerabilities != nil || slices.ContainsFunc(spec.Checks, func(c *campaign.Check) bool { return c.Decides == campaign.VulnerabilitiesCheck })
}

func (w *writer) provePhrase(s statement, own campaign.Entry[*campaign.Phrase]) {
	if len(own.Value.ProvedBy) == 0 {
		w.refuse(s, own.Name, "which the campaign forbids")
		return
	}
	if s.unmet() {
		return
	}
	proved := record.Phrase{Phrase: own.Name, Means: own.Value.Means}
	for _, check := range own.Value.ProvedBy {
		proven := w.passed(func(g *record.Gate) bool {
			id, ok := strings.CutPrefix(check.Text, g.ID+".")
			return ok && record.Holds(g, id)
		})
		if !proven {
			w.refuse(s, own.Name, "which needs the check "+check.Text+" to be true in a claimed gate that passed")
			return
		}
		proved.ProvedBy = append(proved.ProvedBy, check.Text)
	}
	if claim := &w.out.Claim; !slices.ContainsFunc(claim.Phrases, func(p record.Phrase) bool { return p.Phrase == own.Name }) {
		claim.Phrases = append(claim.Phrases, proved)
	}
}
