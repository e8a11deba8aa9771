package diff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/dossier/dossier/report"
)

// Any difference between two campaigns is a regression unless it is listed here, so a key that the
// campaign gains later is covered from the start. In these paths, * is a name that the user chose.
var (
	// Adding one of these only asks for more.
	stricter = []string{
		"identity.*", "cleanup", "coverage", "coverage.count", "coverage.catalogue.contract.*",
		"secrets.patterns.*", "review.required", "review.checklist.*",
		"gates.*", "gates.*.checks.*", "gates.*.binds.*", "gates.*.legs.*", "gates.*.require.count", "gates.*.require.cases.*",
		"gates.*.vulnerabilities", "gates.*.vulnerabilities.max_age", "gates.*.licenses", "gates.*.licenses.deny.*",
		"gates.*.files.*", "gates.*.files.*.format", "gates.*.files.*.identity.*", "gates.*.files.*.cases",
		"gates.*.files.*.fixture", "gates.*.files.*.describes", "gates.*.files.*.key",
	}
	// These lists accept anything while they are empty, so only their first entries ask for more.
	stricterAtFirst = []string{"gates.*.signers.*", "gates.*.licenses.allow.*"}
	// These are shown, but are words for readers and no rules.
	wording = []string{"name", "gates.*.proves", "gates.*.cannot_prove", "gates.*.files.*.about", "gates.*.checks.*.fix", "phrases.*.means"}
)

func (d *Diff) compareRules(before, after *report.Record) []Change {
	walk := ruleWalk{changes: []Change{}}
	switch {
	case before.Campaign != nil && after.Campaign != nil:
		walk.children(nil, "", outline(reflect.ValueOf(before.Campaign)), outline(reflect.ValueOf(after.Campaign)))
	case before.CampaignDigest != after.CampaignDigest:
		d.Notes = append(d.Notes, "The campaigns differ, and their rules could not be compared one by one.")
		return []Change{{Name: "campaign", Kind: Changed, Old: before.CampaignDigest, New: after.CampaignDigest, Regression: true}}
	}
	return walk.changes
}

type ruleWalk struct{ changes []Change }

func (w *ruleWalk) children(path []string, pattern string, before, after *rule) {
	for _, name := range before.names {
		w.compare(path, pattern, name, before, after)
	}
	for _, name := range after.names {
		if before.children[name] == nil {
			w.compare(path, pattern, name, before, after)
		}
	}
}

// compare looks at the child of that name on both sides.
func (w *ruleWalk) compare(path []string, pattern, name string, before, after *rule) {
	path = append(slices.Clip(path), name)
	if before.open {
		pattern += ".*"
	} else {
		pattern = strings.TrimPrefix(pattern+"."+name, ".")
	}
	was, is := before.children[name], after.children[name]
	if was != nil && is != nil && was.children != nil {
		w.children(path, pattern, was, is)
		return
	}
	if was.String() == is.String() {
		return
	}
	var k key
	if path[0] == "gates" {
		k.gate, path = path[1], path[2:]
	}
	if cmp.Or(was, is).listed {
		path = path[:len(path)-1]
	}
	k.name = cmp.Or(strings.Join(path, "."), "gate")
	change := newChange(k, was.String(), is.String())
	asksMore := was == nil && (slices.Contains(stricter, pattern) || len(before.names) == 0 && slices.Contains(stricterAtFirst, pattern))
	change.Regression = !asksMore && !slices.Contains(wording, pattern)
	w.changes = append(w.changes, change)
}
