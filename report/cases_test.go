package report_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestCases(t *testing.T) {
	with := func(rule string, cases ...string) *project {
		return gate(results, rule).write("unit/a.xml", junit(cases...))
	}
	waiver := func(until string) string {
		return "waived: {unit: {s.b: {why: Known., owner: Parser team, until: " + until + "}}}"
	}
	run(t, []scenario{
		{"failure", with("", "a", "b:fail"), verdict{failed, "case-failed", "s.b failed: no", "a.xml:3"}},
		{"skip is a gap", with("", "a", "b:skip"), verdict{passed, "", "skipped 1 test: s.b", ""}},
		{"all skipped", with("require: {count: 1}", "a:skip"), verdict{notRun, "case-missing", "no case that ran", ""}},
		{"one file with no case does not spoil a pattern", with("", "a").write("unit/b.xml", junit()), verdict{passed, "", "results-empty", ""}},
		{"cut short", with("require: {count: 1, cases: [s.a]}").write("unit/a.xml", "<testsuite>\n<testcase"), verdict{failed, "file-corrupt", "", ""}},
		{"Finder files are not judged", with("", "a").write("unit/._a.xml", "\x00\x05"), verdict{result: passed}},
		{"files alone show nothing", gate("files: {log: {path: run.log, format: text}}").write("run.log", "ok"), verdict{notRun, "case-missing", "", ""}},

		{"count is of names", with("require: {count: 2}", "a").write("unit/b.xml", junit("a")), verdict{notRun, "case-missing", "and has 1", ""}},
		{"a failure explains the count", with("require: {count: 2}", "a", "b:fail"), verdict{failed, "case-failed", "", ""}},
		{"not applicable counts", with("require: {count: 2, cases: ['s.*'], not_applicable: [s.b]}", "a", "b:skip"), verdict{passed, "", "not applicable", ""}},
		{"required and skipped", with("require: {cases: ['s.*']}", "a", "b:skip"), verdict{notRun, "case-missing", "", "a.xml:3"}},
		{"required and renamed", with("require: {cases: [s.reads_numbers]}", "reads_number"), verdict{notRun, "case-missing", "now called s.reads_number", ""}},

		{"pass after failure", with("", "a:fail", "a"), verdict{failed, "earlier-failure", "", "a.xml:2"}},
		{"failure after pass", with("retries: report", "a", "a:fail"), verdict{failed, "case-failed", "", ""}},
		{"skip clears nothing", with("retries: report", "b", "a:fail", "a:skip"), verdict{failed, "case-failed", "", ""}},
		{"another file clears nothing", with("retries: report", "a:fail").write("unit/b.xml", junit("a")), verdict{failed, "case-failed", "", ""}},
		{"a restricted case is explained by its own name", gate("retries: disclose", "files: {r: {path: a.xml, restricted: true}}").write("a.xml", junit("a:fail", "a")),
			verdict{failed, "earlier-failure", "ITS NAME IN THE FILE", ""}},
		{"reason without leave", with("", "a:fail", "a").write(releaseYAML, "explained: {unit: {s.a: Disk full.}}"), verdict{failed, "earlier-failure", "", ""}},
		{"reason with leave", with("retries: disclose", "a:fail", "a").write(releaseYAML, "explained: {unit: {s.a: Disk full.}}"), verdict{passed, "", "Reason: Disk full.", ""}},
		{"marked retry needs a reason to be disclosed", with("retries: disclose", "a:flaky"), verdict{failed, "earlier-failure", "", ""}},
		{"marked retry is reported", with("retries: report", "a:flaky"), verdict{passed, "", "s.a failed 1 time before it passed", ""}},
		{"unmarked retry is not", with("retries: report", "a:fail", "a"), verdict{failed, "earlier-failure", "", ""}},

		{"waived", with("waivable: true", "a", "b:fail").write(releaseYAML, waiver("2027-06-01")), verdict{passed, "", "s.b failed, and is waived until 2027-06-01", ""}},
		{"waiver holds on its last day", with("waivable: true", "a", "b:fail").write(releaseYAML, waiver("2026-12-02")), verdict{passed, "", "waiver-ending", ""}},
		{"waiver ran out", with("waivable: true", "a", "b:fail").write(releaseYAML, waiver("2026-12-01")), verdict{failed, "case-failed", "ran out", ""}},
		{"waiver of nothing", with("waivable: true", "a").write(releaseYAML, waiver("2027-06-01")), verdict{passed, "", "waiver-unused", ""}},
		{"all waived is no pass", with("waivable: true", "b:fail").write(releaseYAML, waiver("2027-06-01")), verdict{notRun, "case-missing", "", ""}},

		{"stray", with("", "a").write("old/b.xml", junit("b:fail")), verdict{failed, "stray-failure", "", "old/b.xml:2"}},
		{"stray cut short", with("", "a").write("old/b.xml", "<testsuite name=\"s\">\n<testcase name="), verdict{failed, "stray-failure", "", ""}},
		{"stray that passed", with("", "a").write("old/b.xml", junit("b")), verdict{result: passed}},
		{"stray retained by folder", with("", "a").write("old/b.xml", junit("b:fail")).write(releaseYAML, "retained: {old/: A trial.}"), verdict{passed, "", "A trial.", ""}},
		{"a scan named as JSON is set aside", gate("files: {results: a.xml, scan: {path: s.sarif, format: json}}").write("a.xml", junit("a")).
			write("s.sarif", `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": []}]}`), verdict{passed, "", "", ""}},
		{"calling results text hides nothing", gate("files: {results: unit/a.xml, log: {path: b.xml, format: text}}").
			write("unit/a.xml", junit("a")).write("b.xml", junit("b:fail")), verdict{failed, "stray-failure", "", ""}},
	})
}

func TestMappedCases(t *testing.T) {
	rows := func(lines ...string) *project {
		return gate("retries: report", "waivable: true",
			"files: {rows: {path: rows.jsonl, format: jsonl, cases: {each: 'rows.filter(r, has(r.n))', name: it.n, status: it.s, time: \"it.?t.orValue('')\"}}}").
			write("rows.jsonl", strings.Join(lines, "\n"))
	}
	run(t, []scenario{
		{"line survives a filter", rows(`{"x": 1}`, `{"n": "a", "s": true}`, `{"n": "b", "s": "FAILED"}`), verdict{failed, "case-failed", "", "rows.jsonl:3"}},
		{"unknown status", rows(`{"n": "a", "s": "ok"}`, `{"n": "b", "s": "ok"}`), verdict{failed, "check-error", "ok", "rows.jsonl:1"}},
		{"null status", rows(`{"n": "a", "s": null}`), verdict{failed, "check-error", "", ""}},
		{"unreadable time", rows(`{"n": "a", "s": true, "t": "yesterday"}`), verdict{failed, "check-error", "yesterday", ""}},
		{"time orders attempts", rows(`{"n": "a", "s": false, "t": "2026-12-01 11:00:00+0000"}`, `{"n": "a", "s": true, "t": 1796000000}`), verdict{failed, "case-failed", "", ""}},
		{"an early --at does not revive a waiver", rows(`{"n": "a", "s": true}`, `{"n": "b", "s": false, "t": "2027-02-01T00:00:00Z"}`).
			write(releaseYAML, "waived: {unit: {b: {why: W, owner: O, until: 2027-01-01}}}"), verdict{failed, "case-failed", "ran out", ""}},
	})
}

func TestParentOfSkippedSubtestsIsSkipped(t *testing.T) {
	var events string
	for _, e := range []string{"run A", "run A/b", "run A/b/c", "skip A/b/c", "pass A/b", "pass A", "pass "} {
		action, test, _ := strings.Cut(e, " ")
		events += fmt.Sprintf(`{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	gate("files: {results: {path: out.json, format: gotest}}").write("out.json", events).expect(t, verdict{notRun, "case-missing", `"skipped": 3`, ""})
}

func TestLegs(t *testing.T) {
	matrix := func() *project {
		return gate("legs: [linux, windows]", `files: {results: "unit/{leg}/*.xml"}`, "require: {cases: [s.a]}").write("unit/linux/a.xml", junit("a"))
	}
	run(t, []scenario{
		{"counts add up", matrix().write("unit/windows/a.xml", junit("a")), verdict{passed, "", `"passed": 2`, ""}},
		{"a leg is absent", matrix(), verdict{notRun, "file-missing", "unit/windows has no evidence", ""}},
		{"one leg does not meet another's requirement", matrix().write("unit/windows/a.xml", junit("b")), verdict{notRun, "case-missing", `"leg": "windows"`, ""}},
	})
}

func TestManyFailuresGiveABoundedRecord(t *testing.T) {
	cases := make([]string, 1000)
	for i := range cases {
		cases[i] = fmt.Sprint(i, ":fail")
	}
	record := gate(results).write("unit/a.xml", junit(cases...)).
		expect(t, verdict{failed, strings.TrimSpace(strings.Repeat("case-failed ", 200)), "800 more findings", ""})
	if got := record.Gates[0]; got.Counts.Failed != 1000 || len(got.Cases) != 1000 {
		t.Errorf("%d failures counted and %d cases listed, want 1000", got.Counts.Failed, len(got.Cases))
	}
}

func TestAliasedElementHasOnePlace(t *testing.T) {
	p := gate("files: {d: {path: d.yaml, format: yaml, cases: {each: 'd.b.filter(x, true)', name: it.n, status: it.s}}}").
		write("d.yaml", "a:\n  - &x {n: a, s: false}\nb:\n  - *x\nc:\n  - *x\n")
	for range 20 {
		p.expect(t, verdict{failed, "case-failed", "", "d.yaml:2"})
	}
}
