// Package site makes and reads records on disk.
//
// [Check] judges an input folder, and [Build] writes its record. [Verify] holds a record against a
// [Policy]. docs/format.md specifies the record.
//
// Most errors, here and in the module's other packages, also say what to do next. Use errors.As with
// an interface{ Remedy() string } to get that text.
package site

import (
	"context"
	"time"

	"github.com/dossier/dossier/evidence/dsse"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
)

// BuildOptions are the choices of [Build] and [Check]. The zero value makes an unsigned record, now.
type BuildOptions struct {
	Set     map[string]string // identity values, which override those of release.yaml
	At      time.Time         // the time of the record; zero for that of the record given, or else the present
	Reviews []string          // the paths of signed reviews
	Roots   []string          // evidence roots that the record must have

	Signer dsse.Signer // nil leaves the record unsigned; Check ignores it
	Force  bool        // replace a record at the target; Check ignores it
	// DropSignatures lets Force replace a record that someone other than Signer has signed.
	DropSignatures bool

	// Progress, if set, is told often, and from several goroutines, how far the work has come.
	Progress func(Progress)
}

func (o BuildOptions) inner() site.BuildOptions {
	return site.BuildOptions{
		Set: o.Set, At: o.At, Reviews: o.Reviews, Roots: o.Roots,
		Signer: o.Signer, Force: o.Force, DropSignatures: o.DropSignatures, Progress: o.Progress,
	}
}

type (
	// Progress is how far a build has come.
	Progress = site.Progress
	// Built is a record that has been written, and its digest.
	Built = site.Built
	// Policy says what a record is checked against: anchors, such as Keys or Trust, and pins, such as Expect.
	// The zero Policy is an error.
	Policy = verify.Policy
	// Verification is what [Verify] found. Unless Authentic is true, only Problems can be relied on.
	Verification = verify.Verification
	// Signer is someone whose signature on a record holds.
	Signer = verify.Signer
)

// Check judges as [Build] would, and writes nothing.
func Check(ctx context.Context, dir string, o BuildOptions) (*report.Record, error) {
	return site.Check(ctx, dir, o.inner())
}

// Build writes the record of dir at out, whatever its verdict. dir is an input folder, or a draft
// record or its export, whose values, redactions and reviews are kept.
//
// The record appears whole or not at all. An error means that nothing was written.
func Build(ctx context.Context, dir, out string, o BuildOptions) (*Built, error) {
	return site.Build(ctx, dir, out, o.inner())
}

// Verify checks the record at path, a folder or an export, against a policy: it hashes every file,
// holds the anchors and pins, and judges and renders again. It makes no network call.
//
// A record that is not authentic is not an error; see Problems. An error means that the policy is
// unusable, or that path is no record or cannot be read.
func Verify(ctx context.Context, path string, policy Policy) (*Verification, error) {
	return site.Verify(ctx, path, policy)
}

// Record is an authentic record, open for reading. It is safe for concurrent use.
type Record struct {
	Report       *report.Record // the verdict, as this version judges it if it can
	Verification *Verification

	opened *site.Record
}

// Open verifies a record as [Verify] does. A record that is not authentic is an error; the verdict may still be any.
func Open(ctx context.Context, path string, policy Policy) (*Record, error) {
	opened, err := site.Open(ctx, path, policy)
	if err != nil {
		return nil, err
	}
	return &Record{opened.Report, opened.Verification, opened}, nil
}

// Close releases the record's archive, if it has one.
func (r *Record) Close() error { return r.opened.Close() }

// Compare says what changed between two records, going by the results that [Verify] gives them.
// It quotes nothing from a restricted file.
func Compare(before, after *Record) *diff.Diff { return site.Compare(before.opened, after.opened) }
