package spdx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spdx/tools-golang/spdx"
	"github.com/spdx/tools-golang/spdx/v2/common"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/source"
)

// element is any node of an SPDX 3 graph.
type element struct {
	Type        string       `json:"type"`
	AtType      string       `json:"@type"`
	ID          string       `json:"spdxId"`
	AtID        string       `json:"@id"`
	Name        jsondoc.Text `json:"name"`
	SpecVersion string       `json:"specVersion"`

	Created      jsondoc.Text                `json:"created"`
	CreatedBy    artifact.Many[link]         `json:"createdBy"`
	SuppliedBy   artifact.Many[link]         `json:"suppliedBy"`
	OriginatedBy artifact.Many[link]         `json:"originatedBy"`
	Phases       artifact.Many[jsondoc.Text] `json:"software_sbomType"`
	Purposes     artifact.Many[jsondoc.Text] `json:"software_additionalPurpose"`
	Completeness jsondoc.Text                `json:"completeness"`

	Version     jsondoc.Text `json:"software_packageVersion"`
	PURL        string       `json:"software_packageUrl"`
	Purpose     string       `json:"software_primaryPurpose"`
	Comment     jsondoc.Text `json:"comment"`
	Identifiers artifact.Many[struct {
		Type       string `json:"externalIdentifierType"`
		Identifier string `json:"identifier"`
	}] `json:"externalIdentifier"`
	Hashes artifact.Many[struct {
		Type      string `json:"type"`
		Algorithm string `json:"algorithm"`
		Value     string `json:"hashValue"`
	}] `json:"verifiedUsing"`
	Imports artifact.Many[struct {
		ID string `json:"externalSpdxId"`
	}] `json:"import"`

	Expression   string              `json:"simplelicensing_licenseExpression"`
	Members      artifact.Many[link] `json:"expandedlicensing_member"`
	Licensed     *link               `json:"expandedlicensing_subjectLicense"`
	Extended     *link               `json:"expandedlicensing_subjectExtendableLicense"`
	Addition     *link               `json:"expandedlicensing_subjectAddition"`
	Roots        artifact.Many[link] `json:"rootElement"`
	Relationship string              `json:"relationshipType"`
	From         *link               `json:"from"`
	To           artifact.Many[link] `json:"to"`
}

// link is the ID of an element, or the element itself.
type link = artifact.TextOr[*element]

func (e *element) kind() string { return cmp.Or(e.Type, e.AtType) }
func (e *element) id() string   { return cmp.Or(e.ID, e.AtID) }

func (e *element) isPackage() bool {
	return slices.Contains([]string{"software_Package", "ai_AIPackage", "dataset_DatasetPackage"}, e.kind())
}

type graph struct {
	byID     map[string]*element
	imported map[string]bool // the IDs that it says are another document's
	licenses map[*element]string
	stated   map[[2]string][]string   // licences, by relationship and package
	states   map[string]fact.Elements // what relationships state of each package
	depth    int                      // of the licence that is being read
}

// follow returns the element that l names; of one that the file does not hold, only the ID.
func (g *graph) follow(l *link) *element {
	switch {
	case l == nil:
		return &element{}
	case l.Object != nil:
		return l.Object
	}
	return cmp.Or(g.byID[l.Text], &element{ID: l.Text})
}

// parseGraph restates SPDX 3 as an SPDX 2 document.
func parseGraph(src *source.Source, span jsondoc.Span) (fact.Facts, error) {
	var file struct {
		Graph []jsondoc.At[*element] `json:"@graph"`
	}
	if err := span.Decode(src, &file); err != nil {
		return nil, err
	}
	nodes := slices.DeleteFunc(file.Graph, func(node jsondoc.At[*element]) bool { return node.Value == nil })
	g := graph{byID: map[string]*element{}, imported: map[string]bool{}, licenses: map[*element]string{}, stated: map[[2]string][]string{}, states: map[string]fact.Elements{}}
	for _, node := range nodes {
		g.byID[node.Value.id()] = node.Value
		for _, external := range node.Value.Imports {
			g.imported[external.ID] = true
		}
	}
	d := &document{Document: spdx.Document{CreationInfo: &spdx.CreationInfo{}}}
	for _, node := range nodes {
		g.add(d, node.Value)
	}
	for _, node := range nodes {
		if e := node.Value; e.isPackage() {
			listed := listPackage(g.asPackage(e))
			listed.Line, listed.States = node.Line(src, span), listed.States|g.states[e.id()]
			d.packages, d.SPDXVersion = append(d.packages, &listed), cmp.Or(d.SPDXVersion, "SPDX-3")
		}
	}
	return d.sbom()
}

// add takes any element but a package, which needs the relationships first.
func (g *graph) add(d *document, e *element) {
	made := d.CreationInfo
	switch e.kind() {
	case "CreationInfo":
		d.SPDXVersion, made.Created = cmp.Or(d.SPDXVersion, "SPDX-"+e.SpecVersion), cmp.Or(made.Created, string(e.Created))
		made.Creators = append(made.Creators, common.Creator{CreatorType: "Organization", Creator: g.agents(e.CreatedBy)})
	case "Tool":
		made.Creators = append(made.Creators, common.Creator{CreatorType: "Tool", Creator: string(e.Name)})
	case "SpdxDocument", "software_Sbom", "Bom":
		d.DocumentName, d.DocumentNamespace = cmp.Or(d.DocumentName, string(e.Name)), cmp.Or(d.DocumentNamespace, e.id())
		d.states.Add(fact.Lifecycle, len(e.Phases) > 0)
		for i := range e.Roots {
			if root := g.follow(&e.Roots[i]); root.kind() != "software_Sbom" && root.kind() != "Bom" {
				d.describe(common.MakeDocElementID("", root.id()))
			}
		}
	case "software_File":
		d.files = append(d.files, listFile(&spdx.File{FileSPDXIdentifier: common.ElementID(e.id()), FileName: string(e.Name), FileComment: string(e.Comment), Checksums: e.checksums()}))
	case "expandedlicensing_CustomLicense", "simplelicensing_SimpleLicensingText":
		d.OtherLicenses = append(d.OtherLicenses, &spdx.OtherLicense{LicenseIdentifier: namedLicense(e), LicenseName: string(e.Name)})
	case "security_Vulnerability":
		d.states |= fact.Vulnerabilities
	default:
		g.relate(d, e)
	}
}

func (g *graph) relate(d *document, e *element) {
	from := g.follow(e.From)
	states := g.states[from.id()]
	for i := range e.To {
		switch to := g.follow(&e.To[i]); e.Relationship {
		case "hasConcludedLicense", "hasDeclaredLicense":
			key := [2]string{e.Relationship, from.id()}
			g.stated[key] = append(g.stated[key], g.license(to))
		case "describes":
			if kind := from.kind(); kind == "SpdxDocument" || kind == "software_Sbom" {
				d.describe(common.MakeDocElementID("", to.id()))
			}
		case "dependsOn", "contains", "hasStaticLink", "hasDynamicLink", "hasPrerequisite", "hasOptionalComponent", "hasOptionalDependency", "hasProvidedDependency":
			states.Add(fact.Dependencies, to != from && (to.isPackage() || g.imported[to.id()] || strings.HasSuffix(to.id(), "NoneElement")))
			states.Add(fact.Completeness, e.Completeness != "")
		case "hasDistributionArtifact":
			states.Add(fact.FileName, to.Name != "")
			states.Add(fact.FileProperties, len(to.Purposes) > 0)
			for _, c := range to.checksums() {
				states.Add(fact.Hash, c.Value != "")
				states.Add(fact.DeployableHash, strings.HasPrefix(artifact.Hash(string(c.Algorithm), c.Value), "sha512:"))
			}
		}
	}
	g.states[from.id()] = states
}

// agents returns the names and addresses of the persons and organisations among some links.
func (g *graph) agents(links []link) string {
	var all artifact.Set
	for i := range links {
		if agent := g.follow(&links[i]); agent.kind() == "Person" || agent.kind() == "Organization" || agent.kind() == "Agent" {
			all.Add(string(agent.Name))
			for _, external := range agent.Identifiers[:min(len(agent.Identifiers), 8)] {
				all.Add(external.Identifier)
			}
		}
	}
	return plain.Cut(strings.Join(all.List, " "), 1024)
}

func (g *graph) asPackage(e *element) *spdx.Package {
	p := &spdx.Package{
		PackageSPDXIdentifier: common.ElementID(e.id()), PackageName: string(e.Name), PackageVersion: string(e.Version), PackageChecksums: e.checksums(),
		PackageSupplier: &common.Supplier{Supplier: g.agents(e.SuppliedBy)}, PackageOriginator: &common.Originator{Originator: g.agents(e.OriginatedBy)},
		PackageLicenseConcluded: joinLicenses(g.stated[[2]string{"hasConcludedLicense", e.id()}], "AND"),
		PackageLicenseDeclared:  joinLicenses(g.stated[[2]string{"hasDeclaredLicense", e.id()}], "AND"),
	}
	if p.PrimaryPackagePurpose = strings.ToUpper(e.Purpose); e.Purpose == "operatingSystem" {
		p.PrimaryPackagePurpose = "OPERATING-SYSTEM"
	}
	if e.PURL != "" {
		p.PackageExternalReferences = []*spdx.PackageExternalReference{{RefType: "purl", Locator: e.PURL}}
	}
	for _, external := range e.Identifiers {
		reference := &spdx.PackageExternalReference{RefType: strings.Replace(external.Type, "packageUrl", "purl", 1), Locator: external.Identifier}
		p.PackageExternalReferences = append(p.PackageExternalReferences, reference)
	}
	return p
}

func (e *element) checksums() []common.Checksum {
	var checksums []common.Checksum
	for _, hash := range e.Hashes {
		if hash.Type != "PackageVerificationCode" {
			checksums = append(checksums, common.Checksum{Algorithm: common.ChecksumAlgorithm(hash.Algorithm), Value: hash.Value})
		}
	}
	return checksums
}
