package site

import (
	"context"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
)

const (
	summaryPredicateType    = "https://slsa.dev/verification_summary/v1"
	testResultPredicateType = "https://in-toto.io/attestation/test-result/v0.1"
)

// uriForm is RFC 3986's, less HOST:PORT/NAME and NAME:1.0, which are an image's name without a scheme.
var uriForm = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+-]*:(?:[A-Za-z/_~-]|%[0-9A-Fa-f]{2})(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*$`)

// AttestOptions say how [Record.Attest] restates a verdict.
type AttestOptions struct {
	Type string // "vsa" or "test-result"

	// For a verification summary; each has a default under urn:dossier:.
	ResourceURI string // what is being admitted, such as an image's repository
	VerifierID  string // who verified

	Now time.Time // zero for the present
}

// Attest returns a Sigstore bundle that restates the verdict about the record's artifact, for a
// deploy gate. Any result but passed is FAILED. It refuses a record that is illustrative or has
// expired, and one whose result this version does not confirm.
func (r *Record) Attest(ctx context.Context, signer dsse.Signer, o AttestOptions) ([]byte, error) {
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	if err := r.checkAttestable(o); err != nil {
		return nil, err
	}
	subjects := r.attestedSubjects()
	if len(subjects) == 0 {
		return nil, problem.New("the record has no artifact digest or clean commit for an attestation to be about").At(r.path, 0).
			Hint("add an artifact.NAME of kind digest to the campaign's identity, and build again")
	}
	var statement *dsse.Statement
	var err error
	if o.Type == "vsa" {
		statement, err = dsse.NewStatement(summaryPredicateType, r.summary(o), subjects...)
	} else {
		statement, err = dsse.NewStatement(testResultPredicateType, r.testResult(), subjects...)
	}
	if err != nil {
		return nil, err
	}
	return signer.Sign(ctx, statement)
}

func (r *Record) checkAttestable(o AttestOptions) error {
	if o.Type != "vsa" && o.Type != "test-result" {
		return problem.New("unknown attestation type %q", o.Type).Hint("pass --type vsa or --type test-result")
	}
	for _, uri := range []string{o.ResourceURI, o.VerifierID} {
		if uri != "" && o.Type != "vsa" {
			return problem.New("only a verification summary names a resource or a verifier").Hint("leave those flags out, or pass --type vsa")
		}
		if uri != "" && !uriForm().MatchString(uri) {
			return problem.New("%q is not a URI", uri).Hint("begin it with a scheme, as in oci://registry.example.com/widget or https://example.com/gate")
		}
	}
	if err := r.requireOneVerdict(); err != nil {
		return err
	}
	if r.Report.Illustrative || r.Recorded.Illustrative {
		return problem.New("the record is illustrative, and made-up evidence must admit nothing").At(r.path, 0).Hint("attest a record of real evidence")
	}
	if lapsed := r.Report.Lapsed(o.Now); len(lapsed) > 0 {
		return problem.New("the record has expired: %s", strings.Join(lapsed, "; ")).At(r.path, 0).Hint("renew the waiver with `dossier amend` (for a component, amend that and build the product again), or qualify the release again")
	}
	return nil
}

// attestedSubjects returns the artifact's digests that both verdicts have and the claim covers or, if
// there are none, the commit, provided that the source was not modified.
func (r *Record) attestedSubjects() []dsse.Subject {
	recorded := verify.ArtifactSubjects(r.Recorded)
	var subjects []dsse.Subject
	for _, value := range r.Report.ArtifactDigests() {
		subject := dsse.NewSubject(value.Name, value.Value)
		if verify.HasSubject(recorded, subject) && !verify.HasSubject(subjects, subject) && !verify.LeftOutOfClaim(r.Report, r.Report.Campaign, value) {
			subjects = append(subjects, subject)
		}
	}
	if len(subjects) > 0 {
		return subjects
	}
	for _, value := range r.Report.Identity {
		switch {
		case value.Name == "source.dirty" && value.Value == "true":
			return nil
		case value.Name == "source.commit" && value.Kind == campaign.Git && value.Value != "" && value.Gate == "":
			subjects = []dsse.Subject{dsse.NewSubject(value.Name, "gitCommit:"+value.Value)}
		}
	}
	return subjects
}
