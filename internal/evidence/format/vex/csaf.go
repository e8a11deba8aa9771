package vex

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffCSAF takes a CSAF 2 document of any profile.
func SniffCSAF(h *sniff.Head) bool { return h.Has("document.csaf_version") }

type csafVulnerability struct {
	CVE string `json:"cve"`
	IDs []struct {
		Text string `json:"text"`
	} `json:"ids"`
	Title   string              `json:"title"`
	Status  map[string][]string `json:"product_status"`
	Flags   []csafRemark        `json:"flags"`
	Threats []csafRemark        `json:"threats"`
	Scores  []csafScore         `json:"scores"`
	Metrics []struct {          // since 2.1
		Products []string  `json:"products"`
		Content  csafScore `json:"content"`
	} `json:"metrics"`
}

// csafRemark is a flag, with a label, or a threat, with a category and details.
type csafRemark struct {
	Label    string   `json:"label"`
	Category string   `json:"category"`
	Details  string   `json:"details"`
	Date     string   `json:"date"`
	Products []string `json:"product_ids"`
	Groups   []string `json:"group_ids"`
}

type csafScore struct {
	Products []string `json:"products"`
	V2       csafCVSS `json:"cvss_v2"`
	V3       csafCVSS `json:"cvss_v3"`
	V4       csafCVSS `json:"cvss_v4"`
}

type csafCVSS struct {
	Base jsondoc.Text `json:"baseScore"`
}

// csafStatuses leaves out recommended, which says nothing of being affected.
var csafStatuses = map[string]string{
	"known_not_affected": "not_affected", "fixed": "fixed", "first_fixed": "fixed",
	"known_affected": "affected", "first_affected": "affected", "last_affected": "affected",
	"under_investigation": "under_investigation", "unknown": "under_investigation",
}

// ReadCSAF returns a [fact.VEX] with a statement for each product of each vulnerability.
func ReadCSAF(src *source.Source) (fact.Facts, error) {
	var d struct {
		Document struct {
			Version   string `json:"csaf_version"`
			Publisher struct {
				Name string `json:"name"`
			} `json:"publisher"`
			Tracking struct {
				First   string `json:"initial_release_date"`
				Current string `json:"current_release_date"`
			} `json:"tracking"`
		} `json:"document"`
		Tree            csafTree                        `json:"product_tree"`
		Vulnerabilities []jsondoc.At[csafVulnerability] `json:"vulnerabilities"`
	}
	span, err := jsondoc.Decode(src, &d)
	if err != nil {
		return nil, err
	}
	tracking := d.Document.Tracking
	common := fact.VEXStatement{Issued: artifact.Time(tracking.First), Time: artifact.Time(cmp.Or(tracking.Current, tracking.First))}
	switch {
	case !strings.HasPrefix(d.Document.Version, "2."):
		return nil, source.Corrupt(0, source.FixFormat, "it is not a document of CSAF 2")
	case common.Time.IsZero():
		return nil, source.Corrupt(0, "give it a current_release_date such as 2026-01-31T14:05:00Z", "it has no time that can be read")
	}
	document, products := &fact.VEX{Author: d.Document.Publisher.Name}, d.Tree.index()
	for i := range d.Vulnerabilities {
		common.Line = d.Vulnerabilities[i].Line(src, span)
		statements, err := d.Vulnerabilities[i].Value.statements(common, products)
		if err != nil {
			return nil, err
		}
		document.Statements = append(document.Statements, statements...)
	}
	return document, nil
}

func (v *csafVulnerability) statements(common fact.VEXStatement, products csafProducts) ([]fact.VEXStatement, error) {
	var names artifact.Set
	names.Add(v.CVE)
	for _, id := range v.IDs {
		names.Add(id.Text)
	}
	if names.List == nil {
		if names.Add(v.Title); names.List == nil {
			return nil, source.Corrupt(common.Line, "give the vulnerability a cve or ids", "a statement names no vulnerability")
		}
	}
	common.Vulnerability, common.Aliases = names.List[0], names.List[1:]
	reasons, severities := v.reasons(), v.severities()
	var statements []fact.VEXStatement
	for _, list := range slices.Sorted(maps.Keys(v.Status)) {
		if list == "recommended" {
			continue
		}
		if common.Status = csafStatuses[list]; common.Status == "" {
			return nil, source.Corrupt(common.Line, "use one of "+strings.Join(slices.Sorted(maps.Keys(csafStatuses)), ", "), "%s is not a CSAF status", source.Quote(list))
		}
		for _, id := range v.Status[list] {
			s, product := common, products[id]
			if lacking, ok := products.undefined(id); ok {
				return nil, source.Corrupt(s.Line, "add it to the product_tree", "the product %s is not defined", source.Quote(lacking))
			}
			products.describe(&s, product)
			s.Severity = severities[id]
			for _, key := range append([]string{id}, product.groups...) {
				if reason := reasons[key]; reason != nil && s.Status == "not_affected" && s.Justification == "" {
					s.Justification, s.Issued = cmp.Or(reason.Label, reason.Details), cmp.Or(artifact.Time(reason.Date), s.Issued)
				}
			}
			if s.Status == "not_affected" && s.Justification == "" {
				return nil, source.Corrupt(s.Line, "add a flag, or a threat of the category impact, for that product", "%s is known_not_affected, and no reason is given", source.Quote(id))
			}
			statements = append(statements, s)
		}
	}
	return statements, nil
}

// reasons returns why products and groups are not affected. A flag comes before an account in words.
func (v *csafVulnerability) reasons() map[string]*csafRemark {
	reasons := map[string]*csafRemark{}
	for _, remark := range slices.Concat(v.Threats, v.Flags) {
		if remark.Label != "" || remark.Category == "impact" {
			for _, id := range slices.Concat(remark.Products, remark.Groups) {
				reasons[id] = &remark
			}
		}
	}
	return reasons
}

func (v *csafVulnerability) severities() map[string]string {
	scores := v.Scores
	for _, metric := range v.Metrics {
		metric.Content.Products = metric.Products
		scores = append(scores, metric.Content)
	}
	severities := map[string]string{}
	for _, score := range scores {
		for _, id := range score.Products {
			severities[id] = artifact.Worst(severities[id], string(score.V2.Base), string(score.V3.Base), string(score.V4.Base))
		}
	}
	return severities
}
