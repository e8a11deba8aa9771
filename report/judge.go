// Package report is the judge: it turns a campaign, a release and evidence into a [Record].
//
// A verdict is a pure function of its [Input]. The judge reads no clock, network or environment,
// and writes nothing, so anyone who has a record's files can reach the same verdict.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/strictjson"
	"github.com/dossier/dossier/report/campaign"
)

// judge holds one judgement while it is made.
type judge struct {
	in       Input
	campaign *campaign.Campaign
	release  *campaign.Release
	declared map[string]declaration
	masking  secrets.Log

	store    *store
	attempts []*attempt // oldest first
	units    []*unit    // in the campaign's order
	readings map[readingKey]*reading

	sightings     map[valueKey][]sighting
	values        map[valueKey]campaign.Spelling
	newest        time.Time // the later of the time built and the newest evidence
	privateValues bool      // a value comes from restricted files alone

	record      *Record
	catalogued  bool // the coverage catalogue was read
	findings    []*finding
	gaps        []Statement
	disclosures []Statement
	guesses     int
	ioErr       error // the first file that could not be opened; it voids the verdict
}

// Judge gives the verdict on in. Bad evidence gives a record that has not passed; an error means
// that the campaign or the release is at fault, or that a file could not be read.
func Judge(in Input) (*Record, error) {
	j, err := prepare(in)
	if err != nil {
		return nil, err
	}
	for _, u := range j.running() {
		u.checkTies()
		u.judgeCases()
		u.checkRequirements()
		u.checkRunInterval()
		u.judgeAttempts()
		u.evaluateChecks()
		u.applyPolicies()
		u.requireOnePass()
	}
	j.readCatalogue()
	for _, u := range j.running() {
		u.checkSigners() // last, when it is known which logs were read
	}
	j.checkReuse()
	j.checkChecksums()
	j.reportSecrets()
	j.findStrays()
	j.reviewWaivers()
	j.checkCleanup()
	if j.ioErr != nil {
		return nil, j.ioErr
	}

	j.settleGates()
	j.checkIdentitySet()
	j.countReviews()
	j.fillCoverage()
	j.listInventories()
	j.checkWording()
	j.settleRecord()
	j.writeClaim()
	j.writeChecklist()
	return j.record, nil
}

// prepare reads everything that expressions can see.
func prepare(in Input) (*judge, error) {
	in.Built = in.Built.UTC()
	j := &judge{
		in: in, newest: in.Built,
		readings: map[readingKey]*reading{}, sightings: map[valueKey][]sighting{}, values: map[valueKey]campaign.Spelling{},
	}
	if err := j.configure(); err != nil {
		return nil, err
	}
	j.store = newStore(in.Files, j.masking)
	j.record = j.newRecord()
	j.makeUnits()
	if err := j.setAside(); err != nil {
		return nil, err
	}
	j.readLedger()
	j.markHistory()
	for _, u := range j.units {
		u.bindFiles()
	}
	j.readAhead()
	for _, u := range j.units {
		if u.current {
			u.openFiles()
			u.gatherCases()
			u.observeIdentity()
		} else {
			u.explainAbsence()
		}
	}
	j.resolveIdentity()
	return j, j.ioErr
}

// configure reads the files of data/ that are not evidence.
func (j *judge) configure() error {
	data, err := fs.ReadFile(j.in.FS, CampaignPath)
	if err != nil {
		return err
	}
	if j.campaign, err = campaign.Parse(data); err != nil {
		return err
	}
	for _, gate := range j.campaign.Gates {
		if gate.Licenses != nil {
			if err := policy.CheckLicenses(gate.Licenses); err != nil {
				return err
			}
		}
	}
	if data, err = j.readIfListed(ReleasePath); err != nil {
		return err
	}
	if j.release, err = campaign.ParseRelease(data, j.campaign); err != nil {
		return err
	}
	if until := j.release.Claim.ValidUntil; until.Line > 0 && until.Time.Before(j.in.Built) {
		return problem.New("valid_until is %s, before the record is built (%s)", day(until.Time), day(j.in.Built)).
			At("release.yaml", until.Line).Hint("set a later day, or remove it")
	}
	var set map[string]string
	if err := j.decodeIfListed(SetPath, &set); err != nil {
		return err
	}
	if err := ValidateSet(j.campaign, set); err != nil {
		return err
	}
	j.declare(set)
	return j.decodeIfListed(RedactionsPath, &j.masking)
}

func (j *judge) listed(path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(j.in.Files, path, comparePath)
	if !ok {
		return File{}, false
	}
	return j.in.Files[i], true
}

func (j *judge) readIfListed(path string) ([]byte, error) {
	if _, ok := j.listed(path); !ok {
		return nil, nil
	}
	return fs.ReadFile(j.in.FS, path)
}

func (j *judge) decodeIfListed(path string, v any) error {
	data, err := j.readIfListed(path)
	if err != nil || data == nil {
		return err
	}
	if err := strictjson.Unmarshal(data, v); err != nil {
		return problem.New("%w", err).At(path, 0).Hint("build the record again from its input")
	}
	return nil
}

// ValidateSet checks values that are declared on the command line against their campaign.
func ValidateSet(c *campaign.Campaign, set map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if _, err := c.Declare(name, []string{set[name]}); err != nil {
			return fmt.Errorf("--set: %w", err)
		}
	}
	return nil
}

func (j *judge) newRecord() *Record {
	rules, _ := j.listed(CampaignPath)
	return &Record{
		Format: Format, Generator: j.in.Generator, Name: j.campaign.Name, Title: j.campaign.Title,
		EvidenceRoot: j.in.Root, CampaignDigest: rules.Digest, Built: j.in.Built, Illustrative: j.release.Illustrative,
		Identity: []Value{}, Coverage: Coverage{Rows: []Row{}}, Findings: []Finding{}, Inventories: []Inventory{}, Kept: []Kept{},
		Restricted: j.store.restrict(j.campaign), Redactions: orEmpty(j.masking.Redactions), Unscanned: orEmpty(j.masking.Unscanned),
		ReviewsRequired: j.campaign.Review.Required, Reviews: []Review{},
		Files: j.in.Files, Campaign: j.campaign,
	}
}

// JSON returns the content of record.json.
func (r *Record) JSON() ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(r)
	return b.Bytes(), err
}

// orEmpty keeps a list in record.json from being null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return orEmpty(slices.Compact(items))
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
