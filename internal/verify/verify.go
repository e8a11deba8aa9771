// Package verify holds a record's files against anchors and pins, and judges and renders them again.
// It makes no network call and links no Sigstore client, so it builds for js/wasm. docs/format.md
// specifies what it checks.
package verify

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/report"
)

// verifier is one verification under way.
type verifier struct {
	*Verification
	policy    Policy
	parseRoot certificate.ParseRoot
	hashed    *hashedFiles
	campaign  func() (*campaign.Campaign, error) // parses it once

	tags, payload []report.File // what the two manifests list
	recorded      *report.Record
	judged        *report.Record // nil if it could not be judged again
	signatures    []signature
	reviews       []report.ReviewFile
}

// Run verifies a record. One that is not authentic is no error; see [Verification.Problems].
// parseRoot may be nil, and then a campaign with keyless signers is an error.
func Run(ctx context.Context, source *Source, policy Policy, parseRoot certificate.ParseRoot) (*Record, error) {
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	if policy.Now.IsZero() {
		policy.Now = time.Now()
	}
	v := &verifier{Verification: newVerification(), policy: policy, parseRoot: parseRoot}
	v.campaign = sync.OnceValues(func() (*campaign.Campaign, error) { return rules.ReadCampaign(v.hashed.fs) })
	v.Problems = append(v.Problems, source.problems...)
	if err := v.run(ctx, source); err != nil {
		return nil, err
	}
	if len(v.Problems) > 0 {
		refused := newVerification()
		refused.EvidenceRoot, refused.RecordDigest, refused.Problems = v.EvidenceRoot, v.RecordDigest, v.Problems
		refused.News = v.newsOf(source)
		return &Record{Verification: refused}, nil
	}
	v.conclude()
	verdict := v.verdict()
	if v.judged == nil && len(v.Withheld) == 0 {
		verdict = unjudged(v.recorded, v.Result)
	}
	return &Record{
		Verification: v.Verification, Report: verdict, Recorded: v.recorded,
		Payload: v.payload, Files: v.hashed.files, FS: v.hashed.checked(nil), Campaign: v.campaign,
	}, nil
}

func newVerification() *Verification {
	return &Verification{Signers: []Signer{}, Problems: []Problem{}, Withheld: []string{}, Lapsed: []string{}, Established: []string{}, NotEstablished: []string{}}
}

// run stops after the first step that finds a problem, because each relies on those before it. So
// no evidence is parsed until an anchor has vouched for it.
func (v *verifier) run(ctx context.Context, source *Source) error {
	steps := []func() error{
		func() error { return v.hashFiles(ctx, source) },
		v.checkFiles,
		v.readRecordJSON,
		v.checkWithheld,
		v.readSignatures,
		v.checkAnchors,
		func() error { return v.judgeAgain(ctx) },
		v.renderAgain,
		v.checkReviewers,
		v.checkPins,
		v.checkNotices,
	}
	for _, step := range steps {
		if len(v.Problems) > 0 {
			break
		}
		err := step()
		// The judge and the pages may make light of a file that they cannot read. Here it never is.
		if failure := v.hashed.failure(); failure != nil {
			v.Problems = nil // they follow from the failure
			return v.unreadable(failure.Path, failure)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) verdict() *report.Record {
	if v.judged != nil {
		return v.judged
	}
	return v.recorded
}

func (v *verifier) conclude() {
	v.Authentic, v.Anchored = true, !v.policy.Unanchored
	v.Lapsed = append(v.Lapsed, v.verdict().Lapsed(v.policy.Now)...)
	v.ValidUntil = validUntil(v.verdict())
	if v.recorded.Illustrative || v.verdict().Illustrative {
		v.notShown("Anything about a real release: the record says that its evidence is illustrative.")
	}
	v.notShown("That the gates were run honestly: a record shows what its evidence says, not how that came to be.")
}

// validUntil is the last moment at which nothing has lapsed, or nil if nothing ever does.
func validUntil(record *report.Record) *time.Time {
	end := record.Claim.ValidUntil
	for _, gate := range record.Gates {
		for _, waiver := range gate.Waivers {
			if !gate.Excluded && (end == nil || waiver.Until.Before(*end)) {
				end = &waiver.Until
			}
		}
	}
	return end
}

func (v *verifier) refuse(class Class, file, fix, format string, args ...any) {
	v.Problems = append(v.Problems, Problem{Class: class, File: file, Message: fmt.Sprintf(format, args...), Fix: fix})
}

func (v *verifier) shown(format string, args ...any) {
	v.Established = append(v.Established, fmt.Sprintf(format, args...))
}

func (v *verifier) notShown(format string, args ...any) {
	v.NotEstablished = append(v.NotEstablished, fmt.Sprintf(format, args...))
}
