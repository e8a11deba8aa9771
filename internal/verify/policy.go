package verify

import (
	"crypto"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify/quorum"
)

// Policy says what a record is checked against. It needs an anchor, or Unanchored, so the zero Policy
// is an error. Every anchor and every pin that is given must hold.
type Policy struct {
	// Anchors: what the verifier knows from somewhere other than the record.
	Keys    []crypto.PublicKey // each must have signed
	Trust   []*quorum.File     // each must be satisfied
	Records []string           // record digests
	Roots   []string           // evidence roots, which cover data/ only
	// Timestamps, if set, must have stamped the signature of each of Keys.
	Timestamps certificate.Root
	// Unanchored accepts a record that is merely consistent, which anyone could have made.
	Unanchored bool

	// Pins: what the record must be about.
	Campaign  string        // the path of a campaign file, or its digest
	Expect    []string      // identity values, as NAME=VALUE
	Artifacts []string      // the paths of files that must be among the artifact's digests
	MaxAge    time.Duration // 0 for any age

	// Rendered refuses a record whose pages this version cannot render again and compare.
	Rendered bool
	// Notices may withdraw the record. Nil means that none were looked for.
	Notices []*Notice

	// AllowWithheld accepts the absence of files that the campaign marks restricted.
	AllowWithheld bool
	// Now is the time against which age and expiry are told; zero for the present.
	Now time.Time
}

// Validate reports a policy that no record could be checked against.
func (p Policy) Validate() error {
	anchored := p.anchorsWholeRecord() || len(p.Roots) > 0
	switch {
	case !anchored && !p.Unanchored:
		return problem.New("no anchor: anyone can make a record that agrees with itself").
			Hint("pass --key NAME.pub (or --trust FILE, --record DIGEST or --root DIGEST); --unanchored checks consistency alone")
	case anchored && p.Unanchored:
		return problem.New("--unanchored contradicts the anchor that is also given").Hint("leave out --unanchored")
	case p.Timestamps != nil && len(p.Keys) == 0:
		return problem.New("--timestamp-root applies to the signatures of --key").Hint("add --key, or use trusted_root in the trust file")
	case p.MaxAge < 0:
		return problem.New("the greatest age is negative").Hint("give --max-age as in 30d or 36h")
	case p.MaxAge > 0 && !p.anchorsWholeRecord():
		return problem.New("--max-age needs an anchor that covers the time at which the record was built").
			Hint("add --key, --trust or --record")
	}
	if err := CheckSpelling(slices.Concat(p.Records, p.Roots)); err != nil {
		return err
	}
	for _, expected := range p.Expect {
		if name, value, _ := strings.Cut(expected, "="); name == "" || value == "" {
			return problem.New("--expect %q lacks a name or a value", expected).Hint("write it as NAME=VALUE, such as artifact.version=1.10")
		}
	}
	return nil
}

// anchorsWholeRecord reports whether an anchor covers more than data/.
func (p Policy) anchorsWholeRecord() bool {
	return len(p.Keys)+len(p.Trust)+len(p.Records) > 0
}

// CheckSpelling refuses what is not a SHA-256 digest.
func CheckSpelling(digests []string) error {
	for _, digest := range digests {
		if spellDigest(digest) == "" {
			return problem.New("%q is not a SHA-256 digest", digest).Hint("give sha256: and all 64 hex digits")
		}
	}
	return nil
}

var typedDigest = lazy.Regexp(`^(?:sha256:)?([0-9a-f]{64})$`)

// spellDigest returns the one spelling of a SHA-256 digest that someone typed, or "" if it is none.
func spellDigest(text string) string {
	match := typedDigest().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return ""
	}
	return "sha256:" + match[1]
}
