package testrun

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence/when"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/source"
)

// How much is kept of what a case says.
const (
	MaxMessage = 300
	MaxDetail  = 4 << 10
)

// Message returns text as one short line: its first, or more of it if that only introduces the rest.
func Message(text string) string {
	if text == "" {
		return ""
	}
	text = clean(text[:min(len(text), MaxDetail)])
	if first, _, _ := strings.Cut(text, "\n"); !strings.HasSuffix(strings.TrimSpace(first), ":") {
		text = first
	}
	return strings.Clone(plain.Cut(strings.Join(strings.Fields(text), " "), MaxMessage))
}

// Detail returns the beginning of a trace, without colour codes.
func Detail(text string) string {
	if text == "" {
		return ""
	}
	return clean(plain.Cut(text, MaxDetail))
}

func clean(text string) string {
	text = strings.ReplaceAll(string(source.StripANSI([]byte(text))), "\r\n", "\n")
	return strings.TrimSpace(strings.ToValidUTF8(text, ""))
}

// Output keeps the beginning and the end of what a test prints, which is where the cause of a failure is.
type Output struct {
	head, tail []byte
	dropped    bool
}

const outputHalf = MaxDetail/2 - 8

// Add appends text.
func (o *Output) Add(text string) {
	n := min(len(text), outputHalf-len(o.head))
	o.head, o.tail = append(o.head, text[:n]...), append(o.tail, text[n:]...)
	if len(o.tail) > 2*outputHalf {
		o.tail, o.dropped = append(o.tail[:0], o.tail[len(o.tail)-outputHalf:]...), true
	}
}

func (o *Output) String() string {
	if !o.dropped && len(o.tail) <= outputHalf {
		return string(o.head) + string(o.tail)
	}
	return string(o.head) + "\n…\n" + string(o.tail[len(o.tail)-outputHalf:])
}

// Names tells apart the tests of a format in which a repeated name is never a retry. The zero value is empty.
type Names struct{ uses map[string]int }

// Unique returns name the first time, and then "name (2)" and so on.
func (n *Names) Unique(name string) string {
	if n.uses == nil {
		n.uses = map[string]int{}
	}
	unique := name
	for n.uses[unique] > 0 {
		n.uses[name]++
		unique = name + " (" + strconv.Itoa(n.uses[name]) + ")"
	}
	n.uses[unique] = 1
	return unique
}

// Seconds reads a duration in seconds, in which a comma is a decimal mark unless there is a point too.
// It gives 0 for what it cannot read: no verdict depends on a duration.
func Seconds[T string | []byte](written T) time.Duration {
	// Nearly all are a few digits and a point, and those need no floating point.
	whole, unit, i := time.Duration(0), time.Duration(0), 0
	for ; i < min(len(written), 9); i++ {
		if c := written[i]; c == '.' && unit == 0 {
			unit = time.Second
		} else if c < '0' || c > '9' {
			break
		} else {
			whole, unit = whole*10+time.Duration(c-'0'), unit/10
		}
	}
	if i == len(written) {
		return whole * cmp.Or(unit, time.Second)
	}
	text := string(written)
	if strings.Contains(text, ".") {
		text = strings.ReplaceAll(text, ",", "")
	}
	seconds, err := strconv.ParseFloat(strings.Replace(strings.TrimSuffix(text, "s"), ",", ".", 1), 64)
	if err != nil || !(seconds > 0 && seconds < 1e9) {
		return 0
	}
	return time.Duration(math.Round(seconds * 1e9))
}

// Count reads a header's number of failures. One that cannot be read admits a failure.
func Count[T ~string](written T) int {
	text := strings.TrimSpace(string(written))
	if text == "" || text == "NaN" || text == "undefined" || text == "null" { // what JavaScript writes for nothing
		return 0
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	if err != nil || !(n >= 0) {
		return 1
	}
	return int(math.Ceil(min(n, 1e8)))
}

// Time returns the time in text if it names its zone and is no placeholder such as the year 1 or 1970.
func Time(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	if t := when.Zoned(text); t.Year() > 1970 && t.Year() < 9999 {
		return t
	}
	return time.Time{}
}

// Admitted is the message of an implied case: a header counts more failures than its cases show.
func Admitted(admitted, shown int) string {
	failures := strconv.Itoa(admitted) + " failures"
	if admitted == 1 {
		failures = "1 failure"
	}
	if shown == 0 {
		return "its totals count " + failures + ", which no case shows"
	}
	return "its totals count " + failures + ", and its cases show only " + strconv.Itoa(shown)
}

// Unknown is the message of a case that fails because its status is none that the format defines.
func Unknown[T ~string](status T) string { return "its status is " + source.Quote(string(status)) }

// Unnamed is the name of a case that has none.
const Unnamed = "(unnamed)"

// OnlyListed is the message of a test that the runner named and did not start.
const OnlyListed = "the test was only listed, not run"

// UntoldFailure is the message of the attempt that stands for a test's being marked as flaky.
const UntoldFailure = "an earlier attempt failed, and the report does not say how"

// Word folds a status for comparison: "Not-Run" and "not_run" give "notrun".
func Word(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= 'A' && r <= 'Z':
			return r + 'a' - 'A'
		case r == ' ' || r == '-' || r == '_':
			return -1
		}
		return r
	}, text)
}
