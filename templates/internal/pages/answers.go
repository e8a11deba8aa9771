package pages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

// This file is the first screen: which build, did it pass, what failed and what was not tested.

// point is one line of an answer. It leads to the details.
type point struct {
	tone       table.Tone
	text, note string
	href       string
}

// The first screen names this many failures or gates, and counts the rest.
const namedPoints = 3

func brief(s string) string { return markup.Line(plain.Cut(markup.StripSequences(s), 110)) }

// version is the release's version, unless the title already says it.
func (v *view) version() string {
	for _, value := range v.Identity {
		if value.Name == "artifact.version" && value.Gate == "" && !slices.Contains(strings.Fields(v.title()), value.Value) {
			return label(value.Value)
		}
	}
	return ""
}

func (v *view) release() string { return v.title() + prefixed(" ", v.version()) }

// answer says in a sentence what the result means.
func (v *view) answer() string {
	passed, gates := v.gateResults()[record.Passed], len(only(v.Gates, func(g *record.Gate) bool { return !g.Excluded }))
	tally := number(passed) + " of " + number(gates) + " passed"
	switch {
	case v.Result == record.Passed && gates == 1:
		tally = "The one stage of testing (“gate”) that the publisher requires passed."
	case v.Result == record.Passed:
		tally = "All " + number(gates) + " stages of testing (“gates”) that the publisher requires passed."
	case passed == gates && gates > 0:
		return "Each stage of testing (“gate”) passed, but the release as a whole did not."
	case v.Result == record.Failed:
		return "This release did not pass. Of its stages of testing (“gates”), " + tally + "."
	default:
		return "This release has not passed, because its testing is incomplete. Of its stages (“gates”), " + tally + "."
	}
	until := v.Claim.ValidUntil
	for _, gate := range v.Gates {
		for _, waiver := range gate.Waivers {
			if !gate.Excluded && (until == nil || waiver.Until.Before(*until)) {
				until = &waiver.Until
			}
		}
	}
	if until != nil {
		tally += " This holds until " + words.Day(*until) + "."
	}
	return tally
}

// counting adds a point that counts what a section of the first page lists.
func (s *sheet) counting(points []point, n int, tone table.Tone, text, id string) []point {
	if n == 0 {
		return points
	}
	return append(points, point{tone: tone, text: text, href: "#" + s.anchor(section{id: id})})
}

func (s *sheet) failedPoints() (points []point) {
	failures := s.failures()
	for _, f := range failures[:min(len(failures), namedPoints)] {
		p := point{tone: table.Bad, href: s.folder.Reach(s.failureHref(f))}
		if p.href == "" || f.test == nil {
			p.href = "#" + s.anchor(section{id: "errors"})
		}
		switch {
		case f.test != nil:
			p.text, p.note = brief(cmp.Or(f.test.Name, "(no name)")), brief(cmp.Or(f.test.Message, "Test failed"))
		case f.check != nil:
			p.text, p.note = brief(unmet(f.check)), brief(f.check.Detail)
		default:
			p.text, p.note = capitalised(findingLabel(f.Code)), brief(f.Message)
		}
		points = append(points, p)
	}
	more := max(len(failures)-namedPoints, 0)
	points = s.counting(points, more, table.Bad, counted(more, "more failure"), "errors")
	waivers, warnings := s.waivers(s.Gates...).Len, len(s.warningList())
	points = s.counting(points, waivers, table.Warn, counted(waivers, "known failure")+", accepted for a time", "waivers")
	n := len(s.setAside())
	points = s.counting(points, n, table.Warn, counted(n, "note")+" on failures and findings set aside", "disclosures")
	points = s.counting(points, warnings, table.Warn, counted(warnings, "warning"), "warnings")
	points = s.counting(points, len(s.Redactions), table.Warn, counted(len(s.Redactions), "secret")+" found and masked", "masked")
	switch {
	case len(failures) > 0:
		return points
	case len(points) > 0:
		return slices.Insert(points, 0, point{tone: table.Idle, text: "No failure counts against the result"})
	case s.Result == record.Passed:
		return []point{{tone: table.OK, text: "Nothing failed"}}
	}
	return []point{{tone: table.Idle, text: "Nothing failed, of what was run"}}
}

func (s *sheet) untestedPoints() (points []point) {
	gates := only(s.Gates, func(g *record.Gate) bool { return g.Excluded || unmetWords[g.Result] != "" })
	for _, gate := range gates[:min(len(gates), namedPoints)] {
		p := point{tone: table.Warn, text: brief(gateTitle(gate)), note: "This gate " + unmetWords[gate.Result], href: s.folder.Reach(s.gateHref(gate.ID))}
		if gate.Excluded {
			p.note = brief("Left out by the publisher: " + gate.Exclusion)
		}
		points = append(points, p)
	}
	more := max(len(gates)-namedPoints, 0)
	points = s.counting(points, more, table.Warn, counted(more, "more gate"), "gates")
	if n := len(s.missing()); len(gates) == 0 {
		points = s.counting(points, n, table.Warn, counted(n, "required result")+" missing", "missing")
	}
	points = s.requirementPoints(points)
	if rows := s.unobserved(); len(rows) > 0 {
		points = append(points, point{table.Warn, number(len(rows)) + " of " + words.Count(len(s.Coverage.Rows), "capability"), brief(joined(rows)), s.chapterLink("coverage")})
	}
	if n := s.caseCounts().Skipped; n > 0 {
		points = append(points, point{tone: table.Warn, text: counted(n, "skipped test"), href: s.chapterLink("cases")})
	}
	if open := s.openQuestions(); len(open) > 0 {
		points = append(points, point{table.Warn, "Supply chain", "Not checked: " + strings.Join(open, ", "), s.chapterLink("supply-chain")})
	}
	gaps := only(s.gaps(), func(gap record.Statement) bool { return !s.hasOwnPoint(&gap) })
	if len(gaps) > 0 {
		var kinds []string
		for _, gap := range gaps {
			if kind := cmp.Or(gapWords[gap.Code], s.plainValueNames(gap.Text)); len(kinds) < namedPoints && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
		points = append(points, point{table.Warn, counted(len(gaps), "gap") + " in the evidence", capitalised(brief(strings.Join(kinds, "; "))), "#" + s.anchor(section{id: "gaps"})})
	}
	limits := len(s.Claim.Limits)
	if limits > 0 {
		points = append(points, point{table.Idle, counted(limits, "limit") + " stated by the publisher", brief(markup.ProseText(s.Claim.Limits[0])), "#" + s.anchor(section{id: "limits"})})
	}
	if len(points) == 0 {
		return []point{{tone: table.OK, text: "Nothing was skipped or left out", note: "The result says nothing of what no gate looks at."}}
	}
	return points
}

// hasOwnPoint reports whether the first screen counts a gap by itself. It does not if the gap is a component's.
func (v *view) hasOwnPoint(gap *record.Statement) bool {
	switch i, ofGate := v.gateIndex[gap.Gate]; gap.Code {
	case "cases-skipped", "cases-not-applicable":
		return ofGate && v.Gates[i].Counts.Skipped > 0
	case "coverage-unobserved", "requirement-untested":
		return !ofGate
	}
	return false
}

func (s *sheet) chapterLink(name string) string { return s.folder.Reach(s.chapterHref(name)) }

// buildFacts gives the few values that best say what was tested.
func (v *view) buildFacts() *table.Table {
	facts := table.NewFacts()
	values := only(v.Identity, func(value record.Value) bool {
		return strings.HasPrefix(value.Name, campaign.ArtifactClass) && (value.Kind == campaign.Digest || value.Name == "artifact.version" && !confirmed(&value))
	})
	if values = values[:min(len(values), 2)]; !slices.ContainsFunc(v.Identity, func(value record.Value) bool { return strings.HasPrefix(value.Name, campaign.ArtifactClass) }) {
		facts.Fact("Build").Text("The record names none.")
	}
	source := only(v.Identity, func(value record.Value) bool {
		return value.Name == campaign.SourceCommit || value.Name == campaign.SourceSnapshot && value.Value != "" || value.Name == campaign.SourceDirty && value.Value == "true"
	})
	for _, value := range append(values, source[:min(len(source), 3)]...) {
		row := facts.Fact(valueLabel(&value))
		if value.Name == campaign.SourceDirty {
			row.State("included in what was tested", table.Warn)
		} else if row.Code(label(value.Value)); !confirmed(&value) {
			row.Text(" ").State(valueState(&value))
		}
	}
	facts.Fact("Record made").Text(timeText(v.Built))
	return facts
}

func confirmed(value *record.Value) bool {
	_, tone := valueState(value)
	return tone == table.OK
}

func (v *view) reviewPoint() point {
	switch accepted, rejected := v.reviewCounts(); {
	case rejected > 0:
		return point{tone: table.Bad, text: "Rejected by " + counted(rejected, "reviewer")}
	case accepted < v.ReviewsRequired:
		return point{tone: table.Warn, text: number(accepted) + " of " + counted(v.ReviewsRequired, "required review")}
	case accepted > 0:
		return point{tone: table.Idle, text: "Accepted by " + counted(accepted, "reviewer")}
	}
	return point{tone: table.Idle, text: "No signed review"}
}
