package read

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/files"
)

// Amended is what became of a file that an amendment brought.
type Amended struct {
	*files.File
	*Reading
	Sources  []*Source     // how the legs took it
	Replaced []*files.File // the scans whose place it took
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
		src := &Source{File: a.File, Reading: a.Reading, Leg: old.Leg, Rule: old.Rule}
		old.Rule.Sources[slices.Index(old.Rule.Sources, old)] = src
		a.Sources, e.uses[a.File] = append(a.Sources, src), append(e.uses[a.File], src)
	}
	a.Replaced = []*files.File{repeated[0].File}
	e.replaced[repeated[0].File] = true
	return true
}

// repeats reports whether the file is the same tool's scan of the same thing, no older and no narrower.
func (a *Amended) repeats(src *Source) bool {
	old, wasScan := src.Facts().(*fact.Scan)
	scan, isScan := a.Facts().(*fact.Scan)
	if !wasScan || !isScan || src.Amendment == a.Amendment || src.Parsed.Format != a.Parsed.Format || src.Rule.Spec.Cases != nil {
		return false
	}
	sameSubject := sharesDigest(a.ScanSubject(), src.ScanSubject()) || len(src.ScanSubject().Digests) == 0 && old.Subject.Name == scan.Subject.Name
	return sameSubject && toolName(scan.Tool) == toolName(old.Tool) && scan.Examines == old.Examines &&
		!scan.Time.Before(old.Time) && !scan.Database.Before(old.Database) &&
		(scan.Floor == "" || scan.Floor == old.Floor) && len(scan.Errors) <= len(old.Errors) && !ignoresAny(scan, old)
}

var toolVersion = regexp.MustCompile(`[ @/-]v?\d\S*`)

func toolName(tool string) string { return toolVersion.ReplaceAllString(strings.ToLower(tool), "") }

// ignoresAny reports whether the new scan was told to leave out something that the old one found.
func ignoresAny(scan, old *fact.Scan) bool {
	ignored := map[string]bool{}
	for _, f := range scan.Ignored {
		ignored[f.ID] = true
	}
	return slices.ContainsFunc(old.Findings, func(f fact.Finding) bool { return ignored[f.ID] })
}

func sharesDigest(a, b fact.Subject) bool {
	return slices.ContainsFunc(a.Digests, func(digest string) bool { return slices.Contains(b.Digests, digest) })
}

// addScan gives a scan to the claimed legs that judge scans of its subject or, failing those, to all that judge scans.
func (a *Amended) addScan(e *Evidence) {
	judging := slices.DeleteFunc(slices.Clone(e.Legs), func(l *Leg) bool { return l.Gate.Vulnerabilities == nil || l.Excluded })
	ofSubject := slices.DeleteFunc(slices.Clone(judging), func(l *Leg) bool {
		return !slices.ContainsFunc(Holding[*fact.Scan](l), func(src *Source) bool { return sharesDigest(a.ScanSubject(), src.ScanSubject()) })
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
	src := &Source{File: a.File, Reading: a.Reading, Leg: l, Rule: rule}
	rule.Sources, l.FileRules = []*Source{src}, append(l.FileRules, rule)
	a.Sources, e.uses[a.File] = append(a.Sources, src), append(e.uses[a.File], src)
}

// IsReplaced reports whether an amendment's scan is judged in place of the file.
func (e *Evidence) IsReplaced(f *files.File) bool { return e.replaced[f] }
