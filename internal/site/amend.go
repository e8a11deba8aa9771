package site

import (
	"context"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// Amend writes at out a record of the same release, judged again with new scans, VEX or renewed waivers
// from files, and with no other change. Of o it takes the time, the signer and Force. Reviews are of an
// evidence root, so the new record has none.
func (r *Record) Amend(ctx context.Context, out string, files []string, why string, o BuildOptions) (*Built, error) {
	why, err := r.checkReason(why)
	if err != nil {
		return nil, err
	}
	switch v := r.Verification; {
	case v.Withdrawn != nil:
		return nil, problem.New("it is withdrawn: %s", v.Withdrawn).At(r.path, 0).Hint("amend the record that replaces it, or build a new one")
	case v.JudgedResult == "":
		return nil, r.requireOneVerdict()
	case len(files) == 0:
		return nil, problem.New("there is nothing to amend it with").Hint("give a new scan, a VEX document or a file of renewed waivers")
	}
	// Other records may have come to name it, so it is never replaced by its amendment.
	if err := placement.Apart(out, append([]string{r.path}, files...)...); err != nil {
		return nil, err
	}
	b := &builder{BuildOptions: BuildOptions{At: o.At, Now: o.Now, Signer: o.Signer, Force: o.Force, DropSignatures: o.DropSignatures, Progress: o.Progress}, dir: r.path}
	if err := b.chooseTime(); err != nil {
		return nil, err
	}
	if built := r.Report.Built; b.At.Before(built) && !o.At.IsZero() {
		return nil, problem.New("--at is before the record was built, at %s", words.Instant(built)).Hint("give a later time, or leave it out")
	} else if b.At.Before(built) {
		b.At = built // another machine's clock, or an old SOURCE_DATE_EPOCH
	}
	if b.input, err = r.asInput(nil); err != nil {
		return nil, err
	}
	amendment := rules.Amendment{Amends: r.Verification.EvidenceRoot, Result: r.Verification.Result, Built: r.Report.Built.UTC(), Why: why}
	if err := b.input.Amend(len(r.Report.Amendments)+1, amendment, files, restrictsScans(r.Report)); err != nil {
		return nil, err
	}
	for _, path := range files {
		if err := checkNotAhead(path, b.At); err != nil {
			return nil, err
		}
	}
	b.Accept = func(judged *report.Record) error { return checkAmendment(judged, len(r.Report.Amendments)+1) }
	return b.save(ctx, out, true)
}

// restrictsScans reports whether the campaign restricts a file that a new scan or VEX may be the like of.
func restrictsScans(judged *report.Record) bool {
	return slices.ContainsFunc(judged.Gates, func(gate *record.Gate) bool {
		rules := judged.Campaign.Gate(gate.ID)
		likeScan := func(format string) bool {
			return rules.Vulnerabilities != nil || slices.Contains([]string{"sarif", "vulns", "vex", "intoto"}, format)
		}
		for _, file := range rules.Files { // an optional one may be absent
			if file.Value.Restricted && likeScan(file.Value.Format.Text) {
				return true
			}
		}
		return slices.ContainsFunc(gate.Files, func(file *record.GateFile) bool { return file.Restricted && likeScan(file.Format) })
	})
}

// checkAmendment refuses a file that has no place in an amendment. Signed, it would stay in every later one.
func checkAmendment(judged *report.Record, n int) error {
	for _, f := range judged.Findings {
		misplaced := slices.Contains([]finding.Code{finding.AmendmentInvalid, finding.IdentityMismatch, finding.IdentityUnobserved}, f.Code)
		if misplaced && strings.HasPrefix(f.File, rules.AmendmentFolder(n)) {
			return problem.New("%s", f.Message).Hint("%s", f.Fix)
		}
	}
	return nil
}
