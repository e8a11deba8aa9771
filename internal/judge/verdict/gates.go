// Package verdict is the judge's eighth stage: it takes the results from the findings.
package verdict

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/identity"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

// Results is the result of each leg.
type Results map[*rules.Leg]record.Result

// SettleLegs gives each leg the worst result of its findings. It drops a finding that follows from
// another, unless that would change the result.
func SettleLegs(e *read.Evidence, notes *finding.Notes) Results {
	results, running := Results{}, map[*rules.Leg]bool{}
	for _, l := range e.Legs {
		results[l.Leg], running[l.Leg] = cmp.Or(l.Absent, record.Passed), l.Absent == ""
	}
	apply := func(f *finding.Finding) {
		for _, leg := range f.Legs {
			if running[leg] {
				results[leg] = record.Worst(results[leg], f.OnGate())
			}
		}
	}
	for _, f := range notes.Findings {
		if !f.Follows {
			apply(f)
		}
	}
	notes.Findings = slices.DeleteFunc(notes.Findings, func(f *finding.Finding) bool {
		return f.Follows && f.Severity == record.Error && !f.OnGate().WorseThan(results[f.Legs[0]])
	})
	for _, f := range notes.Findings {
		apply(f)
	}
	return results
}

// Gates puts each gate together from its legs. oldFailures is what [history.Failed] gave.
func Gates(known gate.Known, outcomes []*gate.Outcome, results Results, oldFailures map[*attempts.Attempt]bool, notes *finding.Notes) []*record.Gate {
	var gates []*record.Gate
	for _, spec := range known.Rules.Campaign.Gates {
		reason, excluded := known.Rules.Release.Claim.Exclude.Get(spec.ID)
		g := &record.Gate{
			ID: spec.ID, Title: spec.Title, Level: spec.Level, Proves: spec.Proves, CannotProve: spec.CannotProve, Result: record.Passed,
			Excluded: excluded, Exclusion: string(reason), Cleanup: spec.ID == known.Rules.Campaign.Cleanup.Text, Checks: []record.Check{}, Files: []*record.GateFile{},
		}
		var unbound []*rules.Leg
		var first *read.Leg
		for _, outcome := range outcomes {
			l := outcome.Leg
			if l.Gate != spec {
				continue
			}
			bound := known.Identity.Bound(l)
			addLeg(g, outcome, results[l.Leg], bound)
			listAttempts(g, outcome, known.Index, oldFailures, notes.On(l.Leg))
			if l.Absent == "" && len(bound) == 0 && len(spec.Binds) == 0 {
				unbound, first = append(unbound, l.Leg), cmp.Or(first, l)
			}
		}
		if first != nil && !excluded {
			notes.Add(unbound, finding.GateUnbound, first.Place(), "nothing in the evidence of %s says which source or artifact it is of", g.ID).Warning().
				Hint("%s", identity.HowToObserve(first, campaign.SourceCommit))
			notes.On(first.Leg).Gap(finding.GapGateUnbound, "%s has evidence that does not say which source code or build it is of.", g.ID)
		}
		gates = append(gates, g)
	}
	return gates
}

func addLeg(g *record.Gate, outcome *gate.Outcome, result record.Result, bound []string) {
	if len(g.Legs) == 0 {
		g.Cases, g.BoundTo = slices.Clip(outcome.Cases), record.OrEmpty(slices.Clone(bound))
	} else {
		g.Cases = append(g.Cases, outcome.Cases...)
		g.BoundTo = slices.DeleteFunc(g.BoundTo, func(name string) bool { return !slices.Contains(bound, name) })
	}
	if name := outcome.Leg.Name; name != "" {
		g.Legs = append(g.Legs, record.Leg{Name: name, Result: result, Counts: outcome.Counts})
	}
	g.Result = record.Worst(g.Result, result)
	g.Counts.Passed += outcome.Counts.Passed
	g.Counts.Failed += outcome.Counts.Failed
	g.Counts.Skipped += outcome.Counts.Skipped
	g.Files = append(g.Files, outcome.Files...)
	for _, check := range outcome.Checks {
		g.Checks = append(g.Checks, *check)
	}
	for _, waiver := range outcome.Waivers {
		if !slices.Contains(g.Waivers, waiver) {
			g.Waivers = append(g.Waivers, waiver)
		}
	}
}

// listAttempts shows every attempt, and says what became of those that do not count.
func listAttempts(g *record.Gate, outcome *gate.Outcome, index *files.Index, oldFailures map[*attempts.Attempt]bool, notes finding.LegNotes) {
	l := outcome.Leg
	var all []*attempts.Attempt
	for _, c := range l.Chains {
		all = append(all, c.Attempts...)
	}
	slices.SortFunc(all, attempts.ByOrder)
	old, failed := 0, 0
	for _, a := range all {
		shown := record.Attempt{File: a.File.Path, Leg: cmp.Or(l.Name, a.Receipt.Leg), Role: a.Role, Result: record.Failed, Signer: outcome.Signers[a]}
		if output := index.Find(a.File.Folder + "/" + receipt.OutputName); output != nil {
			shown.Output = output.Path
		}
		if !a.File.Restricted {
			shown.Receipt = a.Receipt
		}
		switch {
		case a.Role == record.FailuresOnly && l.Absent == "" && oldFailures[a] && a.Receipt.Blocked == "":
		case a.Role != record.Current:
			shown.Result = record.Historical
			if old++; oldFailures[a] {
				failed++
			}
		case a.Receipt.Blocked != "":
			shown.Result = record.Blocked
		case a.Receipt.Passed():
			shown.Result = record.Passed
		}
		g.Attempts = append(g.Attempts, shown)
	}
	if failed > 0 && (l.Absent == "" || l.Excluded) {
		notes.Disclose(finding.DisclosedHistory, "%s has %s at another source or artifact, of which %d did not pass; they are kept as history.", l.Label(), words.Count(old, "attempt"), failed)
	}
}
