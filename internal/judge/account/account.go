// Package account is the judge's seventh stage: it looks across the gates, and at the files that none of them read.
package account

import (
	"slices"

	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
)

// account holds what the earlier stages gave.
type account struct {
	gate.Known
	outcomes map[*rules.Leg]*gate.Outcome
	notes    *finding.Notes

	named  map[fileName]reader
	allure map[string]bool // folders
}

// Take makes the findings that no single leg could, and gives every file its standing.
func Take(known gate.Known, outcomes []*gate.Outcome, notes *finding.Notes) record.Account {
	ac := &account{Known: known, outcomes: map[*rules.Leg]*gate.Outcome{}, notes: notes}
	for _, outcome := range outcomes {
		ac.outcomes[outcome.Leg.Leg] = outcome
	}
	ac.checkReuse()
	ac.checkChecksums()
	ac.reportSecrets()
	ac.findStrayAttempts()
	standings := ac.standings()
	ac.checkAmendments()
	ac.reviewWaivers()
	ac.checkCleanup()
	ac.noteImported()
	return standings
}

// isHistory reports whether nothing of an attempt counts: it is of another source, or its gates
// have no current evidence beside which its failures could stand. The attempt may be nil.
func (ac *account) isHistory(a *attempts.Attempt) bool {
	if a == nil || a.Role != record.FailuresOnly {
		return a != nil && a.Role == record.History
	}
	return len(a.Chain.Owners) > 0 && !slices.ContainsFunc(a.Chain.Owners, func(leg *rules.Leg) bool { return ac.outcomes[leg].Leg.Absent == "" })
}
