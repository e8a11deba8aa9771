package report_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// with puts the least record of a project into a folder of the evidence. It names another generator, and so needs no pages.
func (p *project) with(folder string, part *project, recorded report.Result) *project {
	var payload, tags []bag.Entry
	for _, f := range part.input().Files {
		payload = append(payload, bag.Entry{Path: f.Path, Digest: f.Digest})
	}
	for name, content := range part.files {
		p.write(folder+"/"+pathOf(name), content)
	}
	manifest := bag.Format(payload)
	for name, content := range map[string]string{
		bag.DeclarationName: bag.Declaration, bag.InfoName: "", bag.ManifestName: string(manifest),
		"record.json": fmt.Sprintf(`{"format": %q, "generator": "another", "built": "2026-11-01T00:00:00Z", "result": %q, "claim": {"established": %v}, "evidence_root": %q}`,
			record.Format, recorded, recorded == passed, bag.Digest(manifest)),
	} {
		p.write(folder+"/"+name, content)
		tags = append(tags, bag.Entry{Path: name, Digest: bag.Digest([]byte(content))})
	}
	return p.write(folder+"/"+bag.TagManifestName, string(bag.Format(tags)))
}

// signed signs the record in a folder of the evidence.
func (p *project) signed(t *testing.T, folder string, k key) *project {
	var recorded record.Record
	if err := json.Unmarshal([]byte(p.files[folder+"/record.json"]), &recorded); err != nil {
		t.Fatal(err)
	}
	path, bundle, err := verify.SignRecord(t.Context(), k, &recorded, bag.Digest([]byte(p.files[folder+"/"+bag.TagManifestName])))
	if err != nil {
		t.Fatal(err)
	}
	return p.write(folder+"/"+path, string(bundle))
}

func product(rule string, lines ...string) *project {
	return gate(append(lines, "files: {part: {path: api, format: record"+rule+"}}")...)
}

func TestComponents(t *testing.T) {
	part := func(cases ...string) *project {
		return gate("waivable: true", results).write("unit/a.xml", junit(cases...))
	}
	waived := func(until string) *project {
		return part("a", "b:fail").write(releaseYAML, "waived: {unit: {s.b: {why: W, owner: O, until: "+until+"}}}")
	}
	noticed := func(of *project) *project {
		root := bag.Digest([]byte(product("").with("api", of, passed).files["api/"+bag.ManifestName]))
		notice, err := verify.SignNotice(t.Context(), newKey(t, 1), &record.Record{Name: "p", EvidenceRoot: root}, "Wrong image.", "", built)
		if err != nil {
			t.Fatal(err)
		}
		return product("").with("api", part("a"), passed).write("api.notice.json", string(notice))
	}
	run(t, []scenario{
		{"withdrawn", noticed(part("a")), verdict{failed, "component-unmet", "withdrawn by api.notice.json", ""}},
		{"a notice about another record", noticed(part("b")), verdict{result: passed}},
		{"a notice that is set aside", noticed(part("a")).write(releaseYAML, "retained: {api.notice.json: Not the supplier's.}"), verdict{result: passed}},
		{"passed", product("").with("api", part("a"), passed), verdict{passed, "", "component-unanchored", ""}},
		{"failed", product("").with("api", part("a:fail"), failed), verdict{failed, "component-unmet", "s.a failed", ""}},
		{"failed and said to have passed", product("").with("api", part("a:fail"), passed), verdict{failed, "component-unmet", "", ""}},
		{"not run", product("").with("api", part("a:skip"), notRun), verdict{notRun, "component-unmet", "", ""}},
		{"changed", product("").with("api", part("a"), passed).add("api/data/evidence/unit/a.xml", " "), verdict{failed, "component-invalid", "file-changed", ""}},
		{"no record", product("").write("api", "text"), verdict{failed, "component-invalid", "", ""}},
		{"not signed", product(", key: "+newKey(t, 1).public).with("api", part("a"), passed), verdict{failed, "component-invalid", "not signed", ""}},
		{"its gaps", product("").with("api", part("a", "b:skip"), passed), verdict{passed, "", "cases-skipped", ""}},
		{"its limits and its end", product("").with("api", part("a").write(releaseYAML, "claim: {limits: [One tenant.], valid_until: 2027-01-01}"), passed), verdict{passed, "", "Valid until 2027-01-01", ""}},
		{"a claim that has run out", product("").with("api", part("a").write(releaseYAML, "claim: {valid_until: 2026-12-01}"), passed), verdict{failed, "component-unmet", "no longer stands", ""}},
		{"its waiver", product("").with("api", waived("2027-01-01"), passed), verdict{passed, "", `"name": "p: unit: s.b"`, ""}},
		{"a waiver that has run out", product("").with("api", waived("2026-12-01"), passed), verdict{failed, "component-unmet", "", ""}},
		{"its receipts are its own", product("").with("api", gate("retries: disclose").ran("unit", exit(1)).ran("unit", retry), passed), verdict{passed, "", "Started the database.", ""}},
		{"its view", product("", "checks: [{id: c, expr: 'part.counts.passed > 1'}]").with("api", part("a"), passed), verdict{failed, "check-failed", "is 1", ""}},
		{"a pattern", gate("files: {parts: {path: 'parts/*', format: record}}").with("parts/a", part("a"), passed).with("parts/b", part("a:fail"), failed), verdict{failed, "component-unmet", "parts/b", ""}},
		{"illustrative", product("").with("api", part("a").write(releaseYAML, "illustrative: true"), passed), verdict{passed, "", `"illustrative": true`, ""}},
	})
}

func TestComponentsGoOnlySoDeep(t *testing.T) {
	p := gate(results).write("unit/a.xml", junit("a"))
	for range 4 {
		p = product("").with("api", p, passed)
	}
	p.expect(t, verdict{result: passed})
	product("").with("api", p, passed).expect(t, verdict{failed, "component-invalid", "more than 4 levels", ""})
}

func TestAReadersRulesSeeExclusionsAtAnyDepth(t *testing.T) {
	for release, want := range map[string]report.Result{"": passed, "claim: {exclude: {other: No machine.}}": failed} {
		part := gate(results).write("unit/a.xml", junit("a")).add(campaignYAML, "  - {id: other, optional: true, files: {results: b.xml}}\n").write("b.xml", junit("b")).write(releaseYAML, release)
		in := product("").with("api", product("").with("api", part, passed), passed).input()
		in.NoExceptions = true
		if got, err := judge.Judge(in); err != nil || got.Result != want {
			t.Errorf("%q: got %v, want %s", release, err, want)
		}
	}
}

func TestComponentKeepsItsRestrictedFiles(t *testing.T) {
	part := gate("files: {results: {path: a.xml, restricted: true}}").write("a.xml", junit("PRIVATE"))
	record := product("").with("api", part, passed).expect(t, verdict{result: passed})
	// Its record.json does not list the file as restricted, so it may quote it.
	if want := []string{"data/evidence/api/data/evidence/a.xml", "data/evidence/api/record.json"}; !slices.Equal(record.Restricted, want) || strings.Contains(encoded(t, record), "PRIVATE") {
		t.Errorf("restricted: %v", record.Restricted)
	}
	damaged := product("").with("api", part, passed).add("api/data/campaign.yaml", "#").expect(t, verdict{failed, "component-invalid", "", ""})
	if !slices.Contains(damaged.Restricted, record.Restricted[0]) {
		t.Errorf("a record that cannot be read gives its files away: %v", damaged.Restricted)
	}
}
