package diff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/dossier/dossier/report"
)

// wording is shown, but is for readers and no rule.
var wording = []string{"name", "gates.*.proves", "gates.*.cannot_prove", "gates.*.files.*.about", "gates.*.checks.*.fix", "phrases.*.means"}

func (d *Diff) compareRules(before, after *report.Record, removed *removals) []Change {
	walk := ruleWalk{[]Change{}, removed}
	switch {
	case before.Campaign != nil && after.Campaign != nil:
		walk.children(nil, "", outline(reflect.ValueOf(before.Campaign)), outline(reflect.ValueOf(after.Campaign)))
	case before.CampaignDigest != after.CampaignDigest:
		d.Notes = append(d.Notes, "The campaigns differ, and their rules could not be compared one by one.")
		return []Change{{Name: "campaign", Kind: Changed, Old: before.CampaignDigest, New: after.CampaignDigest, Regression: true}}
	}
	return walk.changes
}

type ruleWalk struct {
	changes []Change
	removed *removals
}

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
	change.Why = w.removed.explain(pattern, change)
	change.Regression = change.Why == "" && !asksMore(pattern, name, before, after) && !slices.Contains(wording, pattern)
	w.changes = append(w.changes, change)
}
