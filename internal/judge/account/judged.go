package account

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
)

// judgedFailures returns, for each file, a test of whether its gate already judges a failure; nil if it judges none.
func (ac *account) judgedFailures(suspects []*files.File) []func(test string) bool {
	byLeg := map[*rules.Leg]func(string) bool{}
	for leg, outcome := range ac.outcomes {
		if judges := failuresOf(outcome); judges != nil {
			byLeg[leg] = judges
		}
	}
	judged := make([]func(string) bool, len(suspects))
	for i := 0; i < len(suspects) && len(byLeg) > 0; i++ {
		var tests []func(string) bool
		for _, leg := range ac.Ledger.OwnersNear(suspects[i].Name) {
			if byLeg[leg] != nil {
				tests = append(tests, byLeg[leg])
			}
		}
		if len(tests) > 0 {
			judged[i] = func(test string) bool {
				return slices.ContainsFunc(tests, func(judges func(string) bool) bool { return judges(test) })
			}
		}
	}
	return judged
}

// tolerates reports whether the file's attempt passed by --ok-exit, or its gate has a false check in view.
func (ac *account) tolerates(f *files.File) bool {
	if a := ac.Ledger.Of(f); a != nil && a.Receipt.ExitCode != nil && *a.Receipt.ExitCode != 0 {
		return true
	}
	return slices.ContainsFunc(ac.Ledger.OwnersNear(f.Name), func(leg *rules.Leg) bool {
		return slices.ContainsFunc(ac.outcomes[leg].Checks, func(c *record.Check) bool { return c.Outcome == record.False })
	})
}

// failuresOf takes a leg that fails to answer for every failure. One that lets a failure pass, as
// waived, explained or retried, answers only for tests of that title and for a runner's totals.
func failuresOf(outcome *gate.Outcome) func(test string) bool {
	every := func(string) bool { return true }
	for _, check := range outcome.Checks {
		// To waive an exit code is to waive whatever made the command fail.
		if check.Outcome == record.False && check.Severity == record.Error && (!check.Waived || strings.Contains(strings.ToLower(check.ID+check.Expr), "exit")) {
			return every
		}
	}
	if !outcome.Leg.AnyFailure {
		return nil
	}
	var names strings.Builder
	for _, c := range outcome.Cases {
		if c.Status == fact.Failed && !c.Waived {
			return every
		}
		if c.Status == fact.Failed || len(c.Earlier) > 0 {
			names.WriteString(spaced(c.Key) + "\n")
		}
	}
	return func(test string) bool { return test == "" || strings.Contains(names.String(), spaced(titleOf(test))) }
}

// titleOf drops the suites, which each format spells in its own way.
func titleOf(test string) string {
	for _, separator := range []string{" › ", " > ", "::", "/", "."} {
		if i := strings.LastIndex(test, separator); i >= 0 && i+len(separator) < len(test) {
			test = test[i+len(separator):]
		}
	}
	return test
}

// spaced returns the words of a name, each between spaces.
func spaced(name string) string {
	parts := func(r rune) bool {
		return r <= unicode.MaxASCII && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	return " " + strings.Join(strings.FieldsFunc(name, parts), " ") + " "
}
