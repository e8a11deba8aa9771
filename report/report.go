// Package report is the judge: it turns a campaign, a release and evidence into a [Record].
//
// A verdict is a pure function of its [Input]. The judge reads no clock, network or environment,
// and writes nothing, so anyone who has a record's files can reach the same verdict.
package report

import (
	"io/fs"
	"time"

	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
)

// Input is everything that a verdict depends on. Paths are relative to the record; docs/format.md lists them.
type Input struct {
	FS        fs.FS  // opens each of Files
	Files     []File // every file under data/, sorted by path
	Root      string // the evidence root
	Built     time.Time
	Reviews   []ReviewFile // sorted by path
	Generator string
}

// Where a record keeps what is judged.
const (
	CampaignPath = record.CampaignPath
	EvidenceDir  = record.EvidenceDir
)

// Judge gives the verdict on in. Bad evidence gives a record that has not passed; an error means
// that the campaign or the release is at fault, or that a file could not be read.
//
// It verifies no certificate and no other record. For a campaign with a trusted_root or with
// components, use site.Check.
func Judge(in Input) (*Record, error) {
	return judge.Judge(record.Input{FS: in.FS, Files: in.Files, Root: in.Root, Built: in.Built, Reviews: in.Reviews, Generator: in.Generator})
}

type (
	// File is one file under data/.
	File = record.File
	// ReviewFile is a signed review as it stands under reviews/.
	ReviewFile = record.ReviewFile
	// Record is a verdict. Its parts are those of record.json.
	Record = record.Record
	// Gate is the verdict on one gate of the campaign.
	Gate = record.Gate
	// Finding is one thing that the judge found.
	Finding = record.Finding
	// Code names the rule behind a finding; docs/judging.md lists them.
	Code = record.Code
	// Result is what a record or a gate comes to.
	Result = record.Result
	// Severity says whether a finding bears on the result.
	Severity = record.Severity
)

// The results, from worst to best.
const (
	Failed     = record.Failed
	Blocked    = record.Blocked
	NotRun     = record.NotRun
	Historical = record.Historical
	Passed     = record.Passed
)

// The severities.
const (
	Error   = record.Error
	Warning = record.Warning
)
