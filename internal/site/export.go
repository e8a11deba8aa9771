package site

import (
	"io"
	"strings"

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
	return archive.Write(w, r.FS, top, paths, r.Recorded.Built)
}

func (r *Record) exported(o ExportOptions) ([]string, error) {
	if o.Public {
		return r.PublicPaths(r.path)
	}
	return r.PathsUnder(""), nil
}

// ExportPage writes the report as one HTML file. It is for reading, and cannot be verified.
func (r *Record) ExportPage(w io.Writer) error {
	if err := r.requireOneVerdict(); err != nil {
		return err
	}
	return templates.SingleFile(w, r.Report, r.FS)
}
