package diff

import (
	"strings"

	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// compareRequirements holds it a regression that one no longer passes, or has left the list.
func compareRequirements(before, after *report.Record) []Change {
	changes := compare(requirementResults(before), requirementResults(after), func(c Change) bool {
		passed := func(text string) bool { return strings.HasPrefix(text, string(report.Passed)) }
		return c.Kind == Removed || passed(c.Old) && !passed(c.New)
	})
	for _, c := range compare(requirementTexts(before), requirementTexts(after), nil) {
		if c.Kind == Changed {
			changes = append(changes, c)
		}
	}
	return changes
}

func requirementResults(r *report.Record) *listing {
	var l listing
	for _, row := range r.Requirements {
		l.add(key{name: row.ID}, strings.ReplaceAll(string(row.Result), "_", " ")+", "+words.Count(len(row.Cases), "test"))
	}
	return &l
}

func requirementTexts(r *report.Record) *listing {
	var l listing
	for _, row := range r.Requirements {
		text := strings.TrimSuffix(row.Title+": "+row.Text, ": ")
		if row.Revision != "" {
			text += " (revision " + row.Revision + ")"
		}
		l.add(key{name: row.ID + ", its text"}, strings.Join(strings.Fields(text), " "))
	}
	return &l
}
