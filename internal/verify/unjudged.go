package verify

import (
	"slices"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
)

// unjudged stands in for the verdict on a record that this version cannot judge. Its record.json may say
// anything, so only what places it among other records is kept, and nothing in it has passed.
func unjudged(said *record.Record, result record.Result) *record.Record {
	const text = "This version of dossier cannot judge this record, so nothing that it claims is established."
	r := &record.Record{
		Format: said.Format, Generator: said.Generator, Name: said.Name, Title: said.Name, Result: result,
		EvidenceRoot: said.EvidenceRoot, CampaignDigest: said.CampaignDigest, Built: said.Built, Illustrative: said.Illustrative,
		Amends: said.Amends, Identity: said.Identity, Restricted: said.Restricted,
		Claim: record.Claim{Text: text, Headline: text, ValidUntil: said.Claim.ValidUntil},
	}
	for _, a := range said.Amendments {
		r.Amendments = append(r.Amendments, record.Amendment{Amends: a.Amends, EarlierBuilt: a.EarlierBuilt, EarlierResult: worse(a.EarlierResult, record.Blocked)})
	}
	for _, g := range said.Gates {
		r.Gates = append(r.Gates, &record.Gate{ID: g.ID, Result: worse(g.Result, record.Blocked), Excluded: g.Excluded})
	}
	// They tell a draft from a record that was published.
	for _, f := range said.Findings {
		if slices.Contains([]record.Code{finding.ReviewMissing, finding.ReviewRejected}, f.Code) {
			r.Findings = append(r.Findings, record.Finding{Code: f.Code, Severity: f.Severity})
		}
	}
	return r
}
