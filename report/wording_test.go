package report_test

import "testing"

func TestWordingOfEveryStatement(t *testing.T) {
	unit := func(lines ...string) *project { return gate(append(lines, results)...).write("unit/a.xml", junit("a")) }
	claiming := func(line string) *project { return unit().write(releaseYAML, "claim: {"+line+"}\n") }
	const (
		once    = "phrases: {exactly once: {means: One effect for each key., proved_by: [unit.once]}}\n"
		proof   = "checks: [{id: once, expr: 'size(results) == 1'}]"
		scanned = "  - {id: scan, files: {scan: scan.json}, vulnerabilities: {fail_on: critical}}\n"
	)
	overreach := func(says string) verdict { return verdict{failed, "claim-overreach", says, ""} }
	run(t, []scenario{
		{"title", unit().add(campaignYAML, "title: P, production-ready\n"), overreach(`"title": "p"`)},
		{"title of a gate", unit("title: Ready for production"), overreach(`"title": "unit"`)},
		{"title that names a topic", unit("title: Production readiness review"), verdict{result: passed}},
		{"proves", unit("proves: That each job runs once and only once."), overreach(`"proves": ""`)},
		{"proves with proof", unit("proves: That each job runs once and only once.", proof).add(campaignYAML, once), verdict{passed, "", "One effect for each key.", ""}},
		{"proves of a gate that did not run", gate(results, "proves: Exactly once.", proof).add(campaignYAML, once), verdict{notRun, "file-missing", "", ""}},
		{"limit that asserts", claiming("limits: [It is fully compatible.]"), overreach(`"limits": []`)},
		{"limit that names", claiming("limits: [Exactly-once delivery]"), verdict{passed, "", "Exactly-once delivery", ""}},
		{"scope that denies", claiming("scope: It is not production-ready."), verdict{passed, "", "It is not production-ready.", ""}},
		{"no vulnerabilities and no scan", claiming("scope: It has no critical vulnerabilities."), overreach("no claimed gate passed a rule")},
		{"no vulnerabilities by a rule", claiming("scope: It has no critical vulnerabilities.").add(campaignYAML, scanned).write("scan.json", trivyScan), verdict{result: passed}},
	})
}

func TestCampaignsOwnAdvice(t *testing.T) {
	const quiet = `checks: [{id: quiet, expr: "logs.all(log, log.text != 'oops')", fix: Ask the build team.}]`
	logged := func() *project {
		return gate("retries: disclose", "files: {logs: {path: unit/*.log, format: text}}", quiet).ran("unit", collecting("output.log", "ok"), collecting("stderr.log", "oops"))
	}
	run(t, []scenario{
		{"fix of a check", logged(), verdict{failed, "check-failed", "Ask the build team.", ""}},
		{"standard error of an earlier attempt", logged().ran("unit", collecting("output.log", "ok")), verdict{failed, "earlier-failure", "", ""}},
		{"about of a missing file", gate("files: {results: unit/a.xml, notes: {path: notes.json, about: Export it from the tracker.}}").write("unit/a.xml", junit("a")),
			verdict{blocked, "file-missing", "The campaign says of it: Export it from the tracker.", ""}},
	})
}
