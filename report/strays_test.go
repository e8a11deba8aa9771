package report_test

import (
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/receipt"
)

const proveTotals = "Files=1, Tests=1,  0 wallclock secs ( 0.01 usr +  0.00 sys =  0.01 CPU)\n"

func TestLogOfSeveralStreams(t *testing.T) {
	const (
		planFirst = "1..2\nok 1 - a\nok 2 - b\n"
		planLast  = "ok 1 - a\n1..1\n# pass 1\n"
		versioned = "TAP version 13\n" + planLast
		nested    = "# Subtest: a\n    ok 1 - inner\n    1..1\nok 1 - a\n1..1\n"
		buffered  = "1..1\nok 1 - a {\n    1..1\n    ok 1 - inner\n}\n"
		skipped   = "1..0 # SKIP no database\n"
		proved    = "a.t .. \n1..1\nok 1\nok\nAll tests successful.\n" + proveTotals + "Result: PASS\n"
		withGo    = "1..1\nok 1\nok  \texample.com/pkg\t0.1s\nok  \texample.com/b\t(cached)\n"
		failing   = "1..1\nnot ok 1 - broken\n"
	)
	log := func(text string) *project { return gate().ran("unit").write("all.log", text) }
	streams := []string{planFirst, planLast, versioned, nested, buffered, skipped, proved, withGo}
	for _, first := range streams {
		for _, second := range streams {
			log(first+"make: next\n"+second+first).expect(t, verdict{result: passed})
			log(first+failing+second).expect(t, verdict{failed, "stray-failure", "broken failed", ""})
		}
	}
	run(t, []scenario{
		{"the first is cut short", log("1..2\nok 1\n" + planFirst), verdict{failed, "stray-failure", "(run) failed: the plan is 1..2", "all.log:1"}},
		{"one is cut in a block", log(planFirst + "1..1\nok 1\n  ---\n"), verdict{failed, "stray-failure", "inside a YAML block", ""}},
		{"one stream and go's line", log(withGo), verdict{result: passed}},
		{"a name and dots without prove", log(planFirst + "setup.sh ...\n" + planFirst), verdict{result: passed}},
		{"the last is cut short", log(versioned + "TAP version 13\nok 1\n"), verdict{failed, "stray-failure", "", ""}},
		{"one bails out", log(planFirst + "1..1\nBail out!\n" + planFirst), verdict{failed, "stray-failure", "", ""}},
		{"a summary admits a failure", log(planLast + "# fail 1\n" + planLast), verdict{failed, "stray-failure", "", ""}},
		{"a failure in a command's output", gate().ran("unit", collecting(receipt.OutputName, planFirst+failing)), verdict{failed, "stray-failure", "", "output.log:5"}},
		{"as a gate's results they are refused", gate("files: {r: all.tap}").write("all.tap", planFirst+planFirst), verdict{failed, "file-corrupt", "second TAP stream", ""}},
	})
}

func TestFailureInOutput(t *testing.T) {
	const (
		node       = "TAP version 13\nok 1 - a\n1..1\n"
		proved     = "a.t .. \n1..1\nok 1\nok\n" + proveTotals + "Result: PASS\n"
		disproved  = "f.t .. \n1..1\nnot ok 1\nFailed 1/1 subtests \n" + proveTotals + "Result: FAIL\n"
		dubious    = "f.t .. \n1..1\nok 1\nDubious, test returned 3\n" + proveTotals + "Result: FAIL\n"
		cutBlock   = "1..2\nok 1\n  ---\n  a: 1\n"
		goRun      = `{"Action":"run","Package":"p","Test":"A"}` + "\n"
		goPass     = `{"Action":"pass","Package":"p","Test":"A"}` + "\n"
		goFail     = `{"Action":"fail","Package":"p","Test":"A"}` + "\n"
		goCut      = `{"Action":"pass","Pack` + "\n"
		rustRun    = `{"type":"suite","event":"started","test_count":1}` + "\n" + `{"type":"test","event":"started","name":"a"}` + "\n"
		rustFail   = `{"type":"test","event":"failed","name":"a"}` + "\n"
		rustCut    = `{"type":"test","eve` + "\n"
		cutStream  = "1..2\nok 1\n"
		goPackages = "ok  \tp/a\t0.1s\nFAIL\tp/b\t0.1s\n"
	)
	output := func(text string) *project { return gate().ran("unit", collecting(receipt.OutputName, text)) }
	stray := func(says, line string) verdict { return verdict{failed, "stray-failure", says, "output.log:" + line} }
	run(t, []scenario{
		{"prove fails before a stream", output(disproved + node), stray("f.t/test 1 failed", "3")},
		{"prove fails after a stream", output(node + dubious), stray("f.t failed", "4")},
		{"prove fails after a cut stream", output(cutStream + dubious), stray("the result of prove is FAIL", "8")},
		{"another program's ok is not prove's", output(dubious + "ok\n" + proved), stray("f.t failed", "1")},
		{"a stream fails after prove", output(proved + "TAP version 13\nnot ok 1 - b\n1..1\n"), stray("b failed", "8")},
		{"before a cut block", output("1..1\nnot ok 1 - b\n" + cutBlock), stray("b failed", "2")},
		{"in the stream of a cut block", output("1..1\nnot ok 1 - b\n  ---\n"), stray("b failed", "2")},
		{"after nesting too deep", output("1..1\n" + strings.Repeat("    ", 300) + "ok\nnot ok 1 - b\n"), stray("b failed", "3")},
		{"a bail-out", output("1..1\nok 1\n" + cutStream + "Bail out! db\n"), stray("Bail out! db", "5")},
		{"a bail-out in the only stream", output(cutStream + "Bail out! db\n"), stray("Bail out! db", "3")},
		{"a summary of a cut stream", output(cutStream + "# fail 1\n"), stray("# fail 1", "3")},
		{"a package of go", output(node + goPackages), stray("p/b", "5")},
		{"go test before damage", output(goRun + goFail + goRun + goCut), stray("p.A failed", "2")},
		{"go test after damage", output(strings.Repeat(goRun+goCut, 20) + goRun + goFail + goCut), stray("p.A failed", "42")},
		{"libtest before damage", output(rustRun + rustFail + rustCut), stray("a failed", "3")},

		{"all pass", output(proved + node + proved), verdict{result: passed}},
		{"an unmet plan", output(node + cutStream), verdict{result: passed}},
		{"a cut block", output(node + cutBlock), verdict{result: passed}},
		{"only damage in go test", output(strings.Repeat(goRun+goPass, 9) + goRun + goCut), verdict{result: passed}},
		{"only damage in libtest", output(rustRun + rustCut), verdict{result: passed}},
	})
}
