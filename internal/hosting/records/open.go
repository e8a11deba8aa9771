package records

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// OpenRecord is an open, authentic record. Whoever is given one releases it.
type OpenRecord struct {
	*site.Record
	Summary *Summary
	// Shown returns the record with the pages that may be shown, which are rendered when first needed.
	Shown func() (*site.Record, error)

	restricted    map[string]bool
	hasRestricted bool
	weight        int
	users         atomic.Int32
	release       func()
}

func newOpenRecord(name string, record *site.Record, release func()) *OpenRecord {
	r := &OpenRecord{Record: record, Summary: summarise(name, record), restricted: map[string]bool{}, weight: weigh(record), release: release}
	asRecorded := restrictedAsRecorded(record)
	r.Shown = sync.OnceValues(func() (*site.Record, error) { return shown(record, asRecorded) })
	for _, path := range slices.Concat(record.Report.Restricted, asRecorded) {
		_, present := r.File(path)
		r.restricted[path], r.hasRestricted = true, r.hasRestricted || present
	}
	r.Summary.Contents = contentsOf(record.Report, r.Summary.Digests, r.IsRestricted)
	r.users.Store(1)
	return r
}

func shown(record *site.Record, restricted []string) (*site.Record, error) {
	found := verify.Record{Verification: record.Verification, Report: record.Report, Recorded: &report.Record{Restricted: restricted}, Files: record.Files, FS: record.FS}
	view := *record
	var err error
	view.Files, view.FS, err = found.Shown()
	return &view, err
}

// restrictedAsRecorded honours another version's reading of the campaign as well as this one's.
func restrictedAsRecorded(record *site.Record) []string {
	var recorded struct{ Restricted []string }
	if !record.Verification.Rendered {
		content, _ := fs.ReadFile(record.FS, "record.json")
		_ = json.Unmarshal(content, &recorded) // this version's reading stands in any case
	}
	return recorded.Restricted
}

// weigh guesses the memory that an open record takes. What was parsed is about as large as its file.
func weigh(record *site.Record) int {
	weight := 64<<10 + 300*len(record.Files)
	for _, file := range record.Files {
		if !record.Verification.Rendered && verify.IsPage(file.Path) { // pages like these will be in memory
			weight += int(min(file.Size, maxOpenWeight))
		}
	}
	for _, gate := range record.Report.Gates {
		weight += 400 * len(gate.Cases)
		for _, file := range gate.Files {
			if i, found := indexOf(record.Files, file.Path); found && file.Facts != nil {
				weight += int(min(record.Files[i].Size, maxOpenWeight))
			}
		}
	}
	return weight
}

func indexOf(files []report.File, path string) (int, bool) {
	return slices.BinarySearchFunc(files, path, func(f report.File, path string) int { return strings.Compare(f.Path, path) })
}

// File returns the file with exactly this path.
func (r *OpenRecord) File(path string) (report.File, bool) {
	i, found := indexOf(r.Files, path)
	if !found {
		return report.File{}, false
	}
	return r.Files[i], true
}

// ShownFile is [OpenRecord.File] for a reader, and also returns where to open the file.
func (r *OpenRecord) ShownFile(path string) (file report.File, files fs.FS, present bool, err error) {
	record := r.Record
	if verify.IsPage(path) {
		if record, err = r.Shown(); err != nil {
			return file, nil, false, err
		}
	}
	if i, found := indexOf(record.Files, path); found {
		return record.Files[i], record.FS, true, nil
	}
	return file, nil, false, nil
}

// IsRestricted reports whether the campaign marks a file restricted.
func (r *OpenRecord) IsRestricted(path string) bool { return r.restricted[path] }

// HasRestricted reports whether any restricted file is present.
func (r *OpenRecord) HasRestricted() bool { return r.hasRestricted }

// Release gives the record back.
func (r *OpenRecord) Release() {
	if r.users.Add(-1) == 0 {
		_ = r.Close() // it was only read
		r.release()
	}
}
