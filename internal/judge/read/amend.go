package read

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/lazy"
)

// Amended is what became of a file that an amendment brought.
type Amended struct {
	*files.File
	*Reading
	Replaced *files.File // the scan whose place it took, if any
}

// amend gives the legs the scans and VEX of each amendment in turn. A scan takes the place of the one that
// it repeats. Whatever else comes is judged besides, so that in doubt no finding is lost.
func (r *Reader) amend(e *Evidence) {
	for _, f := range r.Index.Amending {
		a := &Amended{File: f, Reading: Parse(r.Index, f, "")}
		e.Amended = append(e.Amended, a)
		if a.Scan() != nil {
			if !a.replaceScan(e, r.Rules.OwnFiles) {
				a.addScan(e)
			}
		} else if a.IsVEX() && !r.Rules.NoExceptions {
			for _, l := range e.Legs {
				if l.Gate.Vulnerabilities != nil {
					a.add(e, l, Holding[*fact.VEX](l))
				}
			}
		}
	}
}

// Scan returns the scan that the file is or holds, or nil. What a VEX document lists is its author's word, and no scan.
func (a *Amended) Scan() *fact.Scan {
	if _, isVEX := a.Facts().(*fact.VEX); isVEX {
		return nil
	}
	return fact.ScanOf(a.Facts())
}

// ScanSubject is what the file's scan is of, with the digests that an attestation around it gives.
func (r *Reading) ScanSubject() fact.Subject {
	subject := fact.ScanOf(r.Facts()).Subject
	if attestation, ok := r.Parsed.Facts.(*fact.Attestation); ok {
		subject.Digests = slices.Concat(subject.Digests, attestation.Subject.Digests)
	}
	return subject
}

// IsVEX reports whether the file holds VEX statements.
func (a *Amended) IsVEX() bool {
	sbom, isSBOM := a.Facts().(*fact.SBOM)
	_, isVEX := a.Facts().(*fact.VEX)
	return isVEX || isSBOM && len(sbom.VEX) > 0
}

func (a *Amended) replaceScan(e *Evidence, kept []string) bool {
	var repeated []*Source
	for _, l := range e.Legs {
		repeated = append(repeated, slices.DeleteFunc(l.Live(), func(src *Source) bool { return !a.repeats(src) || slices.Contains(kept, src.Path) })...)
	}
	isOneFile := func() bool {
		return !slices.ContainsFunc(repeated, func(src *Source) bool { return src.File != repeated[0].File })
	}
	if !isOneFile() {
		repeated = slices.DeleteFunc(repeated, func(src *Source) bool { return path.Base(src.Name) != path.Base(a.Name) })
	}
	if len(repeated) == 0 || !isOneFile() {
		return false
	}
	for _, old := range repeated {
		old.Rule.Sources[slices.Index(old.Rule.Sources, old)] = a.newSource(e, old.Leg, old.Rule)
	}
	a.Replaced = repeated[0].File
	return true
}

// repeats reports whether the file is the same tool's scan of the same thing, no older and no narrower.
func (a *Amended) repeats(src *Source) bool {
	old, wasScan := src.Facts().(*fact.Scan)
	scan, isScan := a.Facts().(*fact.Scan)
	if !wasScan || !isScan || src.Amendment == a.Amendment || src.Parsed.Format != a.Parsed.Format || src.Rule.Spec.Cases != nil {
		return false
	}
	sameSubject := policy.NamesDigest(a.ScanSubject(), src.ScanSubject().Digests) || len(src.ScanSubject().Digests) == 0 && old.Subject.Name == scan.Subject.Name
	return sameSubject && toolName(scan.Tool) == toolName(old.Tool) && scan.Examines == old.Examines &&
		!scan.Time.Before(old.Time) && !scan.Database.Before(old.Database) &&
		(scan.Floor == "" || scan.Floor == old.Floor) && len(scan.Errors) <= len(old.Errors) && !ignoresAny(scan, old)
}

var toolVersion = lazy.Regexp(`[ @/-]v?\d\S*`)

func toolName(tool string) string { return toolVersion().ReplaceAllString(strings.ToLower(tool), "") }

// ignoresAny reports whether the new scan was told to leave out something that the old one found.
func ignoresAny(scan, old *fact.Scan) bool {
	ignored := map[string]bool{}
	for _, f := range scan.Ignored {
		ignored[f.ID] = true
	}
	return slices.ContainsFunc(old.Findings, func(f fact.Finding) bool { return ignored[f.ID] })
}

// addScan gives a scan to the claimed legs that judge scans of its subject or, failing those, to all that judge scans.
func (a *Amended) addScan(e *Evidence) {
	judging := slices.DeleteFunc(slices.Clone(e.Legs), func(l *Leg) bool { return l.Gate.Vulnerabilities == nil || l.Excluded })
	ofSubject := slices.DeleteFunc(slices.Clone(judging), func(l *Leg) bool {
		return !slices.ContainsFunc(Holding[*fact.Scan](l), func(src *Source) bool { return policy.NamesDigest(a.ScanSubject(), src.ScanSubject().Digests) })
	})
	if len(ofSubject) > 0 {
		judging = ofSubject
	}
	for _, l := range judging {
		a.add(e, l, Holding[*fact.Scan](l))
	}
}

// add gives the file a rule of its own in a leg that ran. It must be signed as the leg's files of its kind are.
func (a *Amended) add(e *Evidence, l *Leg, ofItsKind []*Source) {
	if len(l.Live()) == 0 {
		return
	}
	spec := &campaign.File{Path: campaign.Ref{Text: a.Name}, Restricted: a.Restricted, Optional: true}
	for _, src := range ofItsKind {
		spec.Key = cmp.Or(spec.Key, src.Rule.Spec.Key)
	}
	rule := &FileRule{Rule: &files.Rule{Name: a.Name, Spec: spec, Pattern: files.NewPattern(a.Name, "")}}
	rule.Sources, l.FileRules = []*Source{a.newSource(e, l, rule)}, append(l.FileRules, rule)
}

func (a *Amended) newSource(e *Evidence, l *Leg, rule *FileRule) *Source {
	src := &Source{File: a.File, Reading: a.Reading, Leg: l, Rule: rule}
	e.uses[a.File] = append(e.uses[a.File], src)
	return src
}

// IsReplaced reports whether an amendment's scan is judged in place of the file.
func (e *Evidence) IsReplaced(f *files.File) bool {
	return slices.ContainsFunc(e.Amended, func(a *Amended) bool { return a.Replaced == f })
}
