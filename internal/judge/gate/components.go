package gate

import (
	"fmt"
	"path"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// judgeComponents makes the leg no better than the records that it takes as evidence, and takes over their claims' limits.
func (j *judge) judgeComponents() {
	sources := read.Holding[*read.Component](j.Leg)
	if len(sources) == 0 {
		return
	}
	check := j.newCheck(campaign.ComponentCheck, "Each component's record is authentic, and passed", j.Place())
	check.Outcome = record.True
	for _, src := range sources {
		check.Reads = append(check.Reads, src.Place(0))
		c := src.Facts().(*read.Component)
		signer, accepted := j.componentSigner(src, c)
		if !accepted || !j.componentStands(src, c) {
			check.Outcome = record.False
		}
		if accepted {
			j.takeOver(src, c, signer)
		}
	}
	j.reviewReplaced(check, func(earlier *violations, src *read.Source) {
		if c, ok := src.Facts().(*read.Component); ok && c.Result == record.Failed {
			earlier.add(src, 0, "%s failed", c.Record.Name)
		}
	})
}

func (j *judge) componentSigner(src *read.Source, c *read.Component) (name string, accepted bool) {
	keys := j.keysFor(src)
	if len(keys) == 0 {
		j.notes.Gap(finding.GapComponentUnanchored, "%s: nobody checked who signed the record %s, since the campaign gives no key for it.", j.Label(), nameOf(src))
		return "", true
	}
	for _, bundle := range c.Signatures {
		if name == "" {
			name, _ = j.Rules.SignerOf(bundle, keys)
		}
	}
	if name == "" {
		j.notes.Find(finding.ComponentInvalid, src.Place(0), "the record %s is not signed by %s", nameOf(src), words.List(keys.Names(), 5)).
			Hint("ask its publisher which key signs its records, and have the campaign name that one")
	}
	return name, name != ""
}

func nameOf(src *read.Source) string {
	if src.Members == nil {
		return src.Name
	}
	return path.Dir(src.Name)
}

func (j *judge) componentStands(src *read.Source, c *read.Component) bool {
	if c.Result != record.Passed {
		f := j.notes.Find(finding.ComponentUnmet, src.Place(0), "the result of the record %s is %s", nameOf(src), c.Result)
		if f.Cap = c.Result; len(c.Record.Findings) > 0 && c.Record.Findings[0].Severity == record.Error {
			f.Message += ": " + src.Quote(c.Record.Findings[0].Message)
		}
	}
	lapsed := c.Record.Lapsed(j.Identity.Newest)
	if len(lapsed) > 0 {
		j.notes.Find(finding.ComponentUnmet, src.Place(0), "the record %s no longer stands: %s", nameOf(src), src.Quote(words.List(lapsed, 3)))
	}
	if c.Withdrawn != "" {
		j.notes.Find(finding.ComponentUnmet, src.Place(0), "the record %s is withdrawn by %s", nameOf(src), c.Withdrawn).
			Hint("use the record that replaces it; if the notice is not its publisher's, list the notice under `retained` in release.yaml")
	}
	excepted := j.Rules.NoExceptions && hasExceptions(c.Record)
	if excepted {
		j.notes.Find(finding.ComponentUnmet, src.Place(0), "the record %s rests on the supplier's waivers or exclusions", nameOf(src)).
			Hint("read them among the gaps; to count them, add --accept-exceptions")
	}
	return c.Result == record.Passed && len(lapsed) == 0 && c.Withdrawn == "" && !excepted
}

// hasExceptions reports a waiver or an excluded gate at any depth.
func hasExceptions(r *record.Record) bool {
	return slices.ContainsFunc(r.Gates, func(g *record.Gate) bool { return g.Excluded || len(g.Waivers) > 0 }) ||
		slices.ContainsFunc(r.Components, func(c record.Component) bool { return c.Record != nil && hasExceptions(c.Record) })
}

func (j *judge) takeOver(src *read.Source, c *read.Component, signer string) {
	r, claim := c.Record, &c.Record.Claim
	out := record.Component{Gate: j.Gate.ID, Leg: j.Name, File: src.Path, Name: src.Quote(r.Name), Result: c.Result, EvidenceRoot: r.EvidenceRoot, RecordDigest: c.Digest, Signer: signer}
	if !src.Restricted {
		out.Record, out.FS, out.Components = r, c.FS, r.Components
		if at := slices.IndexFunc(r.Identity, func(v record.Value) bool { return v.Name == "artifact.version" && v.Gate == "" }); at >= 0 {
			out.Version = r.Identity[at].Value
		}
		if src.Members != nil {
			out.Folder = path.Dir(src.Path)
		}
	}
	j.out.Components = append(j.out.Components, out)
	j.out.Illustrative = j.out.Illustrative || r.Illustrative
	if until := claim.ValidUntil; until != nil && !j.Excluded {
		j.out.Ends = append(j.out.Ends, *until)
	}

	in := fmt.Sprintf("%s, in %s:", j.Label(), out.Name)
	if j.Label() == out.Name {
		in = out.Name + ", in its own record:"
	}
	for _, gap := range claim.Gaps {
		j.notes.Gap(finding.Gap(gap.Code), "%s %s", in, src.Quote(gap.Text))
	}
	for _, excluded := range claim.Exclusions {
		j.notes.Gap(finding.GapComponentLimit, "%s %s", in, src.Quote(excluded.Text))
	}
	for _, limit := range claim.Limits {
		j.notes.Gap(finding.GapComponentLimit, "%s %s", in, src.Quote(words.Sentence(limit)))
	}
	if claim.Scope != "" {
		j.notes.Gap(finding.GapComponentLimit, "%s its result applies only to this: %s", in, src.Quote(words.Sentence(claim.Scope)))
	}
	for _, disclosed := range claim.Disclosures {
		j.notes.Disclose(finding.Disclosure(disclosed.Code), "%s %s", in, src.Quote(disclosed.Text))
	}
	for _, g := range r.Gates {
		for _, w := range g.Waivers {
			if !g.Excluded {
				j.out.Waivers = append(j.out.Waivers, record.Waiver{Name: src.Quote(r.Name + ": " + g.ID + ": " + w.Name), Why: src.Quote(w.Why), Owner: src.Quote(w.Owner), Until: w.Until})
			}
		}
	}
}
