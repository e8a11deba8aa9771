package spdx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/evidence/internal/artifact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// document is SPDX 2 in the shape of its JSON. The other forms are read into it too.
type document struct {
	Version       string                    `json:"spdxVersion"`
	ID            string                    `json:"SPDXID"`
	Name          jsondoc.Text              `json:"name"`
	Creation      *creation                 `json:"creationInfo"`
	Describes     artifact.Many[string]     `json:"documentDescribes"`
	Packages      []jsondoc.At[spdxPackage] `json:"packages"`
	Files         []spdxFile                `json:"files"`
	Relationships []relationship            `json:"relationships"`
}

type creation struct {
	Creators artifact.Many[string] `json:"creators"`
}

type spdxPackage struct {
	ID           string                `json:"SPDXID"`
	Name         jsondoc.Text          `json:"name"`
	Version      jsondoc.Text          `json:"versionInfo"`
	Concluded    string                `json:"licenseConcluded"`
	Declared     string                `json:"licenseDeclared"`
	Purpose      string                `json:"primaryPackagePurpose"`
	Checksums    []checksum            `json:"checksums"`
	References   []reference           `json:"externalRefs"`
	Annotations  []annotation          `json:"annotations"`
	Attributions artifact.Many[string] `json:"attributionTexts"`
}

type spdxFile struct {
	ID        string       `json:"SPDXID"`
	Name      jsondoc.Text `json:"fileName"`
	Comment   string       `json:"comment"`
	Checksums []checksum   `json:"checksums"`
}

type checksum struct {
	Algorithm string       `json:"algorithm"`
	Value     jsondoc.Text `json:"checksumValue"`
}

type reference struct {
	Type    string `json:"referenceType"`
	Locator string `json:"referenceLocator"`
}

type annotation struct {
	Comment string `json:"comment"`
}

type relationship struct {
	From string `json:"spdxElementId"`
	Type string `json:"relationshipType"`
	To   string `json:"relatedSpdxElement"`
}

// sbom returns the facts; line gives the line of the package at an index.
func (d *document) sbom(line func(int) int) (fact.Facts, error) {
	version, ok := strings.CutPrefix(d.Version, "SPDX-")
	if !ok {
		return nil, source.Corrupt(0, source.FixFormat, "it states no SPDX version")
	}
	if d.Creation == nil && len(d.Packages) == 0 {
		return nil, source.Corrupt(0, source.FixCutShort, "it has neither packages nor creation information")
	}
	tools := d.tools()
	sbom := &fact.SBOM{Spec: "SPDX " + version, Tool: strings.Join(tools, ", "), Packages: make([]fact.Package, 0, len(d.Packages))}
	subject := artifact.Subject{Name: string(d.Name)}
	described := d.described()
	if len(described) == 0 {
		subject.Digest(artifact.Pinned(string(d.Name)))
	}
	var roots []int
	for i := range d.Packages {
		p := &d.Packages[i].Value
		if p.ID == "" && p.Name == "" {
			continue
		}
		entry := p.entry(&subject, described[p.ID])
		if entry.Line = line(i); described[p.ID] {
			roots = append(roots, len(sbom.Packages))
		}
		sbom.Packages = append(sbom.Packages, entry)
	}
	// Some tools describe every package; none of them is then the whole.
	if len(roots) == 1 {
		root := &sbom.Packages[roots[0]]
		root.Root, subject.Name = true, cmp.Or(root.Name, subject.Name)
	}
	// BuildKit writes the digests of compressed blobs where syft writes diff IDs.
	diffIDs := !slices.ContainsFunc(tools, func(tool string) bool { return strings.HasPrefix(tool, "buildkit") })
	for _, file := range d.Files {
		if layer, ok := strings.CutPrefix(file.Comment, "layerID: "); ok && diffIDs {
			subject.Layer(layer)
		}
		if described[file.ID] && len(described) == 1 {
			noteChecksums(&subject, file.Checksums)
		}
	}
	sbom.Subject = subject.Fact()
	return sbom, nil
}

func (d *document) tools() []string {
	var tools []string
	for _, creator := range cmp.Or(d.Creation, &creation{}).Creators {
		if tool, ok := strings.CutPrefix(creator, "Tool:"); ok {
			tools = append(tools, strings.TrimSpace(tool))
		}
	}
	return tools
}

func (d *document) described() map[string]bool {
	self := cmp.Or(d.ID, "SPDXRef-DOCUMENT")
	ids := map[string]bool{}
	for _, id := range d.Describes {
		ids[id] = true
	}
	for _, r := range d.Relationships {
		switch {
		case r.From == self && strings.EqualFold(r.Type, "DESCRIBES"):
			ids[r.To] = true
		case r.To == self && strings.EqualFold(r.Type, "DESCRIBED_BY"):
			ids[r.From] = true
		}
	}
	delete(ids, "")
	delete(ids, self)
	return ids
}

// entry returns the package's facts, and notes what it says of the subject. Digests count only
// from a described package, since a base image may be listed as a package too.
func (p *spdxPackage) entry(subject *artifact.Subject, described bool) fact.Package {
	entry := fact.Package{Name: string(p.Name), Version: string(p.Version)}
	if license := cmp.Or(asserted(p.Concluded), asserted(p.Declared)); license != "" {
		entry.Licenses = []string{license}
	}
	entry.Grouping = p.Purpose == "OPERATING-SYSTEM" || p.Purpose == "OPERATING_SYSTEM" || strings.HasPrefix(p.ID, "SPDXRef-OperatingSystem-")
	for _, r := range p.References {
		if r.Type == "purl" || strings.HasSuffix(r.Type, "/purl") {
			if entry.PURL = cmp.Or(entry.PURL, r.Locator); described {
				subject.Manifest(r.Locator)
			}
		}
	}
	if described {
		noteChecksums(subject, p.Checksums)
		subject.Digest(artifact.Pinned(entry.Name), artifact.Pinned(entry.Version))
	}
	notes := slices.Clone(p.Attributions)
	for _, a := range p.Annotations {
		notes = append(notes, a.Comment)
	}
	for _, note := range notes {
		switch name, value, _ := strings.Cut(note, ": "); {
		case name == "LayerDiffID":
			subject.Layer(value)
		case name == "Class":
			entry.Grouping = true
		case described:
			subject.TrivyProperty(name, value)
		}
	}
	return entry
}

func noteChecksums(subject *artifact.Subject, checksums []checksum) {
	for _, c := range checksums {
		subject.Digest(artifact.Hash(c.Algorithm, string(c.Value)))
	}
}

func asserted(license string) string {
	if license = strings.TrimSpace(license); license == "NOASSERTION" || license == "NONE" {
		return ""
	}
	return license
}
