package attempts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
)

// target is the current source and artifact, as far as they are settled.
type target map[string]campaign.Spelling

// giveRoles takes each attempt's role from the receipts and the declared identity alone.
func (l *Ledger) giveRoles() {
	shared := target{}
	for name, declared := range l.rules.Declared {
		if declared.Form != campaign.Invalid {
			shared[name] = declared.Spelling
		}
	}
	source, artifact := l.targetNames(false)
	l.settle(shared, l.All, nil, source)
	l.settle(shared, l.All, source, artifact)

	ownSource, ownArtifact := l.targetNames(true)
	names := slices.Concat(source, artifact, ownSource, ownArtifact)
	targets, current := map[*Chain]target{}, map[receipt.SourceKey]bool{}
	for _, a := range l.All {
		if targets[a.Chain] == nil {
			targets[a.Chain] = maps.Clone(shared)
			l.settle(targets[a.Chain], a.Chain.Attempts, nil, names)
		}
		if a.Differs = l.difference(a, names, targets[a.Chain]); a.Differs == "" {
			for _, key := range a.Receipt.SourceKeys() {
				current[key] = true
			}
		}
	}
	setUps, ranLater := map[*Chain]target{}, map[*Chain]bool{}
	for _, a := range slices.Backward(l.All) {
		switch {
		case a.Differs == "":
			if setUps[a.Chain] == nil {
				setUps[a.Chain] = target{}
			}
			a.Role = l.roleBySetUp(a, setUps[a.Chain])
		case slices.ContainsFunc(a.Receipt.SourceKeys(), func(key receipt.SourceKey) bool { return current[key] }):
			a.Role = record.FailuresOnly
		default:
			a.Role = record.History
		}
		a.Abandoned = a.Counts() && a.Receipt.Finished == nil && ranLater[a.Chain]
		ranLater[a.Chain] = ranLater[a.Chain] || a.Counts() && a.Receipt.Blocked == ""
	}
}

// roleBySetUp compares an attempt at this source and artifact with the other values that later ones of its
// chain state, such as a database or a run. Changing those is how a failure gets fixed, so the two
// do not contradict each other; but they are not one run either.
func (l *Ledger) roleBySetUp(a *Attempt, later target) record.Role {
	names := l.rules.Campaign.Identity.Names()
	if a.Differs = l.difference(a, names, later); a.Differs != "" {
		return record.FailuresOnly
	}
	l.adopt(later, a, names)
	return record.Current
}

// targetNames lists the identity values that name the source and the artifact: the shared ones, or each gate's own.
func (l *Ledger) targetNames(perGate bool) (source, artifact []string) {
	for _, name := range l.rules.Campaign.ValueNames() {
		member, _ := l.rules.Campaign.Identity.Get(name)
		_, ofSource := campaign.SourceKinds.Get(name)
		switch {
		case perGate != (member != nil && member.PerGate):
		case ofSource:
			source = append(source, name)
		case strings.HasPrefix(name, campaign.ArtifactClass):
			artifact = append(artifact, name)
		}
	}
	return source, artifact
}

// settle takes the open values from the newest attempts that fit what is settled so far.
func (l *Ledger) settle(current target, all []*Attempt, settled, open []string) {
	for _, a := range slices.Backward(all) {
		if len(a.Chain.Owners) > 0 && l.difference(a, settled, current) == "" && l.difference(a, open, current) == "" {
			l.adopt(current, a, open)
		}
	}
}

func (l *Ledger) adopt(current target, a *Attempt, names []string) {
	for _, name := range names {
		if value, ok := l.rules.Stated(a.Receipt, name); ok && current[name].Form != campaign.Exact {
			current[name] = value
		}
	}
}

func (l *Ledger) difference(a *Attempt, names []string, current target) string {
	for _, name := range names {
		value, states := l.rules.Stated(a.Receipt, name)
		if want, settled := current[name]; states && settled && !value.Agrees(want) {
			return fmt.Sprintf("%s %s, and the current one is %s", name, value.Text, want.Text)
		}
	}
	return ""
}
