package vex

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Before version 0.2, vulnerabilities and products were texts and subcomponents stood beside them.
type openStatement struct {
	Vulnerability artifact.TextOr[struct {
		Name    string   `json:"name"`
		Aliases []string `json:"aliases"`
	}] `json:"vulnerability"`
	Timestamp     string      `json:"timestamp"`
	LastUpdated   string      `json:"last_updated"`
	Products      []reference `json:"products"`
	Subcomponents []reference `json:"subcomponents"`
	Status        string      `json:"status"`
	Justification string      `json:"justification"`
	Impact        string      `json:"impact_statement"`
}

type reference = artifact.TextOr[component]

type component struct {
	ID            string            `json:"@id"`
	Identifiers   map[string]string `json:"identifiers"`
	Hashes        map[string]string `json:"hashes"`
	Subcomponents []reference       `json:"subcomponents"`
}

var (
	statuses       = []string{"not_affected", "affected", "fixed", "under_investigation"}
	justifications = []string{
		"component_not_present", "vulnerable_code_not_present", "vulnerable_code_not_in_execute_path",
		"vulnerable_code_cannot_be_controlled_by_adversary", "inline_mitigations_already_exist",
	}
)

func parseOpenVEX(src *source.Source) (fact.Facts, error) {
	var d struct {
		Context    jsondoc.Text                `json:"@context"`
		Author     string                      `json:"author"`
		Timestamp  string                      `json:"timestamp"`
		Statements []jsondoc.At[openStatement] `json:"statements"`
	}
	span, err := jsondoc.Decode(src, &d)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(string(d.Context), "openvex.dev") || d.Statements == nil {
		return nil, source.Corrupt(0, source.FixFormat, "it is not OpenVEX, with a @context and statements, nor CycloneDX or CSAF")
	}
	document := &fact.VEX{Author: d.Author}
	for i := range d.Statements {
		s := &d.Statements[i].Value
		common, err := s.common(d.Timestamp, d.Statements[i].Line(src, span))
		if err != nil {
			return nil, err
		}
		// With no products, those of an attestation around the document apply.
		if len(s.Products) == 0 {
			document.Statements = append(document.Statements, common)
		}
		for _, product := range s.Products {
			each := common
			each.Products, each.Product = digests(product), cmp.Or(product.Text, product.Object.Identifiers["purl"], product.Object.ID)
			if own := product.Object.Subcomponents; len(own) > 0 {
				each.Subcomponents = packageURLs(own)
			}
			document.Statements = append(document.Statements, each)
		}
	}
	return document, nil
}

// common returns all of the statement but its products.
func (s *openStatement) common(issued string, line int) (fact.VEXStatement, error) {
	v := fact.VEXStatement{
		Vulnerability: strings.TrimSpace(cmp.Or(s.Vulnerability.Text, s.Vulnerability.Object.Name)), Aliases: s.Vulnerability.Object.Aliases,
		Status: s.Status, Justification: strings.Join(artifact.Distinct([]string{s.Justification, strings.TrimSpace(s.Impact)}), ": "),
		Subcomponents: packageURLs(s.Subcomponents), Time: artifact.Time(cmp.Or(s.LastUpdated, s.Timestamp, issued)), Line: line,
		Issued: artifact.Time(cmp.Or(s.Timestamp, issued)),
	}
	switch {
	case v.Vulnerability == "":
		return v, source.Corrupt(line, "give the vulnerability a name, such as its CVE number", "a statement names no vulnerability")
	case !slices.Contains(statuses, s.Status):
		return v, source.Corrupt(line, "use one of "+strings.Join(statuses, ", "), "%s is not a VEX status", source.Quote(s.Status))
	case s.Justification != "" && !slices.Contains(justifications, s.Justification):
		return v, source.Corrupt(line, "put free text in impact_statement, or use one of "+strings.Join(justifications, ", "),
			"%s is not a VEX justification", source.Quote(s.Justification))
	case s.Status == "not_affected" && v.Justification == "":
		return v, source.Corrupt(line, "add a justification or an impact_statement", "a not_affected statement gives no reason")
	case v.Time.IsZero():
		return v, source.Corrupt(line, "give it or the document a timestamp such as 2026-01-31T14:05:00Z", "a statement has no time that can be read")
	}
	return v, nil
}

// digests is never nil, which would stand for no product at all.
func digests(product reference) []string {
	c := product.Object
	found := artifact.Set{List: []string{}}
	found.Add(artifact.Pinned(product.Text), artifact.Pinned(c.ID), artifact.Pinned(c.Identifiers["purl"]))
	for _, algorithm := range slices.Sorted(maps.Keys(c.Hashes)) {
		found.Add(artifact.Hash(algorithm, c.Hashes[algorithm]))
	}
	return found.List
}

// packageURLs has an entry for each component: one that is no package URL matches no finding, whereas an empty list would match all.
func packageURLs(components []reference) []string {
	var purls []string
	for _, c := range components {
		purls = append(purls, cmp.Or(c.Text, c.Object.Identifiers["purl"], c.Object.ID, "(unnamed)"))
	}
	return purls
}
