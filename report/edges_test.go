package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
)

// These are the rules that the samples also test, on inputs small enough to be vectors: each just trips, and just does not.

func TestCoverageRows(t *testing.T) {
	matrix := func(rule, covers, rows string) *project {
		return gate("files: {api: api.json}", "checks: [{id: c, expr: size(api) > 0, covers: ["+covers+"]}]").
			add(campaignYAML, "coverage: {"+rule+"catalogue: {gate: unit, each: api, id: it.id, contract: {route: it.route}}}\n").write("api.json", rows)
	}
	const two = `[{"id": "a", "route": "/a"}, {"id": "b", "route": "/b"}]`
	mismatch := verdict{failed, "coverage-mismatch", "", ""}
	run(t, []scenario{
		{"every row covered", matrix("count: 2, ", "a, b", two), verdict{passed, "", `"observed": true`, ""}},
		{"one row left", matrix("", "a", two), verdict{passed, "", "coverage-unobserved", ""}},
		{"one row short", matrix("count: 3, ", "a, b", two), mismatch},
		{"covers no row", matrix("", "a, c", two), mismatch},
		{"a key twice", matrix("", "a", strings.Replace(two, `"b"`, `"a"`, 1)), mismatch},
		{"an empty contract field", matrix("", "a", strings.Replace(two, "/b", "", 1)), mismatch},
		{"a decision on a row", matrix("", "a, b", two).write(releaseYAML, "decisions: {a: {owner: O}}"), verdict{result: passed}},
		{"a decision on no row", matrix("", "a, b", two).write(releaseYAML, "decisions: {c: {owner: O}}"), mismatch},
	})
}

func TestReviewCount(t *testing.T) {
	listed, stranger := newKey(t, 1), newKey(t, 2)
	reviewed := func(k key, decision, root string) *project {
		p := gate().ran("unit").add(campaignYAML, "review: {required: 1, reviewers: {quality: "+listed.public+"}}")
		bundle := k.sign(t, record.ReviewPredicateType, record.Decision{Decision: decision, Time: built}, record.ReviewSubject, root)
		p.reviews = []record.ReviewFile{{Path: "reviews/1.sigstore.json", Bundle: bundle}}
		return p
	}
	run(t, []scenario{
		{"accepted", reviewed(listed, "accept", testRoot), verdict{result: passed}},
		{"rejected", reviewed(listed, "reject", testRoot), verdict{failed, "review-rejected", "", ""}},
		{"by a key that is not listed", reviewed(stranger, "accept", testRoot), verdict{blocked, "review-missing", "review-ignored", ""}},
		{"of another root", reviewed(listed, "accept", digestC), verdict{blocked, "review-missing", "review-ignored", ""}},
	})
}

func TestIdentitySet(t *testing.T) {
	listing := func(kinds string) *project { return gate().add(campaignYAML, "identity: {"+kinds+"}\n") }
	timed := func(at string) *project {
		return gate("files: {rows: {path: rows.json, cases: {each: rows, name: \"'a'\", status: 'true', time: it}}}").write("rows.json", `["2026-12-01T`+at+`Z"]`).
			add(campaignYAML, "identity: {run.started: time, run.finished: time}").
			write(releaseYAML, "identity: {run.started: 2026-12-01T10:00:00Z, run.finished: 2026-12-01T11:00:00Z}")
	}
	cleanup := func(by string) *project {
		operator := func(name string) change { return edit(func(r *receipt.Receipt) { r.Operator = name }) }
		return gate().add(campaignYAML, "  - id: sweep\ncleanup: sweep\n").ran("unit", operator("ci")).ran("sweep", operator(by))
	}
	run(t, []scenario{
		{"a value that nothing gives", listing("run.id: text").ran("unit"), verdict{blocked, "identity-missing", "", ""}},
		{"a value that is declared", listing("run.id: text").ran("unit").set("run.id", "7"), verdict{passed, "", "declared-only", ""}},
		{"a value that is observed", listing("run.id: text").ran("unit", observing("run.id", "7")), verdict{passed, "", `"gaps": []`, ""}},
		{"a value that is not listed", gate().ran("unit", observing("run.id", "7")), verdict{passed, "", "identity-unlisted", ""}},
		{"a case in the last second of the run", timed("11:00:00.9"), verdict{result: passed}},
		{"a case a second later", timed("11:00:01"), verdict{failed, "outside-run", "", ""}},
		{"cleanup by the one who ran it", cleanup("ci"), verdict{passed, "", "cleanup-not-independent", ""}},
		{"cleanup by another", cleanup("audit"), verdict{passed, "", `"findings": []`, ""}},
	})
}

func TestLevels(t *testing.T) {
	standIn := func(level, mocked string) *project {
		return gate("level: "+level, "files: {doc: {path: unit/d.json, fixture: doc.mocked}}").ran("unit", collecting("d.json", `{"mocked": `+mocked+`}`))
	}
	twice := func(level string) *project {
		return gate("level: implemented", results).add(campaignYAML, "  - {id: live, level: "+level+", files: {r: live/a.xml}}\n").
			write("unit/a.xml", junit("a")).write("live/a.xml", junit("a"))
	}
	saying := func(level, scope string) *project {
		return gate("level: "+level).ran("unit").write(releaseYAML, fmt.Sprintf("claim: {scope: %q}", scope))
	}
	run(t, []scenario{
		{"a stand-in", standIn("conformant", "true"), verdict{passed, "", "stand-in", ""}},
		{"a stand-in called live", standIn("isolated-live", "true"), verdict{failed, "fixture-as-live", "", ""}},
		{"the real system", standIn("isolated-live", "false"), verdict{result: passed}},
		{"one file for two levels", twice("isolated-live"), verdict{failed, "evidence-reused", "", ""}},
		{"one file for one level", twice("implemented"), verdict{result: passed}},
		{"a level that passed", saying("conformant", "It is conformant."), verdict{result: passed}},
		{"a level that did not", saying("implemented", "It is conformant."), verdict{failed, "claim-overreach", "", ""}},
	})
}

func TestSmallSupplyRules(t *testing.T) {
	licensed := func(components string) *project {
		return gate("files: {sbom: unit/b.json}", "licenses: {allow: [MIT]}").
			ran("unit", collecting("b.json", `{"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [`+components+`]}`))
	}
	library := func(license string) string {
		return `{"type": "library", "name": "lib", "licenses": [{"license": {"id": "` + license + `"}}]}`
	}
	scanned := func(rule string) *project {
		return gate("files: {scan: unit/s.json}", "vulnerabilities: {"+rule+"}").ran("unit", collecting("s.json", strings.Replace(trivyScan, "IMAGE", digestC, 1)))
	}
	layered := func(rule string) *project {
		return gate("files: {image: image.json, sbom: {path: b.json, describes: image"+rule+"}}", "checks: [{id: c, expr: size(sbom.packages) > 0}]").
			write("image.json", `[{"Id": "`+digestC+`", "Os": "linux", "Architecture": "amd64", "RootFS": {"Type": "layers", "Layers": ["`+digestD+`"]}}]`).
			write("b.json", `{"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [{"type": "library", "name": "lib", "properties": [{"name": "syft:location:0:layerID", "value": "`+digestD+`"}]}]}`)
	}
	goTest := func(output string) *project {
		return gate("files: {results: {path: out.json, format: gotest}}").write("out.json", `{"Action":"run","Package":"p","Test":"A"}
{"Action":"pass","Package":"p","Test":"A"}
{"Action":"output","Package":"p","Output":"ok  \tp\t`+output+`\n"}
{"Action":"pass","Package":"p"}
`)
	}
	run(t, []scenario{
		{"an allowed licence", licensed(library("MIT")), verdict{result: passed}},
		{"another licence", licensed(library("MIT-0")), verdict{failed, "check-failed", "", ""}},
		{"no package", licensed(""), verdict{passed, "", "sbom-empty", ""}},
		{"a finding at the threshold", scanned("fail_on: high"), verdict{failed, "check-failed", "", ""}},
		{"a finding below it", scanned("fail_on: critical"), verdict{result: passed}},
		{"a scan as old as allowed", scanned("fail_on: critical, max_age: 12d"), verdict{result: passed}},
		{"a scan an hour older", scanned("fail_on: critical, max_age: 287h"), verdict{failed, "check-failed", "scan-age", ""}},
		{"tied by layers", layered(""), verdict{blocked, "identity-unobserved", "", ""}},
		{"tied by layers with leave", layered(", by_layers: true"), verdict{passed, "", "by-layers", ""}},
		{"a cached result", goTest("(cached)"), verdict{passed, "", "cases-cached", ""}},
		{"a fresh result", goTest("0.1s"), verdict{result: passed}},
	})
}
