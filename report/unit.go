package report

import (
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// unit is what is judged alone: a gate, or one leg of it.
type unit struct {
	*judge
	spec *campaign.Gate
	gate *Gate
	leg  string

	slots    []*slot
	chains   []*chain
	signers  map[*attempt]string
	failedIn map[*attempt]bool // the attempts that gave a failed case
	current  bool              // it has a file or a receipt of this source and artifact
	lending  map[*attempt]bool // the attempts that have the last word on a passed case
	flawed   bool              // a file is absent or corrupt, which explains much else

	histories []history
	cases     []Case // as many as histories, once they are judged
	counts    fact.Counts
	failures  bool // an attempt at a case failed
	checks    []*Check
	covers    []cover
	bound     []string
	result    Result
}

// slot is one of a gate's named files, or patterns, with what it matched.
type slot struct {
	name    string
	spec    *campaign.File
	pattern pathPattern
	matches []*stored
	sources []*source // the matches that are current
	read    bool      // an expression or a rule has looked at it
}

// source is a file as one slot sees it.
type source struct {
	*stored
	unit       *unit
	slot       *slot
	reading    *reading
	superseded bool // a later attempt replaced it: it still gives cases, and nothing else
	reported   bool
	gave, ran  bool // it gave a case; one that was not skipped
	out        *GateFile

	imageDigests []string // of the image that it describes
}

func legsOf(gate *campaign.Gate) []string {
	if len(gate.Legs) == 0 {
		return []string{""}
	}
	legs := make([]string, len(gate.Legs))
	for i, leg := range gate.Legs {
		legs[i] = leg.Text
	}
	return legs
}

func (j *judge) makeUnits() {
	for _, spec := range j.campaign.Gates {
		reason, excluded := j.release.Claim.Exclude.Get(spec.ID)
		gate := &Gate{
			ID: spec.ID, Title: spec.Title, Level: spec.Level, Proves: spec.Proves, CannotProve: spec.CannotProve,
			Excluded: excluded, Exclusion: string(reason), Cleanup: spec.ID == j.campaign.Cleanup.Text,
			BoundTo: []string{}, Checks: []Check{}, Files: []*GateFile{},
		}
		j.record.Gates = append(j.record.Gates, gate)
		for _, leg := range legsOf(spec) {
			u := &unit{judge: j, spec: spec, gate: gate, leg: leg, signers: map[*attempt]string{}, failedIn: map[*attempt]bool{}, lending: map[*attempt]bool{}}
			for _, file := range spec.Files {
				s := &slot{name: file.Name, spec: file.Value, pattern: newPathPattern(file.Value.Path.Text, leg)}
				s.matches = slices.DeleteFunc(j.store.match(s.pattern), func(f *stored) bool { return s.pattern.wild() && f.litter() })
				u.slots = append(u.slots, s)
			}
			j.units = append(j.units, u)
		}
	}
}

// running returns the units that have current evidence.
func (j *judge) running() []*unit {
	return slices.DeleteFunc(slices.Clone(j.units), func(u *unit) bool { return !u.current })
}

func (j *judge) unitsOf(gate string) []*unit {
	return slices.DeleteFunc(slices.Clone(j.units), func(u *unit) bool { return u.spec.ID != gate })
}

// owners returns the units that a file belongs to, or would if it were there.
func (j *judge) owners(name string) []*unit {
	var owners []*unit
	f := j.store.find(name)
	if f != nil && f.attempt != nil {
		return f.attempt.chain.owners
	}
	for _, u := range j.units {
		if slices.ContainsFunc(u.slots, func(s *slot) bool { return s.pattern.matches(name) }) {
			owners = append(owners, u)
		}
	}
	return owners
}

// label names the unit in a sentence, and is also its folder under evidence/.
func (u *unit) label() string { return path.Join(u.spec.ID, u.leg) }

func (u *unit) rule() Place { return Place{CampaignPath, u.spec.Line} }

func (u *unit) slot(name string) *slot {
	for _, s := range u.slots {
		if s.name == name {
			return s
		}
	}
	return nil
}

// live returns the sources that checks see.
func (s *slot) live() []*source {
	return slices.DeleteFunc(slices.Clone(s.sources), func(src *source) bool { return src.superseded })
}

func (u *unit) sources() []*source {
	var all []*source
	for _, s := range u.slots {
		all = append(all, s.sources...)
	}
	return all
}

func (u *unit) live() []*source {
	return slices.DeleteFunc(u.sources(), func(src *source) bool { return src.superseded })
}

// standing returns the live sources, and the replaced ones of attempts whose passes still count:
// those say what the cases ran on.
func (u *unit) standing() []*source {
	return slices.DeleteFunc(u.sources(), func(src *source) bool { return src.superseded && !u.lending[src.attempt] })
}

// asOf returns the sources that checks would have seen right after an earlier attempt.
func (s *slot) asOf(a *attempt) []*source {
	return slices.DeleteFunc(slices.Clone(s.sources), func(src *source) bool {
		return src.attempt != a && (src.superseded || src.order() > a.order)
	})
}

// bindFiles keeps the matches that are current, and marks those that later attempts replaced.
func (u *unit) bindFiles() {
	for _, s := range u.slots {
		collected := map[string]string{} // names by digest
		for _, f := range s.matches {
			if f.attempt != nil {
				collected[f.Digest] = path.Base(f.name)
			}
		}
		for _, f := range s.matches {
			if !s.accepts(f, collected) {
				f.copied = f.attempt == nil && f.folder == ""
				continue
			}
			src := &source{stored: f, unit: u, slot: s, reading: u.readingOf(f, s.spec.Format.Text)}
			s.sources = append(s.sources, src)
			f.sources = append(f.sources, src)
			u.current = true
		}
		slices.SortStableFunc(s.sources, func(a, b *source) int { return a.order() - b.order() })
		s.markSuperseded()
	}
	u.current = u.current || len(u.currentAttempts()) > 0
}

func (f *stored) order() int {
	if f.attempt == nil {
		return -1
	}
	return f.attempt.order
}

func (s *slot) accepts(f *stored, collected map[string]string) bool {
	if f.attempt == nil {
		if f.folder != "" && !s.pattern.matches(f.name) {
			return false // matched by an alias, but the receipt.json beside it is not ours
		}
		// A command may write into evidence/ the file that is then collected: the receipt's copy counts.
		return collected[f.Digest] != path.Base(f.name)
	}
	if f.historical() || f.attempt.abandoned() {
		return false
	}
	own := strings.TrimPrefix(f.name, f.folder+"/")
	if s.spec.Format.Text == "receipt" {
		return own == receipt.FileName
	}
	return !s.pattern.wild() || own != receipt.FileName && own != receipt.SignatureName
}

func (s *slot) markSuperseded() {
	type key struct {
		chain *chain
		alias string
	}
	replaced, newest := map[key]bool{}, map[*chain]*attempt{}
	for _, src := range slices.Backward(s.sources) {
		a := src.attempt
		if a == nil {
			continue
		}
		if a.foreign {
			src.superseded = true
			continue
		}
		if newest[a.chain] == nil {
			newest[a.chain] = a
		}
		src.superseded = replaced[key{a.chain, src.alias}] || newest[a.chain] != a && !a.receipt.Passed()
		replaced[key{a.chain, src.alias}] = true
	}
}

// explainAbsence gives the result of a unit that has no current file.
func (u *unit) explainAbsence() {
	var last *attempt
	for _, c := range u.chains {
		if a := c.attempts[len(c.attempts)-1]; last == nil || a.order > last.order {
			last = a
		}
	}
	older := slices.IndexFunc(u.release.Historical, func(h *campaign.History) bool { return h.Gate.Text == u.spec.ID })
	var f *finding
	switch {
	case u.checkBlocked():
		u.result = Blocked
		return
	case last != nil:
		u.result = Historical
		f = u.find(GateHistorical, last.file.place(0), "every attempt at %s is history: the last has %s", u.label(), last.historical)
	case older >= 0:
		history := u.release.Historical[older]
		u.result = Historical
		f = u.find(GateHistorical, Place{ReleasePath, history.Path.Line}, "%s has only a historical result: %s", u.label(), history.Why)
	case u.gate.Excluded:
		u.result = NotRun
		return
	case u.spec.Optional:
		u.result = NotRun
		u.find(ExclusionMissing, u.rule(), "the optional gate %s has no evidence, and the claim does not exclude it", u.label()).
			fix("run it, or write `claim: {exclude: {%s: REASON}}` in release.yaml", u.spec.ID)
		return
	default:
		u.result = NotRun
		f = u.find(FileMissing, u.rule(), "%s has no evidence%s", u.label(), u.expected())
		for _, s := range u.slots {
			if hint := u.nearMiss(s); hint != "" {
				f.fix("%s", hint)
				return
			}
		}
	}
	f.fix("run it: %s", u.runCommand(""))
}

func (u *unit) expected() string {
	var paths []string
	for _, s := range u.slots {
		paths = append(paths, s.pattern.text)
	}
	if len(paths) == 0 {
		return ""
	}
	return ": nothing in evidence/ matches " + words.List(paths, 4)
}

func (u *unit) runCommand(flags string) string {
	command := "dossier run --gate " + u.spec.ID
	if u.leg != "" {
		command += " --leg " + u.leg
	}
	return command + flags + " -- COMMAND"
}

// checkBlocked reports a blocker that the release declares.
func (u *unit) checkBlocked() bool {
	for _, blocked := range u.release.Blocked {
		if blocked.Name == u.spec.ID {
			u.find(GateBlocked, Place{ReleasePath, blocked.Line}, "%s was blocked: %s", u.spec.ID, blocked.Value)
			return true
		}
	}
	return false
}
