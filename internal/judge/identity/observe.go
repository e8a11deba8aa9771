package identity

import (
	"maps"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
)

// observation is a file's statement of a value.
type observation struct {
	campaign.Spelling
	leg    *read.Leg
	at     record.Place
	hidden bool
}

func (o observation) shown() string {
	if o.hidden {
		return record.Withheld
	}
	return plain.Cut(plain.Line(o.Text), 200)
}

func (s *Set) observe(l *read.Leg, notes finding.LegNotes) {
	s.reach(l.Newest)
	for _, a := range l.Counting() {
		if a.Receipt.Finished != nil {
			s.reach(*a.Receipt.Finished)
		}
		for _, name := range slices.Sorted(maps.Keys(a.Receipt.Identity)) {
			if _, listed := s.rules.Campaign.KindOf(name); !listed {
				notes.Find(finding.IdentityUnlisted, a.File.Place(0), "a receipt of %s observes %s, which the campaign does not list, so it is ignored", l.Label(), name).Warning()
			} else if value, ok := s.rules.Stated(a.Receipt, name); ok && a.Role == record.Current && !a.Abandoned {
				s.add(name, observation{value, l, a.File.Place(0), a.File.Restricted})
			}
		}
	}
	for _, src := range l.Standing() {
		for _, observed := range src.Rule.Spec.Identity {
			if src.Parsed != nil {
				s.observeFile(src, observed.Name, observed.Value, notes)
			}
		}
	}
	s.bound[l] = record.SortedSet(s.bound[l])
}

func (s *Set) observeFile(src *read.Source, name string, e *campaign.Expr, notes finding.LegNotes) {
	scope, err := src.Leg.Bind(read.Binding{Own: src}, e)
	var texts []string
	if err == nil {
		texts, err = scope.Strings(e)
	}
	if err != nil {
		if src.Leg.NotEvaluated(notes, scope, e, src.Place(0), name+" in "+src.Name, err) {
			s.lacksInput[src.Leg] = true
		}
		return
	}
	at := scope.PlaceOf(e)
	if at.File != src.Path {
		at = src.Place(0)
	}
	kind, _ := s.rules.Campaign.KindOf(name)
	var values []campaign.Spelling
	if kind == campaign.Set && len(texts) > 0 {
		values = append(values, kind.Spell(texts...))
	} else {
		for _, text := range texts {
			values = append(values, kind.Spell(text))
		}
	}
	seen := map[campaign.Spelling]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			s.add(name, observation{value, src.Leg, at, scope.Hidden})
		}
	}
}

func (s *Set) add(name string, o observation) {
	k := s.key(o.leg, name)
	if s.observations[k] = append(s.observations[k], o); o.Form == campaign.Exact {
		s.bound[o.leg] = append(s.bound[o.leg], name)
	}
}
