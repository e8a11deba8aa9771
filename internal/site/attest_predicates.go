package site

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
)

// resource is an in-toto ResourceDescriptor.
type resource struct {
	dsse.Subject
	URI         string      `json:"uri"`
	Annotations annotations `json:"annotations,omitzero"`
}

// annotations hold the end date, for which neither predicate has a field.
type annotations struct {
	ValidUntil *time.Time `json:"validUntil,omitempty"`
}

func (r *Record) campaignResource() resource {
	return resource{dsse.NewSubject(path.Base(record.CampaignPath), r.Report.CampaignDigest), "urn:dossier:campaign:" + url.PathEscape(r.Report.Name), annotations{r.Verification.ValidUntil}}
}

func (r *Record) recordResource() resource {
	return resource{dsse.NewSubject(bag.TagManifestName, r.Verification.RecordDigest), "urn:dossier:record:" + r.Verification.RecordDigest, annotations{}}
}

// attestsPass need not ask what has run out, since such a record is refused.
func (r *Record) attestsPass() bool {
	return r.Verification.Result == record.Passed && r.Verification.Withdrawn == nil
}

func (r *Record) attestedResult() string {
	if r.attestsPass() {
		return "PASSED"
	}
	return "FAILED"
}

type verificationSummary struct {
	Verifier struct {
		ID string `json:"id"`
	} `json:"verifier"`
	TimeVerified       time.Time  `json:"timeVerified"`
	ResourceURI        string     `json:"resourceUri"`
	Policy             resource   `json:"policy"`
	InputAttestations  []resource `json:"inputAttestations"`
	VerificationResult string     `json:"verificationResult"`
	VerifiedLevels     []string   `json:"verifiedLevels"`
}

func (r *Record) summary(o AttestOptions) verificationSummary {
	summary := verificationSummary{
		TimeVerified:       o.Now.UTC().Truncate(time.Second),
		ResourceURI:        cmp.Or(o.ResourceURI, "urn:dossier:product:"+url.PathEscape(r.Report.Name)),
		Policy:             r.campaignResource(),
		InputAttestations:  []resource{r.recordResource()},
		VerificationResult: r.attestedResult(),
		VerifiedLevels:     []string{"FAILED"},
	}
	summary.Verifier.ID = cmp.Or(o.VerifierID, "urn:dossier:verifier")
	if !r.attestsPass() {
		return summary
	}
	summary.VerifiedLevels = []string{"DOSSIER_PASSED"}
	for _, level := range campaign.Level("").Choices() {
		if slices.ContainsFunc(r.Report.Gates, func(g *record.Gate) bool { return !g.Excluded && string(g.Level) == level }) {
			summary.VerifiedLevels = append(summary.VerifiedLevels, "DOSSIER_"+strings.ToUpper(strings.ReplaceAll(level, "-", "_")))
		}
	}
	return summary
}

type testResult struct {
	Result        string     `json:"result"`
	Configuration []resource `json:"configuration"`
	Passed        []string   `json:"passedTests"`
	Warned        []string   `json:"warnedTests"`
	Failed        []string   `json:"failedTests"`
}

func (r *Record) testResult() testResult {
	result := testResult{r.attestedResult(), []resource{r.campaignResource(), r.recordResource()}, []string{}, []string{}, []string{}}
	for _, gate := range r.Report.Gates {
		if !gate.Excluded {
			result.addGate(gate)
		}
	}
	return result
}

func (t *testResult) addGate(gate *record.Gate) {
	add := func(list *[]string, leg, name string) {
		*list = append(*list, path.Join(gate.ID, leg)+"/"+name)
	}
	// As in the coverage matrix, a pass in a gate that did not pass shows nothing.
	sound := gate.Result == record.Passed
	if !sound {
		t.Failed = append(t.Failed, gate.ID)
	}
	for _, c := range gate.Cases {
		switch {
		case c.Status == fact.Failed && !c.Waived:
			add(&t.Failed, c.Leg, c.Name)
		case !sound, c.Status == fact.Skipped:
		case c.Waived, len(c.Earlier) > 0:
			add(&t.Warned, c.Leg, c.Name)
		default:
			add(&t.Passed, c.Leg, c.Name)
		}
	}
	for _, check := range gate.Checks {
		switch name := "check:" + check.ID; {
		case check.Outcome == record.NotEvaluated, check.Outcome == record.True && !sound:
		case check.Outcome == record.True:
			add(&t.Passed, check.Leg, name)
		case check.Waived, check.Severity == record.Warning && check.Outcome == record.False:
			add(&t.Warned, check.Leg, name)
		default:
			add(&t.Failed, check.Leg, name)
		}
	}
}
