package account

import (
	"cmp"
	"slices"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// checkReuse finds results that stand for two levels of evidence, and fails the gate that claims more.
func (ac *account) checkReuse() {
	levels := campaign.Level("").Choices()
	rank := func(src *read.Source) int { return slices.Index(levels, string(src.Leg.Gate.Level)) }
	var giving []*read.Source
	weakest := map[string]*read.Source{}
	for _, l := range ac.Evidence.Legs {
		for _, src := range l.Standing() {
			if !src.Gave {
				continue
			}
			giving = append(giving, src)
			if other := weakest[src.Original]; other == nil || rank(src) < rank(other) {
				weakest[src.Original] = src
			}
		}
	}
	for _, src := range giving {
		if other := weakest[src.Original]; rank(other) < rank(src) {
			ac.notes.On(src.Leg.Leg).Find(finding.EvidenceReused, src.Place(0), "%s gives cases to %s (%s), and the same bytes, as %s, give cases to %s (%s)",
				src.Name, src.Leg.Label(), src.Leg.Gate.Level, other.Name, other.Leg.Label(), cmp.Or(other.Leg.Gate.Level, "no level"))
		}
	}
}

// reviewWaivers warns of waivers that do nothing, or soon will.
func (ac *account) reviewWaivers() {
	const notice = 14 * 24 * time.Hour
	now := ac.Identity.Newest
	for _, waived := range ac.Rules.Release.Waived {
		legs, used := ac.Rules.LegsOf(waived.Name), map[string]bool{}
		for _, leg := range legs {
			for _, waiver := range ac.outcomes[leg].Waivers {
				used[waiver.Name] = true
			}
		}
		for _, waiver := range waived.Value {
			at, until := record.InRelease(waiver.Line), waiver.Value.Until.Time
			switch {
			case until.Before(now):
				ac.notes.Add(legs, finding.WaiverUnused, at, "the waiver of %s ran out on %s", waiver.Name, words.Day(until)).Warning()
			case !used[waiver.Name]:
				ac.notes.Add(legs, finding.WaiverUnused, at, "the waiver of %s matches no failed case or check of %s", waiver.Name, waived.Name).Warning()
			case until.Before(now.Add(notice)):
				ac.notes.Add(legs, finding.WaiverEnding, at, "the waiver of %s ends on %s", waiver.Name, words.Day(until)).Warning()
			}
		}
	}
}

// checkCleanup warns when those who made the run also vouch that it left nothing behind.
func (ac *account) checkCleanup() {
	cleanup := ac.Rules.Campaign.Cleanup.Text
	operator, _ := ac.Identity.Value(nil, campaign.RunOperator)
	operators := map[string]bool{operator.Text: true}
	for _, l := range ac.Evidence.Running() {
		for _, a := range l.Counting() {
			if l.Gate.ID != cleanup {
				operators[ac.recorder(l, a)] = true
			}
		}
	}
	for _, l := range ac.Evidence.LegsOf(cleanup) {
		if current := l.Current(); len(current) > 0 {
			last := current[len(current)-1]
			if who := ac.recorder(l, last); who != "" && operators[who] {
				ac.notes.On(l.Leg).Find(finding.CleanupNotIndependent, last.File.Place(0), "cleanup was recorded by %s, who also made the run", last.File.Quote(who)).Warning()
			}
		}
	}
}

// recorder is who recorded an attempt: its signer if it has one, else whoever the receipt says.
func (ac *account) recorder(l *read.Leg, a *attempts.Attempt) string {
	actor := ""
	if a.Receipt.CI != nil {
		actor = a.Receipt.CI.Actor
	}
	return cmp.Or(ac.outcomes[l.Leg].Signers[a], a.Receipt.Operator, actor)
}
