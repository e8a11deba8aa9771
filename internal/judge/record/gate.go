package record

import (
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/receipt"
)

// Gate is the verdict on one gate.
type Gate struct {
	ID          string         `json:"id"`
	Title       string         `json:"title"`
	Level       campaign.Level `json:"level"`
	Proves      string         `json:"proves"`       // Markdown
	CannotProve string         `json:"cannot_prove"` // Markdown
	Result      Result         `json:"result"`
	Excluded    bool           `json:"excluded"`
	Exclusion   string         `json:"exclusion,omitempty"` // the reason
	Cleanup     bool           `json:"cleanup,omitempty"`
	Counts      fact.Counts    `json:"counts"`
	BoundTo     []string       `json:"bound_to"` // the identity values that its own files state
	Legs        []Leg          `json:"legs,omitempty"`
	Checks      []Check        `json:"checks"`
	Files       []*GateFile    `json:"files"`
	Attempts    []Attempt      `json:"attempts,omitempty"` // oldest first
	Waivers     []Waiver       `json:"waivers,omitempty"`  // those that apply

	Cases []Case `json:"-"` // in order of appearance
}

// Leg is the verdict on one leg of a gate.
type Leg struct {
	Name   string      `json:"name"`
	Result Result      `json:"result"`
	Counts fact.Counts `json:"counts"`
}

// Case is one case as judged: its deciding attempt, and the failures before it.
type Case struct {
	*fact.Case
	Key           string // its name in the file, which is never shown where that is restricted
	File          string
	Leg           string
	Earlier       []EarlierFailure
	Explained     string // why the earlier failures happened
	Waived        bool
	NotApplicable bool
	Requirements  []string // the listed ones that it names
}

// EarlierFailure is a failed attempt that another followed.
type EarlierFailure struct {
	Place
	Time    time.Time
	Message string
}

// Outcome is what came of a check.
type Outcome string

// The outcomes.
const (
	True         Outcome = "true"
	False        Outcome = "false"
	Errored      Outcome = "error"
	NotEvaluated Outcome = "not_evaluated"
)

// Check is one check as evaluated.
type Check struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Leg      string   `json:"leg,omitempty"`
	Expr     string   `json:"expr"` // empty for a check that dossier supplies
	Severity Severity `json:"severity"`
	Outcome  Outcome  `json:"outcome"`
	Detail   string   `json:"detail,omitempty"` // the values compared, or why it was not evaluated
	Decides  string   `json:"decides,omitempty"`
	Waived   bool     `json:"waived,omitempty"`
	Rule     Place    `json:"rule"`  // where the campaign states it
	Reads    []Place  `json:"reads"` // the evidence that it read
}

// GateFile is a file that a gate judges.
type GateFile struct {
	Name       string `json:"name"` // the campaign's name for it
	Path       string `json:"path"`
	Leg        string `json:"leg,omitempty"`
	Format     string `json:"format"`
	About      string `json:"about,omitempty"` // Markdown
	Restricted bool   `json:"restricted,omitempty"`
	Corrupt    bool   `json:"corrupt,omitempty"`
	Describes  *Tie   `json:"describes,omitempty"`
	// Signature is set for attestations: "unsigned", "unchecked", "invalid", or "verified" with Signer.
	Signature  string       `json:"signature,omitempty"`
	Signer     string       `json:"signer,omitempty"`
	Suppressed []Suppressed `json:"suppressed,omitempty"`

	// Facts is set for images, SBOMs, scans, VEX, attestations and code coverage, unless restricted.
	Facts fact.Facts `json:"-"`
}

// Tie says whether an SBOM, scan or attestation is of an image.
type Tie struct {
	Image  string   `json:"image"`  // the image file's path
	Answer string   `json:"answer"` // "this image", "by layers only", "another image" or "not shown"
	Reason string   `json:"reason"`
	Layers []string `json:"layers,omitempty"` // the layers that agree
}

// Suppressed is a scan finding that a VEX statement sets aside.
type Suppressed struct {
	Finding       int    `json:"-"` // its index in the scan
	ID            string `json:"id"`
	Package       string `json:"package"`
	Status        string `json:"status"`
	Justification string `json:"justification"`
	By            Place  `json:"by"`
}

// Attempt is one run of a gate that left a receipt.
type Attempt struct {
	File    string           `json:"file"`
	Output  string           `json:"output,omitempty"`
	Leg     string           `json:"leg,omitempty"`
	Role    Role             `json:"role"`
	Result  Result           `json:"result"` // passed, failed, blocked or historical
	Signer  string           `json:"signer,omitempty"`
	Receipt *receipt.Receipt `json:"receipt,omitempty"` // nil if restricted
}

// Role says how much of an attempt counts.
type Role string

// The roles.
const (
	Current      Role = "current"       // at this source and artifact: all of it
	FailuresOnly Role = "failures-only" // the same source files under another commit, artifact or set-up: its failures
	History      Role = "history"       // another source: a number in the claim
)

// Waiver sets aside one failed case or check until the end of a day.
type Waiver struct {
	Name  string    `json:"name"`
	Why   string    `json:"why"`
	Owner string    `json:"owner"`
	Until time.Time `json:"until"`
}

// Holds reports whether a check is true in every leg of a gate.
func Holds(g *Gate, id string) bool {
	legs := map[string]bool{}
	for _, check := range g.Checks {
		if check.ID == id {
			if check.Outcome != True {
				return false
			}
			legs[check.Leg] = true
		}
	}
	return len(legs) == max(len(g.Legs), 1)
}
