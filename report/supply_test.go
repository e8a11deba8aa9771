package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/judge"
)

const trivyScan = `{"SchemaVersion": 2, "CreatedAt": "2026-11-20T00:00:00Z", "ArtifactName": "app", "ArtifactType": "container_image",
"Metadata": {"ImageID": "IMAGE"},
"Results": [{"Target": "app", "Vulnerabilities": [
  {"VulnerabilityID": "CVE-2026-0001", "PkgName": "libgear", "InstalledVersion": "2.1.0", "Severity": "HIGH"}]}]}`

func openVEX(digest string) string {
	return `{"@context": "https://openvex.dev/ns/v0.2.0", "@id": "urn:x", "author": "Widget team", "timestamp": "2026-12-01T00:00:00Z", "version": 1,
"statements": [{"vulnerability": {"name": "CVE-2026-0001"}, "products": [{"@id": "pkg:oci/app@` + digest + `"}],
"status": "not_affected", "justification": "vulnerable_code_not_in_execute_path"}]}`
}

func TestSupplyChain(t *testing.T) {
	const (
		imageID  = "sha256:2450387c1026b7f9db0cd1a4f838f1c863ebf59e00ed6f06b1d62deec5e5c068"
		manifest = "sha256:33942ec3b3854878e10ddc48da55d5ef6284c4df50ae7779223eee2d619d1c22"
	)
	scanned := func(rule string) *project {
		return sample(t, "widget").write("scan/trivy.json", strings.Replace(trivyScan, "IMAGE", imageID, 1)).
			add(campaignYAML, "  - id: scan\n    files: {scan: {path: scan/trivy.json, describes: container.image}, vex: {path: scan/vex.json, optional: true}}\n    "+rule+"\n")
	}
	const high = "vulnerabilities: {fail_on: high}"
	run(t, []scenario{
		{"finding", scanned(high), verdict{failed, "check-failed", "CVE-2026-0001 (high) in libgear", "trivy.json:4"}},
		{"below the threshold", scanned("vulnerabilities: {fail_on: critical}"), verdict{passed, "", "scan.vulnerabilities", ""}},
		{"scan with no target", scanned(high).replace("scan/trivy.json", `"Results"`, `"Other"`), verdict{passed, "", "says that it is incomplete", ""}},
		{"no fix", scanned("vulnerabilities: {fail_on: high, only_fixable: true}"), verdict{result: passed}},
		{"too old", scanned("vulnerabilities: {fail_on: critical, max_age: 7d}"), verdict{failed, "check-failed", "12 days", ""}},
		{"VEX on the image's manifest", scanned(high).write("scan/vex.json", openVEX(manifest)), verdict{passed, "", "set aside 1 finding", ""}},
		{"VEX on another image", scanned(high).write("scan/vex.json", openVEX(digestC)), verdict{failed, "check-failed", "vex-ignored", ""}},
		{"malformed VEX", scanned(high).write("scan/vex.json", openVEX(manifest)[:200]), verdict{failed, "file-corrupt", "", ""}},
		{"scan of another image", scanned("vulnerabilities: {fail_on: critical}").replace("scan/trivy.json", imageID, digestC), verdict{failed, "identity-mismatch", "", ""}},
		{"scan that nothing reads", scanned("checks: [{id: c, expr: 'true'}]"), verdict{passed, "", "no check reads the scan", ""}},
		{"rule with no scan", gate(results, high).write("unit/a.xml", junit("a")), verdict{failed, "check-error", "", ""}},
		{"allowed licences", sample(t, "widget").add(campaignYAML, "    licenses: {allow: [MIT, Apache-2.0]}\n"), verdict{passed, "", "container.licenses", ""}},
		{"denied licence", sample(t, "widget").add(campaignYAML, "    licenses: {deny: [MIT]}\n"), verdict{failed, "check-failed", "libgear", ""}},
	})
}

// ruled has one gate that holds some files, each under its own name, to a rule. The artifact is digestC.
func ruled(rule string, files ...string) *project {
	p, declared := &project{files: map[string]string{}}, ""
	for i := 0; i < len(files); i += 2 {
		p.write(files[i], strings.ReplaceAll(files[i+1], "HEX", digestC[7:]))
		declared += files[i] + ": {path: " + files[i] + "}, "
	}
	return p.write(campaignYAML, "dossier: 1\nname: app\nidentity: {artifact.archive: digest}\ngates:\n  - id: g\n    files: {"+declared+"}\n    "+rule+"\n").
		write(releaseYAML, "identity: {artifact.archive: '"+digestC+"', source.commit: "+commitA+"}\n")
}

func grypeScan(more string) string {
	return `{"matches": [], "source": {"target": {"manifestDigest": "sha256:HEX"}}, ` + more +
		`"descriptor": {"name": "grype", "timestamp": "2026-12-01T00:00:00Z", "db": {"built": "2026-11-01T00:00:00Z"}}}`
}

func archiveSBOM(components string) string {
	return `{"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [` + components + `],
"metadata": {"component": {"type": "file", "name": "dist/app.tgz", "hashes": [{"alg": "SHA-256", "content": "HEX"}]}}}`
}

// stated runs scenarios that pass, and holds the supply-chain gaps of each.
func stated(t *testing.T, scenarios []scenario) {
	codes := []string{"scanner-ignored", "scan-stale", "end-of-life", "vex-open", "license-unknown", "coverage-partial", "not-tied"}
	for _, s := range scenarios {
		record, err := judge.Judge(s.p.input())
		if err != nil {
			t.Fatal(err)
		}
		for _, gap := range record.Claim.Gaps {
			if slices.Contains(codes, gap.Code) && !strings.Contains(s.want.says, gap.Code) {
				t.Errorf("%s: has the gap %s", s.name, gap.Text)
			}
		}
	}
	run(t, scenarios)
}

func passesWith(gap string) verdict { return verdict{result: passed, says: gap} }

const failOnHigh = "vulnerabilities: {fail_on: high}"

func TestScanGaps(t *testing.T) {
	const snyk = `{"ok": true, "dependencyCount": 1, "vulnerabilities": [], "path": "app@sha256:HEX", "severityThreshold": "high"}`
	const cobertura = `<coverage lines-covered="2" lines-valid="TOTAL"><class filename="a"><line number="1" hits="1"/></class></coverage>`
	const covered = "checks: [{id: c, expr: coverage.percent >= 80}]"
	listing := func(vulnerability string) string {
		return strings.Replace(archiveSBOM(`{"name": "gear"}`), "{", `{"vulnerabilities": [`+vulnerability+"], ", 1)
	}
	stated(t, []scenario{
		{"database of 30 days", ruled(failOnHigh, "scan", grypeScan("")), passesWith("")},
		{"database of 31 days", ruled(failOnHigh, "scan", grypeScan("")).replace("scan", "2026-11-01", "2026-10-31"), passesWith("scan-stale")},
		{"database older than max_age", ruled("vulnerabilities: {fail_on: high, max_age: 7d}", "scan", grypeScan("")), passesWith("scan-stale")},
		{"ignored finding", ruled(failOnHigh, "scan", grypeScan(`"ignoredMatches": [{"vulnerability": {"id": "CVE-1", "severity": "Critical"}}], `)), passesWith("scanner-ignored")},
		{"scanner's threshold is the rule's", ruled(failOnHigh, "scan", snyk), passesWith("")},
		{"scanner's threshold is higher", ruled("vulnerabilities: {fail_on: medium}", "scan", snyk), passesWith("scanner-ignored")},
		{"end of life", ruled(failOnHigh, "scan", grypeScan(`"alertsByPackage": [{"alerts": [{"type": "distro-eol"}]}], `)), passesWith("end-of-life")},
		{"totals of unlisted lines", ruled(covered, "coverage", cobertura).replace("coverage", "TOTAL", "3"), passesWith("coverage-partial")},
		{"totals of doubled lines", ruled(covered, "coverage", cobertura).replace("coverage", "TOTAL", "2"), passesWith("")},
		{"SBOM with a finding", ruled(failOnHigh, "sbom", listing(`{"id": "CVE-1", "ratings": [{"severity": "high"}]}`)), verdict{failed, "check-failed", "CVE-1 (high)", ""}},
		{"SBOM with a lower finding", ruled(failOnHigh, "sbom", listing(`{"id": "CVE-1", "ratings": [{"severity": "medium"}]}`)), passesWith("")},
		{"SBOM that may not have been scanned", ruled(failOnHigh, "sbom", listing("")), verdict{failed, "check-error", "has no scan", ""}},
	})
}

func TestVexStatements(t *testing.T) {
	says := func(status, product, day string) string {
		return `{"vulnerability": "CVE-1", "status": "` + status + `", "products": ["` + product + `"], "timestamp": "2026-11-` + day + `T00:00:00Z"}`
	}
	with := func(rule, scan string, statements ...string) *project {
		return ruled(rule, "scan", scan, "vex", `{"@context": "https://openvex.dev/ns", "statements": [`+strings.Join(statements, ",\n")+"]}")
	}
	const ours, theirs = "app@sha256:HEX", "pkg:oci/app@sha256:" + "dddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddd"
	clean := grypeScan("")
	listed := func(severity string) string {
		return strings.Replace(clean, "[]", `[{"vulnerability": {"id": "CVE-1", "severity": "`+severity+`"}}]`, 1)
	}
	apart := func(statements ...string) *project {
		return with(failOnHigh, clean, statements...).replace(campaignYAML, "vex: {path: vex}, ", "").
			add(campaignYAML, "  - id: statements\n    files: {vex: vex}\n    checks: [{id: c, expr: size(vex.statements) > 0}]\n")
	}
	fails := verdict{failed, "check-failed", "CVE-1", ""}
	stated(t, []scenario{
		{"affected and unlisted", with(failOnHigh, clean, says("affected", ours, "01")), fails},
		{"affected and listed as low", with(failOnHigh, listed("Low"), says("affected", ours, "01")), passesWith("")},
		{"affected and then fixed", with(failOnHigh, clean, says("affected", ours, "01"), says("fixed", ours, "02")), passesWith("")},
		{"another artifact is affected", with(failOnHigh, clean, says("affected", theirs, "01")), passesWith("")},
		{"an unknown product is affected", with(failOnHigh, clean, says("affected", "pkg:oci/other", "01")), passesWith("vex-open")},
		{"affected with no rule", with("checks: [{id: c, expr: size(scan.findings) < size(vex.statements)}]", clean, says("affected", ours, "01")), passesWith("vex-open")},
		{"affected in a gate with no rule", apart(says("affected", ours, "01")), verdict{failed, "check-failed", "vex-open", ""}},
		{"affected and then fixed in a gate with no rule", apart(says("affected", ours, "01"), says("fixed", ours, "02")), passesWith("")},
		{"fixed in another gate than the finding's", apart(says("fixed", ours, "01")).write("scan", strings.ReplaceAll(listed("High"), "HEX", digestC[7:])), fails},
		{"under investigation", with(failOnHigh, clean, says("under_investigation", ours, "01")), passesWith("vex-open")},
		{"retracted with no digest", with(failOnHigh, listed("High"), says("fixed", ours, "01"), says("affected", "pkg:oci/app", "02")), fails},
		{"cleared by a date that has not come", with(failOnHigh, listed("High"), strings.Replace(says("fixed", ours, "01"), "2026-", "2036-", 1), says("affected", ours, "02")), fails},
		{"retracted for another artifact", with(failOnHigh, listed("High"), says("fixed", ours, "01"), says("affected", theirs, "02")), passesWith("vex-suppressed")},
		{"newest by an edit alone", with(failOnHigh, listed("High"), says("fixed", ours, "01"), says("affected", ours, "02")).
			replace("vex", `"status": "fixed"`, `"status": "fixed", "last_updated": "2026-11-03T00:00:00Z"`), fails},
	})
}

func TestLicenceRules(t *testing.T) {
	const unknown = `{"name": "checkout", "purl": "pkg:github/ci/checkout@4"}`
	named := func(name string) string {
		return archiveSBOM(`{"name": "gear", "licenses": [{"license": {"name": "` + name + `"}}]}`)
	}
	stated(t, []scenario{
		{"common name of an allowed licence", ruled("licenses: {allow: [MIT], allow_unknown: true}", "sbom", named("The MIT License")), passesWith("")},
		{"common name of a denied licence", ruled("licenses: {deny: [GPL-3.0], allow_unknown: true}", "sbom", named("GPLv3")), verdict{failed, "check-failed", "denied", ""}},
		{"unknown", ruled("licenses: {allow: [MIT], allow_unknown: true}", "sbom", archiveSBOM(unknown)), passesWith("license-unknown")},
		{"excepted", ruled(`licenses: {allow: [MIT], except: {"pkg:github/*": Not shipped.}}`, "sbom", archiveSBOM(unknown)), passesWith("(Not shipped): checkout")},
		{"exception of other packages", ruled(`licenses: {allow: [MIT], except: {"pkg:npm/*": Not shipped.}}`, "sbom", archiveSBOM(unknown)), verdict{failed, "check-failed", "checkout", ""}},
	})
}

func TestTies(t *testing.T) {
	const lists, typed = "checks: [{id: c, expr: size(sbom.packages) > 0}]", "checks: [{id: c, expr: provenance.predicate_type != ''}]"
	other := strings.Repeat("d", 64)
	sbom := func(hex string) *project {
		return ruled(lists, "sbom", strings.Replace(archiveSBOM(`{"name": "gear"}`), "HEX", hex, 1))
	}
	summed := func(hex, name string) *project {
		return sbom(hex).write("sums", digestC[7:]+"  "+name+"\n").replace(campaignYAML, "files: {", "files: {sums: {path: sums, format: checksums}, ")
	}
	describing := func(hex string) *project {
		return sbom(hex).replace(campaignYAML, "path: sbom", "path: sbom, describes: artifact.archive")
	}
	provenance := func(commits ...string) *project {
		return ruled(typed, "provenance", `{"_type": "https://in-toto.io/Statement/v1", "predicateType": "https://slsa.dev/provenance/v1", "subject": [{"digest": {"sha256": "HEX"}}],
"predicate": {"buildDefinition": {"resolvedDependencies": [{"digest": {"gitCommit": "`+strings.Join(commits, `"}}, {"digest": {"gitCommit": "`)+`"}}]}}}`)
	}
	mismatch := verdict{failed, "identity-mismatch", "", ""}
	stated(t, []scenario{
		{"SBOM of the artifact", summed("HEX", "app.tgz"), passesWith("")},
		{"SBOM of another file of that name", summed(other, "app.tgz"), mismatch},
		{"SBOM of a file of another name", summed(other, "docs.tgz"), passesWith("not-tied")},
		{"describes the value", describing("HEX"), passesWith("")},
		{"describes the value and names another", describing(other), mismatch},
		{"describes the value and names none", describing(""), verdict{blocked, "identity-unobserved", "", ""}},
		{"provenance with this commit", provenance(commitB, commitA), passesWith("")},
		{"provenance of another commit", provenance(commitB), mismatch},
	})
}

func TestProfiles(t *testing.T) {
	component := func(ref string) string {
		return `{"bom-ref": "` + ref + `", "name": "` + ref + `", "version": "1", "purl": "pkg:npm/` + ref + `@1", "manufacturer": {"url": ["https://example.test"]},
"hashes": [{"alg": "SHA-256", "content": "HEX"}], "externalReferences": [{"type": "distribution", "hashes": [{"alg": "SHA-512", "content": "HEXHEX"}]}],
"licenses": [{"license": {"id": "MIT", "acknowledgement": "declared"}}, {"license": {"id": "MIT", "acknowledgement": "concluded"}}],
"properties": [{"name": "bsi:component:filename", "value": "a.tgz"}, {"name": "bsi:component:executable", "value": "executable"},
{"name": "bsi:component:archive", "value": "archive"}, {"name": "bsi:component:structured", "value": "structured"}]}`
	}
	whole := `{"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": "urn:uuid:1", "version": 1, "signature": {"value": "illustrative"},
"metadata": {"timestamp": "2026-12-01T00:00:00Z", "lifecycles": [{"phase": "build"}], "authors": [{"email": "sbom@example.test"}], "tools": [{"name": "lister", "version": "1"}],
"component": ` + component("app") + `}, "components": [` + component("gear") + `],
"dependencies": [{"ref": "app", "dependsOn": ["gear"]}, {"ref": "gear"}], "compositions": [{"aggregate": "complete", "dependencies": ["app", "gear"]}]}`
	under := func(profile string) *project { return ruled("sbom: {profile: "+profile+"}", "sbom", whole) }
	lacks := func(what string) verdict { return verdict{failed, "check-failed", what, ""} }
	run(t, []scenario{
		{"ntia", under("ntia"), passesWith("July 2021")},
		{"ntia needs no hash", under("ntia").replace("sbom", `"hashes"`, `"other"`), passesWith("")},
		{"ntia with no supplier", under("ntia").replace("sbom", `"manufacturer"`, `"other"`), lacks("no supplier for 2 of 2 packages (app and gear)")},
		{"ntia with no dependencies", under("ntia").replace("sbom", `"dependencies"`, `"other"`), lacks("metadata.component, and its entry")},
		{"cisa", under("cisa"), passesWith("July 2026")},
		{"cisa with no signature", under("cisa").replace("sbom", `"signature"`, `"other"`), lacks("no signature")},
		{"cisa with a tool for an author", under("cisa").replace("sbom", `"authors"`, `"other"`), lacks("no author")},
		{"bsi", under("bsi"), passesWith("2.1.0")},
		{"bsi in an older format", under("bsi").replace("sbom", `"1.6"`, `"1.5"`), lacks("CycloneDX 1.6 or later")},
		{"bsi with no SHA-512", under("bsi").replace("sbom", "SHA-512", "SHA-384"), lacks("no SHA-512")},
		{"bsi with a licence in words", under("bsi").replace("sbom", `"id": "MIT"`, `"name": "Own terms"`), lacks("no distribution licence")},
		{"profile with no SBOM", ruled("sbom: {profile: ntia}", "scan", grypeScan("")), verdict{failed, "check-error", "", ""}},
	})
}
