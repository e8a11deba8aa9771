package verify

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/report"
)

// Record is what a verification leaves. Unless the record is authentic, only Verification is set.
type Record struct {
	Verification *Verification
	// Report is the verdict as this version judges it. If the record could not be judged again
	// (Verification.JudgedResult is empty), it has no cases, files or campaign: it is Recorded for a
	// public export, and otherwise lacks the signer's claim too.
	Report   *report.Record
	Recorded *report.Record // record.json
	Payload  []report.File  // what the manifest lists, withheld or not
	Files    []report.File  // every file that is present, manifests and signatures too, sorted by path
	// FS opens each of Files, and no folder. Its files can seek, and never yield a byte other than
	// those that were verified: if one has changed since, Read fails.
	FS fs.FS
	// Campaign returns its rules, even if it could not be judged again.
	Campaign func() (*campaign.Campaign, error)
}

// File returns the file with exactly this path.
func (r *Record) File(path string) (report.File, bool) {
	i, found := slices.BinarySearchFunc(r.Files, path, func(f report.File, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return report.File{}, false
	}
	return r.Files[i], true
}

// HasRestricted reports whether any restricted file is present, by this version's reading of the campaign or by the record's own.
func (r *Record) HasRestricted() bool {
	return slices.ContainsFunc(slices.Concat(r.Report.Restricted, r.Recorded.Restricted), func(path string) bool {
		_, present := r.File(path)
		return present
	})
}

// ErrNoPublicExport is why a record of another version is not exported without its restricted files.
var ErrNoPublicExport = errors.New("it has no public export")

// PublicPaths returns the files that are not restricted. It fails unless the campaign and record.json agree on
// them: to go by either alone could leak a file, or make an export that does not verify. name is for messages.
func (r *Record) PublicPaths(name string) ([]string, error) {
	recorded := slices.Sorted(slices.Values(r.Recorded.Restricted))
	rules, err := r.Campaign()
	if err != nil || !allIn(files.Withholdable(rules, r.Payload), recorded) {
		return nil, problem.New("%w: this version cannot confirm which files are restricted", ErrNoPublicExport).At(name, 0).Hint("export it with %q, which wrote it", r.Verification.Generator)
	}
	if !allIn(recorded, slices.Concat(files.Restricted(rules, r.Payload), r.Report.Restricted)) {
		return nil, problem.New("%w: it leaves files open that this version restricts, such as the output beside a restricted file", ErrNoPublicExport).At(name, 0).
			Hint("render it again with `dossier build %s -o NEW --key KEY`, and use that in its place", name)
	}
	return slices.DeleteFunc(r.PathsUnder(""), func(path string) bool { return inSorted(recorded, path) }), nil
}

// PathsUnder returns the files in a folder, which ends in a slash, or all for "".
func (r *Record) PathsUnder(dir string) (paths []string) {
	for _, file := range r.Files {
		if strings.HasPrefix(file.Path, dir) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func inSorted(sorted []string, path string) bool {
	_, found := slices.BinarySearch(sorted, path)
	return found
}

func allIn(sorted, paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !inSorted(sorted, path) })
}
