package tap

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
)

// level is the document or one subtest, each with a plan of its own.
type level struct {
	tests          []*test
	numbers        []int
	points         int
	plan, planLine int
	beforePlan     int   // how many points came before the plan
	buffered       *test // waits for the subtests in its braces
}

type test struct {
	name, message string
	status        fact.Status
	line          int
	duration      time.Duration
	notes         []byte
	subtests      []*test
	todo, implied bool
}

func (t *test) note(indent string, text []byte) {
	if t.status == fact.Failed && len(t.notes) < testrun.MaxDetail {
		t.notes = append(append(append(t.notes, indent...), text[:min(len(text), testrun.MaxDetail)]...), '\n')
	}
}

func (l *level) add(t *test, number int) {
	l.points++
	number = cmp.Or(number, l.points)
	if t.name == "" {
		t.name = "test " + strconv.Itoa(number)
	}
	l.tests, l.numbers, l.buffered = append(l.tests, t), append(l.numbers, number), nil
}

// level returns the level at depth, opening any that are missing.
func (r *reader) level(depth int) *level {
	for len(r.levels) <= depth {
		r.levels = append(r.levels, &level{})
	}
	return r.levels[depth]
}

// imply adds a failure that follows from what the stream lacks, or from its layout.
func (r *reader) imply(l *level, line int, message string) *test {
	t := r.admit(l, line, message)
	if r.search != nil && r.search.statedOnly {
		t.status = fact.Skipped
	}
	return t
}

// admit adds a failure that a line states, though not as a test point.
func (r *reader) admit(l *level, line int, message string) *test {
	t := &test{name: testrun.WholeRun, status: fact.Failed, line: line, message: message, implied: true}
	l.tests = append(l.tests, t)
	r.tests++
	return t
}

// takeSubtests closes the subtest that a test point at depth ends, if there is one.
func (r *reader) takeSubtests(depth, line int) []*test {
	if r.unwind(depth+1, line); len(r.levels) <= depth+1 {
		return nil
	}
	inner := r.levels[depth+1]
	r.levels = r.levels[:depth+1]
	r.close(inner, line, false)
	if len(inner.tests) == 0 && inner.planLine > 0 {
		return []*test{} // planned to run nothing
	}
	return inner.tests
}

func (r *reader) endBlock(depth, line int) {
	if depth < len(r.levels) && r.levels[depth].buffered != nil {
		l := r.levels[depth]
		l.buffered.subtests = append(l.buffered.subtests, r.takeSubtests(depth, line)...)
		l.buffered = nil
	}
}

// unwind fails the subtests below depth, which no test point has ended.
func (r *reader) unwind(depth, line int) {
	for len(r.levels) > depth+1 {
		inner := r.levels[len(r.levels)-1]
		r.levels = r.levels[:len(r.levels)-1]
		t := r.imply(r.levels[len(r.levels)-1], line, "a subtest did not finish")
		t.name, t.subtests = "(unfinished subtest)", inner.tests
	}
}

// close holds a level to its plan. A subtest may go without one, as its parent's line shows that it ended.
func (r *reader) close(l *level, line int, needsPlan bool) {
	slices.Sort(l.numbers)
	misnumbered := len(slices.Compact(l.numbers)) != l.points || l.points > 0 && l.numbers[l.points-1] != l.points
	r.stopped = r.stopped || l.points < l.plan || l.planLine == 0 && needsPlan
	switch {
	case r.bailed:
	case l.planLine == 0 && needsPlan:
		r.imply(l, line, "the run did not finish: it has no plan such as 1.."+strconv.Itoa(l.points))
	case l.planLine == 0:
	case l.points != l.plan:
		r.imply(l, l.planLine, fmt.Sprintf("the plan is 1..%d, but the number of tests that ran is %d", l.plan, l.points))
	case l.beforePlan > 0 && l.beforePlan < l.points:
		r.imply(l, l.planLine, "the plan stands between tests, not before or after them all")
	case misnumbered:
		r.imply(l, l.planLine, fmt.Sprintf("the tests are not numbered 1 to %d, each once", l.plan))
	}
}

func hasFailure(tests []*test) bool {
	return slices.ContainsFunc(tests, func(t *test) bool { return t.status == fact.Failed || !t.todo && hasFailure(t.subtests) })
}

// emit adds tests to the run, subtests before their parent. Under a TODO, failures are expected.
func emit(run *testrun.Run, tests []*test, parent string, expected bool) {
	var names testrun.Names
	for _, t := range tests {
		if run.Err() != nil {
			return
		}
		c := fact.Case{Name: names.Unique(t.name), Parent: parent, Status: t.status, Line: t.line, Duration: t.duration, Implied: t.implied}
		if parent != "" {
			c.Name = parent + "/" + c.Name
		}
		emit(run, t.subtests, c.Name, expected || t.todo)
		c.Detail = string(t.notes)
		c.Message = cmp.Or(t.message, messageIn(c.Detail))
		if expected && c.Status == fact.Failed && !t.implied || c.Status == fact.Passed && t.subtests != nil && len(t.subtests) == 0 {
			c.Status = fact.Skipped
		}
		run.Add(nil, c)
	}
}
