package cyclonedx

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/evidence/internal/xmldoc"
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
		case depth == 2 && (name == "components" || name == "vulnerabilities"):
		case depth == 2 && name == "metadata":
			b.readMetadata(s.Node())
		case depth == 3 && name == "component":
			b.Components = append(b.Components, readComponent(s.Node()))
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
	if root := n.Child("component"); root != nil {
		b.Metadata.Component = new(readComponent(root))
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

func readComponent(n *xmldoc.Node) entry[component] {
	c := component{
		Ref: n.Attr("bom-ref"), Type: n.Attr("type"), Name: jsondoc.Text(n.ChildText("name")),
		Version: jsondoc.Text(n.ChildText("version")), PURL: n.ChildText("purl"), Properties: readProperties(n),
	}
	for _, h := range n.Child("hashes").All("hash") {
		c.Hashes = append(c.Hashes, hash{Algorithm: h.Attr("alg"), Content: h.Text})
	}
	for _, l := range n.Child("licenses").All("license") {
		c.Licenses = append(c.Licenses, license{Expression: cmp.Or(l.ChildText("id"), l.ChildText("name"))})
	}
	for _, l := range n.Child("licenses").All("expression") {
		c.Licenses = append(c.Licenses, license{Expression: l.Text})
	}
	for _, l := range n.Child("licenses").All("expression-detailed") {
		c.Licenses = append(c.Licenses, license{Expression: l.Attr("expression")})
	}
	for _, part := range n.Child("components").All("component") {
		c.Components = append(c.Components, readComponent(part))
	}
	return entry[component]{At: jsondoc.At[component]{Value: c}, line: n.Line}
}

func readVulnerability(n *xmldoc.Node) entry[vulnerability] {
	a := n.Child("analysis")
	v := vulnerability{ID: n.ChildText("id"), Analysis: analysis{
		State: a.ChildText("state"), Justification: a.ChildText("justification"), Detail: a.ChildText("detail"),
		FirstIssued: a.ChildText("firstIssued"), LastUpdated: a.ChildText("lastUpdated"),
	}}
	for _, reference := range n.Child("references").All("reference") {
		v.References = append(v.References, identified{reference.ChildText("id")})
	}
	for _, affected := range n.Child("affects").All("target") {
		t := target{Ref: affected.ChildText("ref")}
		for _, each := range affected.Child("versions").All("version") {
			t.Versions = append(t.Versions, version{jsondoc.Text(each.ChildText("version"))})
		}
		v.Affects = append(v.Affects, t)
	}
	return entry[vulnerability]{At: jsondoc.At[vulnerability]{Value: v}, line: n.Line}
}
