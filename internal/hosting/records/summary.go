package records

import (
	"slices"
	"time"

	"github.com/dossier/dossier/internal/current"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// State is where a record stands with the viewer.
type State string

// The states. Records in the first four are authentic, and are served.
const (
	Published    State = "published"
	ReviewReady  State = "review_ready" // waits for the reviews that its campaign requires
	Superseded   State = "superseded"   // its evidence is also here with its reviews, or with an amendment
	Withdrawn    State = "withdrawn"
	NotAuthentic State = "not_authentic"
	Unavailable  State = "unavailable" // could not be read
	Verifying    State = "verifying"
)

const (
	maxProblems = 5
	maxLabel    = 200
	day         = 24 * time.Hour
)

// Summary is all that is kept of a record that is not open. It never changes. Of a record that is
// not authentic it holds only the name and the problems.
type Summary struct {
	Name      string `json:"name"`
	State     State  `json:"state"`
	Authentic bool   `json:"authentic"`

	Result       report.Result   `json:"result,omitempty"`
	Product      string          `json:"product,omitempty"`
	Title        string          `json:"title,omitempty"`
	Version      string          `json:"version,omitempty"`
	Built        time.Time       `json:"built,omitzero"`
	Commit       string          `json:"commit,omitempty"`
	Digests      []string        `json:"artifact_digests,omitempty"`
	EvidenceRoot string          `json:"evidence_root,omitempty"`
	RecordDigest string          `json:"record_digest,omitempty"`
	Amends       string          `json:"amends,omitempty"` // an evidence root
	Signers      []verify.Signer `json:"signers,omitempty"`

	Anchored     bool       `json:"anchored"`
	Rendered     bool       `json:"rendered"`
	Illustrative bool       `json:"illustrative,omitempty"`
	Lapsed       []string   `json:"lapsed,omitempty"`
	ValidUntil   *time.Time `json:"valid_until,omitempty"`
	Excluded     int        `json:"excluded_gates,omitempty"`
	Waivers      int        `json:"waivers,omitempty"`
	Withheld     int        `json:"withheld_files,omitempty"`

	Contents Contents `json:"-"`

	Problems []verify.Problem `json:"problems,omitempty"`
	// Cause is why it is unavailable. It names the server's own paths and hosts, so readers are not told.
	Cause error `json:"-"`
	// Unverified is what a refused record says of itself, if it may be bad news. Any of it may be missing or false.
	Unverified *current.Record `json:"-"`

	facts       *current.Record // of an authentic record
	noticeAbout string          // of a notice that cannot be checked, the evidence root
}

func summarise(name string, record *site.Record) *Summary {
	r, v := record.Report, record.Verification
	s := &Summary{
		Name: name, State: Published, Authentic: true,
		Result: v.Result, Product: r.Name, Title: plain.Cut(r.Title, maxLabel), Built: r.Built.UTC(),
		EvidenceRoot: v.EvidenceRoot, RecordDigest: v.RecordDigest, Signers: v.Signers,
		Anchored: v.Anchored, Rendered: v.Rendered, Illustrative: r.Illustrative, Lapsed: v.Lapsed, Withheld: len(v.Withheld),
	}
	s.facts = current.Of(name, r, v)
	s.Version, s.Commit, s.Digests, s.ValidUntil = s.facts.Version, s.facts.Commit, s.facts.Artifacts, v.ValidUntil
	if len(s.facts.Lineage) > 1 {
		s.Amends = s.facts.Lineage[1]
	}
	for _, gate := range r.Gates {
		s.Waivers += len(gate.Waivers)
		if gate.Excluded {
			s.Excluded++
		}
	}
	if s.facts.Draft {
		s.State = ReviewReady
	}
	return s
}

func refused(name string, v *verify.Verification) *Summary {
	problems := slices.Clone(v.Problems[:min(len(v.Problems), maxProblems)])
	return &Summary{Name: name, State: NotAuthentic, Problems: problems, Unverified: current.OfRefused(name, v)}
}

func unavailable(name string, cause error) *Summary {
	return &Summary{Name: name, State: Unavailable, Cause: cause, Problems: []verify.Problem{{
		Class: "unavailable", Message: "it could not be read", Fix: "the viewer's log gives the cause; it will try again",
	}}}
}

// nextChange returns the first moment after now at which the passing of time alone may change a
// verification, and at the latest a day from now.
func nextChange(r *report.Record, policy verify.Policy, now time.Time) time.Time {
	var moments []time.Time
	if until := r.Claim.ValidUntil; until != nil {
		moments = append(moments, *until, until.Add(day))
	}
	for _, gate := range r.Gates {
		for _, waiver := range gate.Waivers {
			moments = append(moments, waiver.Until, waiver.Until.Add(day))
		}
	}
	if policy.MaxAge > 0 {
		moments = append(moments, r.Built.Add(policy.MaxAge))
	}
	return earliest(moments, policy, now, day)
}

// earliest returns the first of moments and the policy's own bounds that is after now, and at most limit after it.
func earliest(moments []time.Time, policy verify.Policy, now time.Time, limit time.Duration) time.Time {
	for _, file := range policy.Trust {
		moments = append(moments, file.Bounds()...)
	}
	next := now.Add(limit)
	for _, moment := range moments {
		if moment = moment.Add(time.Second); moment.After(now) && moment.Before(next) {
			next = moment
		}
	}
	return next
}
