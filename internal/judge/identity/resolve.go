package identity

import (
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/words"
)

// resolveAll settles each value, and fails the legs that contradict it.
func (s *Set) resolveAll(running []*read.Leg, notes *finding.Notes) {
	for _, name := range s.rules.Campaign.ValueNames() {
		member, listed := s.rules.Campaign.Identity.Get(name)
		declared, isDeclared := s.rules.Declared[name]
		if isDeclared && declared.Form != campaign.Exact {
			notes.Add(nil, finding.IdentityMutable, declared.At, "%s is declared as %s, which is %s", name, declared.Text, s.shortfall(name, declared.Spelling))
		}
		switch shared := (key{name: name}); {
		case listed && member.PerGate:
			for _, l := range running {
				s.resolve(key{name, l}, notes)
			}
		case listed || isDeclared || len(s.observations[shared]) > 0:
			s.resolve(shared, notes)
		}
	}
}

func (s *Set) shortfall(name string, value campaign.Spelling) string {
	kind, _ := s.rules.Campaign.KindOf(name)
	switch {
	case value.Form == campaign.Short:
		return "only the start of a hash"
	case kind == campaign.Git:
		return "not a hash of 40 or 64 hex digits"
	case kind == campaign.Digest:
		return "not a sha256: or sha512: digest"
	}
	return "not a " + string(kind)
}

func (s *Set) resolve(k key, notes *finding.Notes) {
	seen := s.observations[k]
	declared, isDeclared := s.rules.Declared[k.name]
	if k.leg != nil && len(seen) == 0 && !isDeclared {
		return
	}
	kind, _ := s.rules.Campaign.KindOf(k.name)
	out := record.Value{Name: k.name, Kind: kind, Declared: isDeclared, Observations: []record.Observation{}}
	if k.leg != nil {
		out.Gate, out.Leg = k.leg.Gate.ID, k.leg.Name
	}
	value, settled := declared.Spelling, isDeclared && declared.Form == campaign.Exact
	if settled {
		checkDeclared(k.name, declared.Spelling, seen, notes)
	} else {
		value, settled = s.adopt(k.name, seen, notes)
	}
	switch {
	case isDeclared:
		out.Value = declared.Text
	case settled:
		out.Value = value.Text
	}
	if settled {
		s.settled[k] = value
	}
	// A hash, a time or a bool quotes nothing, but free text that only restricted files state would.
	if settled && !isDeclared && (kind == campaign.Text || kind == campaign.Set) && !slices.ContainsFunc(seen, func(o observation) bool { return !o.hidden }) {
		out.Value, s.private = record.Withheld, true
	}
	for _, o := range seen {
		shown := record.Observation{Gate: o.leg.Gate.ID, Leg: o.leg.Name, Place: o.at, Value: o.shown(), Agrees: settled && o.Agrees(value), Binds: o.Form == campaign.Exact}
		if shown.Agrees && shown.Binds {
			if shown.Value = value.Text; out.Value == record.Withheld {
				shown.Value = record.Withheld
			}
			out.ObservedIn = append(out.ObservedIn, o.at.File)
		}
		out.Observations = append(out.Observations, shown)
	}
	out.ObservedIn = record.SortedSet(out.ObservedIn)
	s.Values = append(s.Values, out)
}

func checkDeclared(name string, declared campaign.Spelling, seen []observation, notes *finding.Notes) {
	told := map[*read.Leg]bool{}
	for _, o := range seen {
		if !o.Agrees(declared) && !told[o.leg] {
			told[o.leg] = true
			notes.On(o.leg.Leg).Find(finding.IdentityMismatch, o.at, "%s states %s as %s, and the release declares %s", record.Shown(o.at.File), name, o.shown(), declared.Text).
				Hint("run %s again on the declared %s, or correct the declaration", o.leg.Label(), name)
		}
	}
}

// adopt takes the value that all observers agree on. If they disagree nothing says who is right, so all of their gates fail.
func (s *Set) adopt(name string, seen []observation, notes *finding.Notes) (campaign.Spelling, bool) {
	if len(seen) == 0 {
		return campaign.Spelling{}, false
	}
	fullest := slices.MaxFunc(seen, func(a, b observation) int {
		if a.Form == campaign.Short && b.Form == campaign.Short {
			return len(a.Text) - len(b.Text)
		}
		return int(a.Form - b.Form)
	})
	odd := slices.IndexFunc(seen, func(o observation) bool { return !o.Agrees(fullest.Spelling) })
	if odd < 0 {
		if fullest.Form == campaign.Invalid {
			notes.On(fullest.leg.Leg).Find(finding.IdentityMutable, fullest.at, "%s states %s as %s, which is %s", record.Shown(fullest.at.File), name, fullest.shown(), s.shortfall(name, fullest.Spelling)).
				Hint("have the gate record the value itself, not a name for it")
		}
		return fullest.Spelling, fullest.Form == campaign.Exact
	}
	legs, labels := []*rules.Leg{seen[odd].leg.Leg}, []string{seen[odd].leg.Label()}
	for _, o := range seen {
		if !slices.Contains(legs, o.leg.Leg) {
			legs, labels = append(legs, o.leg.Leg), append(labels, o.leg.Label())
		}
	}
	notes.Add(legs, finding.IdentityMismatch, seen[odd].at, "%s is %s in %s and %s in %s; nothing says which is right, so this fails %s",
		name, seen[odd].shown(), record.Shown(seen[odd].at.File), fullest.shown(), record.Shown(fullest.at.File), words.List(labels, 10)).
		Hint("run the gates again on one %s; declaring it in release.yaml shows which of them is off", name)
	return campaign.Spelling{}, false
}
