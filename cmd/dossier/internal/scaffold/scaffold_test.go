package scaffold_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/cmd/dossier/internal/scaffold"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/report"
)

func initialise(t *testing.T, dir, preset string) (campaign string) {
	t.Helper()
	if _, err := scaffold.Init(dir, preset); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, "campaign.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func junit(names ...string) string {
	return `<testsuite name="s"><testcase name="` + strings.Join(names, `"/><testcase name="`) + `"/></testsuite>`
}

func image(id, user string) string {
	return `[{"Id": "sha256:` + strings.Repeat(id, 64) + `", "Architecture": "amd64", "Os": "linux", "Config": {"User": "` + user +
		`"}, "RootFS": {"Type": "layers", "Layers": ["sha256:` + strings.Repeat(id, 63) + `0"]}}]`
}

func sbom(layer string) string {
	return `{"spdxVersion": "SPDX-2.3", "SPDXID": "SPDXRef-DOCUMENT", "name": "i", "creationInfo": {"creators": ["Tool: syft-1"]},
		"packages": [{"name": "libc", "SPDXID": "SPDXRef-1"}],
		"files": [{"fileName": "a", "SPDXID": "SPDXRef-2", "comment": "layerID: sha256:` + strings.Repeat(layer, 63) + `0"}]}`
}

func ran(identity string) string {
	return `{"command": ["test"], "started": "2026-12-01T10:00:00Z", "finished": "2026-12-01T10:01:00Z", "exit_code": 0, "identity": {` + identity + `}}`
}

func attested(predicate string) string {
	return `{"_type": "https://in-toto.io/Statement/v1", "subject": [{"name": "app", "digest": {"sha256": "` + strings.Repeat("a", 64) +
		`"}}], "predicateType": "https://example.test/check", "predicate": ` + predicate + `}`
}

func sarif(level string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint", "rules": [{"id": "R", "properties": {"security-severity": "2.0"}}]}},
		"results": [{"ruleId": "R", "level": "` + level + `", "message": {"text": "no"}}]}]}`
}

// A format that init does not know would be left unjudged.
func TestEveryFormatHasAPlace(t *testing.T) {
	for _, format := range evidence.Formats() {
		other := slices.Contains(strings.Fields("json jsonl yaml xml csv text markdown receipt checksums record manual requirements"), format)
		if !other && !evidence.GivesCases(format) && scaffold.FileNames[format] == "" {
			t.Errorf("init has no name for a file of format %s", format)
		}
	}
}

func TestInitFromEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		files  project
		result report.Result
		holds  string // texts that the campaign must hold, between bars
	}{
		"loose file at the top": {project{"junit.xml": junit("a", "b")}, report.Passed, "id: main|count: 2"},
		"shards share a pattern": {project{"unit/1/a.xml": junit("a"), "unit/2/b.xml": junit("b"), "unit/run.log": "ok"},
			report.Passed, "unit/**/*.xml|count: 2"},
		"the same cases in sibling folders are legs": {project{"unit/linux/r.xml": junit("a", "b"), "unit/3.10/r.xml": junit("a")},
			report.Passed, `legs: [3.10, linux]|"unit/{leg}/r.xml"|count: 1`},
		"a pattern takes no other format": {project{"unit/TEST-a.xml": junit("a"), "unit/TEST-b.xml": junit("b"), "unit/pom.xml": "<project/>"},
			report.Passed, "unit/TEST*.xml"},
		"awkward names":               {project{"my tests #1/r [a], b: c.xml": junit("a"), "null/r.xml": junit("b")}, report.Passed, "id: my-tests-1"},
		"a folder of logs is no gate": {project{"unit/r.xml": junit("a"), "notes/a.log": "hello"}, report.Passed, "id: unit"},
		"a failure is judged":         {project{"unit/r.xml": `<testsuite><testcase name="a"><failure/></testcase></testsuite>`}, report.Failed, "count: 1"},
		"a cut-short file is judged":  {project{"unit/r.xml": `<testsuite><testcase name="a"/>`}, report.Failed, "format: junit"},
		"an empty report is judged":   {project{"unit/a.xml": junit("a"), "unit/b.xml": junit("b"), "unit/c.xml": ""}, report.Failed, "unit/*.xml"},
		"rows become cases": {project{"e2e/r.jsonl": "{\"case\": \"a\", \"status\": \"passed\"}\n{\"case\": \"b\", \"status\": \"failed\"}\n"},
			report.Failed, "name: it.case"},
		"an exit code is a check": {project{"e2e/process.json": `{"exit_code": 2}`}, report.Failed, "process.exit_code == 0"},
		"coverage":                {project{"unit/lcov.info": "SF:a.c\nDA:1,1\nDA:2,1\nDA:3,0\nend_of_record\n"}, report.Passed, "coverage.percent >= 66|At least 66%"},
		"a document's own verdict": {project{"soak/r.json": `{"summary": {"status": "passed", "errors": 0, "max_failures": 3}}`},
			report.Passed, "report.summary.status == 'passed'|report.summary.errors == 0"},
		"a verdict above rows that passed": {project{"e2e/r.json": `{"success": false, "checks": [{"name": "a", "status": "passed"}]}`},
			report.Failed, "report.success == true"},
		"a row that passed with failures": {project{"e2e/r.json": `[{"name": "a", "status": "passed", "failures": 2}, {"name": "b", "status": "passed"}]`},
			report.Failed, ".failures == 0"},
		"a row that passed with none": {project{"e2e/r.json": `{"ok": true, "rows": [{"name": "a", "ok": true, "failures": 0}]}`}, report.Passed, ".failures == 0|report-verdict-2"},
		"a second list beside the rows": {project{"e2e/r.json": `{"checks": [{"name": "a", "ok": true}], "probes": [1, {"result": "FAIL"}, {}]}`},
			report.Failed, "report.probes.all("},
		"errors beside a verdict that passed": {project{"e2e/r.json": `{"status": "ok", "errors": ["no such table"]}`}, report.Failed, "report.errors == []"},
		"settings in XML":                     {project{"unit/r.xml": junit("a"), "unit/log4j2.xml": `<Configuration status="error"/>`}, report.Passed, "id: unit"},
		"a failure that was expected":         {project{"e2e/r.json": `{"ok": true, "probe": {"status": "failed", "expected_status": "failed"}}`}, report.Passed, "report.ok == true"},
		"a summary that passed":               {project{"a/vsa.json": attested(`{"verificationResult": "PASSED"}`)}, report.Passed, "verificationResult == 'PASSED'"},
		"a summary that failed":               {project{"a/vsa.json": attested(`{"verificationResult": "FAILED"}`)}, report.Failed, "verificationResult in"},
		"an attested exit code":               {project{"a/w.json": attested(`{"attestations": [{"attestation": {}}, {"attestation": {"exitcode": 2}}]}`)}, report.Failed, "exitcode == 0"},
		"a warning of an analyser":            {project{"lint/a.sarif": sarif("warning")}, report.Passed, "format: sarif"},
		"an error with a low score":           {project{"lint/a.sarif": sarif("error")}, report.Failed, "format: sarif"},
		"a folder of Allure's": {project{
			"e2e/1-result.json": `{"uuid": "1", "historyId": "h", "name": "a", "status": "passed"}`, "e2e/2-container.json": `{"uuid": "2", "children": ["1"]}`,
			"e2e/0f3c1a52-7b1e-4c0a-9d55-2a6f1e8b4c11-attachment.json": `{"status": "error"}`,
		}, report.Passed, "e2e/*-result.json|e2e/*-container.json, format: allure, optional: true|count: 1"},
		"an SBOM of another job's image": {project{"image/i.json": image("a", ""), "sbom/s.json": sbom("a")},
			report.Passed, "describes: image.image, by_layers: true|severity: warning"},
		"an SBOM of some other image": {project{"image/i.json": image("a", "1"), "image/s.json": sbom("b")}, report.Failed, "describes: image"},
		"two images": {project{"image/a.json": image("a", "1"), "image/b.json": image("b", "1"), "image/s.json": sbom("b")},
			report.Passed, "artifact.image_id_2: digest|describes: image2"},
		"receipts with legs and results on standard output": {project{
			"unit/a/attempts": ran(`"runtime.os": "a"`), "unit/a/output.log": "TAP version 13\n1..1\nok 1 - x\n",
			"unit/b/attempts": ran(`"runtime.os": "b"`), "unit/b/output.log": "TAP version 13\n1..1\nok 1 - x\n",
			"lint/attempts": ran(""), "lint/output.log": "",
		}, report.Passed, `runtime.os: {kind: text, per_gate: true}|"unit/{leg}/output.log", format: tap|id: lint`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := c.files.write(t)
			campaign := initialise(t, dir, "")
			for text := range strings.SplitSeq(c.holds, "|") {
				if !strings.Contains(campaign, text) {
					t.Errorf("no %q in\n%s", text, campaign)
				}
			}
			if r := judge(t, dir); r.Result != c.result {
				t.Errorf("%s\n%s", explain(r), campaign)
			}
		})
	}
}

func TestInitFromTheHermesSample(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "evidence"), os.DirFS("../../../../testdata/hermes/evidence")); err != nil {
		t.Fatal(err)
	}
	campaign := initialise(t, dir, "")
	if r := judge(t, dir); r.Result != report.Passed {
		t.Errorf("%s\n%s", explain(r), campaign)
	}
}

// Whatever real tools wrote, init must give a campaign that can be judged and has no broken check.
func TestInitFromTheCorpus(t *testing.T) {
	corpus := os.DirFS("../../../../../shared/corpus")
	if _, err := fs.Stat(corpus, "."); err != nil {
		t.Skip("there is no corpus beside the repository")
	}
	names, _ := fs.Glob(corpus, "*/*/*")
	for _, name := range names {
		data, err := fs.ReadFile(corpus, name)
		if err != nil || len(data) > 200<<10 {
			continue
		}
		dir := project{"gate/" + filepath.Base(name): string(data)}.write(t)
		campaign := initialise(t, dir, "")
		r := judge(t, dir)
		for _, f := range r.Findings {
			if f.Code == finding.CheckError || f.Code == finding.StrayFailure || f.Code == finding.IdentityUnobserved || f.Code == finding.IdentityMissing ||
				f.Code == finding.CaseMissing && r.Gates[0].Counts.Passed > 0 && r.Result != report.Failed {
				t.Errorf("%s: %s\n%s", name, explain(r), campaign)
			}
		}
	}
}

func TestPresetsEstablishNothingWithoutEvidence(t *testing.T) {
	for _, preset := range append(scaffold.Presets(), "", "go,python,container") {
		dir := t.TempDir()
		initialise(t, dir, preset)
		if r := judge(t, dir); r.Result != report.NotRun {
			t.Errorf("%s: %s", preset, explain(r))
		}
	}
}

func TestContainerPreset(t *testing.T) {
	for user, want := range map[string]report.Result{"app": report.Passed, "0:0": report.Failed} {
		dir := project{"image/attempts": ran(""), "image/output.log": image("a", user), "sbom/attempts": ran(""), "sbom/output.log": sbom("a")}.write(t)
		initialise(t, dir, "container")
		if r := judge(t, dir); r.Result != want {
			t.Errorf("user %s: %s", user, explain(r))
		}
	}
}
