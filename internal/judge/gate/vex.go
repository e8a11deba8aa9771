package gate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dossier/dossier/evidence/fact"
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
	origins    []*read.Source // of each statement
	applied    map[*read.Source]bool
}

func (j *judge) gatherVEX() *vexFiles {
	v := &vexFiles{judge: j, applied: map[*read.Source]bool{}}
	for _, src := range j.Live() {
		var statements []fact.VEXStatement
		switch facts := src.Facts().(type) {
		case *fact.VEX:
			statements = facts.Statements
		case *fact.SBOM:
			statements = facts.VEX
		}
		for _, statement := range statements {
			v.statements, v.origins = append(v.statements, statement), append(v.origins, src)
		}
	}
	return v
}

// artifactDigests returns every digest by which a statement can name the artifact that a scan is of.
func (j *judge) artifactDigests(scan *read.Source) []string {
	// The scan is of one image, so a statement on another artifact or platform says nothing of it.
	if tie := j.shown[scan].Describes; tie != nil && tie.Answer == byLayersOnly {
		return j.imageDigests[scan]
	} else if tie != nil && tie.Answer == string(fact.ThisImage) {
		return record.SortedSet(slices.Concat(j.imageDigests[scan], subjectOf(scan.Parsed.Facts).Digests))
	}
	var digests []string
	for _, value := range record.ArtifactDigests(j.Identity.Values) {
		if value.Gate == "" || value.Gate == j.Gate.ID && value.Leg == j.Name {
			digests = append(digests, value.Value)
		}
	}
	declared, all := fact.Subject{Digests: slices.Clone(digests)}, j.Identity.Images
	for _, images := range all {
		if tie := fact.Describes(declared, images, all...); tie.Answer == fact.ThisImage {
			digests = append(digests, tie.Digests...)
		}
	}
	return record.SortedSet(digests)
}

// suppress applies the statements to a scan, and discloses what they set aside.
func (v *vexFiles) suppress(src *read.Source, scan *fact.Scan) map[int]int {
	if len(v.statements) == 0 {
		return nil
	}
	suppressed, applies := policy.Suppress(scan, v.statements, v.judge.artifactDigests(src))
	for i, about := range applies {
		v.applied[v.origins[i]] = v.applied[v.origins[i]] || about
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

func (v *vexFiles) reportUnused() {
	for _, src := range read.Holding[*fact.VEX](v.judge.Leg) {
		if !v.applied[src] {
			v.judge.notes.Find(finding.VEXIgnored, src.Place(0), "%s has no statement that names this artifact by digest, so it suppresses nothing", src.Name).Warning()
		}
	}
}
