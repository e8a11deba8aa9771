package account

import (
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// noteImported states one gap for all the claimed gates that rest on imported files.
func (ac *account) noteImported() {
	var gates, sources []string
	for _, a := range ac.Ledger.All {
		if a.Receipt.Imported == nil || a.Role != record.Current {
			continue
		}
		for _, leg := range a.Chain.Owners {
			if leg.Excluded {
				continue
			}
			gates = append(gates, leg.Gate.ID)
			if from := a.Receipt.Imported.From; from != "" && !a.File.Restricted {
				sources = append(sources, from)
			}
		}
	}
	if len(gates) == 0 {
		return
	}
	from := ""
	if len(sources) > 0 {
		from = " from " + words.List(record.SortedSet(sources), 3)
	}
	ac.notes.Gap(finding.GapImported, "The evidence of %s was imported%s. Its origin is the importer's word: dossier did not see the commands, their exit codes, earlier tries or the source that they ran on.",
		words.List(record.SortedSet(gates), 20), from)
}
