package record

import (
	"io/fs"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/certificate"
)

// Where a record keeps what is judged.
const (
	CampaignPath   = "data/campaign.yaml"
	ReleasePath    = "data/release.yaml"    // optional
	SetPath        = "data/set.json"        // optional: the --set values, an object of strings
	RedactionsPath = "data/redactions.json" // optional
	HistoryPath    = "data/history.json"    // optional: stands in for the files of attempts that are history
	EvidenceDir    = "data/evidence/"
)

// Input is everything that a verdict depends on. Paths are relative to the record.
type Input struct {
	FS        fs.FS  // opens each of Files
	Files     []File // every file under data/, sorted by path
	Root      string // the evidence root
	Built     time.Time
	Reviews   []ReviewFile // sorted by path
	Generator string
	// Campaign may hold what CampaignPath parses to, which spares compiling its checks again. The judge only reads it.
	Campaign *campaign.Campaign
	// OwnRules says that the rules are a reader's, and not those under which the record was amended.
	OwnRules bool
	// OwnFiles has the sorted paths of the evidence that such a reader added, which no amendment replaces.
	OwnFiles []string
	// NoExceptions says that they count neither an amendment's VEX nor a component's waivers and exclusions.
	NoExceptions bool
	// EarlierLimits says that another version built the record, so that a file may be as large as any version has allowed.
	EarlierLimits bool
	// Restricted has the sorted paths of files that are restricted whatever the rules say, as a supplier's are.
	Restricted []string
	// ParseRoot reads a campaign's trusted_root. Package site sets it; without it, such a campaign is an error.
	ParseRoot certificate.ParseRoot
	// Verify verifies a file of format record. Package site sets it; without it, such a file is invalid.
	Verify func(Nested) Verified
}

// File is one file under data/.
type File struct {
	Path   string
	Size   int64
	Digest string // "sha256:" and hex
	// PlainLog spares the judge from opening a file that no gate names: whoever hashed it saw that it is
	// no document and reports no failure. The verdict is the same if it is never set.
	PlainLog bool
}

// ReviewFile is a signed review as it stands under reviews/.
type ReviewFile struct {
	Path   string
	Bundle []byte
}

// A review is a signed statement of type ReviewPredicateType. Its one subject is named
// ReviewSubject and has the evidence root as its digest; its predicate is a [Decision].
const (
	ReviewPredicateType = "urn:dossier:review:v1"
	ReviewSubject       = "evidence-root"
)

// Decision is what a reviewer signs.
type Decision struct {
	Decision  string    `json:"decision"` // accept or reject
	Time      time.Time `json:"time"`
	Notes     string    `json:"notes,omitempty"`
	Confirmed []string  `json:"confirmed,omitempty"` // the Text of each checklist item confirmed
}

// The decisions of a review.
const (
	Accept = "accept"
	Reject = "reject"
)

// InCampaign returns a line of campaign.yaml.
func InCampaign(line int) Place { return Place{CampaignPath, line} }

// InRelease returns a line of release.yaml.
func InRelease(line int) Place { return Place{ReleasePath, line} }

// Shown returns a path of the record as the campaign would write it.
func Shown(path string) string {
	if name, ok := strings.CutPrefix(path, EvidenceDir); ok {
		return name
	}
	return strings.TrimPrefix(path, "data/")
}
