// Package rules is the judge's first stage: it reads the files of data/ that are not evidence.
package rules

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/strictjson"
	"github.com/dossier/dossier/internal/words"
)

// Rules is what must be shown, and of what.
type Rules struct {
	Campaign *campaign.Campaign
	Release  *campaign.Release
	Declared map[string]Declaration // identity values, by name
	Masking  secrets.Log
	History  *History // nil unless the files of attempts were left out
	Legs     []*Leg   // in the campaign's order

	Amendments      []Amendment // oldest first; Release and Masking have their changes
	OutdatedWaivers []string    // the gates whose waiver of the vulnerability rule an amendment has ended

	Own, NoExceptions bool // see [record.Input]
	OwnFiles          []string

	root certificate.Root // nil unless the campaign has one
}

// Declaration is an identity value that release.yaml or --set gives.
type Declaration struct {
	campaign.Spelling
	At record.Place
}

// History is the content of history.json, which stands in for the files of attempts at another source.
type History struct {
	Failed []string `json:"failed"` // the receipts of those that failed, as paths in the record
}

// Read parses and checks the rules. Its error is a fault in them, or in reading them.
func Read(in record.Input) (*Rules, error) {
	r := &Rules{Campaign: in.Campaign, Own: in.OwnRules, NoExceptions: in.NoExceptions, OwnFiles: in.OwnFiles}
	var err error
	if r.Campaign == nil {
		if r.Campaign, err = ReadCampaign(in.FS); err != nil {
			return nil, err
		}
	}
	if err := r.trust(in.ParseRoot); err != nil {
		return nil, err
	}
	for _, gate := range r.Campaign.Gates {
		if gate.Licenses != nil {
			if err := policy.CheckLicenses(gate.Licenses); err != nil {
				return nil, err
			}
		}
	}
	data, err := readIfListed(in, record.ReleasePath)
	if err != nil {
		return nil, err
	}
	if r.Release, err = campaign.ParseRelease(data, r.Campaign); err != nil {
		return nil, err
	}
	// An amendment may bring bad news of a claim that has ended.
	if until := r.Release.Claim.ValidUntil; until.Line > 0 && until.Time.Before(in.Built) && CountAmendments(in.Files) == 0 {
		return nil, problem.New("valid_until is %s, before the record is built (%s)", words.Day(until.Time), words.Day(in.Built)).
			At("release.yaml", until.Line).Hint("set a later day, or remove it")
	}
	var set map[string]string
	if err := cmp.Or(decodeIfListed(in, record.SetPath, &set), decodeIfListed(in, record.RedactionsPath, &r.Masking), decodeIfListed(in, record.HistoryPath, &r.History)); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.Campaign.ValidateSet(set), r.readAmendments(in)); err != nil {
		return nil, err
	}
	r.declare(set)
	r.listLegs()
	return r, nil
}

// ReadCampaign returns the campaign in a record's files.
func ReadCampaign(files fs.FS) (*campaign.Campaign, error) {
	content, err := fs.ReadFile(files, record.CampaignPath)
	if err != nil {
		return nil, err
	}
	return campaign.Parse(content)
}

// Listed finds a file of the input by its path.
func Listed(files []record.File, path string) (record.File, bool) {
	i, ok := slices.BinarySearchFunc(files, path, func(f record.File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return record.File{}, false
	}
	return files[i], true
}

func readIfListed(in record.Input, path string) ([]byte, error) {
	if _, ok := Listed(in.Files, path); !ok {
		return nil, nil
	}
	return fs.ReadFile(in.FS, path)
}

func decodeIfListed(in record.Input, path string, v any) error {
	data, err := readIfListed(in, path)
	if err != nil || data == nil {
		return err
	}
	if err := strictjson.Unmarshal(data, v); err != nil {
		return problem.New("%w", err).At(path, 0).Hint("build the record again from its input")
	}
	return nil
}

func (r *Rules) declare(set map[string]string) {
	r.Declared = map[string]Declaration{}
	for _, entry := range r.Release.Identity {
		value, _ := r.Campaign.Declare(entry.Name, entry.Value)
		r.Declared[entry.Name] = Declaration{value, record.InRelease(entry.Line)}
	}
	for name, text := range set {
		value, _ := r.Campaign.Declare(name, []string{text})
		r.Declared[name] = Declaration{value, record.Place{File: record.SetPath}}
	}
}

// Stated returns an identity value as a receipt states it.
func (r *Rules) Stated(by *receipt.Receipt, name string) (campaign.Spelling, bool) {
	kind, _ := r.Campaign.KindOf(name)
	text := strings.TrimSpace(by.Identity[name])
	return kind.Spell(text), text != ""
}

// Claimed reports whether the claim rests on a gate.
func (r *Rules) Claimed(gate string) bool {
	_, excluded := r.Release.Claim.Exclude.Get(gate)
	return !excluded
}
