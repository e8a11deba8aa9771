package record

import "slices"

// Result is the verdict on a gate or a record.
type Result string

// The results, from worst to best.
const (
	Failed     Result = "failed"
	Blocked    Result = "blocked"
	NotRun     Result = "not_run"
	Historical Result = "historical"
	Passed     Result = "passed"
)

// WorseThan reports whether r is a worse result than other. An unknown result is the worst.
func (r Result) WorseThan(other Result) bool { return r.rank() < other.rank() }

func (r Result) rank() int {
	return slices.Index([]Result{Failed, Blocked, NotRun, Historical, Passed}, r)
}

// Worst returns the worse of two results.
func Worst(a, b Result) Result {
	if b.WorseThan(a) {
		return b
	}
	return a
}
