package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/words"
)

// vexFiles is the VEX statements among a unit's files.
type vexFiles struct {
	unit       *unit
	statements []fact.VEXStatement
	origins    []*source // of each statement
	applied    map[*source]bool
}

func (u *unit) gatherVEX() *vexFiles {
	v := &vexFiles{unit: u, applied: map[*source]bool{}}
	for _, src := range u.live() {
		var statements []fact.VEXStatement
		switch facts := src.reading.facts().(type) {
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
func (u *unit) artifactDigests(scan *source) []string {
	// The scan is of one image, so a statement on another artifact or platform says nothing of it.
	if tie := scan.out.Describes; tie != nil && tie.Answer == byLayersOnly {
		return scan.imageDigests
	} else if tie != nil && tie.Answer == string(fact.ThisImage) {
		return sortedSet(slices.Concat(scan.imageDigests, subjectOf(scan.reading.parsed.Facts).Digests))
	}
	var digests []string
	for _, value := range u.record.ArtifactDigests() {
		if value.Gate == "" || value.Gate == u.spec.ID && value.Leg == u.leg {
			digests = append(digests, value.Value)
		}
	}
	declared, all := fact.Subject{Digests: slices.Clone(digests)}, u.images()
	for _, images := range all {
		if tie := fact.Describes(declared, images, all...); tie.Answer == fact.ThisImage {
			digests = append(digests, tie.Digests...)
		}
	}
	return sortedSet(digests)
}

// suppress applies the statements to a scan, and discloses what they set aside.
func (v *vexFiles) suppress(src *source, scan *fact.Scan) map[int]int {
	if len(v.statements) == 0 {
		return nil
	}
	suppressed, applies := policy.Suppress(scan, v.statements, v.unit.artifactDigests(src))
	for i, about := range applies {
		v.applied[v.origins[i]] = v.applied[v.origins[i]] || about
	}
	var listed []string
	for _, i := range slices.Sorted(maps.Keys(suppressed)) {
		finding, statement, origin := scan.Findings[i], v.statements[suppressed[i]], v.origins[suppressed[i]]
		out := Suppressed{
			Finding: i, ID: src.quote(finding.ID), Package: src.quote(finding.Package),
			Status: statement.Status, Justification: origin.quote(statement.Justification), By: origin.place(statement.Line),
		}
		src.out.Suppressed = append(src.out.Suppressed, out)
		listed = append(listed, fmt.Sprintf("%s (%s)", out.ID, out.Status))
	}
	if len(listed) > 0 {
		v.unit.disclose("%s: VEX statements set aside %s of %s: %s.", v.unit.label(), words.Count(len(listed), "finding"), src.name, words.List(slices.Compact(listed), 50))
	}
	return suppressed
}

func (v *vexFiles) reportUnused() {
	for _, src := range holding[*fact.VEX](v.unit) {
		if !v.applied[src] {
			v.unit.find(VEXIgnored, src.place(0), "%s has no statement that names this artifact by digest, so it suppresses nothing", src.name).warning()
		}
	}
}
