package gate

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/receipt"
)

// checkWholeRetries looks for a pass that is put together from an attempt that failed and a retry of
// only some cases. If the one that failed stopped early, some cases may never have run at all.
func (j *judge) checkWholeRetries() {
	var failures []*attempts.Attempt
	for _, a := range j.Attempts {
		if (a.Failed() || j.FailedIn[a] || j.Incomplete[a]) && len(retriesOf(a)) > 0 {
			failures = append(failures, a)
		}
	}
	if len(failures) == 0 {
		return
	}
	ran := j.namesByAttempt()
	for _, a := range failures {
		stopped := j.stoppedEarly(a)
		// A suite that failed as a whole has no case to pass later, so only cases that are new show that it ran.
		unfinished := stopped || j.Incomplete[a]
		switch {
		case slices.ContainsFunc(retriesOf(a), func(retry *attempts.Attempt) bool { return repeats(retry, a, ran, unfinished) }):
		case stopped || unfinished && !slices.ContainsFunc(retriesOf(a), func(retry *attempts.Attempt) bool { return !includes(ran[a], ran[retry]) }):
			j.notes.Find(finding.CaseMissing, a.File.Place(0), "attempt %d at %s stopped early, and only part of it was run again, so some cases may never have run", a.Receipt.Attempt, j.Label()).
				Following(true).Hint("run the whole gate again, with the command of that attempt: %s", a.Command())
		default:
			j.notes.Gap(finding.GapPartialRetry, "%s: attempt %d failed, and only some of its cases were run again, so no one run passed them all.", j.Label(), a.Receipt.Attempt)
		}
	}
}

func retriesOf(a *attempts.Attempt) []*attempts.Attempt {
	return slices.DeleteFunc(a.Later(), func(later *attempts.Attempt) bool {
		return later.Role != record.Current || later.Receipt.Blocked != "" || later.Abandoned
	})
}

type names = map[string]bool

// namesByAttempt returns the cases that each attempt ran.
func (j *judge) namesByAttempt() map[*attempts.Attempt]names {
	ran := map[*attempts.Attempt]names{}
	for _, a := range j.Attempts {
		ran[a] = names{}
		for _, name := range j.Uncounted[a] {
			ran[a][name] = true
		}
	}
	for _, runs := range j.Cases {
		for _, run := range runs {
			if a := run.Source.Attempt; a != nil && run.Status != fact.Skipped && !run.Implied {
				ran[a][run.Name] = true
			}
		}
	}
	return ran
}

func includes(all, some names) bool {
	for name := range some {
		if !all[name] {
			return false
		}
	}
	return true
}

// repeats reports whether a retry ran all that a failed attempt was to run.
func repeats(retry, failed *attempts.Attempt, ran map[*attempts.Attempt]names, unfinished bool) bool {
	if !includes(ran[retry], ran[failed]) {
		return false
	}
	before := arguments(failed)
	for _, argument := range arguments(retry) {
		if (selectsCases.MatchString(argument) || unfinished && maySelect.MatchString(argument)) && !slices.Contains(before, argument) {
			return false
		}
	}
	// The cases of an unfinished run say nothing of the rest.
	return !unfinished || len(ran[retry]) > len(ran[failed]) || len(ran[failed]) == 0 || slices.Equal(before, arguments(retry))
}

// arguments also splits a script that was handed to a shell.
func arguments(a *attempts.Attempt) []string {
	return strings.Fields(strings.Join(a.Receipt.Command, " "))
}

var selectsCases = regexp.MustCompile(`^(--(lf|last-failed|sw|stepwise|deselect|onlyFailures|only-failures|next-failure|rerun-?failed|testNamePattern|tests|filter|grep|gtest_filter|example)|-k|-run|-skip|-Dtest)(=|$)|\w::\w`)

// maySelect adds the paths of tests, and flags that select in some runners only. After a run that went
// to its end, the cases show whether they did.
var maySelect = regexp.MustCompile(`^(-[tgmeR]|-pl|--(spec|test|suite|include|project|package|shard|tags?|name|ignore|ignore-glob|exclude|testPath(Ignore)?Patterns?|findRelatedTests))(=|$)|` +
	`^[\w./@-]+\.(py|[cm]?[jt]sx?|rb|go|php|exs|dart|feature|robot)(:\d+)?$|^(\./)?(\w[\w-]*/)+([\w-]*|\.\.\.)$|^\./[\w-]+$`)

// stoppedEarly goes by how the command ended, what it was told, and what the runner says.
func (j *judge) stoppedEarly(a *attempts.Attempt) bool {
	const timeoutCommand, firstSignal, lastSignal = 124, 129, 159 // as a shell reports them
	r := a.Receipt
	if r.Finished == nil || r.TimedOut || r.Signal != "" || unread.StopsAtFailure(r.Command) {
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
