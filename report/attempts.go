package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// judgeAttempts makes each chain's exit code a check, and accounts for the failures before it.
func (u *unit) judgeAttempts() {
	for _, src := range u.sources() {
		if a := src.attempt; a != nil && a.receipt.Finished != nil && !src.receipted && !src.isReceipt() {
			u.find(ChecksumMismatch, src.place(0), "%s lies in an attempt's folder, and the receipt does not list it", src.name).
				fix("move it out of the folder, or run the gate again with --collect for it")
		}
		if _, ok := src.reading.facts().(*receipt.Receipt); ok && (src.attempt == nil || !src.isReceipt()) {
			u.find(FileCorrupt, src.place(0), "%s is a receipt outside its attempt's folder, so its chain and files cannot be checked", src.name).
				fix("copy the whole of the gate's folder, as `dossier run` wrote it")
		}
	}
	u.checkLooseFiles()
	for _, c := range u.chains {
		attempts := c.current()
		if len(attempts) == 0 {
			continue
		}
		if last := attempts[len(attempts)-1]; last.receipt.Blocked != "" {
			u.find(GateBlocked, last.file.place(0), "%s was blocked: %s", u.label(), last.blocker()).fix("clear the blocker, then %s", u.runCommand(""))
		}
		u.noteReruns(c)
		for _, a := range attempts {
			u.checkSetAside(a)
		}
		// A blocker hides no failure, so the last attempt that ran decides.
		ran := slices.DeleteFunc(attempts, func(a *attempt) bool { return a.receipt.Blocked != "" })
		if len(ran) == 0 {
			continue
		}
		last := ran[len(ran)-1]
		u.checkExit(last)
		for _, a := range ran[:len(ran)-1] {
			if (!a.receipt.Passed() || a.troubled) && last.receipt.Passed() {
				u.judgeEarlierAttempt(a)
			}
		}
	}
}

// checkSetAside keeps a failed attempt from leaving its chain by way of `retained` or `historical`.
func (u *unit) checkSetAside(a *attempt) {
	for old := a.before; old != nil && old.file.kept; old = old.before {
		same := old.sameSource(a) || maps.Equal(old.receipt.Identity, a.receipt.Identity)
		if same && !old.receipt.Passed() && old.receipt.Blocked == "" {
			u.find(EarlierFailed, old.file.place(0), "%s is an earlier attempt at %s on this source, where %s", old.file.folder, u.label(), old.outcome()).
				fix("move it back to evidence/%s, and remove it from release.yaml", path.Dir(a.file.folder))
		}
	}
}

func (a *attempt) blocker() string {
	return a.file.quote(strings.TrimSuffix(a.receipt.Blocked+": "+a.receipt.Reason, ": "))
}

// outcome says how the command ended.
func (a *attempt) outcome() string {
	r, command := a.receipt, "the command"
	if !a.file.restricted {
		command = "`" + plain.Cut(plain.Line(strings.Join(r.Command, " ")), 120) + "`"
	}
	switch {
	case r.Finished == nil:
		return command + " did not finish"
	case r.TimedOut:
		return command + " ran out of time"
	case r.Signal != "":
		return command + " was ended by " + r.Signal
	case r.ExitCode == nil:
		return command + " did not run: " + a.file.quote(strings.Join(r.Problems, "; "))
	case len(r.Problems) > 0:
		return fmt.Sprintf("%s exited %d, and %s", command, *r.ExitCode, a.file.quote(strings.Join(r.Problems, "; ")))
	case a.troubled && r.Passed():
		return command + " left results that are incomplete"
	}
	return fmt.Sprintf("%s exited %d", command, *r.ExitCode)
}

func (u *unit) checkExit(a *attempt) {
	check := u.newCheck(campaign.ExitCheck, "The command exited as expected", u.rule())
	check.Reads, check.Detail = []Place{a.file.place(0)}, a.outcome()
	if a.receipt.Passed() {
		check.Outcome = True
		if code := *a.receipt.ExitCode; code != 0 {
			u.disclose("%s: %s, which the run accepted with --ok-exit.", u.label(), a.outcome())
		}
		return
	}
	f := u.failCheck(check, a.file.place(0))
	if check.Waived {
		return
	}
	f.Message = fmt.Sprintf("%s: %s", u.label(), a.outcome())
	f.following(u.failedIn[a]).fix("read the output in evidence/%s, mend the cause and run the gate again", a.file.folder)
	if slices.ContainsFunc(u.cases, func(c Case) bool { return c.Waived }) {
		f.fix("if the waived cases are the only cause, waive %s too, or run with --ok-exit", campaign.ExitCheck)
	}
}

// reason returns what the attempts after a say has changed.
func (a *attempt) reason() string {
	for _, later := range a.chain.current() {
		if later.order > a.order && later.receipt.Retry != "" {
			return later.file.quote(later.receipt.Retry)
		}
	}
	return ""
}

func (u *unit) judgeEarlierAttempt(a *attempt) {
	reason := cmp.Or(a.reason(), u.explanation(campaign.ExitCheck))
	what := fmt.Sprintf("in attempt %d %s, and a later attempt passed", a.receipt.Attempt, a.outcome())
	u.disclose("%s: %s. %s", u.label(), what, reasonGiven(reason))
	// Failed cases answer for their attempt: each stands, or needs a reason of its own.
	if !u.failedIn[a] && !u.retryAllowed(reason, false) {
		u.refuseRetry(a.file.place(0), campaign.ExitCheck, "%s: %s", u.label(), what)
	}
}

// noteReruns states a gap when CI says that a job ran before, and no receipt of that run is here.
func (u *unit) noteReruns(c *chain) {
	current := c.current()
	ci := current[len(current)-1].receipt.CI
	if ci == nil || ci.Attempt <= 1 {
		return
	}
	present := map[int]bool{}
	for _, a := range c.attempts {
		if other := a.receipt.CI; other != nil && other.Run == ci.Run && other.Attempt >= 1 && other.Attempt < ci.Attempt {
			present[other.Attempt] = true
		}
	}
	if absent := ci.Attempt - 1 - len(present); absent > 0 {
		u.gap("%s ran in attempt %d of its CI run, and the record lacks %s before it.", u.label(), ci.Attempt, words.Count(absent, "attempt"))
	}
}

// listAttempts shows every attempt, and says what became of those that do not count.
func (u *unit) listAttempts() {
	var all []*attempt
	for _, c := range u.chains {
		all = append(all, c.attempts...)
	}
	slices.SortFunc(all, func(a, b *attempt) int { return a.order - b.order })
	old, oldFailures := 0, 0
	for _, a := range all {
		shown := Attempt{File: a.file.Path, Leg: cmp.Or(u.leg, a.receipt.Leg), Result: Failed, Signer: u.signers[a]}
		if output := u.store.find(a.file.folder + "/" + receipt.OutputName); output != nil {
			shown.Output = output.Path
		}
		if !a.file.restricted {
			shown.Receipt = a.receipt
		}
		switch {
		case a.historical != "":
			shown.Result = Historical
			if old++; !a.receipt.Passed() || a.leftFailedCase {
				oldFailures++
			}
		case a.receipt.Blocked != "":
			shown.Result = Blocked
		case a.receipt.Passed():
			shown.Result = Passed
		}
		u.gate.Attempts = append(u.gate.Attempts, shown)
	}
	if oldFailures > 0 && (u.current || u.gate.Excluded) {
		u.disclose("%s has %s at another source or artifact, of which %d did not pass; they are kept as history.", u.label(), words.Count(old, "attempt"), oldFailures)
	}
}

// checkCleanup warns when those who made the run also vouch that it left nothing behind.
func (j *judge) checkCleanup() {
	operators := map[string]bool{j.values[valueKey{name: campaign.RunOperator}].Text: true}
	for _, u := range j.running() {
		for _, a := range u.currentAttempts() {
			if !u.gate.Cleanup {
				operators[u.recorder(a)] = true
			}
		}
	}
	for _, u := range j.unitsOf(j.campaign.Cleanup.Text) {
		if attempts := u.currentAttempts(); len(attempts) > 0 {
			last := attempts[len(attempts)-1]
			if who := u.recorder(last); who != "" && operators[who] {
				u.find(CleanupNotIndependent, last.file.place(0), "cleanup was recorded by %s, who also made the run", last.file.quote(who)).warning()
			}
		}
	}
}

// recorder is who recorded an attempt: its signer if it has one, else whoever the receipt says.
func (u *unit) recorder(a *attempt) string {
	actor := ""
	if a.receipt.CI != nil {
		actor = a.receipt.CI.Actor
	}
	return cmp.Or(u.signers[a], a.receipt.Operator, actor)
}
