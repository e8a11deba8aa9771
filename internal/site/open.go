package site

import (
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
)

// Record is an authentic record, open for reading. It is safe for concurrent use.
type Record struct {
	verify.Record

	path          string
	source        *verify.Source
	anchoredWhole bool // a signature or the record digest was checked
}

// Close releases the record's archive, if it has one.
func (r *Record) Close() error { return r.source.Close() }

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
