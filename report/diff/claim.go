package diff

import (
	"cmp"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
)

const (
	excluded   = "excluded"
	waived     = "waived: "
	suppressed = "suppressed: "
	notJudged  = "not judged: "
)

// compareClaims holds it a regression that a gate, a file or a finding is newly set aside, or a failure accepted anew or for longer.
func compareClaims(before, after *record.Record) []Change {
	standing := standingReasons(before.Release, after.Release)
	changes := compare(claim(before), claim(after), func(c Change) bool {
		switch {
		case strings.HasPrefix(c.Name, waived):
			return c.New > c.Old // dates sort as text
		case strings.HasPrefix(c.Name, notJudged):
			return c.Kind == Added && !standing[c.New]
		}
		return c.Kind == Added && (c.Name == excluded || strings.HasPrefix(c.Name, suppressed))
	})
	reasons := map[key]string{}
	for _, gate := range after.Gates {
		for _, waiver := range gate.Waivers {
			reasons[key{gate: gate.ID, name: waived + waiver.Name}] = waiver.Why
		}
	}
	for i, c := range changes {
		changes[i].Why = reasons[key{gate: c.Gate, name: c.Name}]
	}
	return changes
}

// standingReasons tells, by its reason, an entry that sets files aside and did so before. A new file under
// it, such as this release's log, loosens nothing. A release is nil if its record was not judged again.
func standingReasons(before, after *campaign.Release) map[string]bool {
	if before == nil || after == nil {
		return nil
	}
	standing, old := map[string]bool{}, setAside(before)
	for entry, why := range setAside(after) {
		_, stood := old[entry]
		allStood, seen := standing[why]
		standing[why] = stood && (allStood || !seen)
	}
	return standing
}

func setAside(release *campaign.Release) map[key]string {
	reasons := map[key]string{}
	for _, entry := range release.Retained {
		reasons[key{name: entry.Name}] = string(entry.Value)
	}
	for _, entry := range release.Historical {
		reasons[key{gate: entry.Gate.Text, name: entry.Path.Text}] = string(entry.Why)
	}
	return reasons
}

// claim has what the release manager said, and what was set aside.
func claim(r *record.Record) *listing {
	var l listing
	l.add(key{name: "scope"}, strings.TrimSpace(r.Claim.Scope))
	for _, limit := range r.Claim.Limits {
		l.add(key{name: "limit: " + strings.TrimSpace(limit)}, "stated")
	}
	if until := r.Claim.ValidUntil; until != nil {
		l.add(key{name: "valid until"}, until.UTC().Format(time.DateOnly))
	}
	if r.Illustrative {
		l.add(key{name: "evidence"}, "illustrative")
	}
	for _, kept := range r.Kept {
		for _, file := range kept.Files {
			l.add(key{gate: kept.Gate, name: notJudged + strings.TrimPrefix(file, record.EvidenceDir)}, kept.Why)
		}
	}
	for _, gate := range r.Gates {
		if gate.Excluded {
			l.add(key{gate: gate.ID, name: excluded}, cmp.Or(gate.Exclusion, "yes"))
		}
		for _, waiver := range gate.Waivers {
			l.add(key{gate: gate.ID, name: waived + waiver.Name}, "until "+waiver.Until.UTC().Format(time.DateOnly))
		}
		for _, file := range gate.Files {
			for _, s := range file.Suppressed {
				l.add(key{gate: gate.ID, name: suppressed + findingName(s.ID, s.Package)}, s.Status)
			}
		}
	}
	return &l
}
