package record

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
	switch r {
	case Passed:
		return 5
	case Historical:
		return 4
	case NotRun:
		return 3
	case Blocked:
		return 2
	case Failed:
		return 1
	}
	return 0
}

// Worst returns the worse of two results.
func Worst(a, b Result) Result {
	if b.WorseThan(a) {
		return b
	}
	return a
}
