package attempts

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/receipt"
)

// Attempt is one receipt and its folder.
type Attempt struct {
	File    *files.File // the receipt
	Receipt *receipt.Receipt
	Chain   *Chain
	Before  *Attempt      // the one whose digest it names
	Order   int           // among all attempts, from 0
	Absent  []*files.File // what the receipt lists and the input lacks

	Role    record.Role
	Differs string // how it differs from what is current, unless it is
	// Abandoned says that dossier was killed and another attempt followed. The receipt lists no file
	// and has no signature, so it counts as an earlier failure and for nothing else.
	Abandoned bool

	at time.Time // its start, or that of the attempt before if clocks disagree
}

// Chain is the attempts at one gate and leg, oldest first.
type Chain struct {
	Attempts []*Attempt
	Owners   []*rules.Leg
}

// Counts reports whether the way in which the command ended counts.
func (a *Attempt) Counts() bool {
	return a.Role == record.Current || a.Role == record.FailuresOnly && a.Failed()
}

// Failed reports whether the command ran, or was to, and did not pass.
func (a *Attempt) Failed() bool { return !a.Receipt.Passed() && a.Receipt.Blocked == "" }

// Counting returns the attempts whose commands count.
func (c *Chain) Counting() []*Attempt {
	return slices.DeleteFunc(slices.Clone(c.Attempts), func(a *Attempt) bool { return !a.Counts() })
}

// Last returns the newest attempt whose command counts, or nil.
func (c *Chain) Last() *Attempt {
	for _, a := range slices.Backward(c.Attempts) {
		if a.Counts() {
			return a
		}
	}
	return nil
}

// Later returns the attempts after this one that are not history.
func (a *Attempt) Later() []*Attempt {
	return slices.DeleteFunc(slices.Clone(a.Chain.Attempts), func(b *Attempt) bool { return b.Order <= a.Order || b.Role == record.History })
}

// Alone returns a copy that is current, and the only attempt of its chain.
func (a *Attempt) Alone() *Attempt {
	alone := &Attempt{File: a.File, Receipt: a.Receipt, Role: record.Current}
	alone.Chain = &Chain{Attempts: []*Attempt{alone}, Owners: a.Chain.Owners}
	return alone
}

// Reason returns what a later attempt says has changed since this one.
func (a *Attempt) Reason() string {
	for _, later := range a.Later() {
		if later.Receipt.Retry != "" {
			return later.File.Quote(later.Receipt.Retry)
		}
	}
	return ""
}

// Command returns the command for use in a sentence.
func (a *Attempt) Command() string {
	switch {
	case a.Receipt.Imported != nil:
		return "the import"
	case a.File.Restricted:
		return "the command"
	}
	return "`" + plain.Cut(plain.Line(strings.Join(a.Receipt.Command, " ")), 120) + "`"
}

// Ending says how the command ended.
func (a *Attempt) Ending() string {
	r, command, problems := a.Receipt, a.Command(), a.File.Quote(strings.Join(a.Receipt.Problems, "; "))
	switch {
	case r.Finished == nil:
		return command + " did not finish"
	case r.TimedOut:
		return command + " ran out of time"
	case r.Signal != "":
		return command + " was ended by " + r.Signal
	case r.ExitCode == nil:
		return command + " did not run: " + problems
	case len(r.Problems) > 0:
		return fmt.Sprintf("%s exited %d, and %s", command, *r.ExitCode, problems)
	}
	return fmt.Sprintf("%s exited %d", command, *r.ExitCode)
}

// ByOrder sorts attempts oldest first.
func ByOrder(a, b *Attempt) int { return a.Order - b.Order }
