package unread

import (
	"slices"

	"github.com/dossier/dossier/internal/lazy"
)

// phrase is a line that a test runner prints. Only a line that holds word is tried, so no colour may change within it.
type phrase struct {
	word    string // begins with Fail or FAIL, or has at least six bytes: a shorter one slows the search
	format  string // of results whose own reader knows this line better; or noTests
	pattern string // of the line after its margin; a group captures the name of a test
}

// noTests is the format of a line by which a linter or a build tool says that it fails.
const noTests = "-"

// ignoredMake is the format of the line by which make says that it goes on after a make below it failed.
const ignoredMake = "ignored"

const anyMake = `(?:g|mingw32-)?make(?:\[\d+\])?: `

// margin is what CI systems, Compose, BuildKit and task runners put before each line.
const margin = `^\x{feff}?(?:[^\t]*\t[^\t]*\t\x{feff}?)?\s*(?:(?:` +
	`(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )?\d\d:\d\d:\d\d\S*(?: +[\w.+:\[\]-]+){0,2}?|- [A-Z]+ -|\[[^\]]*\]:?|(?:[\w.-]+ +)?\||#\d+ [\d.]+|` +
	`Step #\d+(?: - "[^"]*")?:|@[\w.-]+/[\w.-]+:|[\w@/.-]+[: ][\w:-]*(?:test|build|e2e|check)[\w:-]*:` +
	`)\s+)*(?:\d\d[OE]\+)?`

const (
	some        = `[1-9]\d*`
	pytestCount = `\d+ [a-z]+(?: [a-z]+)?`
	pytestTime  = ` in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`
	// Plugins put their counts, such as reruns, after the errors.
	pytestErrors = `(?:=+ )?(?:` + pytestCount + `, )*` + some + ` errors?(?:, \d+ (?:rerun|subtests [a-z]+))*` + pytestTime
)

// interruptions end a run early, and the totals that follow them may show no failure.
var interruptions = []phrase{
	{"Interrupt", "", `!+ (?:KeyboardInterrupt|Interrupted: .*) !+$`},
	{"interrupted", "", `(?:Test run was interrupted\.|  \d+ interrupted)$`},
	{"Exiting due", "", `[✘×] Exiting due to (?:SIGINT$|process\.exit\(\))`},
	{"Interrupted. ", "", `\.*Interrupted\. Exiting\.\.\.$`},
	{"RSpec is", "", `[.*]*(?:\^C)?RSpec is shutting down`},
	{"active test run", "", `The active test run was aborted`},
}

// failures are the runners' own reports. Each is a whole line, so the name of a test or a program's message is none.
var failures = newPhrases(slices.Concat(interruptions, []phrase{
	// Go.
	{"FAIL", "", `--- FAIL: ((?:Test|Example|Benchmark|Fuzz)[^\s/]*)\S*(?: \([\d.]+(?:s| seconds)\))?$`},
	{"FAIL", "", `FAIL\s+\S+\s+(?:\d+\.\d+s|\[\w+ failed\])$`},
	{`"fail"`, "gotest", `\{(?:"Time":"[^"]*",)?"Action":"fail","Package":"[^"]*"(?:,"Test":"([^"/]*))?`},
	{" failure", "", `DONE (?:\d+ runs, )?\d+ tests?, (?:\d+ skipped, )?` + some + ` failures?\b`},
	{"FAIL", "", `FAIL! (?:- .* )?-- \d+ Passed \| `},
	{"panic: test", "", `panic: test timed out after \d`},
	// Python.
	{"failed", "", `(?:=+ )?` + some + ` failed(?:, ` + pytestCount + `)*` + pytestTime},
	{"ror in ", "", pytestErrors},
	{"rors in ", "", pytestErrors},
	{"error, ", "", pytestErrors},
	{"errors, ", "", pytestErrors},
	{"Fail", "", `\*\*\*Test Failed\*\*\* ` + some + ` failures?`},
	{"failed", "", `evaluation failed :\( \(`},
	{"OR:   ", "", `ERROR:   [\w.-]+: (?:commands failed$|InvocationError |InterpreterNotFound: |could not install deps |parallel child exit code )`},
	{" failure", "", `Coverage failure: total of [\d.]+ is less than fail-under=`},
	{"FAIL", "", `FAIL Required test coverage of [\d.]+% not reached`},
	{"FAIL", "", `FAILED \S+\.py(?:::\w+)*::(\w+)`},
	{"FAIL", "", `\S+\.py(?:::\w+)*::(\w+)(?:\[.*\])? FAILED(?: +\[ *\d+%\])?$`},
	{"FAIL", "", `FAILED \((?:failures|errors|(?:skipped=\d+, )?(?:expected failures=\d+, )?unexpected successes)=` + some},
	// Rust.
	{"FAIL", "libtest", `test (?:\w+::)*(\w+)(?: - should panic)? \.\.\. FAILED$`},
	{"FAIL", "libtest", `test result: FAILED\. \d+ passed; `},
	{"failed", "", `error: (?:test|doctest|bench|test run|\d+ targets?) failed(?:, to rerun |:?$)`},
	{"could not compile", "", "error: could not compile `"},
	{"failed", "libtest", `\{ ?"type": ?"(?:test|suite)",.*"event": ?"failed"`},
	{"failed", "", `Summary \[.*\] [\d/]+ tests? run: .*\b` + some + ` failed`},
	// JavaScript: Jest, Vitest, Mocha, Playwright, Node, Karma, Deno, Bun, AVA, Cypress, WebdriverIO.
	{"failed", "", `(?:Tests|Test Suites|Snapshots): +` + some + ` failed, (?:\d+ \w+, )*\d+ total$`},
	{"FAIL", "", `FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx?(?: \([\d.]+ ?m?s\)| > .*| \[.*\])?$`},
	{"failed", "", `(?:Tests|Test Files) +` + some + ` failed(?: \| \d+ [\w ]+)* \(\d+\)$`},
	{"  Errors", "", `  Errors  ` + some + ` errors?$`},
	{"not a part of any test", "", some + ` errors? w(?:as|ere) not a part of any test`},
	{"failing", "", some + ` failing$`},
	{"failed", "", `  ` + some + ` failed$`},
	{" fail ", "", `ℹ fail ` + some + `$`},
	{"FAIL", "", `(?:TOTAL: ` + some + ` FAILED, |FAILED \| \d+ passed)`},
	{"FAIL", "", `.*: Executed \d+ of \d+ \(` + some + ` FAILED\)`},
	{"RROR (", "", `.*: Executed \d+ of \d+ (?:\(skipped \d+\) )?ERROR \(`},
	{"tests failed:", "", some + ` tests failed:$`},
	{"failed", "", `  ` + some + ` (?:test|hook)s? failed$`},
	{" unhandled rej", "", `  ` + some + ` unhandled rejections?$`},
	{" uncaught exc", "", `  ` + some + ` uncaught exceptions?$`},
	{"remained pending", "", `  ` + some + ` tests? remained pending after a timeout$`},
	{" Unhandled ", "", `⎯+ Unhandled (?:Errors?|Rejection) ⎯+$`},
	{"during run: ", "", `Exception during run: `},
	{"ℹ cancelled", "", `ℹ cancelled ` + some + `$`},
	{"fit() or", "", `Incomplete: fit\(\) or fdescribe\(\) was found$`},
	{"(fail) ", "", `\(fail\) (?:.* > )?(.*) \[[\d.]+m?s\]$`},
	{" fail\x1b", "", ` ` + some + ` fail$`},
	{"between tests", "", `# Unhandled error between tests$`},
	{"failed", "", `[✖×] +` + some + ` of \d+ failed \(\d+%\)`},
	{"failed", "", `Spec Files:\s+\d+ passed, (?:\d+ retries, )?` + some + ` failed, `},
	{"threshold", "", `Jest: .* coverage threshold for \w+ \([\d.]+%\) not met: `},
	{"threshold", "", `(?:Jest|ERROR): (?:Coverage for \w+ \([\d.]+%\) does not meet|Uncovered (?:count for )?\w+ \(\d+\) ?exceeds?) .*threshold \(`},
	// The JVM: Maven, Ant, JUnit, TestNG, Gradle, sbt, clojure.test.
	{"failed", "", `\[ +` + some + ` (?:tests|containers) failed +\]$`},
	{"Fail", "", `(?:Failed|Error): Total \d+, Failed \d+, Errors \d+, Passed \d+`},
	{" failure", "", `(?:` + some + ` failures, \d+|0 failures, ` + some + `) errors\.$`},
	{"Fail", "", `(?:Total t|T)ests run: \d+, +(?:Passes: \d+, )?Failures: (?:` + some + `|0, Errors: ` + some + `)\b`},
	{"FAIL", "", `BUILD FAIL(?:URE|ED)(?: in [\dhms ]+)?$`},
	{"failed", "", `\d+ tests? completed, ` + some + ` failed`},
	{"FAIL", "", `\*\*\* ` + some + ` TESTS? FAILED \*\*\*$`},
	// TAP and prove.
	{"not ok", "tap", `not ok(?: \d+(?: (?:- )?([^#]*).*)?| - ([^#]*).*)$`},
	{"Bail out!", "tap", `Bail out!`},
	{" fail ", "tap", `# fail +` + some + `$`},
	{"FAIL", "tap", `Result: FAIL$`},
	// RSpec, Minitest, ExUnit, Jasmine, Cucumber, behave, Robot, PHPUnit, .NET, GoogleTest, CTest, Bazel, XCTest.
	{" failure", "", `(?:\d+ (?:(?:doc)?tests?|propert(?:y|ies)|features?|examples?|specs?|runs?), )+(?:\d+ assertions?, )?` +
		`(?:` + some + ` failures?\b|0 failures, (?:\d+ (?:pending|excluded), )?` + some + ` (?:errors?|invalid)\b)`},
	{"Fail", "", `Failed: ` + some + ` (?:(?:doc)?tests?|propert(?:y|ies))(?:, \d+ \w+)*$`},
	{"cenario", "", `\d+ [Ss]cenarios? \((?:\d+ \w+, )*` + some + ` (?:ambiguous|undefined|pending)(?:, \d+ \w+)*\)$`},
	{"failed", "", `\d+ [Ss]cenarios?(?: \((?:\d+ \w+, )*| passed, )` + some + ` failed`},
	{"failed", "", `\d+ (?:test|task)s?, \d+ passed, ` + some + ` failed(?:, \d+ skipped)?$`},
	{"Fail", "", `Tests: \d+, Assertions: \d+, (?:Errors: \d+, )?Failures: ` + some},
	{"Errors: ", "", `Tests: \d+, Assertions: \d+, Errors: ` + some},
	{"Fail", "", `(?:Failed! +- Failed: +\d+, Passed: |Test Run Failed\.$)`},
	{"FAIL", "", `\[  FAILED  \] (?:\d+ tests?, listed below:|\S+\.\S+(?:, where .*)? \(\d+ ms\))$`},
	{" failure", "", `\*\*\* ` + some + ` failures? (?:is|are) detected in the test module `},
	{"failed", "", `\d+% tests passed, ` + some + ` tests? failed out of \d+$`},
	{"FAIL", "", `\S*//\S+ +FAILED in (?:\d+ out of \d+ in )?[\d.]+s$`},
	{" failure", "", `Executed \d+ tests?, with (?:\d+ tests? skipped and )?` + some + ` failures? \(`},
	{"FAIL", "", `\*\* (?:TEST|TEST EXECUTE|BUILD) FAILED \*\*`},
	{"failed", "", `\S+ +Test run with \d+ tests? (?:in \d+ suites? )?failed after `},
	{" fail ", "", `Executed \d+ out of \d+ tests?: .*\b` + some + ` fail (?:locally|remotely|to build)`},
	{" fails ", "", `Executed \d+ out of \d+ tests?: .*\b1 fails (?:locally|remotely|to build)`},
	{"did NOT", "", `(?:ERROR|FAILED): Build did NOT complete successfully`},
	{"failed", "", `Test summary: total: \d+, failed: ` + some},
	{"Fail", "", `Test run summary: Failed!`},
	{"Fail", "", `##teamcity\[testFailed `},
	// Dart, Terraform, k6, Newman, Pester, Pest, testthat, Zig, Catch2, doctest, Unity, Meson, Automake, Ansible.
	{"failed", "", `(?:\d+:\d\d )?\+\d+(?: ~\d+)? -` + some + `: Some tests failed\.$`},
	{"failed", "", `(?:::error::|##\[error\]|Error: )\d+ tests? passed, ` + some + ` failed(?:, \d+ skipped)?\.$`},
	{"failed", "", `Failure! \d+ passed, \d+ failed`},
	{"threshold", "", `(?:ERRO\[\d+\] |time="[^"]*" level=error msg=")(?:thresholds on metrics .* (?:have been|were) crossed|some thresholds have failed)`},
	{"failure", "", `# +failure {2,}detail$`},
	{"Fail", "", `Tests Passed: \d+, Failed: ` + some},
	{"failed", "", `Tests: +(?:\d+ \w+, )*` + some + ` failed(?:, \d+ \w+)* \(\d+ assertions?\)$`},
	{"FAIL", "", `\[ FAIL ` + some + ` \| WARN \d+ \| `},
	{"failed", "", `\d+ passed; \d+ skipped; ` + some + ` failed\.$`},
	{"failed", "", `Build Summary: \d+/\d+ steps succeeded.*[ (]` + some + ` failed`},
	{"failed", "", `test cases: +\d+ \|(?: +\d+ \w+ \|)* +` + some + ` failed(?: \||$)`},
	{"FAIL", "", `\[doctest\] Status: FAILURE!$`},
	{"Fail", "", `\d+ Tests ` + some + ` Failures \d+ Ignored$`},
	{"Fail", "", `Fail: {10,}` + some + `$`},
	{"out:      ", "", `Timeout: {10,}` + some + `$`},
	{"Pass:    ", "", `Unexpected Pass: {4,}` + some + `$`},
	{"# ERROR: ", "", `# ERROR: ` + some + `$`},
	{"# XPASS: ", "", `# XPASS: ` + some + `$`},
	{"FAIL", "", `# FAIL: +` + some + `$`},
	{"failed", "", `\S+ +: ok=\d+ +changed=\d+ +unreachable=(?:` + some + ` +failed=|0 +failed=[1-9])`},
	// ESLint and Stylelint, mypy, tsc, Ruff, Pyright, Bandit, make, Ninja, npm, GitHub, Azure, CircleCI, GitLab, Jenkins.
	{" problem", noTests, `[✖×⚠] \d+ problems? \(` + some + ` errors?, \d+ warnings?\)$`},
	{"Found ", noTests, `Found ` + some + ` errors?(?: in \d+ files? \((?:checked \d+ source files?|errors prevented further checking)\)|` +
		`(?: in \d+ files)?\.| in (?:the same file, starting at: )?\S+\.\w+:\d+)$`},
	{"ror TS", noTests, `\S+\(\d+,\d+\): error TS\d+: `},
	{" information", noTests, some + ` errors?, \d+ warnings?, \d+ informations?$`},
	{"High   Confidence", noTests, `Severity: High   Confidence: \w+$`},
	{": *** ", noTests, anyMake + `\*\*\* (?:\[.*\] (?:Error ` + some + `|Killed|Terminated|Aborted|Segmentation fault)(?: \(core dumped\))?|No rule to make target .*, needed by .*\.  Stop\.)$`},
	{"2 (ignored)", ignoredMake, anyMake + `\[.*\] Error 2 \(ignored\)$`},
	{"ninja: ", noTests, `ninja: build stopped: subcommands? failed\.$`},
	{"Lifecycle script", noTests, "npm (?:error|ERR!) Lifecycle script `[^`]+` failed"},
	{"completed with exit", noTests, `(?:##\[error\]|Error: )Process completed with exit code -?` + some + `\.?$`},
	{"exited with code", noTests, `##\[error\]\S+ exited with code '-?` + some + `'\.$`},
	{"Exited with code", noTests, `Exited with code (?:exit status )?` + some + `$`},
	{"Job failed", noTests, `ERROR: Job failed: (?:command terminated with )?exit (?:code|status) ` + some + `$`},
	{"FAIL", noTests, `Finished: FAILURE$`},
}))

// expected marks a line of TAP whose failure is none.
var expected = lazy.Regexp(`(?i)^[^#]*not ok.*[^\\]#\s*(?:todo|skip)`)
