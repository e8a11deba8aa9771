package gate

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/receipt"
)

// arguments also splits a script that was handed to a shell.
func arguments(a *attempts.Attempt) []string {
	return strings.Fields(strings.Join(a.Receipt.Command, " "))
}

// selections returns the arguments that select tests, each flag with its value. In doubt, those that may do so too.
func selections(a *attempts.Attempt, inDoubt bool) names {
	found, all := names{}, arguments(a)
	for i, argument := range all {
		if !selectsCases.MatchString(argument) && (!inDoubt || !maySelect.MatchString(argument)) {
			continue
		}
		if i+1 < len(all) && argument[0] == '-' && !strings.Contains(argument, "=") && all[i+1][0] != '-' {
			argument += " " + all[i+1]
		}
		found[argument] = true
	}
	for _, module := range []string{"pytest", "unittest", "coverage"} {
		delete(found, "-m "+module) // Python's own flag
	}
	return found
}

// sameCommand disregards whether the runner was told to stop at a failure.
func sameCommand(a, b *attempts.Attempt) bool {
	stops := func(argument string) bool {
		return stopsAtFailure.MatchString(argument) || stopsPytest.MatchString(argument)
	}
	return slices.Equal(slices.DeleteFunc(arguments(a), stops), slices.DeleteFunc(arguments(b), stops))
}

// Other programs have an -x too, and pytest says when it has stopped.
var stopsPytest = regexp.MustCompile(`^(-x|--exitfirst|--maxfail=\d+)$`)

// Go, Mocha and RSpec obey these in silence.
var stopsAtFailure = regexp.MustCompile(`^(--?(test\.)?fail-?fast|--bail|--stop-on-(failure|defect)|--exitonfailure|--gtest_fail_fast)(=(true|[1-9]\d*))?$`)

var selectsCases = regexp.MustCompile(`^(--(lf|last-failed|sw|stepwise|deselect|onlyFailures|only-failures|next-failure|rerun-?failed|testNamePattern|tests|filter|grep|gtest_filter|example)|-k|-run|-skip|-Dtest)(=|$)|\w::\w`)

// maySelect adds the paths of tests, and flags that select in some runners only. After a run that went
// to its end, the cases show whether they did.
var maySelect = regexp.MustCompile(`^(-[tgmeR]|-pl|--(spec|test|suite|include|project|package|shard|tags?|name|ignore|ignore-glob|exclude|testPath(Ignore)?Patterns?|findRelatedTests))(=|$)|` +
	`^[\w./@-]+\.(py|[cm]?[jt]sx?|rb|go|php|exs|dart|feature|robot)(:\d+)?$|^(\./)?(\w[\w-]*/)+([\w-]*|\.\.\.)$|^\./[\w-]+$`)

// stoppedEarly goes by how the command ended, what it was told, and what the runner says.
func (j *judge) stoppedEarly(a *attempts.Attempt) bool {
	const timeoutCommand, firstSignal, lastSignal = 124, 129, 159 // as a shell reports them
	r := a.Receipt
	if r.Finished == nil || r.TimedOut || r.Signal != "" || slices.ContainsFunc(arguments(a), stopsAtFailure.MatchString) {
		return true
	}
	if code := r.ExitCode; code != nil && (*code == timeoutCommand || *code >= firstSignal && *code <= lastSignal) {
		return true
	}
	for _, src := range j.Sources() {
		if results, ok := src.Facts().(*fact.Results); src.Attempt == a && (ok && results.Stopped || src.Corrupt != nil && src.GivesCases() && !src.IsOutput()) {
			return true
		}
	}
	stopped := false
	for _, name := range []string{receipt.OutputName, receipt.ErrorsName} {
		if f := j.Index.Find(a.File.Folder + "/" + name); f != nil && !stopped {
			_ = j.Index.With(f, func(output io.Reader) (err error) {
				stopped, err = unread.Stopped(output)
				return err
			})
		}
	}
	return stopped
}
