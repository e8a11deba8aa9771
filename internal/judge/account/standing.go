package account

import (
	"path"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/unread"
)

// standings gives every file its one standing, and examines those that could hide a failure.
func (ac *account) standings() record.Account {
	out := record.Account{Judged: []string{}, SetAside: []string{}, History: []string{}, NotRead: []string{}}
	ac.survey()
	var suspects []*files.File
	for _, f := range ac.Index.Files {
		by, suspect := ac.readBy(f), false
		switch {
		case f.SetAside || by == decision:
			out.SetAside = append(out.SetAside, f.Paths()...)
		case ac.isHistory(ac.Ledger.Of(f)) || ac.Evidence.IsReplaced(f):
			out.History = append(out.History, f.Paths()...)
		case by != nothing:
			// To take a commit from a log is not to judge the failures in it.
			out.Judged, suspect = append(out.Judged, f.Paths()...), by == reference && ac.Evidence.Uses(f)[0].IsLog()
		default:
			out.NotRead, suspect = append(out.NotRead, f.Paths()...), true
		}
		if suspect && ac.couldHideFailure(f) {
			suspects = append(suspects, f)
		}
	}
	for _, paths := range [][]string{out.Judged, out.SetAside, out.History, out.NotRead} {
		slices.Sort(paths) // a component's files came in where its record.json stands
	}
	out.Documents = record.OrEmpty(ac.examine(suspects))
	return out
}

// couldHideFailure is false for the files of an attempt that failed, since it answers for them all.
func (ac *account) couldHideFailure(f *files.File) bool {
	a := ac.Ledger.Of(f)
	return !f.PlainLog && !files.IsSystemFile(f.Name) && (a == nil || a.Receipt.Passed() && !f.IsReceipt() && !f.IsReceiptSignature())
}

// reader is what takes notice of a file. A later one settles more.
type reader int

const (
	nothing   reader = iota
	reference        // an identity expression, `describes`, a fixture test or the catalogue takes a value from it
	decision         // a gate names it as a plain document, and nothing reads it
	judgement        // cases, a check or a rule can fail for what it says
)

func (ac *account) readBy(f *files.File) (by reader) {
	if a := ac.Ledger.Of(f); a != nil && len(a.Chain.Owners) > 0 && (f.IsReceipt() || f.IsReceiptSignature()) ||
		f.Amendment > 0 && len(ac.Evidence.Uses(f)) == 0 && !ac.Rules.Own || // refused as such
		slices.Contains(ac.Index.Requirements, f) || ac.Evidence.IsCopy(f) || isChecksumList(f.Name) || unread.IsAttachment(f.Name) && ac.allure[path.Dir(f.Name)] {
		return judgement
	}
	for _, src := range ac.Evidence.Uses(f) {
		by = max(by, ac.readerOf(src))
	}
	return by
}

func (ac *account) readerOf(src *read.Source) reader {
	gate, named := src.Leg.Gate, ac.named[fileName{src.Leg.Gate, src.Rule.Name}]
	switch {
	case src.GivesCases() || src.Corrupt != nil || ac.outcomes[src.Leg.Leg].Read[src.Rule] || read.Holds[*fact.Checksums](src) || src.Rule.Spec.IsRecord(),
		// A rule that was not evaluated, for want of another file, would have read this one.
		gate.Vulnerabilities != nil && (fact.ScanOf(src.Facts()) != nil || read.Holds[*fact.VEX](src)),
		gate.Licenses != nil && read.Holds[*fact.SBOM](src):
		return judgement
	case named == nothing && slices.Contains([]string{"json", "jsonl", "xml", "yaml", "csv"}, src.Rule.Spec.Format.Text):
		return decision
	}
	return named
}

// fileName is one of a gate's named files.
type fileName struct {
	gate *campaign.Gate
	name string
}

// survey notes which named files the campaign reads, and the folders whose Allure results are judged.
func (ac *account) survey() {
	ac.named, ac.allure = map[fileName]reader{}, map[string]bool{}
	c := ac.Rules.Campaign
	note := func(gate *campaign.Gate, by reader, names ...string) {
		for _, name := range names {
			ac.named[fileName{gate, name}] = max(by, ac.named[fileName{gate, name}])
		}
	}
	for _, l := range ac.Evidence.Legs {
		note(l.Gate, reference, read.NamesRead(c, l.Gate)...)
		for _, check := range l.Gate.Checks {
			note(l.Gate, judgement, check.Expr.Program.Reads...)
		}
		for _, rule := range l.FileRules {
			if rule.Spec.Describes.Text != "" {
				gate, image := c.Described(l.Gate, rule.Spec)
				note(gate, reference, image)
			}
			for _, src := range rule.Sources {
				if src.Parsed != nil && src.Parsed.Format == "allure" {
					ac.allure[path.Dir(src.Name)] = true
				}
			}
		}
	}
}
