package files

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/problem"
)

// setAside marks the files that the release keeps without having them judged.
func (x *Index) setAside(r *rules.Rules) error {
	for _, framework := range r.Campaign.Frameworks {
		if f := x.Find(framework.Text); f != nil && strings.Contains(f.Name, ".") {
			f.SetAside = true // it holds rules, and the judge refuses it if it holds anything else
		}
	}
	for _, history := range r.Release.Historical {
		if err := x.keep(r, record.Kept{Kind: "historical", Gate: history.Gate.Text, Why: string(history.Why)}, history.Path); err != nil {
			return err
		}
	}
	for _, retained := range r.Release.Retained {
		if err := x.keep(r, record.Kept{Kind: "retained", Why: string(retained.Value)}, campaign.Ref{Text: retained.Name, Line: retained.Line}); err != nil {
			return err
		}
	}
	return nil
}

func (x *Index) keep(r *rules.Rules, kept record.Kept, path campaign.Ref) error {
	matches := slices.Concat(x.Match(NewPattern(path.Text, "")), x.Under(path.Text+"/"))
	if len(matches) == 0 {
		if r.History != nil {
			return nil // it matched in the input folder, among the files that were left out
		}
		return problem.New("nothing in evidence/ matches %s", path.Text).At("release.yaml", path.Line).
			Hint("correct the path, which is relative to evidence/, or remove it from %s", kept.Kind)
	}
	for _, f := range matches {
		f.SetAside = true
		kept.Files = append(kept.Files, f.Path)
	}
	kept.Files = record.SortedSet(kept.Files)
	x.Kept = append(x.Kept, kept)

	for _, leg := range r.Legs {
		taken := slices.IndexFunc(matches, func(f *File) bool { return f.IsReceipt() && strings.HasPrefix(f.Name, leg.Label()+"/") })
		if taken >= 0 && matches[taken].InAttemptFolder() {
			return problem.New("%s is an attempt at gate %s, so it cannot be %s", matches[taken].Name, leg.Gate.ID, kept.Kind).At("release.yaml", path.Line).
				Hint("remove this entry: attempts at another source become history by themselves")
		}
		for _, rule := range x.Rules[leg] {
			if taken := slices.IndexFunc(rule.Matches, func(f *File) bool { return f.SetAside }); taken >= 0 {
				return problem.New("%s is %s, and the path %s of gate %s matches it too", rule.Matches[taken].Name, kept.Kind, rule.Pattern.Text, leg.Gate.ID).
					At("release.yaml", path.Line).Hint("move the file out of the gate's path, or remove this entry and let the gate judge it")
			}
		}
	}
	return nil
}
