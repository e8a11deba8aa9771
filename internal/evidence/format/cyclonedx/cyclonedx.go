// Package cyclonedx reads CycloneDX 1.x as JSON or XML.
//
// It decodes only the fields that it needs, which have not changed between versions; cyclonedx-go
// refuses a version that is newer than itself.
package cyclonedx

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/statement"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/lazy"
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
	b, err := parse(src)
	if err != nil {
		return nil, err
	}
	sbom := b.sbom()
	// Ratings show that the list came from a scanner, and is not only someone's statements.
	if isScanner().MatchString(sbom.Tool) || slices.ContainsFunc(b.Vulnerabilities, func(e entry[vulnerability]) bool {
		return e.Value.Analysis.State == "" || e.Value.Analysis.State == "exploitable" || len(e.Value.Ratings) > 0
	}) {
		sbom.Scan = b.scan(sbom, b.Vulnerabilities)
	}
	return sbom, nil
}

// isScanner knows the tools that write CycloneDX only after a scan. Trivy writes an empty list without one too.
var isScanner = lazy.Regexp(`(?i)(^|, )(grype|osv-scanner|pip-audit)\b`)

// ParseVEX returns the statements of a bare document, and as a scan what it lists without one.
func ParseVEX(src *source.Source) (*fact.VEX, error) {
	b, err := parse(src)
	if err != nil {
		return nil, err
	}
	sbom := b.sbom()
	document := &fact.VEX{Statements: sbom.VEX}
	if open := slices.DeleteFunc(b.Vulnerabilities, func(e entry[vulnerability]) bool { return e.Value.Analysis.State != "" }); len(open) > 0 {
		document.Scan = b.scan(sbom, open)
	}
	return document, nil
}

func parse(src *source.Source) (*bom, error) {
	read := parseJSON
	if syntax, _ := source.Document(src.Data); syntax == source.XML {
		read = parseXML
	}
	b, err := read(src)
	if err == nil && (!strings.EqualFold(b.Format, "CycloneDX") || b.Spec == "") {
		err = source.Corrupt(0, source.FixFormat, "it states no CycloneDX version")
	}
	return b, err
}

// bom has the shape of the JSON form. XML is read into it too.
type bom struct {
	Format   string       `json:"bomFormat"`
	Spec     jsondoc.Text `json:"specVersion"`
	Serial   jsondoc.Text `json:"serialNumber"`
	Version  jsondoc.Text `json:"version"`
	Metadata struct {
		Timestamp    string              `json:"timestamp"`
		Lifecycles   present             `json:"lifecycles"`
		Tools        artifact.Many[tool] `json:"tools"`
		Authors      party               `json:"authors"`
		Manufacturer party               `json:"manufacturer"`
		Manufacture  party               `json:"manufacture"` // of the root, before 1.6
		Supplier     party               `json:"supplier"`    // of the root
		Component    *entry[component]   `json:"component"`
		Properties   []property          `json:"properties"`
	} `json:"metadata"`
	Components      jsondoc.Long[entry[component]] `json:"components"`
	Dependencies    []dependency                   `json:"dependencies"`
	Compositions    []composition                  `json:"compositions"`
	Vulnerabilities []entry[vulnerability]         `json:"vulnerabilities"`
	Signature       present                        `json:"signature"`

	src   *source.Source // of JSON only
	span  jsondoc.Span
	byRef map[string]*component
}

// tool is one tool, or since 1.5 the object that lists them.
type tool struct {
	Name       string              `json:"name"`
	Version    jsondoc.Text        `json:"version"`
	Components []tool              `json:"components"`
	Services   artifact.Many[tool] `json:"services"`
}

type component struct {
	Ref      string       `json:"bom-ref"`
	Type     string       `json:"type"`
	Name     jsondoc.Text `json:"name"`
	Version  jsondoc.Text `json:"version"`
	PURL     string       `json:"purl"`
	Hashes   []hash       `json:"hashes"`
	Licenses []license    `json:"licenses"`
	Evidence struct {
		Licenses []license `json:"licenses"`
	} `json:"evidence"`
	Properties []property         `json:"properties"`
	Components []entry[component] `json:"components"`

	Supplier     party                    `json:"supplier"`
	Manufacturer party                    `json:"manufacturer"`
	Authors      party                    `json:"authors"`
	Author       party                    `json:"author"`
	Publisher    party                    `json:"publisher"`
	CPE          present                  `json:"cpe"`
	SWID         present                  `json:"swid"`
	OmniBOR      present                  `json:"omniborId"`
	SWHID        present                  `json:"swhid"`
	References   artifact.Many[reference] `json:"externalReferences"`
}

type reference struct {
	Type   jsondoc.Text `json:"type"`
	Hashes []hash       `json:"hashes"`
}

type hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

type license struct {
	Expression string `json:"expression"`
	Basis      string `json:"acknowledgement"`
	License    struct {
		ID    string `json:"id"`
		Name  string `json:"name"`
		URL   string `json:"url"`
		Basis string `json:"acknowledgement"`
	} `json:"license"`
}

// property keeps its value only if it is of use: syft writes dozens for each package.
type property struct{ name, value string }

func newProperty(name, value string) property {
	if isLayerProperty(name) || strings.HasPrefix(name, trivyPrefix) || strings.HasPrefix(name, syftLabelPrefix) || strings.HasPrefix(name, bsiPrefix) {
		return property{name, value}
	}
	return property{}
}

const (
	trivyPrefix     = "aquasecurity:trivy:"
	syftLabelPrefix = "syft:image:labels:"
	bsiPrefix       = "bsi:component:"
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

func lineOf[T any](b *bom, e *entry[T]) int { return placeOf(b, e).Line }

func placeOf[T any](b *bom, e *entry[T]) source.Place {
	if b.src == nil {
		return source.Place{Line: e.line}
	}
	return e.Place(b.src, b.span)
}

func parseJSON(src *source.Source) (*bom, error) {
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	b := &bom{src: src, span: span}
	return b, span.Decode(src, b)
}
