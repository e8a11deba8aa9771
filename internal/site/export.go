package site

import (
	"io"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/internal/verify/archive"
	"github.com/dossier/dossier/templates"
)

// ExportOptions say what [Record.Export] writes.
type ExportOptions struct {
	// Public withholds the files that the campaign marks restricted. The evidence root stays.
	Public bool
}

// Export writes the record as one zip archive, which [Verify] and [Open] read in place. One record
// always gives the same bytes.
func (r *Record) Export(w io.Writer, o ExportOptions) error {
	paths, err := r.exported(o)
	if err != nil {
		return err
	}
	top := "record-" + strings.TrimPrefix(r.Verification.RecordDigest, "sha256:")[:12]
	return archive.Write(w, r.FS, top, paths, r.recorded.Built)
}

func (r *Record) exported(o ExportOptions) ([]string, error) {
	paths := r.pathsUnder("")
	if !o.Public {
		return paths, nil
	}
	restricted, err := r.restricted()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		_, withheld := slices.BinarySearch(restricted, path)
		return withheld
	}), nil
}

// restricted returns the files to withhold, sorted. It fails unless the campaign and record.json agree on
// them: to go by either alone could leak a file, or make an export that does not verify.
func (r *Record) restricted() ([]string, error) {
	recorded := slices.Sorted(slices.Values(r.recorded.Restricted))
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(path string) bool { _, found := slices.BinarySearch(all, path); return !found })
	}
	rules, err := verify.ReadCampaign(r.FS)
	if err != nil || !within(recorded, files.Withholdable(rules, r.payload)) {
		return nil, problem.New("%w: this version cannot confirm which files are restricted", verify.ErrNoPublicExport).At(r.path, 0).Hint("export it with %q, which wrote it", r.Verification.Generator)
	}
	if !within(slices.Concat(files.Restricted(rules, r.payload), r.Report.Restricted), recorded) {
		return nil, problem.New("%w: it leaves files open that this version restricts, such as the output beside a restricted file", verify.ErrNoPublicExport).At(r.path, 0).
			Hint("render it again with `dossier build %s -o NEW --key KEY`, and use that in its place", r.path)
	}
	return recorded, nil
}

// ExportPage writes the report as one HTML file. It is for reading, and cannot be verified.
func (r *Record) ExportPage(w io.Writer) error {
	if err := r.requireOneVerdict(); err != nil {
		return err
	}
	return templates.SingleFile(w, r.Report, r.FS)
}

// HasRestricted reports whether any file that the campaign marks restricted is present.
func (r *Record) HasRestricted() bool {
	// Only a restricted file can be withheld.
	return max(len(r.Report.Restricted), len(r.recorded.Restricted)) > len(r.Verification.Withheld)
}
