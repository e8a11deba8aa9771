package spdx

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spdx/tools-golang/spdx"
	"github.com/spdx/tools-golang/spdx/v2/common"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// document is tools-golang's model, but for its packages and files. Each of those is read into
// the model and at once cut down to what dossier needs, since a document may have many thousands.
type document struct {
	spdx.Document
	packages []*listedPackage
	files    []listedFile
	states   fact.Elements // beyond what the model shows
}

type listedPackage struct {
	fact.Package
	id common.ElementID
	// These say something of the subject if the document turns out to describe this package.
	fileName  string
	checksums []common.Checksum
	purls     []string
	notes     []string
}

type listedFile struct {
	id        common.ElementID
	name      string
	layer     string
	checksums []common.Checksum
}

func listFile(f *spdx.File) listedFile {
	listed := listedFile{id: f.FileSPDXIdentifier, name: f.FileName, checksums: f.Checksums}
	if layer, ok := strings.CutPrefix(f.FileComment, "layerID: "); ok {
		listed.layer = layer
	}
	return listed
}

func listPackage(p *spdx.Package) listedPackage {
	listed := listedPackage{
		Package: fact.Package{Name: p.PackageName, Version: p.PackageVersion, States: elementsOf(p)},
		id:      p.PackageSPDXIdentifier, checksums: p.PackageChecksums, notes: p.PackageAttributionTexts,
	}
	// An image's digest is not that of the archive whose name it may have.
	if p.PrimaryPackagePurpose != "CONTAINER" {
		listed.fileName = cmp.Or(p.PackageFileName, p.PackageName)
	}
	if license := cmp.Or(asserted(p.PackageLicenseConcluded), asserted(p.PackageLicenseDeclared)); license != "" {
		listed.Licenses = []string{license}
	}
	for _, license := range p.PackageLicenseInfoFromFiles {
		if asserted(license) != "" && !listed.States.Any(fact.ConcludedLicense) {
			listed.Detected = append(listed.Detected, license)
		}
	}
	for _, r := range p.PackageExternalReferences {
		if r != nil && (r.RefType == "purl" || strings.HasSuffix(r.RefType, "/purl")) {
			listed.PURL, listed.purls = cmp.Or(listed.PURL, r.Locator), append(listed.purls, r.Locator)
		}
	}
	for _, a := range p.Annotations {
		listed.notes = append(listed.notes, a.AnnotationComment)
	}
	listed.Grouping = p.PrimaryPackagePurpose == "OPERATING-SYSTEM" || p.PrimaryPackagePurpose == "OPERATING_SYSTEM" || strings.HasPrefix(string(listed.id), "OperatingSystem-") ||
		slices.ContainsFunc(listed.notes, func(note string) bool { return strings.HasPrefix(note, "Class: ") })
	return listed
}

// asserted returns a licence expression, or "" if all of its terms say that there is none to state.
func asserted(license string) string {
	for word := range strings.FieldsFuncSeq(license, func(r rune) bool { return unicode.IsSpace(r) || r == '(' || r == ')' }) {
		if artifact.Asserted(word) != "" && word != "AND" && word != "OR" {
			return strings.TrimSpace(license)
		}
	}
	return ""
}

func (d *document) sbom() (fact.Facts, error) {
	version, ok := strings.CutPrefix(d.SPDXVersion, "SPDX-")
	if !ok {
		return nil, source.Corrupt(0, source.FixFormat, "it states no SPDX version")
	}
	if d.CreationInfo == nil && len(d.packages) == 0 {
		return nil, source.Corrupt(0, source.FixCutShort, "it has neither packages nor creation information")
	}
	tools := d.tools()
	sbom := &fact.SBOM{
		Spec: "SPDX " + version, Tool: strings.Join(tools, ", "), Packages: make([]fact.Package, 0, len(d.packages)),
		LicenseNames: map[string]string{}, States: d.elements(),
	}
	for _, license := range d.OtherLicenses {
		if license != nil && artifact.Asserted(license.LicenseName) != "" {
			sbom.LicenseNames[license.LicenseIdentifier] = license.LicenseName
		}
	}
	subject := artifact.Subject{Name: d.DocumentName}
	uses := d.packageIDs()
	described, dependents := d.described(), d.dependents(uses)
	if len(described) == 0 {
		subject.Digest(artifact.Pinned(d.DocumentName))
	}
	var roots []int
	for _, p := range d.packages {
		if p.id == "" && p.Name+p.Version+p.PURL == "" && len(p.Licenses)+len(p.Detected) == 0 {
			continue
		}
		p.States.Add(fact.Dependencies, dependents[p.id])
		p.States.Add(fact.Reference, uses[p.id] == 1)
		p.States.Add(fact.Primary, described[p.id])
		if p.describe(&subject, described[p.id]); described[p.id] {
			roots = append(roots, len(sbom.Packages))
		}
		sbom.Packages = append(sbom.Packages, p.Package)
	}
	// Some tools describe every package; none of them is then the whole.
	if len(roots) == 1 {
		root := &sbom.Packages[roots[0]]
		root.Root, subject.Name = true, cmp.Or(root.Name, subject.Name)
	}
	// BuildKit writes the digests of compressed blobs where syft writes diff IDs.
	diffIDs := !slices.ContainsFunc(tools, func(tool string) bool { return strings.HasPrefix(tool, "buildkit") })
	for _, file := range d.files {
		if diffIDs {
			subject.Layer(file.layer)
		}
		if described[file.id] && len(described) == 1 {
			noteChecksums(&subject, file.name, file.checksums)
		}
	}
	sbom.Subject = subject.Fact()
	return sbom, nil
}

func (d *document) tools() []string {
	var tools []string
	for _, creator := range cmp.Or(d.CreationInfo, &spdx.CreationInfo{}).Creators {
		if creator.CreatorType == "Tool" {
			tools = append(tools, creator.Creator)
		}
	}
	return tools
}

func (d *document) self() common.DocElementID {
	return common.DocElementID{ElementRefID: cmp.Or(d.SPDXIdentifier, "DOCUMENT")}
}

// describe adds the relationship that documentDescribes and SPDX 3's roots stand for.
func (d *document) describe(id common.DocElementID) {
	d.Relationships = append(d.Relationships, &spdx.Relationship{RefA: d.self(), Relationship: spdx.RelationshipDescribes, RefB: id})
}

func (d *document) described() map[common.ElementID]bool {
	self, ids := d.self(), map[common.ElementID]bool{}
	for _, r := range d.Relationships {
		switch {
		case r.RefA == self && r.RefB.DocumentRefID == "" && strings.EqualFold(r.Relationship, spdx.RelationshipDescribes):
			ids[r.RefB.ElementRefID] = true
		case r.RefB == self && r.RefA.DocumentRefID == "" && strings.EqualFold(r.Relationship, spdx.RelationshipDescribedBy):
			ids[r.RefA.ElementRefID] = true
		}
	}
	delete(ids, "")
	delete(ids, self.ElementRefID)
	return ids
}

// describe notes what the package says of the subject. Digests count only from a described
// package, since a base image may be listed as a package too.
func (p *listedPackage) describe(subject *artifact.Subject, described bool) {
	if described {
		for _, purl := range p.purls {
			subject.Manifest(purl)
		}
		noteChecksums(subject, p.fileName, p.checksums)
		subject.Digest(artifact.Pinned(p.Name), artifact.Pinned(p.Version))
	}
	for _, note := range p.notes {
		if name, value, _ := strings.Cut(note, ": "); name == "LayerDiffID" {
			subject.Layer(value)
		} else if described {
			subject.TrivyProperty(name, value)
		}
	}
}

func noteChecksums(subject *artifact.Subject, name string, checksums []common.Checksum) {
	for _, c := range checksums {
		subject.File(name, artifact.Hash(string(c.Algorithm), c.Value))
	}
}
