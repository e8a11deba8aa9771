// Package cyclonedx reads CycloneDX 1.x as JSON or XML.
//
// It decodes only the fields that it needs, which have not changed between versions; cyclonedx-go
// refuses a version that is newer than itself.
package cyclonedx

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/evidence/internal/artifact"
	"github.com/dossier/dossier/evidence/internal/sniff"
	"github.com/dossier/dossier/evidence/internal/statement"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes a file that names the format or its namespace.
func Sniff(h *sniff.Head) bool {
	return strings.EqualFold(h.Value("bomFormat"), "CycloneDX") || h.RootIs("bom") && specOf(h.Root) != ""
}

// Read returns a [fact.SBOM] from a bare document or an attestation of one.
func Read(src *source.Source) (fact.Facts, error) {
	return statement.Read(src, Parse, statement.CycloneDX)
}

// Parse returns a [fact.SBOM] from a bare document.
func Parse(src *source.Source) (fact.Facts, error) {
	parse := parseJSON
	if syntax, _ := source.Document(src.Data); syntax == source.XML {
		parse = parseXML
	}
	b, err := parse(src)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(b.Format, "CycloneDX") || b.Spec == "" {
		return nil, source.Corrupt(0, source.FixFormat, "it states no CycloneDX version")
	}
	return b.sbom(), nil
}

// bom has the shape of the JSON form. XML is read into it too.
type bom struct {
	Format   string       `json:"bomFormat"`
	Spec     jsondoc.Text `json:"specVersion"`
	Metadata struct {
		Timestamp  string              `json:"timestamp"`
		Tools      artifact.Many[tool] `json:"tools"`
		Component  *entry[component]   `json:"component"`
		Properties []property          `json:"properties"`
	} `json:"metadata"`
	Components      []entry[component]     `json:"components"`
	Vulnerabilities []entry[vulnerability] `json:"vulnerabilities"`

	src  *source.Source // of JSON only
	span jsondoc.Span
}

// tool is one tool, or since 1.5 the object that lists them.
type tool struct {
	Name       string       `json:"name"`
	Version    jsondoc.Text `json:"version"`
	Components []tool       `json:"components"`
}

type component struct {
	Ref        string             `json:"bom-ref"`
	Type       string             `json:"type"`
	Name       jsondoc.Text       `json:"name"`
	Version    jsondoc.Text       `json:"version"`
	PURL       string             `json:"purl"`
	Hashes     []hash             `json:"hashes"`
	Licenses   []license          `json:"licenses"`
	Properties []property         `json:"properties"`
	Components []entry[component] `json:"components"`
}

type hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

type license struct {
	Expression string `json:"expression"`
	License    struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"license"`
}

// property keeps its value only if it says something of the image: syft writes dozens for each package.
type property struct{ name, value string }

func newProperty(name, value string) property {
	if isLayerProperty(name) || strings.HasPrefix(name, trivyPrefix) || strings.HasPrefix(name, syftLabelPrefix) {
		return property{name, value}
	}
	return property{}
}

const (
	trivyPrefix     = "aquasecurity:trivy:"
	syftLabelPrefix = "syft:image:labels:"
)

func isLayerProperty(name string) bool {
	return name == trivyPrefix+"LayerDiffID" || strings.HasPrefix(name, "syft:location:") && strings.HasSuffix(name, ":layerID")
}

// UnmarshalJSONFrom reads a name and a value.
func (p *property) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var written struct {
		Name  string       `json:"name"`
		Value jsondoc.Text `json:"value"`
	}
	err := json.UnmarshalDecode(d, &written)
	*p = newProperty(written.Name, string(written.Value))
	return err
}

// entry is an element that knows its place: an offset in JSON, a line in XML.
type entry[T any] struct {
	jsondoc.At[T]
	line int
}

func lineOf[T any](b *bom, e *entry[T]) int {
	if b.src == nil {
		return e.line
	}
	return e.Line(b.src, b.span)
}

func parseJSON(src *source.Source) (*bom, error) {
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	b := &bom{src: src, span: span}
	return b, span.Decode(src, b)
}
