package scaffold

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/report"
)

// FromRecord writes campaign.yaml in dir from a record's evidence. It takes nothing from the record's
// own campaign, whose allowances are the supplier's.
func FromRecord(ctx context.Context, dir string, record *site.Record) (*Result, error) {
	// A record opens only files, and the survey lists folders.
	unpacked, err := os.MkdirTemp("", "dossier-init-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(unpacked) }()
	evidence := *record
	evidence.Files = slices.DeleteFunc(slices.Clone(record.Files), func(f report.File) bool { return !strings.HasPrefix(f.Path, report.EvidenceDir) })
	if err := evidence.CopyTo(ctx, unpacked, site.ExportOptions{}); err != nil {
		return nil, err
	}
	d := &draft{name: record.Report.Name}
	if err := d.fromEvidence(os.DirFS(filepath.Join(unpacked, report.EvidenceDir))); err != nil {
		return nil, err
	}
	return d.write(dir, "")
}
