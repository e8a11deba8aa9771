package account

import (
	"strings"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/words"
)

// reportSecrets turns what was masked while the files were copied into findings.
func (ac *account) reportSecrets() {
	var names []string
	owners := map[string][]*rules.Leg{}
	for _, masked := range ac.Rules.Masking.Redactions {
		name := record.Shown(masked.File)
		if _, known := owners[name]; !known {
			names, owners[name] = append(names, name), nil
			if strings.HasPrefix(masked.File, record.EvidenceDir) {
				owners[name] = ac.Ledger.OwnersNear(name)
			}
		}
		f := ac.notes.Add(owners[name], finding.SecretLeak, record.Place{File: masked.File, Line: masked.Line}, "%s held a secret (%s), which is masked in the record", name, masked.Rule)
		if ac.Rules.Campaign.Secrets.OnFind == "redact" {
			f.Warning()
		}
	}
	if len(names) > 0 {
		ac.notes.Disclose(finding.DisclosedSecrets, "The record masks %s in %s.", words.Count(len(ac.Rules.Masking.Redactions), "secret"), words.List(names, 10))
	}
}
