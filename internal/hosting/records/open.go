package records

import (
	"io/fs"
	"slices"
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

	restricted map[string]bool
	weight     int
	users      atomic.Int32
	release    func()
}

func newOpenRecord(name string, record *site.Record, release func()) *OpenRecord {
	r := &OpenRecord{Record: record, Summary: summarise(name, record), restricted: map[string]bool{}, weight: weigh(record), release: release}
	r.Shown = sync.OnceValues(func() (_ *site.Record, err error) {
		shown := *record
		shown.Files, shown.FS, err = record.Shown()
		return &shown, err
	})
	// Another version's reading of the campaign is honoured as well as this one's.
	for _, path := range slices.Concat(record.Report.Restricted, record.Recorded.Restricted) {
		r.restricted[path] = true
	}
	r.Summary.Contents = contentsOf(record.Report, r.Summary.Digests, r.IsRestricted)
	r.users.Store(1)
	return r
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
			if stored, found := record.File(file.Path); found && file.Facts != nil {
				weight += int(min(stored.Size, maxOpenWeight))
			}
		}
	}
	return weight
}

// ShownFile is File for a reader, and also returns where to open the file.
func (r *OpenRecord) ShownFile(path string) (file report.File, files fs.FS, present bool, err error) {
	record := r.Record
	if verify.IsPage(path) {
		if record, err = r.Shown(); err != nil {
			return file, nil, false, err
		}
	}
	file, present = record.File(path)
	return file, record.FS, present, nil
}

// IsRestricted reports whether the campaign marks a file restricted.
func (r *OpenRecord) IsRestricted(path string) bool { return r.restricted[path] }

// Release gives the record back.
func (r *OpenRecord) Release() {
	if r.users.Add(-1) == 0 {
		_ = r.Close() // it was only read
		r.release()
	}
}
