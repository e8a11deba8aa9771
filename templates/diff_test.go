package templates_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
	"github.com/dossier/dossier/templates"
)

func TestDiffIsBoundedAndKeepsTextAsText(t *testing.T) {
	markup := "<img src=x>|[a](b)" + strings.Repeat("<", 300)
	many := slices.Repeat([]diff.Change{{Gate: markup, Name: "`" + markup, Kind: diff.Changed, Old: markup, New: markup}}, 5000)
	for i := range many[:2000] {
		many[i].Regression = true
	}
	d := &diff.Diff{
		New: diff.Side{Name: markup}, Regressions: 9 * len(many),
		Results: many, Rules: many, Cases: many, Checks: many, Coverage: many, Claim: many, Identity: many, Findings: many, Packages: many,
	}
	record := templates.Compared{Record: &report.Record{Title: markup}, Name: markup, Link: func(page, fragment string) string { return page + "#" + fragment }}
	for limit, write := range map[int]func(io.Writer, templates.Comparison) error{1_000_000: templates.DiffHTML, 500_000: templates.DiffMarkdown} {
		var page strings.Builder
		if err := write(&page, templates.Comparison{Diff: d, Before: record, After: record}); err != nil {
			t.Fatal(err)
		}
		text := page.String()
		if len(text) > limit || strings.Contains(text, "<img src=x>") || strings.Count(text, "Not shown") != 9 {
			t.Errorf("%d bytes, of at most %d: %.300s", len(text), limit, text)
		}
	}
}

func TestComparisonLeadsWithWhatGotWorse(t *testing.T) {
	before, after := newSample(), newSample()
	for s, version := range map[*sample]string{before: "1.9", after: "1.10"} {
		s.Identity = append(s.Identity, record.Value{Name: "artifact.version", Value: version})
	}
	cases, scan := after.Gates[0].Cases, after.Gates[1].Files[2].Facts.(*fact.Scan)
	cases[0].Status, cases[1].Status, after.Gates[0].Cases = fact.Failed, fact.Passed, cases[:3]
	scan.Findings = append(scan.Findings, fact.Finding{ID: "EXAMPLE-3", Severity: "high", Package: "libheat"})
	side := func(s *sample, name string) templates.Compared {
		return templates.Compared{Record: s.Record, Name: name, Link: func(page, fragment string) string { return name + "/" + page + "#" + fragment }}
	}
	var page strings.Builder
	if err := templates.DiffHTML(&page, templates.Comparison{Diff: diff.Compare(before.Record, after.Record), Before: side(before, "old"), After: side(after, "new")}); err != nil {
		t.Fatal(err)
	}
	mustHold(t, "the comparison", visible(page.String()), "what changed from 1.9 to 1.10", "3 things got worse",
		"test now fails boil.stops Unit tests (linux) passed → failed test is gone whistle Unit tests (linux) was skipped new scan finding EXAMPLE-3 in libheat Container image high What got better")
	mustHold(t, "the comparison", page.String(), `"new/pages/gate-1.html#q=boil.stops"`, `"old/pages/gate-1.html#q=whistle"`, `"old/index.html#"`, `"new/index.html#"`)
}

func TestAScanThatVanishedIsNoGoodNews(t *testing.T) {
	before, after := newSample(), newSample()
	after.Gates[1].Files[2].Facts = nil
	c := templates.Comparison{Diff: diff.Compare(before.Record, after.Record), Before: templates.Compared{Record: before.Record}, After: templates.Compared{Record: after.Record}}
	if worse, better := c.Highlights(); len(better) > 0 || len(worse) != 2 {
		t.Errorf("worse: %v; better: %v", worse, better)
	}
}
