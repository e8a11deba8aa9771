package report

import (
	"slices"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/report/campaign"
)

// sourceKey names the files that an attempt ran on, whatever its commit.
type sourceKey struct{ tree, snapshot, content string }

// sourceKeys gives one key for each way in which the receipt says so. Older receipts have no content.
func (a *attempt) sourceKeys() []sourceKey {
	var keys []sourceKey
	if tree := a.receipt.Identity[campaign.SourceTree]; tree != "" {
		keys = append(keys, sourceKey{tree: tree, snapshot: a.receipt.Identity[campaign.SourceSnapshot]})
	}
	if a.receipt.Content != "" {
		keys = append(keys, sourceKey{content: a.receipt.Content})
	}
	return keys
}

func (a *attempt) sameSource(b *attempt) bool {
	return slices.ContainsFunc(a.sourceKeys(), func(key sourceKey) bool { return slices.Contains(b.sourceKeys(), key) })
}

// failedOnCurrentSource reports whether an attempt that looks like history is a failure that only a
// new commit or build would bury.
func (j *judge) failedOnCurrentSource(a *attempt, rebuilt bool) bool {
	// Its leg may not have run again. Where a gate has run nothing since, being history keeps it from passing.
	idle := func(u *unit) bool { return !slices.ContainsFunc(u.currentAttempts(), a.sameSource) }
	if len(a.chain.owners) == 0 || len(a.chain.current()) == 0 && !slices.ContainsFunc(a.chain.owners, idle) {
		return !a.receipt.Passed() || j.leftFailure(a, rebuilt)
	}
	for _, other := range slices.Backward(a.chain.attempts) {
		if other.historical == "" && other.sameSource(a) {
			return !a.receipt.Passed() || other.order > a.order && j.leftFailure(a, rebuilt)
		}
	}
	return false
}

// markOldFailures notes which attempts of the history left a failed case behind an accepted exit code.
func (j *judge) markOldFailures() {
	// Nothing reads these files again, and there may be many.
	defer func(kept map[readingKey]*reading) { j.readings = kept }(j.readings)
	for _, a := range j.attempts {
		if a.historical != "" && a.receipt.Passed() {
			j.readings = map[readingKey]*reading{}
			a.leftFailedCase = j.leftFailure(a, true)
		}
	}
}

// leftFailure looks into the files of an attempt, since many commands exit 0 whatever they found. It
// reports nothing. Of another artifact, failed cases alone count.
func (j *judge) leftFailure(a *attempt, rebuilt bool) bool {
	// Its files are read as if it were current, and mapping cases may mark it, but it is not being judged yet.
	defer func(why string) { a.historical, a.troubled = why, false }(a.historical)
	a.historical = ""
	named := map[*stored]bool{}
	for _, owner := range a.chain.owners {
		u := owner.rightAfter(a)
		for _, src := range u.sources() {
			if src.attempt != a {
				continue
			}
			named[src.stored] = true
			if u.showsFailedCase(src) || !rebuilt && (a.troubled || u.breaksRule(src)) {
				return true
			}
		}
		if !rebuilt && slices.ContainsFunc(u.spec.Checks, func(spec *campaign.Check) bool { return u.isFalse(spec, a) }) {
			return true
		}
	}
	return !rebuilt && slices.ContainsFunc(j.store.under(a.file.folder+"/"), func(f *stored) bool {
		if named[f] || f.Inert || f.kept || f.isReceipt() {
			return false
		}
		found, err := j.examine(f)
		j.note(err)
		return found.failure != ""
	})
}

// rightAfter returns a stand-in for the unit that has the attempt's files, and the loose ones where
// the attempt has none. Reading them reports nothing.
func (u *unit) rightAfter(a *attempt) *unit {
	then := *u
	then.slots = nil
	for _, s := range u.slots {
		own := slices.ContainsFunc(s.matches, func(f *stored) bool { return f.attempt == a })
		earlier := &slot{name: s.name, spec: s.spec, pattern: s.pattern}
		for _, f := range s.matches {
			if (f.attempt == a || !own && f.attempt == nil) && s.accepts(f, nil) {
				src := &source{stored: f, unit: &then, slot: earlier, reading: u.readingOf(f, s.spec.Format.Text), superseded: own, reported: true}
				earlier.sources = append(earlier.sources, src)
			}
		}
		then.slots = append(then.slots, earlier)
	}
	return &then
}

func (u *unit) showsFailedCase(src *source) bool {
	if src.reading.onDemand() && src.slot.spec.Cases == nil || !src.usable() {
		return false
	}
	if results, ok := src.reading.facts().(*fact.Results); ok && slices.ContainsFunc(results.Cases, func(c fact.Case) bool { return c.Status == fact.Failed }) {
		return true
	}
	return src.slot.spec.Cases != nil && slices.ContainsFunc(u.mapCases(src), func(t try) bool { return t.Status == fact.Failed })
}

// breaksRule reports results that are cut short, and a scan or SBOM that the gate's rules refuse.
// VEX statements wait until the attempt is judged, since they need the identity set.
func (u *unit) breaksRule(src *source) bool {
	switch facts := src.reading.facts().(type) {
	case *fact.Scan:
		return u.spec.Vulnerabilities != nil && len(policy.Vulnerable(facts, u.spec.Vulnerabilities, nil)) > 0
	case *fact.SBOM:
		return u.spec.Licenses != nil && len(policy.Unlicensed(facts, u.spec.Licenses)) > 0
	}
	return src.reading.corrupt != nil && src.givesCases() && !src.isOutput()
}

// isFalse reports whether a check that reads files alone fails on those of the attempt.
func (u *unit) isFalse(spec *campaign.Check, a *attempt) bool {
	beyondFiles := func(name string) bool { return u.slot(name) == nil && name != campaign.LegVariable }
	if spec.Severity == campaign.Severity(Warning) || slices.ContainsFunc(spec.Expr.Program.Reads, beyondFiles) {
		return false
	}
	s, err := (&scope{unit: u, asOf: a}).bind(spec.Expr)
	if err != nil {
		return false
	}
	truth, err := s.evalBool(spec.Expr)
	return err == nil && !truth
}
