package report_test

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"testing/fstest"
	"time"

	"github.com/dossier/dossier/evidence/bag"
	"github.com/dossier/dossier/report"
)

// Judge files that are in memory. For a folder, site.Check does this and masks secrets first.
func ExampleJudge() {
	files := fstest.MapFS{
		report.CampaignPath: {Data: []byte(`
dossier: 1
name: widget
gates:
  - id: unit
    files: {results: {path: unit.tap, format: tap}}
    require: {count: 3}
`)},
		report.EvidenceDir + "unit.tap": {Data: []byte("1..2\nok 1 - reads\nok 2 - writes\n")},
	}
	in := report.Input{FS: files, Built: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)}
	var manifest []bag.Entry
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data := files[path].Data
		in.Files = append(in.Files, report.File{Path: path, Size: int64(len(data)), Digest: bag.Digest(data)})
		manifest = append(manifest, bag.Entry{Path: path, Digest: bag.Digest(data)})
	}
	in.Root = bag.Digest(bag.Format(manifest))

	record, err := report.Judge(in)
	if err != nil {
		log.Fatal(err) // the campaign is at fault; bad evidence is a finding
	}
	fmt.Println(record.Result)
	for _, finding := range record.Findings {
		fmt.Println(finding.Severity, finding.Code)
	}
	// Output:
	// not_run
	// error case-missing
	// warning gate-unbound
}
