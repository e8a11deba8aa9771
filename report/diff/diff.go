// Package diff says what changed between two records, and whether that is a regression: a worse
// result, a vanished case, a new waiver, exclusion, suppression or retained file, or a rule that may now accept more.
package diff

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
)

// Diff is what changed. In each list the regressions come first.
type Diff struct {
	Old Side `json:"old"`
	New Side `json:"new"`
	// Regressions counts the changes that are one.
	Regressions int `json:"regressions"`

	Results      []Change `json:"results"` // of the record, its gates and their legs
	Rules        []Change `json:"rules"`
	Cases        []Change `json:"cases"`
	Checks       []Change `json:"checks"`
	Coverage     []Change `json:"coverage"` // of the matrix, and of code
	Requirements []Change `json:"requirements,omitempty"`
	Claim        []Change `json:"claim"` // its words, exclusions, waivers and suppressed findings
	Identity     []Change `json:"identity"`
	Findings     []Change `json:"findings"` // of scans
	Packages     []Change `json:"packages"`

	// Notes say what could not be compared.
	Notes []string `json:"notes"`
}

// Side is one of the two records.
type Side struct {
	Name         string        `json:"name"`
	Version      string        `json:"version,omitempty"`
	Result       record.Result `json:"result"`
	EvidenceRoot string        `json:"evidence_root"`
	Built        time.Time     `json:"built"`
	Illustrative bool          `json:"illustrative"`
}

// Change is one difference. Old is empty for what was added, and New for what was removed.
type Change struct {
	Gate       string `json:"gate,omitempty"`
	Leg        string `json:"leg,omitempty"`
	Name       string `json:"name"`
	Kind       Kind   `json:"kind"`
	Old        string `json:"old"`
	New        string `json:"new"`
	Regression bool   `json:"regression"`
	// Why is the release's reason for a case that it removed on purpose, or for a waiver.
	Why string `json:"why,omitempty"`
}

// Kind says on which sides a thing is.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// Where returns the change's gate with its leg, as GATE or GATE/LEG; "" if it has none.
func (c Change) Where() string { return strings.TrimSuffix(c.Gate+"/"+c.Leg, "/") }

// Compare returns what changed from before to after.
func Compare(before, after *record.Record) *Diff {
	d := &Diff{Old: sideOf(before), New: sideOf(after), Notes: []string{}}
	d.Results = compare(results(before), results(after), worseResult)
	removed := newRemovals(after)
	d.Cases = d.compareCases(before, after, removed)
	d.Rules = d.compareRules(before, after, removed)
	d.Checks = compareChecks(before, after)
	d.Coverage = compare(coverage(before), coverage(after), lostCoverage)
	d.Requirements = compareRequirements(before, after)
	d.Claim = compareClaims(before, after)
	d.Identity = compare(identity(before), identity(after), nil)
	d.Findings, d.Packages = []Change{}, []Change{}
	if len(before.Files) > 0 && len(after.Files) > 0 {
		d.Coverage = append(d.Coverage, compare(codeCoverage(before), codeCoverage(after), nil)...)
		d.Findings = compare(findings(before), findings(after), nil)
		d.Packages = compare(packages(before), packages(after), nil)
	} else {
		d.Notes = append(d.Notes, "Packages, scan findings and code coverage were not compared: a record's evidence is not all there.")
	}
	for _, changes := range [][]Change{d.Results, d.Rules, d.Cases, d.Checks, d.Coverage, d.Requirements, d.Claim, d.Identity, d.Findings, d.Packages} {
		slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.urgency(), b.urgency()) })
		for _, change := range changes {
			if change.Regression {
				d.Regressions++
			}
		}
	}
	return d
}

func (c Change) urgency() int {
	switch {
	case c.Regression:
		return 0
	case c.Kind != Added:
		return 1
	}
	return 2
}

func sideOf(r *record.Record) Side {
	side := Side{Name: r.Name, Result: r.Result, EvidenceRoot: r.EvidenceRoot, Built: r.Built, Illustrative: r.Illustrative}
	if i := slices.IndexFunc(r.Identity, func(v record.Value) bool { return v.Name == "artifact.version" }); i >= 0 {
		side.Version = r.Identity[i].Value
	}
	return side
}
