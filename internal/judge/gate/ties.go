package gate

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/finding"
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

// checkTies holds each SBOM, scan and attestation against the image that it must be about.
func (j *judge) checkTies() {
	for _, rule := range j.FileRules {
		if rule.Spec.Describes.Text == "" {
			continue
		}
		candidates := j.described(rule)
		for _, src := range rule.Live() {
			switch {
			case src.Parsed == nil:
			case len(candidates) == 0:
				j.notes.Find(finding.IdentityUnobserved, src.Place(0), "%s must be about the image file %s, which is absent or is no image", src.Name, rule.Spec.Describes.Text).
					Following(j.lacksInput).Hint("add the image's `docker inspect` or `crane config` output to the evidence")
			default:
				j.tie(src, candidates)
			}
		}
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
	j.shown[src].Describes, j.imageDigests[src] = out, best.Digests
	switch {
	case best.Answer == fact.ThisImage:
	case best.Answer == fact.AnotherImage:
		j.notes.Find(finding.IdentityMismatch, src.Place(0), "%s is of another image than %s: %s", src.Name, image.Name, reason).
			Hint("make it again from the image that is being released")
	case best.ByLayers && src.Rule.Spec.ByLayers:
		out.Answer = byLayersOnly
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
