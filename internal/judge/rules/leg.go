package rules

import (
	"path"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
)

// Leg is what is judged alone: one leg of a gate, or a gate that has none.
type Leg struct {
	Gate     *campaign.Gate
	Name     string // empty if the gate has no legs
	Excluded bool   // from the claim
}

func (r *Rules) listLegs() {
	for _, gate := range r.Campaign.Gates {
		if len(gate.Legs) == 0 {
			r.Legs = append(r.Legs, &Leg{gate, "", !r.Claimed(gate.ID)})
		}
		for _, leg := range gate.Legs {
			r.Legs = append(r.Legs, &Leg{gate, leg.Text, !r.Claimed(gate.ID)})
		}
	}
}

// LegsOf returns the legs of a gate.
func (r *Rules) LegsOf(gate string) []*Leg {
	return slices.DeleteFunc(slices.Clone(r.Legs), func(l *Leg) bool { return l.Gate.ID != gate })
}

// LegsAt returns the legs whose folder under evidence/ this is.
func (r *Rules) LegsAt(folder string) []*Leg {
	return slices.DeleteFunc(slices.Clone(r.Legs), func(l *Leg) bool { return l.Label() != folder })
}

// Label names the leg in a sentence, and is also its folder under evidence/.
func (l *Leg) Label() string { return path.Join(l.Gate.ID, l.Name) }

// Place is where the campaign states the gate.
func (l *Leg) Place() record.Place { return record.InCampaign(l.Gate.Line) }

// RunCommand is the command that records the leg.
func (l *Leg) RunCommand(flags string) string {
	command := "dossier run --gate " + l.Gate.ID
	if l.Name != "" {
		command += " --leg " + l.Name
	}
	return command + flags + " -- COMMAND"
}
