package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// setCounts moves each count to the number of cases that passed. A gate whose owner gave it no count keeps none.
func (u *update) setCounts(record *report.Record) {
	for i, spec := range record.Campaign.Gates {
		gate, was := record.Gates[i], spec.Require.Count
		passed := fewestCases(gate, hasPassed)
		switch {
		case passed > was && (was > 0 || u.grown[gate.ID]):
			u.note(u.setNumber("count", strconv.Itoa(passed), "", "gates", i, "require"), "%s: raise the count from %d to %d", gate.ID, was, passed)
		case passed < was && u.campaign.Gate(gate.ID) != nil:
			u.lowerCount(i, gate, was, passed)
		}
	}
}

// lowerCount takes one off for each entry under `removed`, and for each waived case. A comment in the campaign keeps an entry from counting twice.
func (u *update) lowerCount(index int, gate *report.Gate, was, passed int) {
	ran := fewestCases(gate, func(c *record.Case) bool { return hasPassed(c) || c.Status == fact.Failed })
	if ran == 0 {
		return
	}
	removed, _ := u.release.Removed.Get(gate.ID)
	count, comments := was, ""
	for _, entry := range removed {
		comment := fmt.Sprintf("Removed from %s on purpose: %q\n", gate.ID, entry.Name)
		stillThere := slices.ContainsFunc(gate.Cases, func(c record.Case) bool { return campaign.NameMatches(entry.Name, cmp.Or(c.Key, c.Name)) })
		if count > ran && !stillThere && !strings.Contains(u.text, comment) {
			count, comments = count-1, comments+comment
		}
	}
	var keys []string
	if count < was {
		keys = append(keys, "`removed`")
	}
	if 0 < passed && passed < count && count <= fewestCases(gate, func(c *record.Case) bool { return hasPassed(c) || c.Waived }) {
		count, keys = passed, append(keys, "`waived`")
	}
	if count < was {
		u.note(u.setNumber("count", strconv.Itoa(count), comments, "gates", index, "require"), "%s: lower the count from %d to %d, as %s says under %s",
			gate.ID, was, count, releaseFile, strings.Join(keys, " and "))
	}
	if count > ran {
		u.Remarks = append(u.Remarks, fmt.Sprintf("%s is %s short of its count of %d. If that is on purpose, name each in %s, as removed: {%[1]s: {NAME: REASON}}, and update again.",
			gate.ID, words.Count(count-ran, "case"), count, releaseFile))
	}
}

func hasPassed(c *record.Case) bool { return c.Status == fact.Passed }

// fewestCases counts the differently named cases that match, in the leg that has fewest.
func fewestCases(gate *report.Gate, matches func(*record.Case) bool) int {
	byLeg := map[string]map[string]bool{}
	for i := range gate.Cases {
		c := &gate.Cases[i]
		if byLeg[c.Leg] == nil {
			byLeg[c.Leg] = map[string]bool{}
		}
		if c.NotApplicable || !c.Implied && matches(c) {
			byLeg[c.Leg][cmp.Or(c.Key, c.Name)] = true
		}
	}
	fewest := len(byLeg[""])
	for i, leg := range gate.Legs {
		if n := len(byLeg[leg.Name]); i == 0 || n < fewest {
			fewest = n
		}
	}
	return fewest
}
