package campaign

import (
	"time"

	"github.com/dossier/dossier/internal/judge/expr"
)

// Map is a YAML mapping in the order written.
type Map[V any] []Entry[V]

// Entry is one key of a [Map].
type Entry[V any] struct {
	Name  string
	Line  int
	Value V
}

// Get returns the value under name.
func (m Map[V]) Get(name string) (V, bool) {
	for _, entry := range m {
		if entry.Name == name {
			return entry.Value, true
		}
	}
	var none V
	return none, false
}

// Names returns the keys in the order written.
func (m Map[V]) Names() []string {
	names := make([]string, len(m))
	for i, entry := range m {
		names[i] = entry.Name
	}
	return names
}

// Ref is a scalar that remembers its line, so that a later complaint can point at it.
type Ref struct {
	Text string
	Line int
}

// Expr is a CEL expression as written. Program is for the judge alone: its members are no part of the API.
type Expr struct {
	Text    string
	Line    int
	Program *expr.Program
}

// Reason is text that may not be empty.
type Reason string

// Declared is a declared identity value: one scalar, or the members of a set.
type Declared []string

// Date is the last instant of a day in UTC, or the exact time if one was written.
type Date struct {
	Time time.Time
	Line int
}

// Age is a duration that may be written in days, such as 7d.
type Age time.Duration

// Kind says how an identity value is compared.
type Kind string

// The kinds of identity value.
const (
	Git    Kind = "git"
	Digest Kind = "digest"
	Text   Kind = "text"
	Set    Kind = "set"
	Bool   Kind = "bool"
	Time   Kind = "time"
)

// Choices lists the valid values.
func (Kind) Choices() []string { return []string{"git", "digest", "text", "set", "bool", "time"} }

// Level is the kind of evidence that a gate gives.
type Level string

// Choices lists the levels, from the weakest.
func (Level) Choices() []string {
	return []string{"implemented", "conformant", "controlled-qualified", "path-verified", "isolated-live", "production-observed"}
}

// Live reports whether the level needs real systems and no stand-ins.
func (l Level) Live() bool { return l == "isolated-live" || l == "production-observed" }

// Retries says what a pass after a failure means. The zero value is "fail".
type Retries string

// The rules that allow a retry.
const (
	RetriesDisclose Retries = "disclose"
	RetriesReport   Retries = "report"
)

// Choices lists the valid values.
func (Retries) Choices() []string { return []string{"fail", "disclose", "report"} }

// Severity says whether a false check fails its gate. The zero value does.
type Severity string

// Choices lists the valid values.
func (Severity) Choices() []string { return []string{"error", "warning"} }

// Question is a supply-chain question that an SBOM leaves open.
type Question string

// Choices lists the valid values.
func (Question) Choices() []string {
	return []string{"signature", "vulnerabilities", "licenses", "provenance"}
}

// Threshold is the lowest severity of a scan finding that fails a gate.
type Threshold string

// Choices lists the valid values, from the lowest.
func (Threshold) Choices() []string { return []string{"low", "medium", "high", "critical"} }

// Reruns says what becomes of a CI re-run whose earlier try is absent. By the zero value it is only a gap.
type Reruns string

// RerunsExplain applies the gate's `retries` to the absent try, as if it had failed.
const RerunsExplain Reruns = "explain"

// Choices lists the valid values.
func (Reruns) Choices() []string { return []string{"allow", string(RerunsExplain)} }

// OnFind says whether a masked secret fails the record. The zero value does.
type OnFind string

// Choices lists the valid values.
func (OnFind) Choices() []string { return []string{"fail", "redact"} }
