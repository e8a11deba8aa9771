package unread

import (
	"io"
	"slices"
	"strconv"

	"github.com/dossier/dossier/internal/evidence"
)

// The formats of the phrases that capture a number of tests.
const (
	selected   = "selected"
	deselected = "deselected"
)

const pytestSummary = `(?:=+ )?(?:\d+ (?:failed|passed|skipped), )*\d+ (?:failed|passed|skipped)(?:, (\d+) deselected)?(?:, ` + pytestCount + `)*` + pytestTime

// extents are how runners say that they left tests untried, and how pytest counts those that it set out to run.
var extents = newPhrases(slices.Concat(interruptions, []phrase{
	{"stopping after", "", `!+ (?:\S*Interrupted: )?stopping after \d+ failures !+$`},
	{"outcomes.Exit", "", `!+ _pytest\.outcomes\.Exit: `},
	{"Bail out!", "", `Bail out!`},
	{"panic: ", "", `panic: (?:test timed out after |.*\[recovered(?:, repanicked)?\]$)`},
	{"signal: ", "", `signal: (?:interrupt|killed|terminated)$`},
	{"not run due", "", `warning: [\d/]+ tests? w(?:as|ere) not run due to `},
	{"Test Suites: ", "", `Test Suites: .* \d+ of \d+ total$`},
	{"stopped early", "", `Testing stopped early after \d+ maximum allowed failures`},
	{"did not run", "", `  \d+ did not run$`},
	{"mode is in use", "", `\w+ occurred and exit-on-(?:failure|error) mode is in use`},
	{"collected ", selected, `(?:collecting \.\.\. )?collected (?:(\d+) items?(?: / \d+ (?:errors?|skipped))*|\d+ items? / .*\b(\d+) selected)$`},
	{" items]", selected, `\d+ workers? \[(\d+) items\]$`},
	{"passed", deselected, pytestSummary},
	{"failed", deselected, pytestSummary},
}))

// Extent is what a runner's output says of how much it ran.
type Extent struct {
	Stopped bool // it ended before it had tried every test
	// counts are those of the first run in the output, since a script that fails there never starts the next.
	counts map[string]int
}

// Note takes in a command's output.
func (e *Extent) Note(output io.Reader) error {
	text, err := evidence.Text(output)
	if err != nil {
		return err
	}
	if e.counts == nil {
		e.counts = map[string]int{}
	}
	s := search{phrases: extents(), found: func(m match) bool {
		if m.format == "" {
			e.Stopped = true
		} else if _, known := e.counts[m.format]; !known {
			e.counts[m.format], _ = strconv.Atoi(m.test) // a summary leaves out a count of 0
		}
		return false
	}}
	_, err = io.Copy(&s, text)
	s.finish()
	return err
}

// Narrower reports whether the runner set out to run fewer tests than in the other output, however it was told to.
func (e *Extent) Narrower(other *Extent) bool {
	more := func(a, b *Extent, count string) bool {
		least, known := b.counts[count]
		return known && a.counts[count] > least
	}
	return more(other, e, selected) || more(e, other, deselected)
}
