// Package syft reads Syft's own JSON, in every version of its schema.
package syft

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/statement"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes a file by its tool, or since that comes last, by the shape of its packages.
func Sniff(h *sniff.Head) bool {
	return h.Has("artifacts") && (h.Has("artifactRelationships") || h.Value("descriptor.name") == "syft") || h.Has("artifacts.[].foundBy", "artifacts.[].locations")
}

// Read returns a [fact.SBOM] from a bare document or an attestation of one.
func Read(src *source.Source) (fact.Facts, error) { return statement.Read(src, Parse, statement.Syft) }

type syftPackage struct {
	Name     string       `json:"name"`
	Version  jsondoc.Text `json:"version"`
	PURL     string       `json:"purl"`
	Licenses []artifact.TextOr[struct {
		Value      string `json:"value"`
		Expression string `json:"spdxExpression"`
	}] `json:"licenses"` // texts before schema 8
}

// Parse returns a [fact.SBOM] from a bare document.
func Parse(src *source.Source) (fact.Facts, error) {
	var d struct {
		Packages []jsondoc.At[syftPackage] `json:"artifacts"`
		Source   *struct {
			Name     string                                  `json:"name"`
			Metadata artifact.AnchoreSource                  `json:"metadata"`
			Target   artifact.TextOr[artifact.AnchoreSource] `json:"target"` // before schema 9
		} `json:"source"`
		Descriptor struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"descriptor"`
		Schema struct {
			Version string `json:"version"`
		} `json:"schema"`
	}
	span, err := jsondoc.Decode(src, &d)
	if err != nil {
		return nil, err
	}
	if d.Packages == nil || d.Source == nil {
		return nil, source.Corrupt(0, "save the output of `syft --output syft-json`", "it lacks the artifacts and the source that Syft writes")
	}
	sbom := &fact.SBOM{
		Spec: strings.TrimSpace("Syft " + d.Schema.Version), Tool: strings.TrimSpace(d.Descriptor.Name + " " + d.Descriptor.Version), Subject: d.Source.Metadata.Subject(""),
	}
	if sbom.Subject.Name == "" && sbom.Subject.Digests == nil {
		sbom.Subject = d.Source.Target.Object.Subject(d.Source.Target.Text)
	}
	sbom.Subject.Name = cmp.Or(d.Source.Name, sbom.Subject.Name)
	for i := range d.Packages {
		p := &d.Packages[i].Value
		var licenses artifact.Set
		for _, l := range p.Licenses {
			licenses.Add(artifact.Asserted(cmp.Or(l.Text, l.Object.Expression, l.Object.Value)))
		}
		at := d.Packages[i].Place(src, span)
		sbom.Packages = append(sbom.Packages, fact.Package{Name: p.Name, Version: string(p.Version), PURL: p.PURL, Licenses: licenses.List, Line: at.Line, Offset: at.Offset})
	}
	return sbom, nil
}
