package site

import (
	"io/fs"
	"strings"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// Record is an authentic record, open for reading. It is safe for concurrent use.
type Record struct {
	// Report is the verdict as this version judges it. If the record could not be judged again
	// (Verification.JudgedResult is empty), it is record.json, and has no cases, files or campaign.
	Report       *report.Record
	Verification *Verification
	// Files lists every file that is present, manifests and signatures too, sorted by path.
	Files []report.File
	// FS opens each of Files, and no folder. Its files can seek, and never yield a byte other than
	// those that were verified: if one has changed since, Read fails.
	FS fs.FS

	path     string
	source   *verify.Source
	recorded *report.Record // record.json
	payload  []report.File  // what the manifest lists, withheld or not

	anchoredWhole bool // a signature or the record digest was checked
}

// Close releases the record's archive, if it has one.
func (r *Record) Close() error { return r.source.Close() }

func (r *Record) pathsUnder(dir string) []string {
	var paths []string
	for _, file := range r.Files {
		if strings.HasPrefix(file.Path, dir) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// requireOneVerdict refuses a record of which this version cannot confirm the result.
func (r *Record) requireOneVerdict() error {
	switch v := r.Verification; {
	case len(v.Withheld) > 0:
		return problem.New("files are withheld, so it could not be judged again").At(r.path, 0).Hint("ask for the whole record")
	case v.JudgedResult == "":
		return problem.New("this version cannot judge it").At(r.path, 0).Hint("use %q, which wrote it", v.Generator)
	case v.JudgedResult != v.RecordedResult:
		return problem.New("%q recorded %s, and this version judges %s", v.Generator, v.RecordedResult, v.JudgedResult).At(r.path, 0).
			Hint("make it anew with `dossier build %s -o NEW`", r.path)
	}
	return nil
}
