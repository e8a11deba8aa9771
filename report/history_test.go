package report_test

import (
	"testing"

	"github.com/dossier/dossier/internal/receipt"
)

func holding(content string) change {
	return edit(func(r *receipt.Receipt) { r.Content = content })
}

func TestCommittingBuriesNoFailure(t *testing.T) {
	dirty := edit(func(r *receipt.Receipt) { r.Identity["source.dirty"], r.Identity["source.snapshot"] = "true", digestC })
	failure := func(content string) *project {
		return gate("retries: disclose").ran("unit", dirty, holding(content), exit(1))
	}
	run(t, []scenario{
		{"the same files, committed", failure(digestC).ran("unit", atB, holding(digestC)), verdict{failed, "earlier-failure", "", ""}},
		{"with a reason the record is clean", failure(digestC).ran("unit", atB, holding(digestC), retry), verdict{passed, "", "Started the database.", ""}},
		{"other files", failure(digestC).ran("unit", atB, holding(digestD)), verdict{passed, "", "kept as history", ""}},
		{"receipts that state no content", failure("").ran("unit", atB), verdict{passed, "", "kept as history", ""}},
		{"a dirty pass is not one of the commit", gate().ran("unit", dirty, holding(digestC)).set("source.commit", commitB), verdict{historical, "gate-historical", "", ""}},
	})
}

func TestCommitBuriesNoFailureThatWasNotRunAgain(t *testing.T) {
	emptyCommit := observing("source.commit", commitB)
	legs := func() *project { return gate("retries: disclose", "files: {results: 'unit/**/*.xml'}") }
	optional := func() *project {
		return gate().add(campaignYAML, "  - {id: live, optional: true}\n").write(releaseYAML, "claim: {exclude: {live: No account.}}")
	}
	run(t, []scenario{
		{"a leg", gate().ran("unit/race", exit(1)).ran("unit", emptyCommit), verdict{failed, "check-failed", "unit/race", ""}},
		{"a leg that exited 0", legs().ran("unit/race", out("b:fail")).ran("unit/plain", emptyCommit, out("a")), verdict{failed, "case-failed", "", ""}},
		{"a leg that crashed behind exit 0", legs().ran("unit/race", collecting("out.xml", "<testsuite")).ran("unit/plain", emptyCommit, out("a")), verdict{failed, "earlier-failure", "incomplete", ""}},
		{"a leg that passed is history", legs().ran("unit/race", out("b")).ran("unit/plain", emptyCommit, out("a")), verdict{passed, "", `"passed": 1`, ""}},
		{"a leg on other files is history", gate().ran("unit/race", exit(1)).ran("unit", atB), verdict{passed, "", "kept as history", ""}},
		{"a gate that the campaign lacks", gate().ran("e2e", out("a:fail")).ran("unit", emptyCommit), verdict{failed, "stray-failure", "", ""}},
		{"the same on other files", gate().ran("e2e", out("a:fail")).ran("unit", atB), verdict{result: passed}},
		{"an excluded gate", optional().ran("live", exit(1)).ran("unit", emptyCommit), verdict{passed, "", "of which 1 did not pass", ""}},
	})
}

func TestHistoryCountsAFailedCaseBehindExitZero(t *testing.T) {
	gate(results).ran("unit", out("a:fail")).ran("unit", out("a")).ran("unit", atB, out("a")).
		expect(t, verdict{passed, "", "2 attempts at another source or artifact, of which 1 did not pass", ""})
}

// Whatever holds against an earlier attempt at the same commit holds after an empty commit too.
func TestEmptyCommitChangesNoVerdict(t *testing.T) {
	ok := func(value string) change { return collecting("d.json", `{"ok": `+value+`}`) }
	scan := func(results string) change {
		return collecting("s.sarif", `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": [`+results+`]}]}`)
	}
	sbom := func(license string) change {
		return collecting("b.json", `{"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [{"type": "library", "name": "lib", "licenses": [{"license": {"id": "`+license+`"}}]}]}`)
	}
	both := func(a, b change) change {
		return func(r *receipt.Receipt, files map[string]string) { a(r, files); b(r, files) }
	}
	const doc, check = "files: {doc: unit/d.json}", "checks: [{id: c, expr: doc.ok}]"
	for _, c := range []struct {
		name          string
		p             *project
		first, second change
		errors        string
	}{
		{"false check", gate(doc, check), ok("false"), ok("true"), "earlier-failure"},
		{"with a reason", gate("retries: disclose", doc, check), ok("false"), both(ok("true"), retry), ""},
		{"still false", gate(doc, check), ok("false"), ok("false"), "check-failed"},
		{"a warning", gate(doc, "checks: [{id: c, expr: doc.ok, severity: warning}]"), ok("false"), ok("true"), ""},
		{"over a pattern", gate("files: {docs: unit/*.json}", "checks: [{id: c, expr: 'docs.all(d, d.ok)'}]"), ok("false"), ok("true"), "earlier-failure"},
		{"against a loose file", gate("files: {doc: unit/d.json, want: want.json}", "checks: [{id: c, expr: doc.ok == want.ok}]").write("want.json", `{"ok": 1}`),
			ok("0"), ok("1"), "earlier-failure"},
		{"on the output", gate("files: {log: {path: unit/output.log, format: text}}", `checks: [{id: c, expr: 'log.text.contains("done")'}]`),
			collecting(receipt.OutputName, "oops"), exit(0), "earlier-failure"},
		{"beside a failed case", gate("retries: disclose", "files: {doc: unit/d.json, results: unit/*.xml}", check).write(releaseYAML, "explained: {unit: {s.a: Slow.}}"),
			both(ok("false"), out("a:fail")), both(ok("true"), out("a")), "earlier-failure"},
		{"on another artifact", gate(doc, check).add(campaignYAML, "identity: {artifact.file: digest}"),
			both(ok("false"), observing("artifact.file", digestC)), both(ok("true"), observing("artifact.file", digestD)), "earlier-failure"},
		{"vulnerability", gate("files: {scan: unit/s.sarif}", "vulnerabilities: {fail_on: low}"),
			scan(`{"ruleId": "CVE-1", "level": "error", "message": {"text": "m"}}`), scan(""), "earlier-failure"},
		{"licence", gate("files: {sbom: unit/b.json}", "licenses: {allow: [MIT]}"), sbom("GPL-3.0-only"), sbom("MIT"), "earlier-failure"},
		{"results cut short", gate(results), collecting("out.xml", "<testsuite"), out("a"), "earlier-failure"},
		{"results that no path names", gate(), out("a:fail"), out("a"), "stray-failure"},
	} {
		want := verdict{result: passed}
		if c.errors != "" {
			want = verdict{result: failed, errors: c.errors}
		}
		for _, commit := range []string{commitA, commitB} {
			run(t, []scenario{{c.name + " at " + commit[:1], c.p.clone().ran("unit", c.first).ran("unit", c.second, observing("source.commit", commit)), want}})
		}
	}
}

func TestFalseCheckBeforeCommitting(t *testing.T) {
	rerun := func(changes ...change) *project {
		return gate("retries: disclose", "files: {doc: unit/d.json, results: unit/*.xml}", "checks: [{id: c, expr: doc.ok}]", "require: {count: 2}").
			add(campaignYAML, "identity: {runtime.db: text}").
			ran("unit", collecting("d.json", `{"ok": false}`), out("a", "b"), observing("runtime.db", "pg15")).
			ran("unit", append(changes, collecting("d.json", `{"ok": true}`))...)
	}
	run(t, []scenario{
		{"is history once the files change", rerun(atB, observing("runtime.db", "pg15"), out("a", "b")), verdict{result: passed}},
		{"lends no pass from another set-up", rerun(retry, observing("source.commit", commitB), observing("runtime.db", "pg16"), out("a")),
			verdict{notRun, "case-missing", "was false in attempt 1", ""}},
	})
}

func TestBindsThatOnlyHistoryStates(t *testing.T) {
	old := func(other, kind string) *project {
		return gate(results, "binds: [source.commit, "+other+"]").add(campaignYAML, "identity: {source.commit: git, "+other+": "+kind+"}").
			write("unit/a.xml", junit("a")).ran("unit").set("source.commit", commitB)
	}
	run(t, []scenario{
		{"are one finding", old("source.tree", "git"), verdict{blocked, "identity-unobserved", "and the current one is " + commitB, ""}},
		{"a value that no attempt stated is another cause", old("run.id", "text"), verdict{blocked, "identity-unobserved identity-unobserved", "must state run.id", ""}},
	})
}
