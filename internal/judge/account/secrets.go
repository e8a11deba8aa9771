package account

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/words"
)

// Masked returns the secrets that build masked, and then those that an attempt at this source gave away.
func Masked(known gate.Known) []secrets.Redaction {
	all := slices.Clone(known.Rules.Masking.Redactions)
	for _, a := range known.Ledger.All {
		for _, leak := range a.Receipt.Leaks {
			if a.Role != record.History {
				all = append(all, secrets.Redaction{File: path.Dir(a.File.Path) + "/" + leak.File, Line: leak.Line, Rule: leak.Rule, Member: leak.Member})
			}
		}
	}
	return all
}

// reportSecrets turns what was masked into findings.
func (ac *account) reportSecrets() {
	all, leftOut := Masked(ac.Known), ac.leftOut()
	var names []string
	owners := map[string][]*rules.Leg{}
	for i, masked := range all {
		name := record.Shown(masked.File)
		inEvidence := strings.HasPrefix(masked.File, record.EvidenceDir)
		if _, known := owners[name]; !known {
			names, owners[name] = append(names, name), nil
			if inEvidence {
				owners[name] = ac.Ledger.OwnersNear(name)
			}
		}
		if inEvidence && ac.Ledger.InHistory(name) {
			continue
		}
		place, where, outcome := record.Place{File: masked.File, Line: masked.Line}, "", "which is masked in the record"
		if masked.Member != "" {
			place.Line, where = 0, " in "+masked.Member
		}
		if leftOut[name] {
			outcome = "so the record leaves it out"
		}
		f := ac.notes.Add(owners[name], finding.SecretLeak, place, "%s contained a secret (%s)%s, %s", name, masked.Rule, where, outcome)
		if i >= len(ac.Rules.Masking.Redactions) {
			f.Hint("revoke the secret and stop the gate from giving it away, or if it is none add it to secrets.allow; then commit, and run the gate again")
		}
		if ac.Rules.Campaign.Secrets.OnFind == "redact" {
			f.Warning()
		}
	}
	if len(names) > 0 {
		ac.notes.Disclose(finding.DisclosedSecrets, "The record masks %s in %s.", words.Count(len(all), "secret"), words.List(names, 10))
	}
	ac.reportUnscanned()
}

// leftOut returns the names of the files that build or run kept out because of a secret.
func (ac *account) leftOut() map[string]bool {
	names := map[string]bool{}
	for _, file := range ac.Rules.Masking.LeftOut {
		names[record.Shown(file)] = true
	}
	for _, a := range ac.Ledger.All {
		for _, omitted := range a.Receipt.Omitted {
			if omitted.Why == receipt.OmittedSecret {
				names[a.File.Folder+"/"+omitted.File] = true
			}
		}
	}
	return names
}

// wasLeftOut reports whether a checksum list's entry was checked against a file that was then left out.
// Masking puts zeros for a digest that matched, unless it names the artifact.
func (ac *account) wasLeftOut(name, digest string) bool {
	if !ac.Rules.Masking.WasMasked(digest) && !slices.ContainsFunc(ac.Ledger.All, func(a *attempts.Attempt) bool {
		return slices.Contains(slices.Collect(maps.Values(a.Receipt.Identity)), digest)
	}) {
		return false
	}
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	for file := range ac.leftOut() {
		if path.Base(file) == base {
			return true
		}
	}
	return false
}

// reportUnscanned states what the scan could not vouch for, and what it kept out.
func (ac *account) reportUnscanned() {
	var unscanned, leftOut []string
	for _, u := range ac.Rules.Masking.Unscanned {
		if !secrets.IsMedia(u.Kind) && !files.IsSystemFile(u.File) {
			unscanned = append(unscanned, record.Shown(u.File)+" ("+u.Kind+")")
		}
	}
	if len(unscanned) > 0 {
		ac.notes.Gap(finding.GapFilesUnscanned, "The secret scan could not see all of %s: %s.", words.Count(len(unscanned), "file"), words.List(unscanned, 5))
	}
	for _, file := range ac.Rules.Masking.LeftOut {
		leftOut = append(leftOut, record.Shown(file))
	}
	if len(leftOut) > 0 {
		ac.notes.Gap(finding.GapFilesOmitted, "To keep a secret out, the record leaves out %s, unjudged: %s.", words.Count(len(leftOut), "file"), words.List(leftOut, 5))
	}
}
