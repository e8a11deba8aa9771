package tap

import (
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
)

// What `prove -v` prints above each script's stream, below it, and at the end. --timer adds the times.
var (
	scriptLine  = lazy.Regexp(`^(?:\[[\d:]+\] )?(\S+\.\w+) \.{2,}(?: skipped: (.*))?$`)
	verdictLine = lazy.Regexp(`^(?:ok(?: +<?[\d.]+ m?s(?: \(.*\))?)?|skipped: .*)$`)
	filesLine   = lazy.Regexp(`^Files=\d+, Tests=\d+, `)
	resultLine  = lazy.Regexp(`^Result: (PASS|FAIL|NOTESTS)$`)
)

const proveFailed = "the result of prove is FAIL"

// harness is a run of prove, in which each script is the parent of its stream's tests.
type harness struct {
	scripts []*test
	open    *test
	result  string
}

func (h *harness) awaitsVerdict() bool { return h.open != nil && h.open.status == fact.Failed }

// takeProve reports whether an unindented line is prove's own.
func (r *reader) takeProve(text []byte, line int) bool {
	if text[0] == 'F' && filesLine().Match(text) {
		r.summed = true
		return true
	}
	if r.prove == nil && r.summed && resultLine().Match(text) {
		// No script of this run was seen, as without -v.
		if r.summed = false; string(text) == "Result: FAIL" {
			r.admit(r.levels[0], line, proveFailed)
		}
		return true
	}
	// Any program may print a file's name and dots, so after a stream only a result shows that prove did.
	if r.prove == nil && r.begun && (!r.awaitsStream() || line > r.search.lastResult) {
		return false
	}
	if m := scriptLine().FindSubmatch(text); m != nil {
		if r.awaitsStream() {
			r.endRun(line)
		}
		if r.prove == nil {
			r.prove = &harness{}
		}
		r.endScript(line)
		// Only prove's verdict shows how the script exited.
		r.prove.open = &test{name: string(m[1]), line: line, status: fact.Failed, message: "prove does not say that the script passed"}
		r.prove.result, r.summed = "", false
		r.tests++
		if reason := m[2]; reason != nil {
			skipped := r.prove.open
			skipped.status, skipped.message = fact.Skipped, string(reason)
			r.prove.scripts, r.prove.open = append(r.prove.scripts, skipped), nil
		}
		return true
	}
	if r.prove == nil {
		return false
	}
	if m := resultLine().FindSubmatch(text); m != nil {
		r.prove.result = string(m[1])
		return true
	}
	// Until the plan is met, a bare "ok" is a test point.
	if top := r.levels[0]; r.prove.open != nil && top.planLine > 0 && top.points == top.plan && verdictLine().Match(text) {
		if r.prove.awaitsVerdict() && !r.summed {
			r.prove.open.status, r.prove.open.message, r.prove.result = fact.Passed, "", ""
		}
		return true
	}
	return false
}

func (r *reader) endScript(line int) {
	script := r.prove.open
	if script == nil {
		return
	}
	// A list that is empty but not nil makes the script skipped.
	script.subtests = append([]*test{}, r.endStream(line)...)
	r.prove.scripts, r.prove.open = append(r.prove.scripts, script), nil
	r.reset()
}

func (r *reader) endProve(line int) []*test {
	r.endScript(line)
	// Failures that follow no script's name still count.
	r.unwind(0, line)
	all := &level{tests: append(r.prove.scripts, r.levels[0].tests...)}
	switch {
	case r.prove.result == "":
		r.imply(all, line, "the run did not finish: prove gives no result")
	case r.prove.result == "FAIL" && !hasFailure(all.tests):
		r.admit(all, line, proveFailed)
	}
	return all.tests
}
