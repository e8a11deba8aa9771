package gate

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

const byLayersOnly = "by layers only"

func subjectOf(facts fact.Facts) fact.Subject {
	switch facts := facts.(type) {
	case *fact.SBOM:
		return facts.Subject
	case *fact.Scan:
		return facts.Subject
	case *fact.Attestation:
		return facts.Subject
	}
	return fact.Subject{}
}

// checkTies checks each SBOM, scan and attestation against the source, and against what it must be about.
func (j *judge) checkTies() {
	var loose []string
	for _, rule := range j.FileRules {
		for _, src := range rule.Live() {
			if src.Parsed == nil {
				continue
			}
			if rule.Spec.Describes.Text != "" {
				j.tieAsDeclared(src)
			}
			if j.checkSubject(src) && rule.Spec.Describes.Text == "" {
				loose = append(loose, src.Name)
			}
		}
	}
	if len(loose) > 0 {
		j.notes.Gap(finding.GapNotTied, "%s: no digest of this artifact is named in %s, so nothing shows what that evidence is about.", j.Label(), words.List(record.SortedSet(loose), 10))
	}
}

func (j *judge) tieAsDeclared(src *read.Source) {
	name := src.Rule.Spec.Describes.Text
	if j.Rules.Campaign.DescribesValue(j.Gate, src.Rule.Spec) {
		j.tieToValue(src, name)
	} else if candidates := j.described(src.Rule); len(candidates) > 0 {
		j.tie(src, candidates)
	} else {
		j.notes.Find(finding.IdentityUnobserved, src.Place(0), "%s must be about the image file %s, which is absent or is no image", src.Name, name).
			Following(j.lacksInput).Hint("add the image's `docker inspect` or `crane config` output to the evidence")
	}
}

func (j *judge) tieToValue(src *read.Source, name string) {
	value, ok := j.Identity.Value(j.Leg, name)
	if !ok || value.Form != campaign.Exact {
		j.notes.Find(finding.IdentityUnobserved, src.Place(0), "%s must be about %s, which has no value", src.Name, name).
			Following(j.lacksInput).Hint("record the gate that builds it with --digest %s=FILE, or declare it in release.yaml", name)
		return
	}
	digests, subject := j.Identity.WithImages([]string{value.Text}), subjectOf(src.Parsed.Facts)
	switch this, other := policy.DescribesDigest(subject, digests); {
	case this:
		j.tiedDigests[src] = digests
	case other:
		j.notes.Find(finding.IdentityMismatch, src.Place(0), "%s is of another file than %s: %s", src.Name, name, src.Quote("it names "+subject.Files[0].Digest)).
			Hint("make it again from the file that is being released")
	default:
		j.notes.Find(finding.IdentityUnobserved, src.Place(0), "%s does not name the digest of %s", src.Name, name).
			Hint("make it from the file itself, as `syft file:PATH` does, or attest it with that file as its subject")
	}
}

// described returns the image files that a rule names: those of its own leg, if their gate has it.
func (j *judge) described(rule *read.FileRule) []*read.Source {
	gate, name := j.Rules.Campaign.Described(j.Gate, rule.Spec)
	legs := j.Evidence.LegsOf(gate.ID)
	if same := slices.IndexFunc(legs, func(other *read.Leg) bool { return other.Name == j.Name }); same >= 0 {
		legs = legs[same : same+1]
	}
	var found []*read.Source
	for _, other := range legs {
		for _, src := range other.FileRule(name).Live() {
			if _, ok := src.Facts().(*fact.Images); ok {
				found = append(found, src)
			}
		}
	}
	return found
}

func (j *judge) tie(src *read.Source, candidates []*read.Source) {
	var best fact.Tie
	var image *read.Source
	for _, candidate := range candidates {
		tie := fact.Describes(subjectOf(src.Parsed.Facts), candidate.Facts().(*fact.Images), j.Identity.Images...)
		// An attestation's envelope may name the image while the SBOM inside is of another.
		if inner := src.Facts(); inner != src.Parsed.Facts {
			if inside := fact.Describes(subjectOf(inner), candidate.Facts().(*fact.Images), j.Identity.Images...); inside.Answer == fact.AnotherImage {
				tie = inside
			}
		}
		if image == nil || tie.Closer(best) {
			best, image = tie, candidate
		}
	}
	reason := image.Quote(src.Quote(best.Reason))
	out := &record.Tie{Image: image.Path, Answer: string(best.Answer), Reason: reason}
	if !src.Restricted && !image.Restricted {
		out.Layers = best.Layers
	}
	j.shown[src].Describes = out
	switch {
	case best.Answer == fact.ThisImage:
		j.tiedDigests[src] = slices.Concat(best.Digests, subjectOf(src.Parsed.Facts).Digests)
	case best.Answer == fact.AnotherImage:
		j.notes.Find(finding.IdentityMismatch, src.Place(0), "%s is of another image than %s: %s", src.Name, image.Name, reason).
			Hint("make it again from the image that is being released")
	case best.ByLayers && src.Rule.Spec.ByLayers:
		out.Answer, j.tiedDigests[src] = byLayersOnly, best.Digests
		j.notes.Gap(finding.GapByLayers, "%s: %s is tied to the image %s, which an image with other settings could share: %s.", j.Label(), src.Name, byLayersOnly,
			strings.TrimSuffix(words.Count(len(best.Layers), "layer")+", "+words.List(out.Layers, 20), ", "))
	default:
		f := j.notes.Find(finding.IdentityUnobserved, src.Place(0), "%s does not show that it is of the image in %s: %s", src.Name, image.Name, reason).
			Hint("scan the image by digest (registry:NAME@DIGEST) and keep that digest in the image file, or use a tool that states the image ID")
		if best.ByLayers {
			f.Hint("its layers agree: set `by_layers: true` on %s to accept that, or scan the image by digest (registry:NAME@DIGEST)", src.Rule.Name)
		}
	}
}
