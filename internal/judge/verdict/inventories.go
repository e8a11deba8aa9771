package verdict

import (
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
)

// Inventories puts the four supply-chain questions beside each SBOM.
func Inventories(e *read.Evidence, gates []*record.Gate) []record.Inventory {
	inventories, sboms := []record.Inventory{}, map[string]bool{}
	listed := map[[2]string]bool{} // by gate and file, which legs may share
	for _, l := range e.Legs {
		for _, src := range read.Holding[*fact.SBOM](l) {
			if key := [2]string{l.Gate.ID, src.Path}; !listed[key] {
				listed[key], sboms[src.Path] = true, true
				inventories = append(inventories, record.Inventory{Gate: l.Gate.ID, File: src.Path, Packages: len(src.Facts().(*fact.SBOM).Packages)})
			}
		}
	}
	for i := range inventories {
		for _, question := range campaign.Question("").Choices() {
			inventories[i].Decisions = append(inventories[i].Decisions, record.SupplyDecision{Question: question, DecidedBy: deciders(gates, question, &inventories[i], sboms)})
		}
	}
	return inventories
}

// deciders returns the checks that decide a question for an SBOM. One that reads other SBOMs is about those.
func deciders(gates []*record.Gate, question string, sbom *record.Inventory, sboms map[string]bool) []string {
	var names []string
	for _, g := range gates {
		if g.Excluded && g.ID != sbom.Gate {
			continue
		}
		for _, check := range g.Checks {
			this := slices.ContainsFunc(check.Reads, func(p record.Place) bool { return p.File == sbom.File })
			others := slices.ContainsFunc(check.Reads, func(p record.Place) bool { return sboms[p.File] })
			if check.Decides == question && (this || !others) && record.Holds(g, check.ID) {
				names = append(names, g.ID+"."+check.ID)
			}
		}
	}
	return record.SortedSet(names)
}
