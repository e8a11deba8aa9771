package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/secrets"
)

// Amendment is the content of data/amendments/N.json. Its scans and VEX are under [AmendmentFolder].
type Amendment struct {
	Amends     string              `json:"amends"` // the evidence root before it
	Result     record.Result       `json:"result"` // of that record
	Built      time.Time           `json:"built"`  // likewise
	Why        string              `json:"why"`
	Renewed    []Renewal           `json:"renewed"`
	Redactions []secrets.Redaction `json:"redactions"` // in its own files
}

// Renewal gives a waiver of the release new terms.
type Renewal struct {
	Gate string `json:"gate"`
	record.Waiver
}

// Apply gives the release's waiver these terms, and reports whether it has one.
func (r Renewal) Apply(release *campaign.Release) bool {
	waivers, _ := release.Waived.Get(r.Gate)
	waiver, ok := waivers.Get(r.Name)
	if ok {
		waiver.Why, waiver.Owner, waiver.Until.Time = campaign.Reason(r.Why), campaign.Reason(r.Owner), r.Until
	}
	return ok
}

// AmendmentPath is where the nth amendment is stated, counting from 1.
func AmendmentPath(n int) string { return fmt.Sprintf("data/amendments/%d.json", n) }

// AmendmentFolder holds the files of the nth amendment. Those in [RestrictedFolder] under it are restricted.
func AmendmentFolder(n int) string { return fmt.Sprintf("%samendment-%d/", record.EvidenceDir, n) }

// RestrictedFolder lets an amendment's files be told as restricted by their names alone.
const RestrictedFolder = "restricted/"

// CountAmendments goes by the names of the files.
func CountAmendments(files []record.File) (n int) {
	for ; ; n++ {
		if _, ok := Listed(files, AmendmentPath(n+1)); !ok {
			return n
		}
	}
}

// readAmendments also shows that they changed nothing else: without each, the files have the root that it amends.
func (r *Rules) readAmendments(in record.Input) error {
	r.Amendments = make([]Amendment, CountAmendments(in.Files))
	if len(r.Amendments) == 0 {
		return nil
	}
	var entries []bag.Entry
	for _, f := range in.Files {
		entries = append(entries, bag.Entry{Path: f.Path, Digest: f.Digest})
	}
	hasFiles := make([]bool, len(r.Amendments))
	for i := range slices.Backward(r.Amendments) {
		path, before := AmendmentPath(i+1), len(entries)
		if err := decodeIfListed(in, path, &r.Amendments[i]); err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e bag.Entry) bool { return e.Path == path || strings.HasPrefix(e.Path, AmendmentFolder(i+1)) })
		if hasFiles[i] = len(entries) < before-1; !in.OwnRules && bag.Digest(bag.Format(entries)) != r.Amendments[i].Amends {
			return problem.New("the other files are not those of the record that it amends").At(path, 0).Hint("make the amendment again with `dossier amend`")
		}
	}
	// A waiver of the vulnerability rule was given for the findings of its day.
	outdated := map[string]bool{}
	for i, amendment := range r.Amendments {
		for _, gate := range r.Release.Waived {
			outdated[gate.Name] = outdated[gate.Name] || hasFiles[i]
		}
		for _, renewal := range amendment.Renewed {
			if !renewal.Apply(r.Release) && !in.OwnRules {
				return problem.New("the release has no waiver of %q in gate %s, and an amendment only renews", renewal.Name, renewal.Gate).
					Hint("to accept another failure, build a new record from the input folder")
			}
			outdated[renewal.Gate] = outdated[renewal.Gate] && renewal.Name != campaign.VulnerabilitiesCheck
		}
		r.Masking.Redactions = append(r.Masking.Redactions, amendment.Redactions...)
	}
	for i, gate := range r.Release.Waived {
		if _, waived := gate.Value.Get(campaign.VulnerabilitiesCheck); waived && outdated[gate.Name] {
			r.OutdatedWaivers = append(r.OutdatedWaivers, gate.Name)
			r.Release.Waived[i].Value = slices.DeleteFunc(gate.Value, func(w campaign.Entry[*campaign.Waiver]) bool { return w.Name == campaign.VulnerabilitiesCheck })
		}
	}
	return nil
}
