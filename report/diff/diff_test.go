package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/report"
)

const rulesText = `dossier: 1
name: app
title: App
identity: {source.commit: git}
gates:
  - id: unit
    title: Unit
    files:
      results: {path: unit.xml, format: junit}
    require: {count: 3, cases: [a, b]}
    checks:
      - {id: one, title: One, expr: "results.counts.failed == 0 && 'a b' != ''"}
  - id: scan
    files: {sbom: {path: sbom.json, format: spdx}}
    licenses: {allow: [MIT]}
`

func withRules(t *testing.T, text string) *report.Record {
	c, err := campaign.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return &report.Record{Campaign: c}
}

func brief(changes []Change) string {
	var lines []string
	for _, c := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s%s", c.Where(), c.Name, c.Kind, map[bool]string{true: "!"}[c.Regression])))
	}
	return strings.Join(lines, "; ")
}

func TestRules(t *testing.T) {
	for _, c := range [][3]string{
		{"gates:\n", "# a comment\n\ngates:\n", ""},
		{"title: One", "title: Another", ""},
		{"[a, b]", "[b, a]", ""},
		{"== 0 && ", "==   0\n          && ", ""},
		{"title: Unit", "retries: fail", ""},
		{"'a b'", "'a  b'", "unit checks.one.expr changed!"},
		{"== 0", ">= 0", "unit checks.one.expr changed!"},
		{"title: One", "severity: warning", "unit checks.one.severity added!"},
		{"id: one", "id: two", "unit checks.one removed!; unit checks.two added"},
		{"title: Unit", "optional: true", "unit optional added!"},
		{"title: Unit", "proves: More.", "unit proves added"},
		{"count: 3", "count: 2", "unit require.count changed!"},
		{"[a, b]", "[a, c]", "unit require.cases removed!; unit require.cases added"},
		{"[a, b]", "[a, b], not_applicable: [c]", "unit require.not_applicable added!"},
		{"[MIT]", "[MIT, ISC], deny: [GPL-3.0]", "scan licenses.allow added!; scan licenses.deny added"},
		{"id: scan", "id: other", "scan gate removed!; other gate added"},
		{"title: App", "secrets: {allow: [x]}", "secrets.allow added!"},
		{"commit: git", "commit: git, source.dirty: bool, model.id: text", "identity.source.dirty added; identity.model.id added"},
		{"commit: git", "commit: git, source.dirty: {kind: bool, per_gate: true}", "identity.source.dirty added!"},
		{"commit: git", "commit: text", "identity.source.commit.kind changed!"},
	} {
		if got := brief(Compare(withRules(t, rulesText), withRules(t, strings.Replace(rulesText, c[0], c[1], 1))).Rules); got != c[2] {
			t.Errorf("%q to %q gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestStricterRulesAreNoRegression(t *testing.T) {
	for _, c := range [][3]string{ // a place, the laxer rule and the stricter
		{"count: 3", "count: 9", "count: 10"},
		{"failed == 0", "failed <= 2", "failed <= 1"},
		{"failed == 0", "failed == 0", "failed == 0 && results.counts.skipped == 0"},
		{"title: Unit", "retries: report", "retries: disclose"},
		{"title: Unit", "retries: disclose", "title: Unit"},
		{"title: Unit", "optional: true", "title: Unit"},
		{"title: Unit", "waivable: true", "waivable: false"},
		{"title: One", "severity: warning", "title: One"},
		{"[a, b]", "[a, b], not_applicable: [c]", "[a, b]"},
		{"junit}", "junit, optional: true}", "junit}"},
		{"[MIT]", "[MIT, ISC]", "[MIT]"},
		{"allow: [MIT]", "deny: [ISC]", "deny: [ISC], allow: [MIT]"},
		{"[MIT]", "[MIT], allow_unknown: true", "[MIT]"},
		{"licenses: {allow: [MIT]}", "vulnerabilities: {fail_on: critical}", "vulnerabilities: {fail_on: high}"},
		{"licenses: {allow: [MIT]}", "vulnerabilities: {fail_on: low, max_age: 10d}", "vulnerabilities: {fail_on: low, max_age: 90m}"},
		{"title: App", "secrets: {on_find: redact, allow: [x]}", "title: App"},
		{"title: App", "title: App", "phrases: {durable: {}}"},
		{"commit: git", "commit: {kind: git, for: [unit]}", "commit: {kind: git, for: [unit, scan]}"},
		{"commit: git", "commit: {kind: git, for: [unit]}", "commit: git"},
	} {
		lax, strict := withRules(t, strings.Replace(rulesText, c[0], c[1], 1)), withRules(t, strings.Replace(rulesText, c[0], c[2], 1))
		if up, down := Compare(lax, strict), Compare(strict, lax); up.Regressions > 0 || down.Regressions == 0 {
			t.Errorf("%q to %q gives %q, and back %q", c[1], c[2], brief(up.Rules), brief(down.Rules))
		}
	}
}

func TestWaiversAndExclusions(t *testing.T) {
	waivedUntil := func(year int) *report.Record {
		return &report.Record{Gates: []*report.Gate{{ID: "g", Waivers: []record.Waiver{{Name: "c", Why: "known", Until: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)}}}}}
	}
	plain, excluded := &report.Record{Gates: []*report.Gate{{ID: "g"}}}, &report.Record{Gates: []*report.Gate{{ID: "g", Excluded: true}}}
	suppressed := &report.Record{Gates: []*report.Gate{{ID: "g", Files: []*record.GateFile{{Suppressed: []record.Suppressed{{ID: "CVE-1", Status: "not_affected"}}}}}}}
	retained := func(pattern, file string) *report.Record {
		release := &campaign.Release{Retained: campaign.Map[campaign.Reason]{{Name: pattern, Value: "old"}}}
		return &report.Record{Release: release, Kept: []record.Kept{{Kind: "retained", Why: "old", Files: []string{"logs/a", file}}}}
	}
	if d := Compare(retained("logs/*", "logs/b"), retained("logs/*", "logs/c")); d.Regressions != 0 || len(d.Claim) != 2 {
		t.Errorf("another file under the same entry gives %q", brief(d.Claim))
	}
	for _, pair := range [][2]*report.Record{
		{plain, waivedUntil(2030)}, {waivedUntil(2030), waivedUntil(2031)}, {plain, excluded}, {plain, suppressed},
		{{}, retained("logs/*", "logs/a")}, {retained("logs/*", "logs/a"), retained("**", "junit.xml")},
	} {
		if down, up := Compare(pair[0], pair[1]), Compare(pair[1], pair[0]); down.Regressions != 1 || up.Regressions != 0 {
			t.Errorf("got %q, and back %q", brief(down.Claim), brief(up.Claim))
		}
	}
}

// withNames has a passed case of each name, which is shown as a number, and asks for count of them.
func withNames(t *testing.T, count int, names, release string) *report.Record {
	r := withRules(t, strings.Replace(rulesText, "count: 3, cases: [a, b]", fmt.Sprint("count: ", count), 1))
	var err error
	if r.Release, err = campaign.ParseRelease([]byte(release), r.Campaign); err != nil {
		t.Fatal(err)
	}
	r.Gates = []*report.Gate{{ID: "unit"}}
	for i, name := range strings.Fields(names) {
		r.Gates[0].Cases = append(r.Gates[0].Cases, record.Case{Case: &fact.Case{Name: fmt.Sprint("#", i+1), Status: fact.Passed}, Key: name})
	}
	return r
}

func TestRemovedCases(t *testing.T) {
	const onPurpose = "removed: {unit: {old*: Gone.}}"
	before := withNames(t, 3, "old1 old2 kept", "")
	for want, after := range map[string]*report.Record{
		"unit #1 removed!; unit #3 added | ":                             withNames(t, 3, "old2 kept new", ""),
		"unit #1 removed; unit #2 removed | unit require.count changed":  withNames(t, 1, "kept", onPurpose),
		"unit #1 removed | unit require.count changed!":                  withNames(t, 1, "old2 kept", onPurpose),
		"unit #3 removed!; unit #1 removed | unit require.count changed": withNames(t, 2, "old2", onPurpose),
	} {
		if d := Compare(before, after); brief(d.Cases)+" | "+brief(d.Rules) != want {
			t.Errorf("got %q and %q, want %q", brief(d.Cases), brief(d.Rules), want)
		}
	}
}

func TestCodeCoverageIsShown(t *testing.T) {
	covering := func(n int64) *report.Record {
		return &report.Record{Files: []report.File{{}}, Gates: []*report.Gate{{Files: []*record.GateFile{{Facts: &fact.Coverage{Covered: n, Total: 3000}}}}}}
	}
	if c := Compare(covering(3000), covering(2999)).Coverage; len(c) != 1 || c[0].Old != "100% (3000 of 3000)" || c[0].New != "99.9% (2999 of 3000)" {
		t.Errorf("got %v", c)
	}
}

// fill gives every key beneath v a value, and calls leaf with each text, number and boolean.
func fill(v reflect.Value, path string, leaf func(path string, v reflect.Value)) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path, leaf)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path, leaf)
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A signer is compared by its ID, which the reader makes of its keys.
			if field.Tag.Get("key") != "" && v.Type() != reflect.TypeFor[campaign.PublicKey]() || slices.Contains([]string{"Name", "Value", "Text", "ID"}, field.Name) {
				fill(value, path+"."+field.Name, leaf)
			}
		}
	default:
		leaf(path, v)
	}
}

func TestEveryKeyOfACampaignIsCompared(t *testing.T) {
	var paths []string
	filled := func(changed string) *report.Record {
		var r report.Record
		paths = nil
		fill(reflect.ValueOf(&r.Campaign).Elem(), "", func(path string, v reflect.Value) {
			n := map[bool]int64{false: 1, true: 2}[path == changed]
			switch paths = append(paths, path); v.Kind() {
			case reflect.String:
				v.SetString(fmt.Sprint(n))
			case reflect.Bool:
				v.SetBool(n == 1)
			default:
				v.SetInt(n)
			}
		})
		return &r
	}
	before := filled("")
	if len(paths) < 60 {
		t.Fatalf("only %d keys were found", len(paths))
	}
	for _, path := range slices.Clone(paths) {
		d, back := Compare(before, filled(path)), Compare(filled(path), before)
		last := path[strings.LastIndexByte(path, '.')+1:]
		words := path == ".Name" || slices.Contains([]string{"Title", "Proves", "CannotProve", "About", "Fix", "Means"}, last)
		if (d.Regressions+back.Regressions > 0) == words || len(d.Rules) == 0 && last != "Title" {
			t.Errorf("changing %s gives %q", path, brief(d.Rules))
		}
	}
}

func TestUnreadCampaignsThatDifferAreARegression(t *testing.T) {
	if Compare(&report.Record{CampaignDigest: "a"}, &report.Record{CampaignDigest: "b"}).Regressions == 0 {
		t.Error("no regression")
	}
}

// withCases has a result of one name for each of the letters p, f, s and i (implied).
func withCases(letters string) *report.Record {
	gate := &report.Gate{ID: "g"}
	for _, letter := range letters {
		status := map[rune]fact.Status{'p': fact.Passed, 'f': fact.Failed, 'i': fact.Failed, 's': fact.Skipped}[letter]
		gate.Cases = append(gate.Cases, record.Case{Case: &fact.Case{Name: "c", Status: status, Implied: letter == 'i'}})
		gate.Counts.Add(status)
	}
	return &report.Record{Gates: []*report.Gate{gate}}
}

func TestCases(t *testing.T) {
	for change, want := range map[string]string{
		"p>p": "", "p>": "g c removed!", "f>": "g c removed!", "s>": "g c removed!", "i>": "g c removed", "pp>p": "g c changed!",
		"p>f": "g c changed!", "p>s": "g c changed!", "f>s": "g c changed!", "f>p": "g c changed", "s>p": "g c changed",
		">p": "g c added", ">s": "g c added", ">f": "g c added!",
	} {
		was, is, _ := strings.Cut(change, ">")
		if got := brief(Compare(withCases(was), withCases(is)).Cases); got != want {
			t.Errorf("%s gives %q, want %q", change, got, want)
		}
	}
	export := withCases("p")
	export.Gates[0].Cases = nil
	if got := brief(Compare(withCases("pp"), export).Cases); got != "g all cases changed!" {
		t.Errorf("counts alone give %q", got)
	}
}

func TestVerdictsAndSupply(t *testing.T) {
	verdict := func(result report.Result, outcome record.Outcome, version string, found ...fact.Finding) *report.Record {
		sbom := &fact.SBOM{Packages: []fact.Package{{Name: "app", Version: version, Root: true}, {Name: "core", PURL: "pkg:npm/%40a/core@" + version, Version: version}}}
		return &report.Record{
			Result: result, Files: []report.File{{}}, Identity: []record.Value{{Name: "artifact.version", Value: version}},
			Coverage: record.Coverage{Rows: []record.Row{{ID: "row", Observed: result == report.Passed, Gates: map[string]report.Result{"g": result}}}},
			Gates: []*report.Gate{{ID: "g", Result: result, Checks: []record.Check{{ID: "k", Outcome: outcome}},
				Files: []*record.GateFile{{Facts: &fact.Attestation{Inner: sbom}}, {Facts: &fact.Scan{Findings: found}}}}},
		}
	}
	good, bad := verdict(report.Passed, record.True, "1"), verdict(report.Failed, record.False, "2", fact.Finding{ID: "CVE-1", Package: "core", Severity: "high"})
	var got []string
	d := Compare(good, bad)
	for _, changes := range [][]Change{d.Results, d.Checks, d.Coverage, d.Identity, d.Findings, d.Packages} {
		got = append(got, brief(changes))
	}
	want := []string{"record changed!; g gate changed!", "g k changed!", "row changed!; g row changed!", "artifact.version changed", "g CVE-1 in core added", "g @a/core changed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if Compare(bad, good).Regressions > 0 || Compare(bad, bad).Regressions > 0 {
		t.Error("a fixed or equal record shows a regression")
	}
}
