package capture

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// admit refuses to repeat a failure blindly, or to step outside the run contract.
func (r *run) admit(ctx context.Context, chain []attempt) error {
	all := allAttempts(r.dir)
	open := openFailures(chain, nil)
	if err := r.contract.admit(&r.Options, r.receipt, all, open); err != nil {
		return err
	}
	if r.receipt.Retry != "" || r.Blocked != "" {
		return nil
	}
	now := &subject{maps.Clone(r.receipt.Identity), r.receipt.Content}
	failures := openFailures(chain, now)
	if len(open) > 0 && len(r.digests) > 0 {
		for name := range r.digests { // a rebuilt artifact is a change
			if _, digest := r.digestFile(name); digest != "" {
				now.identity[name] = digest
			}
		}
		failures = openFailures(chain, now)
	}
	if i := slices.IndexFunc(failures, func(a attempt) bool { return slices.Equal(a.receipt.Command, r.receipt.Command) }); i >= 0 {
		if name := r.collectedChange(ctx, failures[i].receipt, now, all); name != "" {
			return problem.New("this command has just failed (attempt %d), and the change to %s does not count, since --collect names it as output", failures[i].receipt.Attempt, name).
				Hint("if it is source, stop collecting it; else " + hintUnchanged)
		}
		return unchangedRetry(failures[i].receipt, now)
	}
	// Another artifact may be tried, but a failure of the same source is still judged.
	if now.identity["source.tree"] != "" {
		maps.DeleteFunc(now.identity, func(name, _ string) bool { return !strings.HasPrefix(name, "source.") })
	}
	if failures = openFailures(chain, now); len(failures) > 0 {
		r.notify("attempt %d failed at this same source, and a pass will not clear it without --retry REASON", failures[0].receipt.Attempt)
	}
	return nil
}

const hintUnchanged = `fix the code and run it again, or say what else changed with --retry "REASON"`

func unchangedRetry(failed *receipt.Receipt, now *subject) error {
	_, inGit := failed.Identity["source.dirty"]
	switch {
	case failed.Finished == nil || failed.ExitCode == nil && !failed.TimedOut:
		return problem.New("attempt %d at this same source was cut short, which counts as a failure", failed.Attempt).
			Hint(`say why with --retry "REASON"`)
	case failed.TimedOut:
		return problem.New("this command has just run out of time at this same source (attempt %d)", failed.Attempt).Hint(hintUnchanged)
	case *failed.ExitCode == 0 && len(failed.Problems) > 0:
		return problem.New("attempt %d at this same source failed, since %s", failed.Attempt, failed.Problems[0]).
			Hint(`say what is different now with --retry "REASON"`)
	case !inGit:
		return problem.New("this command has just failed (attempt %d), and outside git dossier cannot see what changed", failed.Attempt).
			Hint(`say what did, with --retry "REASON"`)
	case !sameTree(failed.Identity, now.identity):
		return problem.New("this command has just failed on these same source files (attempt %d), and committing does not change them", failed.Attempt).Hint(hintUnchanged)
	}
	return problem.New("this command has just failed at this same source (attempt %d)", failed.Attempt).Hint(hintUnchanged)
}

// collectedChange returns a file that was committed anew since a failure, and is no source only because this run collects it.
func (r *run) collectedChange(ctx context.Context, failed *receipt.Receipt, now *subject, all []attempt) string {
	if len(r.collect) == 0 || failed.Identity["source.snapshot"] != "" || sameTree(failed.Identity, now.identity) {
		return ""
	}
	changed, _ := checkout.CommittedSince(ctx, r.workDir, failed.Identity["source.tree"], newExcuses(r.dir, nil, nil, all).covers)
	others, _ := checkout.CommittedSince(ctx, r.workDir, failed.Identity["source.tree"], newExcuses(r.dir, r.collect, nil, all).covers)
	if len(changed) == 0 || len(others) > 0 {
		return ""
	}
	return changed[0]
}
