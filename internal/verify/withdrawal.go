package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/report"
)

// Withdrawal is what a notice says.
type Withdrawal struct {
	Why    string    `json:"why"`
	By     string    `json:"by"` // the evidence root of the replacement; empty if there is none
	Root   string    `json:"evidence_root"`
	Time   time.Time `json:"time"`
	Signer string    `json:"signer"`
	Notice string    `json:"notice"` // its name
}

// String gives the reason, and any replacement.
func (w *Withdrawal) String() string {
	if w.By == "" {
		return w.Why
	}
	return fmt.Sprintf("%s (replaced by the record whose evidence root is %s)", w.Why, w.By)
}

// Basis is a record whose withdrawal would be another's: that record itself, or one of its components.
type Basis struct {
	Component string // its name; empty for the record itself
	Lineage   []string
}

// Bases returns what a record rests on, itself first.
func Bases(record *report.Record) []Basis {
	return appendComponents([]Basis{{Lineage: Lineage(record)}}, record.Components)
}

func appendComponents(bases []Basis, components []record.Component) []Basis {
	for _, c := range components {
		lineage := []string{c.EvidenceRoot}
		if c.Record != nil {
			lineage = Lineage(c.Record)
		}
		bases = appendComponents(append(bases, Basis{c.Name, lineage}), c.Components)
	}
	return bases
}

// WithdrawnBy returns what a notice means for the record that rests on b, or nil. An amendment rests on the
// same tests as what it amends, so it falls with that, unless the notice names it as the replacement.
func (b Basis) WithdrawnBy(w *Withdrawal) *Withdrawal {
	if at := slices.Index(b.Lineage, w.Root); at < 0 || slices.Contains(b.Lineage[:at], w.By) {
		return nil
	}
	if b.Component == "" {
		return w
	}
	inherited := *w
	inherited.Why, inherited.By = fmt.Sprintf("Its component %s is withdrawn: %s", b.Component, w), ""
	return &inherited
}

// Lineage returns a record's evidence root, and then those of the records that it amends, the latest first.
func Lineage(record *report.Record) []string {
	roots := []string{record.EvidenceRoot}
	for _, amendment := range slices.Backward(record.Amendments) {
		roots = append(roots, amendment.Amends)
	}
	return roots
}

// Withdraw notes that an authentic record is withdrawn.
func (v *Verification) Withdraw(w *Withdrawal) {
	v.Withdrawn = w
	v.NotEstablished = slices.DeleteFunc(slices.Clone(v.NotEstablished), func(s string) bool { return strings.HasPrefix(s, notWithdrawn) })
}

const notWithdrawn = "That it has not been withdrawn: "

// CheckedAgainst notes that the notices of a place were read, and that none withdraws the record.
func (v *Verification) CheckedAgainst(place string) {
	v.Withdraw(nil)
	v.NotEstablished = append(v.NotEstablished, notWithdrawn+"no notice "+place+" says so, but whoever hosts notices can hide one.")
}

func (v *verifier) checkNotices() error {
	if v.policy.Notices == nil {
		v.notShown("%sno notices were given; pass --notices PATH.", notWithdrawn)
		return nil
	}
	v.CheckedAgainst("that was given")
	var unchecked error
	bases := Bases(v.verdict())
	for _, notice := range v.policy.Notices {
		at := slices.IndexFunc(bases, func(b Basis) bool { return b.WithdrawnBy(&notice.Says) != nil })
		if at < 0 {
			continue
		}
		withdrawal, err := v.policy.Accept(notice)
		if withdrawal != nil {
			v.Withdraw(bases[at].WithdrawnBy(withdrawal))
			return nil
		}
		if unchecked = cmp.Or(unchecked, err); err == nil {
			v.notShown("Who signed %s, which would withdraw it: no anchor names its signer, so it does not count.", notice.Says.Notice)
		}
	}
	return unchecked
}
