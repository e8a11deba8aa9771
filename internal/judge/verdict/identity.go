package verdict

import (
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// CheckIdentity requires a complete identity set, and states where it rests on a declaration alone.
func CheckIdentity(known gate.Known, results Results, notes *finding.Notes) {
	r, set := known.Rules, known.Identity
	for _, member := range r.Campaign.Identity {
		if _, declared := r.Declared[member.Name]; !declared && !set.Observed(member.Name) && needed(known, member) && !awaited(known.Evidence, results, member.Name) {
			notes.Add(nil, finding.IdentityMissing, record.InCampaign(member.Line), "%s is neither declared nor observed in full", member.Name).
				Hint("declare it under identity in release.yaml, or with --set %s=VALUE", member.Name)
		}
	}
	vouches := func(o record.Observation) bool { return o.Agrees && o.Binds && r.Claimed(o.Gate) }
	var onTrust []string
	dirty := false
	for _, v := range set.Values {
		if v.Value != "" && v.Gate == "" && !slices.ContainsFunc(v.Observations, vouches) {
			onTrust = append(onTrust, v.Name)
		}
		if v.Name != campaign.SourceDirty || campaign.Bool.Spell(v.Value).Text != "true" || dirty {
			continue
		}
		dirty = true
		notes.Gap(finding.GapSourceDirty, "What was tested had uncommitted changes, so it differs from its commit.")
		if !v.Declared {
			notes.Add(nil, finding.SourceDirty, v.Observations[0].Place, "the source had changes that were not committed")
		}
	}
	if len(onTrust) > 0 {
		notes.Gap(finding.GapDeclaredOnly, "Only the publisher's word, since no required gate's evidence states them: %s.", words.List(onTrust, 40))
	}
}

func needed(known gate.Known, member campaign.Entry[*campaign.Member]) bool {
	if dirty, _ := known.Identity.Value(nil, campaign.SourceDirty); member.Name == campaign.SourceSnapshot && dirty.Text == "false" {
		return false // a clean tree has no snapshot
	}
	return !member.Value.PerGate &&
		(len(member.Value.For) == 0 || slices.ContainsFunc(member.Value.For, func(id campaign.Ref) bool { return known.Rules.Claimed(id.Text) }))
}

// awaited reports whether a claimed gate that has not passed is to supply the value. That gate's finding is the cause.
func awaited(e *read.Evidence, results Results, name string) bool {
	_, fromReceipts := campaign.SourceKinds.Get(name)
	return slices.ContainsFunc(e.Legs, func(l *read.Leg) bool {
		supplies := fromReceipts && l.Absent != "" || slices.ContainsFunc(l.Gate.Binds, func(bind campaign.Ref) bool { return bind.Text == name }) ||
			slices.ContainsFunc(l.FileRules, func(rule *read.FileRule) bool { _, ok := rule.Spec.Identity.Get(name); return ok })
		return supplies && results[l.Leg] != record.Passed && !l.Excluded
	})
}
