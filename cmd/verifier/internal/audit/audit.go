// Package audit is what the page for the browser does between its inputs and package verify.
package audit

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// File is a small file that the reader chose.
type File struct {
	Name    string
	Content []byte
}

// Request is what the reader gave the page.
type Request struct {
	Name          string
	Export        io.ReaderAt
	Size          int64
	Anchors       []File // keys, trust files and the keys that those name
	Digest        string // the record digest or the evidence root
	Notices       []File
	AllowWithheld bool
	Now           time.Time // zero for the present
}

// Answer is what the page says.
type Answer struct {
	Result       string               `json:"result"`   // the record's result, not_authentic or error
	Accepted     bool                 `json:"accepted"` // the command would exit 0
	Headline     string               `json:"headline"`
	Notes        []string             `json:"notes"`
	Fix          string               `json:"fix"`
	Fingerprints []string             `json:"fingerprints"`
	Verification *verify.Verification `json:"verification"`
}

// Check verifies an export. It returns the record too, if that is authentic.
func Check(ctx context.Context, request Request) (Answer, *verify.Record) {
	policy := verify.Policy{AllowWithheld: request.AllowWithheld, Now: request.Now}
	if err := addAnchors(&policy, request.Anchors); err != nil {
		return Failure(err), nil
	}
	for _, file := range request.Notices {
		notice, err := verify.ParseNotice(file.Name, file.Content)
		if err != nil {
			return Failure(err), nil
		}
		policy.Notices = append(policy.Notices, notice)
	}
	if request.Digest != "" {
		policy.Records = []string{request.Digest}
	}
	source, err := verify.ReadArchive(request.Name, request.Export, request.Size)
	if err != nil {
		return Failure(err), nil
	}
	record, err := verify.Run(ctx, source, policy, nil)
	// Both digests look alike, and only the record can tell which one the reader has.
	if err == nil && request.Digest != "" && isDigest(request.Digest, record.Verification.EvidenceRoot) {
		policy.Records, policy.Roots = nil, policy.Records
		record, err = verify.Run(ctx, source, policy, nil)
	}
	if err != nil {
		return Failure(err), nil
	}
	answer := describe(record.Verification)
	answer.Fingerprints = fingerprints(policy)
	if !record.Verification.Authentic {
		return answer, nil
	}
	if record.Recorded.Illustrative || record.Report.Illustrative {
		answer.Notes = append(answer.Notes, "It is illustrative: its evidence is made up, and it qualifies no real release.")
	}
	return answer, record
}

func isDigest(typed, digest string) bool {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), "sha256:") == strings.TrimPrefix(digest, "sha256:")
}

// Failure is the answer when nothing could be checked.
func Failure(err error) Answer {
	return Answer{Result: "error", Headline: "The record could not be checked.", Notes: []string{err.Error()}, Fix: problem.FixOf(err)}
}

func describe(v *verify.Verification) Answer {
	if !v.Authentic {
		return refusal(v)
	}
	answer := Answer{Result: string(v.Result), Accepted: v.Admits(), Verification: v, Notes: v.Lapsed}
	switch {
	case v.Withdrawn != nil:
		answer.Headline = "The record is authentic, and it has been WITHDRAWN. Do not rely on it."
		answer.Notes = append(answer.Notes, fmt.Sprintf("Withdrawn by %s: %s", v.Withdrawn.Signer, v.Withdrawn))
	case v.Result != report.Passed:
		answer.Headline = fmt.Sprintf("The record is authentic, and it did not pass: its result is %s.", strings.ReplaceAll(string(v.Result), "_", " "))
	case len(v.Lapsed) > 0:
		answer.Headline = "The record is authentic. It passed when it was built, and has run out since."
	default:
		answer.Headline = "The record is authentic, and it passed."
	}
	switch {
	case len(v.Withheld) > 0:
		answer.Notes = append(answer.Notes, "Files are withheld, so its result and its pages are the signer's word.")
	case !v.Rendered:
		answer.Notes = append(answer.Notes, "Another version of dossier wrote it, so its own pages were not checked. Those shown here are rendered from its evidence.")
	}
	if v.JudgedResult != "" && v.JudgedResult != v.RecordedResult {
		answer.Notes = append(answer.Notes, fmt.Sprintf("It was recorded as %s, and is judged as %s now.", v.RecordedResult, v.JudgedResult))
	}
	return answer
}

func refusal(v *verify.Verification) Answer {
	const most = 100
	answer := Answer{Result: "not_authentic", Headline: "The record is NOT AUTHENTIC. Do not rely on it.", Fix: v.Problems[0].Fix, Verification: v}
	if v.Problems[0].Class == "withheld" {
		answer.Headline = "The record is refused: it is not the whole record."
		answer.Fix = "ask for the whole record, or accept a public export above, with a key or the record digest"
	}
	for _, p := range v.Problems[:min(len(v.Problems), most)] {
		answer.Notes = append(answer.Notes, p.String())
	}
	if more := len(v.Problems) - most; more > 0 {
		answer.Notes = append(answer.Notes, fmt.Sprintf("and %d more", more))
	}
	return answer
}
