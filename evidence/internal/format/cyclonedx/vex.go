package cyclonedx

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/evidence/internal/artifact"
	"github.com/dossier/dossier/internal/jsondoc"
)

type vulnerability struct {
	ID         string       `json:"id"`
	References []identified `json:"references"`
	Analysis   analysis     `json:"analysis"`
	Affects    []target     `json:"affects"`
}

type identified struct {
	ID string `json:"id"`
}

type analysis struct {
	State         string `json:"state"`
	Justification string `json:"justification"`
	Detail        string `json:"detail"`
	FirstIssued   string `json:"firstIssued"`
	LastUpdated   string `json:"lastUpdated"`
}

type target struct {
	Ref      string    `json:"ref"`
	Versions []version `json:"versions"`
}

type version struct {
	Version jsondoc.Text `json:"version"` // empty for a range
}

var statuses = map[string]string{
	"not_affected": "not_affected", "false_positive": "not_affected",
	"resolved": "fixed", "resolved_with_pedigree": "fixed",
	"exploitable": "affected", "in_triage": "under_investigation",
}

// statements returns one statement for each thing that an analysed vulnerability affects.
// A state that the specification lacks gives the status "".
func (b *bom) statements(e *entry[vulnerability], product []string, byRef map[string]*component) []fact.VEXStatement {
	v, a := &e.Value, &e.Value.Analysis
	if a.State == "" {
		return nil
	}
	common := fact.VEXStatement{
		Vulnerability: v.ID, Status: statuses[a.State], Justification: strings.Join(artifact.Distinct([]string{a.Justification, a.Detail}), ": "),
		Time: artifact.Time(cmp.Or(a.LastUpdated, a.FirstIssued, b.Metadata.Timestamp)), Line: lineOf(b, e), Products: []string{},
	}
	for _, reference := range v.References {
		common.Aliases = append(common.Aliases, reference.ID)
	}
	if len(v.Affects) == 0 {
		return []fact.VEXStatement{common}
	}
	statements := make([]fact.VEXStatement, len(v.Affects))
	for i, t := range v.Affects {
		statements[i] = common
		statements[i].Products, statements[i].Subcomponents = b.resolve(t, product, byRef)
	}
	return statements
}

// resolve says whether a target is the product, another image, or a package of the product.
func (b *bom) resolve(t target, product []string, byRef map[string]*component) (products, subcomponents []string) {
	ref := t.Ref
	if link, ok := strings.CutPrefix(ref, "urn:cdx:"); ok {
		_, ref, _ = strings.Cut(link, "#")
		if decoded, err := url.PathUnescape(ref); err == nil && byRef[ref] == nil && !strings.HasPrefix(ref, "pkg:") {
			ref = decoded
		}
	}
	c := byRef[ref]
	if c == nil || ref == "" {
		c = &component{PURL: ref}
	}
	switch root := b.Metadata.Component; {
	case root != nil && c == &root.Value:
		if product == nil {
			return []string{}, nil
		}
		return product, nil
	case c.Type == "container" || artifact.Pinned(c.PURL) != "":
		var image artifact.Subject
		c.describe(&image)
		return append([]string{}, image.Fact().Digests...), nil
	}
	// What is no package URL matches no finding, whereas an empty list would match all.
	purl := cmp.Or(c.PURL, ref, "(unnamed)")
	name, _, _ := strings.Cut(purl, "?")
	if len(t.Versions) == 0 || strings.LastIndexByte(name, '@') > strings.LastIndexByte(name, '/') {
		return product, []string{purl}
	}
	for _, v := range t.Versions {
		subcomponents = append(subcomponents, name+"@"+url.PathEscape(cmp.Or(string(v.Version), "(range)")))
	}
	return product, subcomponents
}
