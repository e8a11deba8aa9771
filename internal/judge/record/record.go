// Package record is the data that the judge takes and gives. Package report publishes its types.
package record

import (
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/secrets"
)

// Format names the version of record.json.
const Format = "dossier.record/1"

// Record is a verdict with its grounds. Marshalled, it is record.json; the fields that JSON leaves
// out are too large for it and are set only by the judge. Paths are relative to the record.
// Nothing in a Record quotes a restricted file.
type Record struct {
	Format         string    `json:"format"`
	Generator      string    `json:"generator"`
	Name           string    `json:"name"`
	Title          string    `json:"title"`
	Result         Result    `json:"result"`
	EvidenceRoot   string    `json:"evidence_root"`
	CampaignDigest string    `json:"campaign_digest"`
	Built          time.Time `json:"built"`
	Illustrative   bool      `json:"illustrative"`

	Amends     string      `json:"amends,omitempty"`     // the evidence root of the record that it supersedes
	Amendments []Amendment `json:"amendments,omitempty"` // oldest first

	Claim    Claim     `json:"claim"`
	Identity []Value   `json:"identity"`
	Gates    []*Gate   `json:"gates"`
	Coverage Coverage  `json:"coverage"`
	Findings []Finding `json:"findings"` // errors first

	Frameworks []Framework `json:"frameworks,omitempty"`

	Requirements []Requirement `json:"requirements,omitempty"`

	Components  []Component         `json:"components,omitempty"`
	Inventories []Inventory         `json:"inventories"`
	Account     Account             `json:"account"`
	Kept        []Kept              `json:"kept"`
	Restricted  []string            `json:"restricted"` // what a public export withholds
	Redactions  []secrets.Redaction `json:"redactions"`
	Unscanned   []secrets.Unscanned `json:"unscanned"`

	ReviewsRequired int             `json:"reviews_required"`
	Reviews         []Review        `json:"reviews"`
	Checklist       []ChecklistItem `json:"checklist"`

	Files    []File             `json:"-"`
	Campaign *campaign.Campaign `json:"-"`
	Release  *campaign.Release  `json:"-"`

	// For the frameworks of a product that has this record as a component.
	EvidenceKinds []string `json:"-"`
	GraveFinding  bool     `json:"-"` // a scan has an open finding of high severity or worse
}

// Account gives every evidence file one standing: each path is in one of the first four lists.
type Account struct {
	Judged   []string `json:"judged"`    // a case, check, rule or identity expression reads it
	SetAside []string `json:"set_aside"` // a person retained it, or named it as a plain document
	History  []string `json:"history"`   // of an attempt at another source
	NotRead  []string `json:"not_read"`  // only searched for a failure
	// Documents is the structured files among NotRead, which the gap files-unread names.
	Documents []string `json:"unread_documents"`
}

// Amendment is one reassessment of a release.
type Amendment struct {
	Amends        string    `json:"amends"` // the evidence root before it
	EarlierResult Result    `json:"earlier_result"`
	EarlierBuilt  time.Time `json:"earlier_built"` // of the first, when the release was tested
	Why           string    `json:"why"`
	Files         []string  `json:"files"`    // the scans and VEX that it brought
	Replaced      []string  `json:"replaced"` // the scans that are kept and no longer judged
}

// Place is a line of a file; Line is 0 for the file as a whole.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Finding is one thing that is wrong or worth knowing.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Gate     string   `json:"gate"`
	Leg      string   `json:"leg,omitempty"`
	Place
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Code names a kind of finding.
type Code string

// Severity says whether a finding bears on the result.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Claim is what the record says, generated from the results. Text is the whole of it as plain
// text; the other fields are its parts.
type Claim struct {
	Text        string `json:"text"`
	Established bool   `json:"established"`

	Headline    string      `json:"headline"`    // time, artifact and result in one sentence
	Passed      []Statement `json:"passed"`      // each with its level and what it is bound to
	Unmet       []Statement `json:"unmet"`       // claimed gates that did not pass
	Exclusions  []Statement `json:"exclusions"`  // with reasons and their own results
	Gaps        []Statement `json:"gaps"`        // what was not shown
	Disclosures []Statement `json:"disclosures"` // earlier failures, waivers and suppressed findings
	Phrases     []Phrase    `json:"phrases"`
	Scope       string      `json:"scope"`  // Markdown
	Limits      []string    `json:"limits"` // Markdown
	ValidUntil  *time.Time  `json:"valid_until,omitempty"`
}

// Statement is one sentence of a claim, in plain text.
type Statement struct {
	Code string `json:"code,omitempty"` // of a gap or a disclosure
	Gate string `json:"gate,omitempty"`
	Text string `json:"text"`
}

// Phrase is a guarded phrase that the claim uses, as the campaign defines and proves it.
type Phrase struct {
	Phrase   string   `json:"phrase"`
	Means    string   `json:"means"`
	ProvedBy []string `json:"proved_by"`
}

// Value is one member of the identity set. A per-gate value has an entry for each gate and leg.
type Value struct {
	Name         string        `json:"name"`
	Kind         campaign.Kind `json:"kind"`
	Gate         string        `json:"gate,omitempty"`
	Leg          string        `json:"leg,omitempty"`
	Value        string        `json:"value"` // empty when missing or disputed
	Declared     bool          `json:"declared"`
	ObservedIn   []string      `json:"observed_in"` // the files that agree with Value
	Observations []Observation `json:"observations"`
}

// Observation is a file's statement of an identity value.
type Observation struct {
	Gate string `json:"gate"`
	Leg  string `json:"leg,omitempty"`
	Place
	Value  string `json:"value"`
	Agrees bool   `json:"agrees"`
	Binds  bool   `json:"binds"` // false for a short hash
}

// Coverage is one row for each published capability.
type Coverage struct {
	KeyedApart bool  `json:"keyed_apart"` // cases name rows by a key that is not the whole ID
	Rows       []Row `json:"rows"`
}

// Row is what was observed of one capability.
type Row struct {
	ID       string             `json:"id"`
	Key      string             `json:"key"`
	Source   Place              `json:"source"`
	Contract map[string]string  `json:"contract"`
	Gates    map[string]Result  `json:"gates"`
	Evidence map[string][]Cover `json:"evidence"` // by gate
	Observed bool               `json:"observed"` // a claimed gate that passed covers it
	Failures []string           `json:"failures"`
	Controls []string           `json:"controls"`
	Decision RowDecision        `json:"decision"`
}

// Cover is a case or check that covers a row.
type Cover struct {
	Name  string `json:"name"`
	Check bool   `json:"check,omitempty"`
	Place
}

// RowDecision is the review decision on a row. Reviewer and Time come from signed reviews.
type RowDecision struct {
	Scope      string     `json:"scope,omitempty"`
	Limitation string     `json:"limitation,omitempty"`
	Owner      string     `json:"owner,omitempty"`
	Reviewer   string     `json:"reviewer,omitempty"`
	Time       *time.Time `json:"time,omitempty"`
}

// Inventory is an SBOM with the four questions that it does not answer by itself.
type Inventory struct {
	Gate      string           `json:"gate"`
	File      string           `json:"file"`
	Packages  int              `json:"packages"`
	Decisions []SupplyDecision `json:"decisions"`
}

// SupplyDecision says whether a check decided signature, vulnerabilities, licenses or provenance.
type SupplyDecision struct {
	Question  string   `json:"question"`
	DecidedBy []string `json:"decided_by"` // GATE.CHECK; empty means not decided
}

// Kept is evidence that is shown and never judged.
type Kept struct {
	Kind  string   `json:"kind"` // historical or retained
	Gate  string   `json:"gate,omitempty"`
	Files []string `json:"files"`
	Why   string   `json:"why"`
}

// Review is a signed review as the judge read it.
type Review struct {
	File     string `json:"file"`
	Reviewer string `json:"reviewer"` // empty for a key that the campaign does not list
	KeyID    string `json:"key_id"`
	Counted  bool   `json:"counted"`
	Decision
}

// ChecklistItem divides one question between the tool and the reviewer.
type ChecklistItem struct {
	Text        string   `json:"text"`
	Holds       bool     `json:"holds"`       // the tool found nothing against it
	Established string   `json:"established"` // what the tool found; empty if it cannot tell
	Left        string   `json:"left"`        // what only a person can settle
	ConfirmedBy []string `json:"confirmed_by"`
}
