package report_test

import (
	"testing"

	"github.com/dossier/dossier/internal/receipt"
)

func imported(r *receipt.Receipt, files map[string]string) {
	r.Imported, r.Command, r.ExitCode = &receipt.Imported{Name: "unit.zip", From: "https://ci.example.test/7"}, []string{}, nil
	r.Identity = map[string]string{"source.commit": commitA}
	delete(files, receipt.OutputName)
}

func inTry(system string, n int) change {
	return edit(func(r *receipt.Receipt) { r.CI = &receipt.CI{System: system, Run: "9", Attempt: n} })
}

func TestImports(t *testing.T) {
	tests := func() *project { return gate("retries: disclose", results) }
	link := edit(func(r *receipt.Receipt) { r.Omitted = []receipt.Omission{{File: "r/host", Why: receipt.OmittedLink}} })
	run(t, []scenario{
		{"imported", tests().ran("unit", imported, out("a")), verdict{passed, "", "imported from https://ci.example.test/7", ""}},
		{"an import that is history", tests().ran("unit", imported, out("a")).ran("unit", atB, out("a")), verdict{passed, "", "", ""}},
		{"an import has no exit code to pass on", gate().ran("unit", imported, collecting("build.log", "ok\n")), verdict{notRun, "case-missing", "", ""}},
		{"green after red", tests().ran("unit", imported, out("a:fail")).ran("unit", imported, out("a")), verdict{failed, "earlier-failure", "", ""}},
		{"green after red, with a reason", tests().ran("unit", imported, out("a:fail")).ran("unit", imported, retry, out("a")), verdict{passed, "", "Started the database.", ""}},
		{"a file was left out", gate().ran("unit", link), verdict{passed, "", "files-omitted", ""}},
		{"a file was left out at another commit", gate().ran("unit", link).ran("unit", atB), verdict{passed, "", "", ""}},
	})
}

func TestReruns(t *testing.T) {
	strict := func() *project { return gate("retries: disclose").add(campaignYAML, "reruns: explain\n") }
	run(t, []scenario{
		{"first try", strict().ran("unit", inTry("github", 1)), verdict{passed, "", "", ""}},
		{"a workflow's second try", gate().ran("unit", inTry("github", 2)), verdict{passed, "", "may have run before", ""}},
		{"a job's second try", gate().ran("unit", inTry("gitlab", 2)), verdict{passed, "", "No reason was given", ""}},
		{"all jobs again, with no reason", strict().ran("unit", inTry("github", 2)), verdict{failed, "earlier-failure", "--retry", ""}},
		{"failed jobs again, with no reason", strict().ran("unit", inTry("github", 1), exit(1)).ran("unit", inTry("github", 2)), verdict{failed, "earlier-failure", "", ""}},
		{"all jobs again, with a reason", strict().ran("unit", inTry("github", 2), retry), verdict{passed, "", "Reason: Started the database.", ""}},
		{"failed jobs again, with a reason", strict().ran("unit", inTry("github", 1), exit(1)).ran("unit", inTry("github", 2), retry), verdict{passed, "", "Reason: Started the database.", ""}},
		{"explained in the release", strict().ran("unit", inTry("gitlab", 2)).
			write(releaseYAML, "explained: {unit: {s.a: {why: An outage., commit: '"+commitA+"'}}}"), verdict{passed, "", "Reason: An outage.", ""}},
		{"explained for another commit", strict().ran("unit", inTry("gitlab", 2)).
			write(releaseYAML, "explained: {unit: {s.a: {why: An outage., commit: '"+commitB+"'}}}"), verdict{failed, "earlier-failure", "", ""}},
		{"a gate that allows no retry", gate().add(campaignYAML, "reruns: explain\n").ran("unit", inTry("github", 2), retry), verdict{failed, "earlier-failure", "allows no retry", ""}},
		{"imported in a second try", gate(results).ran("unit", imported, inTry("github", 2), out("a")), verdict{passed, "", "imported in attempt 2", ""}},
	})
}
