package cyclonedx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
)

// party is what a field states of persons or organisations. It takes any shape, since only a profile asks.
type party struct{ named, contact bool }

// UnmarshalJSONFrom looks at every text in the value but references to it.
func (p *party) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var written jsondoc.Any
	err := written.UnmarshalJSONFrom(d)
	p.noteAll(written.Value)
	return err
}

func (p *party) noteAll(value any) {
	switch value := value.(type) {
	case string:
		p.note(value)
	case []any:
		for _, element := range value {
			p.noteAll(element)
		}
	case map[string]any:
		for key, member := range value {
			if key != "bom-ref" {
				p.noteAll(member)
			}
		}
	}
}

func (p *party) note(text string) {
	p.named, p.contact = p.named || artifact.NamesSomeone(text), p.contact || artifact.HasContact(text)
}

// present is whether a field of any shape holds a text.
type present bool

// UnmarshalJSONFrom reads any value.
func (p *present) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var stated party
	err := stated.UnmarshalJSONFrom(d)
	*p = present(stated.named)
	return err
}

type dependency struct {
	Ref jsondoc.Text                `json:"ref"`
	On  artifact.Many[jsondoc.Text] `json:"dependsOn"`
}

type composition struct {
	Aggregate    jsondoc.Text                `json:"aggregate"`
	Assemblies   artifact.Many[jsondoc.Text] `json:"assemblies"`
	Dependencies artifact.Many[jsondoc.Text] `json:"dependencies"`
}

func (b *bom) elements() fact.Elements {
	var e fact.Elements
	m := &b.Metadata
	e.Add(fact.Author, m.Authors.named || m.Manufacturer.named)
	e.Add(fact.AuthorContact, m.Authors.contact || m.Manufacturer.contact)
	e.Add(fact.ToolVersion, slices.ContainsFunc(listTools(m.Tools), func(t tool) bool { return t.Version != "" }))
	e.Add(fact.Timestamp, !artifact.Time(m.Timestamp).IsZero())
	e.Add(fact.Lifecycle, bool(m.Lifecycles))
	e.Add(fact.Edition, b.Serial != "" && b.Version != "")
	e.Add(fact.Signature, bool(b.Signature))
	e.Add(fact.Vulnerabilities, len(b.Vulnerabilities) > 0)
	return e
}

// graphElements returns what the references, dependencies and compositions state of each component, by its reference. It fills byRef.
func (b *bom) graphElements() map[string]fact.Elements {
	stated := map[string]fact.Elements{}
	b.byRef = map[string]*component{}
	b.each(func(e *entry[component]) {
		ref := e.Value.Ref
		if stated[ref] = 0; b.byRef[ref] == nil {
			stated[ref] = fact.Reference
		}
		b.byRef[ref] = &e.Value
	})
	root := b.Metadata.Component
	for _, d := range b.Dependencies {
		// A list that names no component says that there are none, which cannot be so of a root that has some.
		listed := func(ref jsondoc.Text) bool { return ref != d.Ref && ref != "" && b.byRef[string(ref)] != nil }
		if root == nil || string(d.Ref) != root.Value.Ref || len(b.Components) == 0 || slices.ContainsFunc(d.On, listed) {
			stated[string(d.Ref)] |= fact.Dependencies
		}
	}
	for _, c := range b.Compositions {
		for _, ref := range slices.Concat(c.Assemblies, c.Dependencies) {
			if c.Aggregate != "" && c.Aggregate != "not_specified" {
				stated[string(ref)] |= fact.Completeness
			}
		}
	}
	delete(stated, "")
	return stated
}

// rootElements returns what the metadata state on the root's behalf.
func (b *bom) rootElements() fact.Elements {
	e := fact.Primary
	e.Add(fact.Supplier, b.Metadata.Supplier.named)
	e.Add(fact.Producer, b.Metadata.Manufacture.named)
	e.Add(fact.ProducerContact, b.Metadata.Manufacture.contact)
	return e
}

func (c *component) elements() fact.Elements {
	var e fact.Elements
	e.Add(fact.Supplier, c.Supplier.named || c.Publisher.named)
	e.Add(fact.Producer, c.Manufacturer.named || c.Authors.named || c.Author.named)
	e.Add(fact.ProducerContact, c.Manufacturer.contact || c.Authors.contact)
	e.Add(fact.Identifier, c.PURL != "" || bool(c.CPE || c.SWID || c.OmniBOR || c.SWHID))
	e.Add(fact.Dependencies, len(c.Components) > 0)
	for _, h := range c.Hashes {
		e.Add(fact.Hash, h.Algorithm != "" && h.Content != "")
	}
	for _, r := range c.References {
		for _, h := range r.Hashes {
			e.Add(fact.Hash, r.Type == "distribution" && h.Algorithm != "" && h.Content != "")
			e.Add(fact.DeployableHash, r.Type == "distribution" && strings.HasPrefix(artifact.Hash(h.Algorithm, h.Content), "sha512:"))
		}
	}
	for _, l := range c.Licenses {
		e.Add(fact.DeclaredLicense, cmp.Or(l.text(), l.License.URL) != "" && !l.concluded())
		e.Add(fact.ConcludedLicense, l.text() != "" && l.concluded())
	}
	has := func(name string) bool {
		return slices.ContainsFunc(c.Properties, func(p property) bool { return p.name == bsiPrefix+name && p.value != "" })
	}
	e.Add(fact.FileName, has("filename"))
	e.Add(fact.FileProperties, has("executable") && has("archive") && has("structured"))
	return e
}
