package identity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// checkBinds requires the values that a leg must state. It also keeps a leg with no current attempt
// from passing on what earlier ones may have written straight into evidence/.
func (s *Set) checkBinds(l *read.Leg, notes finding.LegNotes) {
	last := outdated(l)
	var lapsed []string // one run fixes all of these, so they are one finding
	for _, bind := range l.Gate.Binds {
		seen := s.observations[s.key(l, bind.Text)]
		own := slices.IndexFunc(seen, func(o observation) bool { return o.leg == l })
		switch {
		case slices.Contains(s.bound[l], bind.Text):
		case last != nil && last.Receipt.Identity[bind.Text] != "":
			lapsed = append(lapsed, bind.Text)
		case own >= 0:
			notes.Find(finding.IdentityUnobserved, seen[own].at, "%s must state %s, and gives %s, which is %s", l.Label(), bind.Text, seen[own].shown(), s.shortfall(bind.Text, seen[own].Spelling)).
				Following(true).Hint("have the gate record the whole value")
		default:
			notes.Find(finding.IdentityUnobserved, record.InCampaign(bind.Line), "%s must state %s, and none of its files does", l.Label(), bind.Text).
				Following(s.LacksInput(l)).Hint("%s", HowToObserve(l, bind.Text))
		}
	}
	statesTarget := slices.ContainsFunc(s.bound[l], func(name string) bool {
		return strings.HasPrefix(name, "source.") || strings.HasPrefix(name, campaign.ArtifactClass)
	})
	switch {
	case len(lapsed) > 0:
		notes.Find(finding.IdentityUnobserved, last.File.Place(0), "%s must state %s, and every attempt that does is history: the last has %s", l.Label(), words.List(lapsed, 10), last.Differs).
			Hint("run it: %s", l.RunCommand(""))
	case last != nil && !statesTarget:
		notes.Find(finding.GateHistorical, last.File.Place(0), "every attempt at %s is history, and its other files name no source or artifact: the last has %s", l.Label(), last.Differs).
			Hint("run it: %s", l.RunCommand(""))
	}
}

// outdated returns the last of a leg's own attempts, if none is current.
func outdated(l *read.Leg) *attempts.Attempt {
	if len(l.Current()) > 0 {
		return nil
	}
	for _, c := range l.Chains {
		if last := c.Attempts[len(c.Attempts)-1]; last.Receipt.Gate == l.Gate.ID {
			return last
		}
	}
	return nil
}

// HowToObserve says what to do so that a leg states a value.
func HowToObserve(l *read.Leg, name string) string {
	flag := fmt.Sprintf(" --observe %s=VALUE", name)
	if _, automatic := campaign.SourceKinds.Get(name); automatic {
		if flag = ""; len(l.Current()) > 0 {
			if l.Current()[0].Receipt.Imported != nil {
				return "import its files again with --commit, giving the commit that the job ran on"
			}
			return "run the gate again in a git checkout that has a commit"
		}
	}
	return "record the gate with " + l.RunCommand(flag) + ", or map a value from one of its files with `identity:`"
}
