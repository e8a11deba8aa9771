package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// vexFiles is the VEX statements among a leg's files.
type vexFiles struct {
	judge      *judge
	statements []fact.VEXStatement
	own        int                          // the first so many are the leg's, and the rest other gates'
	origins    []*read.Source               // of each statement
	suppressed map[*read.Source]map[int]int // by scan
}

// gatherVEX also takes the bad news of gates that have no rule to judge it. Their good news clears nothing here.
func (j *judge) gatherVEX() *vexFiles {
	v := j.vexOf(j.Leg)
	v.own = len(v.statements)
	if j.Gate.Vulnerabilities == nil {
		return v
	}
	for _, leg := range j.Evidence.Legs {
		if leg.Gate.Vulnerabilities != nil || leg.Absent != "" {
			continue
		}
		other := j.vexOf(leg)
		for _, i := range slices.Concat(other.unlisted(nil)) {
			v.statements, v.origins = append(v.statements, other.statements[i]), append(v.origins, other.origins[i])
		}
	}
	return v
}

func (j *judge) vexOf(leg *read.Leg) *vexFiles {
	v := &vexFiles{judge: j, suppressed: map[*read.Source]map[int]int{}}
	for _, src := range leg.Live() {
		var statements []fact.VEXStatement
		switch facts := src.Facts().(type) {
		case *fact.VEX:
			statements = facts.Statements
		case *fact.SBOM:
			statements = facts.VEX
		}
		for _, statement := range statements {
			// A day allows for clocks and zones. A date beyond it would outrank every true retraction.
			if statement.Clears() && statement.Time.After(j.Identity.Newest.AddDate(0, 0, 1)) {
				statement.Time, statement.Issued = time.Time{}, time.Time{}
			}
			v.statements, v.origins = append(v.statements, statement), append(v.origins, src)
		}
	}
	return v
}

// on applies the statements to the artifact that some scans are of, or with none to that of the leg.
func (v *vexFiles) on(scans ...*read.Source) *policy.VEX {
	j := v.judge
	version, _ := j.Identity.Value(j.Leg, campaign.ArtifactVersion)
	artifact := policy.Artifact{Names: []string{j.Rules.Campaign.Name}, Version: version.Text}
	for _, src := range scans {
		artifact.Names = append(artifact.Names, scanOf(src).Subject.Name)
		// A scan that is tied to one thing is not cleared by a statement on another artifact or platform.
		if tied, ok := j.tiedDigests[src]; ok {
			artifact.Digests = append(artifact.Digests, tied...)
		} else {
			artifact.Digests = append(artifact.Digests, j.Identity.ArtifactDigests(j.Leg)...)
		}
	}
	if len(scans) == 0 {
		artifact.Digests = j.Identity.ArtifactDigests(j.Leg)
	}
	artifact.Digests = record.SortedSet(artifact.Digests)
	return policy.NewVEX(v.statements, artifact)
}

// unlisted returns the standing statements that the artifact is affected, and that it may be, which no scan shows.
func (v *vexFiles) unlisted(sources []*read.Source) (affected, open []int) {
	if len(v.statements) == 0 {
		return nil, nil
	}
	var scans []*fact.Scan
	for _, src := range sources {
		scans = append(scans, scanOf(src))
	}
	return v.on(sources...).Unlisted(scans)
}

func (v *vexFiles) stateOpen(open []int) {
	var listed []string
	for _, i := range open {
		if s := &v.statements[i]; i < v.own {
			listed = append(listed, v.origins[i].Quote(fmt.Sprintf("%s (%s)", s.Vulnerability, cmp.Or(s.Status, "an unknown status"))))
		}
	}
	if len(listed) > 0 {
		v.judge.notes.Gap(finding.GapVEXOpen, "%s: VEX statements that may be about this artifact leave these open: %s.", v.judge.Label(), words.List(record.SortedSet(listed), 50))
	}
}

// suppress applies the statements to a scan, and discloses what they set aside.
func (v *vexFiles) suppress(src *read.Source) map[int]int {
	if len(v.statements) == 0 {
		return nil
	}
	scan, statements := scanOf(src), v.on(src)
	suppressed := statements.Suppress(scan)
	v.suppressed[src] = suppressed
	for i, origin := range v.origins {
		if status, applied := v.statements[i].Status, v.judge.out.Statements; statements.Exact(i) && !slices.Contains(applied[origin], status) {
			applied[origin] = append(applied[origin], status)
		}
	}
	var listed []string
	for _, i := range slices.Sorted(maps.Keys(suppressed)) {
		found, statement, origin := scan.Findings[i], v.statements[suppressed[i]], v.origins[suppressed[i]]
		out := record.Suppressed{
			Finding: i, ID: src.Quote(found.ID), Package: src.Quote(found.Package),
			Status: statement.Status, Justification: origin.Quote(statement.Justification), By: origin.Place(statement.Line),
		}
		v.judge.shown[src].Suppressed = append(v.judge.shown[src].Suppressed, out)
		listed = append(listed, fmt.Sprintf("%s (%s)", out.ID, out.Status))
	}
	if len(listed) > 0 {
		v.judge.notes.Disclose(finding.DisclosedVEX, "%s: VEX statements set aside %s of %s: %s.", v.judge.Label(), words.Count(len(listed), "finding"), src.Name, words.List(slices.Compact(listed), 50))
	}
	return suppressed
}

// account marks the VEX files as read by the rule, and warns of those that can clear nothing.
func (v *vexFiles) account() {
	for _, src := range read.Holding[*fact.VEX](v.judge.Leg) {
		if v.judge.out.Read[src.Rule] = true; len(v.judge.out.Statements[src]) == 0 {
			v.judge.notes.Find(finding.VEXIgnored, src.Place(0), "%s has no statement that names this artifact by digest, so it suppresses nothing", src.Name).Warning()
		}
	}
}
