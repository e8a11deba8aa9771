package report_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/report"
)

const (
	greenXML = `<testsuite><testcase classname="p" name="TestA"/></testsuite>`
	redXML   = `<testsuite><testcase classname="p" name="TestA"/><testcase classname="p" name="TestKnown"><failure/></testcase></testsuite>`
	knownLog = "--- FAIL: TestKnown (0.00s)\nFAIL\tp\t0.1s\n"
)

func green(files string, lines ...string) *project {
	return gate(append(lines, "files: {r: unit/r.xml"+files+"}")...).write("unit/r.xml", greenXML)
}

func TestUnreadFiles(t *testing.T) {
	t.Attr("requirement", "DOS-2")
	const (
		failing  = `{"summary": {"status": "failed"}}`
		critical = `{"matches": [{"vulnerability": {"id": "C-1", "severity": "Critical"}, "artifact": {"name": "a"}}], "descriptor": {"name": "grype"}}`
	)
	waived := func(log string) *project {
		return green("", "waivable: true").write("unit/r.xml", redXML).write("unit/job.log", log).
			write(releaseYAML, "waived: {unit: {p.TestKnown: {why: Known., owner: Release team, until: 2027-06-01}}}")
	}
	run(t, []scenario{
		{"a document that says failed", green("").write("soak.json", failing), verdict{report.Blocked, "unread-failure", `string(report.summary.status)`, "soak.json:1"}},
		{"a document that does not", green("").write("soak.json", `{"errors": 0, "name": "handles failed login"}`), verdict{result: passed, says: "documents: soak.json"}},
		{"a retained document", green("").write("soak.json", failing).write(releaseYAML, "retained: {soak.json: A trial.}"), verdict{result: passed}},
		{"a document named as json", green(", s: {path: soak.json, format: json}").write("soak.json", failing), verdict{result: passed}},
		{"a document named with no format", green(", s: soak.json").write("soak.json", failing), verdict{report.Blocked, "unread-failure", "take it out of gate unit", ""}},
		{"a document that a check reads", green(", s: soak.json", "checks: [{id: c, expr: has(s.summary)}]").write("soak.json", failing), verdict{result: passed}},
		{"a restricted document", green(", s: {path: soak.json, restricted: true}").write("soak.json", failing), verdict{report.Blocked, "unread-failure", "details are withheld", ""}},
		{"a critical finding", green("").write("scan.json", critical), verdict{report.Blocked, "unread-failure", "fail_on: critical", ""}},
		{"a high finding", green("").write("scan.json", strings.Replace(critical, "Critical", "High", 1)), verdict{result: passed, says: "files-unread"}},
		{"a runner's summary behind a pipe", gate().ran("unit", collecting(receipt.OutputName, "=== 1 failed in 0.1s ===\n")), verdict{failed, "stray-failure", "pipefail", "output.log:1"}},
		{"a summary of passes", gate().ran("unit", collecting(receipt.OutputName, "=== 1 passed, 1 xfailed in 0.1s ===\n")), verdict{result: passed}},
		{"a declared log", green(", log: {path: job.log, format: text}").write("job.log", knownLog), verdict{failed, "stray-failure", "", "job.log:1"}},
		{"the log of a gate that failed", green("").write("unit/r.xml", redXML).write("unit/job.log", "--- FAIL: TestNew (0.00s)\n"), verdict{failed, "case-failed", "", ""}},
		{"the log of a waived failure", waived(knownLog), verdict{result: passed}},
		{"another failure beside a waived one", waived(knownLog + "--- FAIL: TestKnownToo (0.00s)\n"), verdict{failed, "stray-failure", "TestKnownToo", "job.log:3"}},
		{"a waived failure in a second format", waived("").write("unit/r.json", `{"testResults": [{"assertionResults": [{"title": "TestKnown", "status": "failed"}]}]}`), verdict{result: passed}},
		{"a waived failure in another folder", waived("").write("other/job.log", knownLog), verdict{failed, "stray-failure", "other/job.log", ""}},
	})
}

func TestAnArchiveIsLookedInto(t *testing.T) {
	var packed bytes.Buffer
	z := zip.NewWriter(&packed)
	member, _ := z.Create("macos/junit.xml")
	_, _ = member.Write([]byte(redXML))
	_ = z.Close()
	green("").write("results.zip", packed.String()).expect(t, verdict{failed, "stray-failure", "results.zip (macos/junit.xml, line 1)", "results.zip:0"})
}

func TestTheFixOfAnUnreadFailureJudgesIt(t *testing.T) {
	lines := regexp.MustCompile("`(files: [^`]*)` and `([^`]*)`")
	for name, text := range map[string]string{
		"a b, c.json": `{"runs": [{"probes": [{"exit-code": 2}]}]}`, "a.json": `{"failures": ["a"]}`, "b.json": `[{"ok": false}]`,
		"a.yaml": "job:\n  result: 'FAILED: it''s broken'\n", "a.csv": "step,Final result\na,Fail\n",
	} {
		fix := green("").write(name, text).expect(t, verdict{report.Blocked, "unread-failure", "", ""}).Findings[0].Fix
		m := lines.FindStringSubmatch(fix)
		if m == nil {
			t.Fatalf("%s: %s", name, fix)
		}
		gate(m[1], m[2]).write(name, text).expect(t, verdict{failed, "check-failed", "", ""})
	}
}

func TestEveryFileHasOneStanding(t *testing.T) {
	t.Attr("requirement", "DOS-2")
	r := green(", s: {path: named.json, format: json}").write("named.json", "{}").write("old.json", "{}").write("new.json", "{}").write("job.log", "done").
		write(releaseYAML, "retained: {old.json: A trial.}").expect(t, verdict{result: passed})
	got := strings.ReplaceAll(fmt.Sprint(r.Account), report.EvidenceDir, "")
	if want := "{[unit/r.xml] [named.json old.json] [] [job.log new.json] [new.json]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAllureFolder(t *testing.T) {
	folder := func(results ...string) *project {
		p := gate("files: {r: {path: unit/*-result.json, format: allure}}", "retries: disclose")
		for i, result := range results {
			p.write(fmt.Sprintf("unit/%d-result.json", i), `{"uuid": "u", "name": "a", `+result+`}`)
		}
		return p
	}
	const early, late, pass, fail = `"start": 1769864700000, `, `"start": 1769864701000, `, `"historyId": "h", "status": "passed"`, `"historyId": "h", "status": "failed"`
	run(t, []scenario{
		{"a retry that passed", folder(late+pass, early+fail), verdict{failed, "earlier-failure", "", ""}},
		{"a failure after a pass", folder(late+fail, early+pass), verdict{failed, "case-failed", "", ""}},
		{"at one instant", folder(early+fail, early+pass), verdict{failed, "case-failed", "", ""}},
		{"another test of that name", folder(early+fail, late+strings.Replace(pass, `"h"`, `"i"`, 1)), verdict{failed, "case-failed", "", ""}},
		{"an attachment", folder(pass).write("unit/0f3c1a52-7b1e-4c0a-9d55-2a6f1e8b4c11-attachment.json", `{"status": "error"}`), verdict{result: passed}},
	})
}
