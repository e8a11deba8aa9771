package ci_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dossier/dossier/cmd/dossier/internal/ci"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
)

func TestAnnotationsKeepTextFromBecomingCommands(t *testing.T) {
	r := &record.Record{Findings: []record.Finding{
		{Code: "case-failed", Severity: record.Error, Gate: "unit", Leg: "linux", Place: record.Place{File: "data/evidence/a,b:c.xml", Line: 7},
			Message: "100% wrong\n::add-mask::x\x1b[0m", Fix: "fix it"},
		{Code: "gate-unbound", Severity: record.Warning, Message: "m", Fix: "f"},
	}}
	var out bytes.Buffer
	if err := ci.Annotations(&out, r, "sub"); err != nil {
		t.Fatal(err)
	}
	want := `::error title=case-failed (unit/linux),file=sub/evidence/a%2Cb%3Ac.xml,line=7::100%25 wrong%0A::add-mask::x\x1b[0m%0Afix: fix it
::warning title=gate-unbound::m%0Afix: f
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationsSayHowManyAreLeftOut(t *testing.T) {
	var out bytes.Buffer
	findings := slices.Repeat([]record.Finding{{Severity: record.Error}, {Severity: record.Warning}}, 15)
	if err := ci.Annotations(&out, &record.Record{Findings: findings}, "."); err != nil {
		t.Fatal(err)
	}
	if strings.Count(out.String(), "::error") != 10 || strings.Count(out.String(), "::warning") != 10 || !strings.Contains(out.String(), "::notice::10 more") {
		t.Errorf("got %s", &out)
	}
}

func TestJUnitPassesOnlyWhatPassed(t *testing.T) {
	r := &record.Record{Name: "w", Result: record.Failed, Gates: []*record.Gate{
		{ID: "ok", Result: record.Passed},
		{ID: "late", Result: record.NotRun},
		{ID: "old", Result: record.Historical},
		{ID: "out", Result: record.Failed, Excluded: true, Exclusion: "<none> & \x00"},
		{ID: "matrix", Result: record.Blocked, Legs: []record.Leg{{Name: "a", Result: record.Passed}, {Name: "b", Result: record.Blocked}}},
		{ID: "leak", Result: record.Failed, Legs: []record.Leg{{Name: "a", Result: record.Passed}}},
	}}
	var out bytes.Buffer
	if err := ci.JUnit(&out, r); err != nil {
		t.Fatal(err)
	}
	file, err := evidence.Read(&out, "verdict.xml", "junit")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]fact.Status{}
	for _, c := range file.Facts.(*fact.Results).Cases {
		got[c.Name] = c.Status
	}
	want := map[string]fact.Status{
		"w.claim": fact.Failed, "w.gate ok": fact.Passed, "w.gate late": fact.Failed, "w.gate old": fact.Failed, "w.gate out": fact.Skipped,
		"w.gate matrix/a": fact.Passed, "w.gate matrix/b": fact.Failed, "w.gate leak/a": fact.Failed,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
