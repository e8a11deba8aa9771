// Package report is the judge: it turns a campaign, a release and evidence into a [Record].
//
// A verdict is a pure function of its [Input]. The judge reads no clock, network or environment,
// and writes nothing, so anyone who has a record's files can reach the same verdict.
package report

import (
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
)

// Judge gives the verdict on in. Bad evidence gives a record that has not passed; an error means
// that the campaign or the release is at fault, or that a file could not be read.
func Judge(in Input) (*Record, error) { return judge.Judge(in) }

// What [Judge] takes and gives. The parts of a Record are those of record.json.
//
//nolint:revive // the comment is of the group
type (
	Attempt        = record.Attempt
	Case           = record.Case
	Check          = record.Check
	ChecklistItem  = record.ChecklistItem
	Claim          = record.Claim
	Code           = record.Code
	Cover          = record.Cover
	Coverage       = record.Coverage
	Decision       = record.Decision
	EarlierFailure = record.EarlierFailure
	File           = record.File
	Finding        = record.Finding
	Gate           = record.Gate
	GateFile       = record.GateFile
	Input          = record.Input
	Inventory      = record.Inventory
	Kept           = record.Kept
	Leg            = record.Leg
	Observation    = record.Observation
	Outcome        = record.Outcome
	Phrase         = record.Phrase
	Place          = record.Place
	Record         = record.Record
	Result         = record.Result
	Review         = record.Review
	ReviewFile     = record.ReviewFile
	Role           = record.Role
	Row            = record.Row
	RowDecision    = record.RowDecision
	Severity       = record.Severity
	Statement      = record.Statement
	SupplyDecision = record.SupplyDecision
	Suppressed     = record.Suppressed
	Tie            = record.Tie
	Value          = record.Value
	Waiver         = record.Waiver
)

// The results, from worst to best.
const (
	Failed     = record.Failed
	Blocked    = record.Blocked
	NotRun     = record.NotRun
	Historical = record.Historical
	Passed     = record.Passed
)

// Where a record keeps what is judged.
const (
	CampaignPath   = record.CampaignPath
	ReleasePath    = record.ReleasePath
	SetPath        = record.SetPath
	RedactionsPath = record.RedactionsPath
	HistoryPath    = record.HistoryPath
	EvidenceDir    = record.EvidenceDir
)

// The outcomes of a check, and the severities.
const (
	True         = record.True
	False        = record.False
	Errored      = record.Errored
	NotEvaluated = record.NotEvaluated
	Error        = record.Error
	Warning      = record.Warning
)

// The identifiers of a record and of a review.
const (
	Format              = record.Format
	ReviewPredicateType = record.ReviewPredicateType
	ReviewSubject       = record.ReviewSubject
)
