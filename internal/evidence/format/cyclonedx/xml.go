package cyclonedx

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// specOf returns the version in the root's namespace, or "".
func specOf(root *xmldoc.Node) string {
	for _, attr := range root.Attrs {
		if version, ok := strings.CutPrefix(attr.Value, "http://cyclonedx.org/schema/bom/"); ok && strings.HasPrefix(attr.Name, "xmlns") {
			return version
		}
	}
	return ""
}

// parseXML holds one component's tree at a time.
func parseXML(src *source.Source) (*bom, error) {
	b := &bom{}
	s := xmldoc.NewScanner(src)
	for s.Next() {
		if s.Kind != xmldoc.Start {
			continue
		}
		switch name, depth := string(s.Name()), s.Depth(); {
		case depth == 1 && name == "bom":
			b.Format, b.Spec = "CycloneDX", jsondoc.Text(specOf(s.Element()))
			b.Serial, b.Version = jsondoc.Text(s.Attr("serialNumber")), jsondoc.Text(s.Attr("version"))
		case depth == 2 && name == "Signature":
			b.Signature = present(s.Node().ChildText("SignatureValue") != "")
		case depth == 3 && name == "dependency":
			n := s.Node()
			b.Dependencies = append(b.Dependencies, dependency{jsondoc.Text(n.Attr("ref")), refs(n, "dependency")})
		case depth == 3 && name == "composition":
			n := s.Node()
			b.Compositions = append(b.Compositions, composition{jsondoc.Text(n.ChildText("aggregate")), refs(n.Child("assemblies"), "assembly"), refs(n.Child("dependencies"), "dependency")})
		case depth == 2 && (name == "components" || name == "vulnerabilities" || name == "dependencies" || name == "compositions"):
		case depth == 2 && name == "metadata":
			b.readMetadata(s.Node())
		case depth == 3 && name == "component":
			b.Components = append(b.Components, b.readComponent(s.Node()))
		case depth == 3 && name == "vulnerability":
			b.Vulnerabilities = append(b.Vulnerabilities, readVulnerability(s.Node()))
		default:
			s.Skip()
		}
	}
	return b, s.Err()
}

func (b *bom) readMetadata(n *xmldoc.Node) {
	b.Metadata.Timestamp, b.Metadata.Properties = n.ChildText("timestamp"), readProperties(n)
	b.Metadata.Authors, b.Metadata.Supplier = readParty(n.Child("authors")), readParty(n.Child("supplier"))
	b.Metadata.Manufacturer, b.Metadata.Manufacture = readParty(n.Child("manufacturer")), readParty(n.Child("manufacture"))
	b.Metadata.Lifecycles = present(readParty(n.Child("lifecycles")).named)
	if root := n.Child("component"); root != nil {
		b.Metadata.Component = new(b.readComponent(root))
	}
	for _, t := range append(n.Child("tools").All("tool"), n.Child("tools", "components").All("component")...) {
		b.Metadata.Tools = append(b.Metadata.Tools, tool{Name: t.ChildText("name"), Version: jsondoc.Text(t.ChildText("version"))})
	}
}

func readProperties(n *xmldoc.Node) []property {
	var properties []property
	for _, p := range n.Child("properties").All("property") {
		properties = append(properties, newProperty(p.Attr("name"), p.Text))
	}
	return properties
}

func refs(n *xmldoc.Node, name string) []jsondoc.Text {
	var all []jsondoc.Text
	for _, child := range n.All(name) {
		all = append(all, jsondoc.Text(child.Attr("ref")))
	}
	return all
}

func readParty(n *xmldoc.Node) (p party) {
	if n != nil {
		p.note(n.Text)
		for _, child := range n.Children {
			inner := readParty(child)
			p.named, p.contact = p.named || inner.named, p.contact || inner.contact
		}
	}
	return p
}

func readHashes(n *xmldoc.Node) []hash {
	var hashes []hash
	for _, h := range n.Child("hashes").All("hash") {
		hashes = append(hashes, hash{Algorithm: h.Attr("alg"), Content: h.Text})
	}
	return hashes
}

func readLicenses(n *xmldoc.Node) []license {
	var licenses []license
	for _, each := range cmp.Or(n.Child("licenses"), &xmldoc.Node{}).Children {
		l := license{Expression: cmp.Or(each.Attr("expression"), each.ChildText("id"), each.ChildText("name"), each.Text), Basis: each.Attr("acknowledgement")}
		l.License.URL = each.ChildText("url")
		licenses = append(licenses, l)
	}
	return licenses
}

func (b *bom) readComponent(n *xmldoc.Node) entry[component] {
	c := component{
		Ref: n.Attr("bom-ref"), Type: n.Attr("type"), Name: jsondoc.Text(n.ChildText("name")),
		Version: jsondoc.Text(n.ChildText("version")), PURL: n.ChildText("purl"), Properties: readProperties(n), Hashes: readHashes(n), Licenses: readLicenses(n),
		Supplier: readParty(n.Child("supplier")), Manufacturer: readParty(n.Child("manufacturer")), Publisher: readParty(n.Child("publisher")),
		Authors: readParty(n.Child("authors")), Author: readParty(n.Child("author")),
		CPE: n.ChildText("cpe") != "", SWID: n.Child("swid") != nil, OmniBOR: n.ChildText("omniborId") != "", SWHID: n.ChildText("swhid") != "",
	}
	c.Evidence.Licenses = readLicenses(n.Child("evidence"))
	for _, r := range n.Child("externalReferences").All("reference") {
		c.References = append(c.References, reference{jsondoc.Text(r.Attr("type")), readHashes(r)})
	}
	for _, part := range n.Child("components").All("component") {
		c.Components = append(c.Components, b.readComponent(part))
	}
	// Before 1.4, an extension put them in the component.
	for _, v := range n.Child("vulnerabilities").All("vulnerability") {
		b.Vulnerabilities = append(b.Vulnerabilities, readVulnerability(v))
	}
	return entry[component]{At: jsondoc.At[component]{Value: c}, line: n.Line}
}

func readVulnerability(n *xmldoc.Node) entry[vulnerability] {
	a := n.Child("analysis")
	v := vulnerability{ID: n.ChildText("id"), Description: n.ChildText("description"), Analysis: analysis{
		State: a.ChildText("state"), Justification: a.ChildText("justification"), Detail: a.ChildText("detail"),
		FirstIssued: a.ChildText("firstIssued"), LastUpdated: a.ChildText("lastUpdated"),
	}}
	for _, reference := range n.Child("references").All("reference") {
		v.References = append(v.References, identified{reference.ChildText("id")})
	}
	for _, r := range n.Child("ratings").All("rating") {
		v.Ratings = append(v.Ratings, rating{
			Severity: jsondoc.Text(r.ChildText("severity")), Score: jsondoc.Text(cmp.Or(r.ChildText("score"), r.ChildText("score", "base"))),
			Vector: jsondoc.Text(r.ChildText("vector")), Method: jsondoc.Text(r.ChildText("method")),
		})
	}
	if ref := n.Attr("ref"); ref != "" {
		v.Affects = []target{{Ref: ref}}
	}
	for _, affected := range n.Child("affects").All("target") {
		t := target{Ref: affected.ChildText("ref")}
		for _, each := range affected.Child("versions").All("version") {
			t.Versions = append(t.Versions, version{jsondoc.Text(each.ChildText("version")), each.ChildText("range"), each.ChildText("status")})
		}
		v.Affects = append(v.Affects, t)
	}
	return entry[vulnerability]{At: jsondoc.At[vulnerability]{Value: v}, line: n.Line}
}
