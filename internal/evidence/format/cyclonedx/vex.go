package cyclonedx

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
)

type vulnerability struct {
	ID          string       `json:"id"`
	References  []identified `json:"references"`
	Description string       `json:"description"`
	Ratings     []rating     `json:"ratings"`
	Analysis    analysis     `json:"analysis"`
	Affects     []target     `json:"affects"`
}

type rating struct {
	Severity jsondoc.Text `json:"severity"`
	Score    jsondoc.Text `json:"score"`
	Vector   jsondoc.Text `json:"vector"`
	Method   jsondoc.Text `json:"method"`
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
	Version jsondoc.Text `json:"version"`
	Range   string       `json:"range"`
	Status  string       `json:"status"`
}

var statuses = map[string]string{
	"not_affected": "not_affected", "false_positive": "not_affected",
	"resolved": "fixed", "resolved_with_pedigree": "fixed",
	"exploitable": "affected", "in_triage": "under_investigation",
}

// statements returns one statement for each thing that an analysed vulnerability affects.
// A state that the specification lacks gives the status "".
func (b *bom) statements(e *entry[vulnerability], product []string) []fact.VEXStatement {
	v, a := &e.Value, &e.Value.Analysis
	if a.State == "" {
		return nil
	}
	common := fact.VEXStatement{
		Vulnerability: v.ID, Aliases: v.aliases(), Status: statuses[a.State], Justification: strings.Join(artifact.Distinct([]string{a.Justification, a.Detail}), ": "),
		Severity: v.severity(), Issued: artifact.Time(a.FirstIssued), Time: artifact.Time(cmp.Or(a.LastUpdated, a.FirstIssued, b.Metadata.Timestamp)),
		Line: lineOf(b, e), Products: []string{},
	}
	if len(v.Affects) == 0 {
		return []fact.VEXStatement{common}
	}
	var statements []fact.VEXStatement
	for _, t := range v.Affects {
		s := common
		b.resolve(&s, t, product)
		statements = append(statements, s)
	}
	return statements
}

func (v *vulnerability) aliases() []string {
	var all artifact.Set
	for _, reference := range v.References {
		all.Add(reference.ID)
	}
	return all.List
}

// severity is the worst of the ratings. Within one, a word comes before a score, whose scale may not be that of CVSS.
func (v *vulnerability) severity() string {
	worst := "unknown"
	for _, r := range v.Ratings {
		rated := artifact.Worst(string(r.Severity))
		if rated == "unknown" && (r.Method == "" || strings.HasPrefix(string(r.Method), "CVSS")) {
			rated = artifact.Worst(string(r.Score), string(r.Vector))
		}
		worst = artifact.Worst(worst, rated)
	}
	return worst
}

// component returns what a target refers to. One that the file does not hold is known by the reference alone.
func (b *bom) component(t target) *component {
	ref := t.Ref
	if link, ok := strings.CutPrefix(ref, "urn:cdx:"); ok {
		_, ref, _ = strings.Cut(link, "#")
		if decoded, err := url.PathUnescape(ref); err == nil && b.byRef[ref] == nil && !strings.HasPrefix(ref, "pkg:") {
			ref = decoded
		}
	}
	if c := b.byRef[ref]; c != nil && ref != "" {
		return c
	}
	c := &component{Ref: ref, PURL: ref}
	if purl, err := packageurl.FromString(ref); err == nil {
		c.Name, c.Version = jsondoc.Text(purl.Name), jsondoc.Text(purl.Version)
	}
	return c
}

// resolve says whether a statement's target is the product, another image, or a package of the product.
func (b *bom) resolve(s *fact.VEXStatement, t target, product []string) {
	c, root := b.component(t), b.Metadata.Component
	if root != nil && c == &root.Value || c.Type == "container" || artifact.Pinned(c.PURL) != "" {
		var image artifact.Subject
		c.describe(&image)
		s.Products, s.Product, s.Version = append([]string{}, image.Fact().Digests...), cmp.Or(string(c.Name), c.PURL), string(c.Version)
		t.narrow(s)
		return
	}
	if s.Products = product; root != nil {
		s.Product, s.Version = string(root.Value.Name), string(root.Value.Version)
	}
	// What is no package URL matches no finding, whereas an empty list would match all.
	purl := cmp.Or(c.PURL, c.Ref, "(unnamed)")
	name, _, _ := strings.Cut(purl, "?")
	at := strings.LastIndexByte(name, '@')
	versioned := at > strings.LastIndexByte(name, '/')
	if _, holds := t.find(string(c.Version)); len(t.Versions) == 0 || versioned && holds != no {
		s.Subcomponents = []string{purl}
		return
	}
	if versioned {
		name = name[:at]
	}
	for _, v := range t.Versions {
		// The versions that are not affected are no part of the bad news.
		if v.Status != "unaffected" || s.Clears() {
			s.Subcomponents = append(s.Subcomponents, name+"@"+url.PathEscape(cmp.Or(string(v.Version), fact.SomeVersions)))
		}
	}
	if s.Subcomponents == nil {
		s.Subcomponents = []string{purl}
	}
}

// narrow holds a statement on the product to the versions that its target lists.
func (t *target) narrow(s *fact.VEXStatement) {
	if len(t.Versions) == 0 {
		return
	}
	switch status, holds := t.find(s.Version); {
	case holds == no, holds == yes && status == "unaffected" && !s.Clears():
		s.Products, s.OtherVersions = []string{}, true
	case holds == maybe && s.Clears():
		s.Products = []string{}
	case holds == yes && status == "affected" && s.Clears():
		s.Status = "affected"
	case holds == yes && status == "unknown" && s.Clears():
		s.Status = "under_investigation"
	}
}
