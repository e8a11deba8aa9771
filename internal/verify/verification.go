package verify

import (
	"fmt"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
)

// Verification is what [Run] found. Unless Authentic is true, only Problems can be relied on.
type Verification struct {
	Authentic bool `json:"authentic"`
	// Result is the worse of RecordedResult and JudgedResult, and empty unless Authentic. It is at
	// best blocked when this version cannot read the record's campaign.
	Result       record.Result `json:"result"`
	EvidenceRoot string        `json:"evidence_root"`
	RecordDigest string        `json:"record_digest"`
	Signers      []Signer      `json:"signers"` // those whose signature was checked, each once
	Problems     []Problem     `json:"problems"`

	Anchored       bool          `json:"anchored"`
	Generator      string        `json:"generator,omitempty"`
	RecordedResult record.Result `json:"recorded_result,omitempty"` // what record.json says
	JudgedResult   record.Result `json:"judged_result,omitempty"`   // empty if it was not judged again
	Rendered       bool          `json:"rendered"`                  // the pages were rendered again, and agree
	Withheld       []string      `json:"withheld"`
	Lapsed         []string      `json:"lapsed"` // the claim's end date and the waivers that have run out

	// Claim is the claim as this version judges it, and nil if it could not judge the record again.
	Claim *record.Claim `json:"claim"`

	// ValidUntil is the earliest end of the claim and its waivers, and nil if none has one.
	ValidUntil *time.Time `json:"valid_until,omitempty"`
	// Withdrawn is nil unless a notice that counts was given.
	Withdrawn *Withdrawal `json:"withdrawn,omitempty"`
	// News is set if the record is not authentic, and yet an older one should not be taken in its place.
	News *News `json:"-"`

	// What was and was not shown, one sentence each.
	Established    []string `json:"established"`
	NotEstablished []string `json:"not_established"`
}

// Admits is the question of a deploy gate: the record is authentic and passed, has not run out, and is not withdrawn.
func (v *Verification) Admits() bool {
	return v.Authentic && v.Result == record.Passed && len(v.Lapsed) == 0 && v.Withdrawn == nil
}

// Signer is someone whose signature on a record holds.
type Signer struct {
	Name       string     `json:"name,omitempty"` // from a trust file
	KeyID      string     `json:"key_id,omitempty"`
	Identity   string     `json:"identity,omitempty"` // with Issuer, from a certificate
	Issuer     string     `json:"issuer,omitempty"`
	Repository string     `json:"repository,omitempty"`
	Roles      []string   `json:"roles,omitempty"`
	File       string     `json:"file"`
	Timestamp  *time.Time `json:"timestamp,omitempty"` // when a trusted authority saw the signature
}

// String returns the signer's name, or failing that their identity or key.
func (s Signer) String() string {
	switch {
	case s.Name != "":
		return s.Name
	case s.Identity != "":
		return s.Identity
	case s.KeyID == "":
		return "a key of another form"
	}
	return "key " + ShortDigest(s.KeyID)
}

// Problem is one reason why a record is not authentic.
type Problem struct {
	Class   Class  `json:"class"`
	File    string `json:"file,omitempty"` // relative to the record
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// String returns the message, after the file's name if there is one.
func (p Problem) String() string {
	if p.File == "" {
		return p.Message
	}
	return p.File + ": " + p.Message
}

// Class is a kind of [Problem]. docs/format.md defines each.
type Class string

const (
	classArchive      Class = "archive"
	classManifest     Class = "manifest"
	classChanged      Class = "file-changed"
	classMissing      Class = "file-missing"
	classAdded        Class = "file-added"
	classNotRegular   Class = "not-regular"
	classWithheld     Class = "withheld"
	classBundle       Class = "bundle"
	classStatement    Class = "statement"
	classSignature    Class = "signature"
	classAnchor       Class = "anchor"
	classTrust        Class = "trust"
	classRecordJSON   Class = "record-json"
	classVerdict      Class = "verdict"
	classDerived      Class = "derived"
	classPin          Class = "pin"
	fixGetAgain             = "get the record again from whoever made it"
	maxProblemsQuoted       = 5
)

// NotAuthenticError is how a record is refused where only an authentic one will do.
type NotAuthenticError struct {
	Path         string
	Verification *Verification
}

// Error lists the first few problems.
func (e *NotAuthenticError) Error() string {
	var b strings.Builder
	problems, state := e.Verification.Problems, "not authentic"
	if len(problems) > 0 && (problems[0].Class == classPin || problems[0].Class == classWithheld) {
		state = "refused"
	}
	fmt.Fprintf(&b, "%s is %s:", e.Path, state)
	for _, p := range problems[:min(len(problems), maxProblemsQuoted)] {
		fmt.Fprintf(&b, "\n  %s", strings.ReplaceAll(p.String(), "\n", `\n`))
	}
	if more := len(problems) - maxProblemsQuoted; more > 0 {
		fmt.Fprintf(&b, "\n  and %d more", more)
	}
	return b.String()
}

// Remedy returns the one thing to do next.
func (e *NotAuthenticError) Remedy() string {
	if len(e.Verification.Problems) == 0 {
		return fixGetAgain
	}
	return e.Verification.Problems[0].Fix
}

// ShortDigest is enough of a digest to tell it from others by eye.
func ShortDigest(digest string) string { return digest[:min(len(digest), len("sha256:")+16)] }
