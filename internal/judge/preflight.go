package judge

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/history"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/problem"
)

// Plan is what a record leaves out of its input folder.
type Plan struct {
	Omit    map[string]bool // the paths of all that attempts at another source left, but their receipts
	History rules.History   // what history.json says in their place
}

// Preflight looks at an input folder before it becomes a record; its files need no digests yet.
// It refuses what would be wrong in a new record, though a stored one may hold it. With keepHistory, the plan is empty.
func Preflight(in record.Input, keepHistory bool) (*Plan, error) {
	k, err := open(in, new(finding.Notes))
	if err != nil {
		return nil, err
	}
	if err := checkReasons(k.Rules, k.Ledger); err != nil {
		return nil, err
	}
	plan := &Plan{Omit: map[string]bool{}, History: rules.History{Failed: []string{}}}
	for _, f := range k.Index.InFolders {
		if a := k.Ledger.Of(f); !keepHistory && a != nil && a.Role == record.History && !f.IsReceipt() && !f.IsReceiptSignature() {
			plan.Omit[f.Path] = true
		}
	}
	if len(plan.Omit) > 0 {
		failed := history.Failed(k.Rules, k.Index, k.Ledger)
		for _, a := range k.Ledger.All {
			if a.Role == record.History && failed[a] {
				plan.History.Failed = append(plan.History.Failed, a.File.Path)
			}
		}
	}
	return plan, k.Index.Err()
}

// checkReasons refuses a reason that would go on excusing failures in every later release.
func checkReasons(r *rules.Rules, ledger *attempts.Ledger) error {
	// With --set for another commit, release.yaml is of an earlier release.
	if commit, ok := r.Release.Identity.Get(campaign.SourceCommit); ok && campaign.Git.Spell(commit...).Agrees(r.Declared[campaign.SourceCommit].Spelling) {
		return nil
	}
	for _, explained := range r.Release.Explained {
		commit := ""
		for _, a := range ledger.All {
			if slices.ContainsFunc(a.Chain.Owners, func(leg *rules.Leg) bool { return leg.Gate.ID == explained.Name }) {
				commit = cmp.Or(a.Receipt.Identity[campaign.SourceCommit], commit)
			}
		}
		for _, entry := range explained.Value {
			if commit != "" && entry.Value.Commit.Text == "" {
				return problem.New("the reason for %s names no commit, so it would excuse that failure in every later release too", entry.Name).At("release.yaml", entry.Line).
					Hint("if it is about this release, write explained: {%s: {%q: {why: %q, commit: %q}}}; if not, remove it", explained.Name, entry.Name, entry.Value.Why, commit)
			}
		}
	}
	return nil
}
