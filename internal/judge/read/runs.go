package read

import (
	"slices"

	"github.com/dossier/dossier/internal/fact"
)

// CaseRun is one run of a case, and where it came from.
type CaseRun struct {
	*fact.Case
	Source    *Source
	Exercises *Exercises // nil unless a mapping says so
	Hidden    bool       // it comes from a restricted file
}

// Exercises says what a case or check covers.
type Exercises struct{ Covers, Failure, Controls []string }

// CaseRuns is the runs of one case, in order.
type CaseRuns []CaseRun

// grouper reuses its memory from file to file.
type grouper struct {
	cases []CaseRuns
	index map[string]int
}

// byName keeps the order of first appearance, and orders runs by time when all have one.
// The list is good until the next call.
func (g *grouper) byName(runs []CaseRun) []CaseRuns {
	// Clearing a map takes as long as the most that it ever held.
	if len(runs) > cap(g.cases) || len(runs) < cap(g.cases)/8 || g.index == nil {
		g.cases, g.index = make([]CaseRuns, 0, len(runs)), make(map[string]int, len(runs))
	}
	cases, index := g.cases[:0], g.index
	defer clear(index)
	for i, t := range runs {
		if at, ok := index[t.Name]; ok {
			cases[at] = append(cases[at], t)
		} else {
			index[t.Name] = len(cases)
			cases = append(cases, runs[i:i+1:i+1])
		}
	}
	for _, h := range cases {
		if len(h) > 1 && !slices.ContainsFunc(h, func(t CaseRun) bool { return t.Time.IsZero() }) {
			slices.SortStableFunc(h, func(a, b CaseRun) int { return a.Time.Compare(b.Time) })
		}
	}
	skipEmptyParents(cases, index)
	return cases
}

// skipEmptyParents marks as skipped a passed case whose subtests were all skipped.
func skipEmptyParents(cases []CaseRuns, index map[string]int) {
	running := map[int]int{} // by parent: its children that are not skipped
	parentOf := func(i int) (int, bool) {
		if cases[i][0].Parent == "" {
			return 0, false
		}
		parent, ok := index[cases[i][0].Parent]
		return parent, ok && parent != i
	}
	for i, h := range cases {
		if parent, ok := parentOf(i); ok {
			if running[parent] += 0; h.Decider().Status != fact.Skipped {
				running[parent]++
			}
		}
	}
	for i := range cases {
		for at, ok := i, true; ok; {
			left, isParent := running[at]
			h := cases[at]
			if !isParent || left > 0 || h.Decider().Status != fact.Passed || h.failedOnce() {
				break
			}
			skipped := *h[len(h)-1].Case
			skipped.Status, skipped.Message = fact.Skipped, "all of its subtests were skipped"
			h[len(h)-1].Case = &skipped
			if at, ok = parentOf(at); ok {
				running[at]--
			}
		}
	}
}

// Decider is the run that gives the case its status: the last, but a skip never clears a failure.
func (h CaseRuns) Decider() CaseRun {
	for _, t := range slices.Backward(h) {
		if t.Status == fact.Failed {
			return t
		}
		if t.Status == fact.Passed {
			break
		}
	}
	return h[len(h)-1]
}

func (h CaseRuns) ran() bool {
	return slices.ContainsFunc(h, func(t CaseRun) bool { return t.Status != fact.Skipped })
}

func (h CaseRuns) failedOnce() bool {
	return slices.ContainsFunc(h, func(t CaseRun) bool { return t.Status == fact.Failed })
}
