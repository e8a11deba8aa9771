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

// element is any node of an SPDX 3 graph.
type element struct {
	Type        string       `json:"type"`
	AtType      string       `json:"@type"`
	ID          string       `json:"spdxId"`
	AtID        string       `json:"@id"`
	Name        jsondoc.Text `json:"name"`
	SpecVersion string       `json:"specVersion"`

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

type graph struct {
	byID     map[string]*element
	licenses map[*element]string
	depth    int // of the licence that is being read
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
	g := graph{byID: map[string]*element{}, licenses: map[*element]string{}}
	for _, node := range nodes {
		g.byID[node.Value.id()] = node.Value
	}
	d := document{Creation: &creation{}}
	var lines []int
	stated := map[[2]string][]string{} // by relationship and package
	for _, node := range nodes {
		switch e := node.Value; e.kind() {
		case "CreationInfo":
			d.Version = cmp.Or(d.Version, "SPDX-"+e.SpecVersion)
		case "Tool":
			d.Creation.Creators = append(d.Creation.Creators, "Tool: "+string(e.Name))
		case "SpdxDocument", "software_Sbom", "Bom":
			d.Name = cmp.Or(d.Name, e.Name)
			for i := range e.Roots {
				if root := g.follow(&e.Roots[i]); root.kind() != "software_Sbom" && root.kind() != "Bom" {
					d.Describes = append(d.Describes, root.id())
				}
			}
		case "software_Package", "ai_AIPackage", "dataset_DatasetPackage":
			d.Packages, lines = append(d.Packages, jsondoc.At[spdxPackage]{Value: e.asPackage()}), append(lines, node.Line(src, span))
		case "software_File":
			d.Files = append(d.Files, spdxFile{ID: e.id(), Comment: string(e.Comment), Checksums: e.checksums()})
		default:
			g.relate(e, &d, stated)
		}
	}
	if d.Version == "" && len(d.Packages) > 0 {
		d.Version = "SPDX-3"
	}
	for i := range d.Packages {
		p := &d.Packages[i].Value
		p.Concluded = joinLicenses(stated[[2]string{"hasConcludedLicense", p.ID}], "AND")
		p.Declared = joinLicenses(stated[[2]string{"hasDeclaredLicense", p.ID}], "AND")
	}
	return d.sbom(func(i int) int { return lines[i] })
}

func (g *graph) relate(e *element, d *document, stated map[[2]string][]string) {
	from := g.follow(e.From)
	for i := range e.To {
		switch to := g.follow(&e.To[i]); e.Relationship {
		case "hasConcludedLicense", "hasDeclaredLicense":
			key := [2]string{e.Relationship, from.id()}
			stated[key] = append(stated[key], g.license(to))
		case "describes":
			if kind := from.kind(); kind == "SpdxDocument" || kind == "software_Sbom" {
				d.Describes = append(d.Describes, to.id())
			}
		}
	}
}

func (e *element) asPackage() spdxPackage {
	p := spdxPackage{ID: e.id(), Name: e.Name, Version: e.Version, Checksums: e.checksums()}
	if e.Purpose == "operatingSystem" {
		p.Purpose = "OPERATING-SYSTEM"
	}
	if e.PURL != "" {
		p.References = append(p.References, reference{Type: "purl", Locator: e.PURL})
	}
	for _, external := range e.Identifiers {
		if external.Type == "packageUrl" {
			p.References = append(p.References, reference{Type: "purl", Locator: external.Identifier})
		}
	}
	return p
}

func (e *element) checksums() []checksum {
	var checksums []checksum
	for _, hash := range e.Hashes {
		if hash.Type != "PackageVerificationCode" {
			checksums = append(checksums, checksum{Algorithm: hash.Algorithm, Value: jsondoc.Text(hash.Value)})
		}
	}
	return checksums
}

// Sets of licences can nest and refer to themselves. One that does so, or grows past this, is unreadable.
const (
	longestLicense    = 16 << 10
	unreadableLicense = "LicenseRef-unreadable"
)

// license returns an element as a licence expression.
func (g *graph) license(e *element) string {
	if text, known := g.licenses[e]; known {
		return text
	}
	if g.depth == source.MaxDepth {
		return unreadableLicense
	}
	g.depth++
	defer func() { g.depth-- }()
	g.licenses[e] = unreadableLicense
	text := e.Expression
	switch kind := strings.TrimPrefix(e.kind(), "expandedlicensing_"); {
	case text != "":
	case kind == "ConjunctiveLicenseSet":
		text = g.licenseSet(e.Members, "AND")
	case kind == "DisjunctiveLicenseSet":
		text = g.licenseSet(e.Members, "OR")
	case kind == "OrLaterOperator":
		text = g.license(g.follow(e.Licensed)) + "+"
	case kind == "WithAdditionOperator":
		text = g.license(g.follow(e.Extended)) + " WITH " + g.license(g.follow(e.Addition))
	default:
		text = namedLicense(e)
	}
	if len(text) <= longestLicense {
		g.licenses[e] = text
	}
	return g.licenses[e]
}

func (g *graph) licenseSet(members []link, operator string) string {
	texts := make([]string, len(members))
	for i := range members {
		texts[i] = g.license(g.follow(&members[i]))
	}
	return joinLicenses(texts, operator)
}

func namedLicense(e *element) string {
	id := e.id()
	last := id[strings.LastIndexAny(id, "/#")+1:]
	switch {
	case strings.HasSuffix(last, "NoAssertionLicense"), strings.HasSuffix(last, "NoneLicense"), strings.HasSuffix(last, "NoAssertionElement"):
		return "NOASSERTION"
	case strings.Contains(id, "spdx.org/licenses/"), strings.HasPrefix(last, "LicenseRef-"):
		return last
	}
	return cmp.Or(string(e.Name), unreadableLicense)
}

func joinLicenses(texts []string, operator string) string {
	texts = artifact.Distinct(texts)
	for i, text := range texts {
		if len(texts) > 1 && strings.Contains(text, " ") {
			texts[i] = "(" + text + ")"
		}
	}
	return strings.Join(texts, " "+operator+" ")
}
