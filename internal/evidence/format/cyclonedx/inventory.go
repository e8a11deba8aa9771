package cyclonedx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
)

func (b *bom) sbom() *fact.SBOM {
	sbom := &fact.SBOM{Spec: "CycloneDX " + string(b.Spec), Tool: b.toolNames(), States: b.elements()}
	var subject artifact.Subject
	for _, p := range b.Metadata.Properties {
		if label, ok := strings.CutPrefix(p.name, syftLabelPrefix); ok {
			subject.Label(label, p.value)
		}
	}
	if root := b.Metadata.Component; root != nil {
		root.Value.describe(&subject)
	}
	graph := b.graphElements()
	sbom.Packages = make([]fact.Package, 0, len(b.Components)+1)
	b.each(func(e *entry[component]) {
		c := &e.Value
		p := fact.Package{
			Name: string(c.Name), Version: string(c.Version), PURL: c.PURL, Licenses: c.licenses(), Detected: c.detected(), States: c.elements() | graph[c.Ref],
			Line: lineOf(b, e), Offset: placeOf(b, e).Offset, Root: e == b.Metadata.Component, Grouping: c.Type == "operating-system",
		}
		p.States.Add(b.rootElements(), p.Root)
		for _, property := range c.Properties {
			if isLayerProperty(property.name) {
				subject.Layer(property.value)
			}
			p.Grouping = p.Grouping || property.name == trivyPrefix+"Class"
		}
		// A file is no package, unless it is given a package's marks.
		if p.PURL != "" || len(p.Licenses)+len(p.Detected) > 0 || c.Type != "file" && p.Name+p.Version != "" {
			sbom.Packages = append(sbom.Packages, p)
		}
	})
	sbom.Subject = subject.Fact()
	for i := range b.Vulnerabilities {
		sbom.VEX = append(sbom.VEX, b.statements(&b.Vulnerabilities[i], sbom.Subject.Digests)...)
	}
	return sbom
}

// each visits the root and every component, however deeply nested.
func (b *bom) each(visit func(*entry[component])) {
	var walk func(*entry[component])
	walk = func(e *entry[component]) {
		visit(e)
		for i := range e.Value.Components {
			walk(&e.Value.Components[i])
		}
	}
	if b.Metadata.Component != nil {
		walk(b.Metadata.Component)
	}
	for i := range b.Components {
		walk(&b.Components[i])
	}
}

// describe notes what identifies the component.
func (c *component) describe(subject *artifact.Subject) {
	subject.Name = string(c.Name)
	subject.Manifest(c.PURL)
	subject.Digest(artifact.Pinned(string(c.Version)), artifact.Pinned(string(c.Name)))
	file := subject.Name
	if c.Type == "container" { // its digest is not that of the archive whose name it may have
		file = ""
	}
	subject.File(file, artifact.Pinned(string(c.Version))) // where syft puts the digest of a file
	for _, h := range c.Hashes {
		subject.File(file, artifact.Hash(h.Algorithm, h.Content))
	}
	for _, p := range c.Properties {
		if name, ok := strings.CutPrefix(p.name, trivyPrefix); ok {
			subject.TrivyProperty(name, p.value)
		}
	}
}

func (l *license) text() string {
	if text := strings.TrimSpace(cmp.Or(l.Expression, l.License.ID, l.License.Name)); text != "NOASSERTION" {
		return text
	}
	return ""
}

func (l *license) concluded() bool { return cmp.Or(l.Basis, l.License.Basis) == "concluded" }

func (c *component) licenses() []string {
	var all []string
	for _, l := range c.Licenses {
		if text := l.text(); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// detected returns the licences of the component's evidence, and those that it gives only as a link.
func (c *component) detected() []string {
	var all artifact.Set
	for _, l := range c.Licenses {
		if l.text() == "" {
			all.Add(l.License.URL)
		} else if l.concluded() {
			return nil
		}
	}
	for _, l := range c.Evidence.Licenses {
		all.Add(cmp.Or(l.text(), l.License.URL))
	}
	return all.List
}

func listTools(tools []tool) []tool {
	var all []tool
	for _, t := range tools {
		if t.Name != "" {
			all = append(all, t)
		}
		all = append(all, listTools(slices.Concat(t.Components, t.Services))...)
	}
	return all
}

func (b *bom) toolNames() string {
	var names []string
	for _, t := range listTools(b.Metadata.Tools) {
		names = append(names, strings.TrimSpace(t.Name+" "+string(t.Version)))
	}
	return strings.Join(names, ", ")
}
