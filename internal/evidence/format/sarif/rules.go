package sarif

import (
	"cmp"
	"strings"
)

// rulebook finds a run's rules, which may be the driver's or an extension's.
type rulebook struct {
	run        *run
	components map[string]*toolComponent // by guid and by name
	rules      map[ruleKey]*rule
}

// ruleKey is a rule's ID or guid within a component, or with none, within the run.
type ruleKey struct {
	component *toolComponent
	name      string
}

func (r *run) rulebook() *rulebook {
	book := &rulebook{run: r, components: map[string]*toolComponent{}, rules: map[ruleKey]*rule{}}
	for i := range r.Tool.Extensions {
		book.add(&r.Tool.Extensions[i])
	}
	book.add(&r.Tool.Driver)
	for _, call := range r.Invocations {
		for _, override := range call.Overrides {
			changed := book.find(override.Descriptor)
			changed.Default.Level = cmp.Or(override.Configuration.Level, changed.Default.Level)
		}
	}
	return book
}

func (b *rulebook) add(c *toolComponent) {
	b.components[c.Name], b.components[strings.ToLower(c.GUID)] = c, c
	delete(b.components, "")
	for i := range c.Rules {
		for _, name := range []string{string(c.Rules[i].ID), strings.ToLower(c.Rules[i].GUID)} {
			if name != "" {
				b.rules[ruleKey{c, name}], b.rules[ruleKey{nil, name}] = &c.Rules[i], &c.Rules[i]
			}
		}
	}
}

// find never returns nil. Some tools write one index for every result, so an ID that disagrees with it wins.
func (b *rulebook) find(ref ruleReference) *rule {
	tool := &b.run.Tool
	c := cmp.Or(b.components[strings.ToLower(ref.Component.GUID)], b.components[ref.Component.Name], &tool.Driver)
	if i := ref.Component.Index; i != nil && *i >= 0 && *i < len(tool.Extensions) {
		c = &tool.Extensions[*i]
	}
	id := string(ref.ID)
	if i := ref.Index; i != nil && *i >= 0 && *i < len(c.Rules) {
		if listed := string(c.Rules[*i].ID); id == "" || id == listed || strings.HasPrefix(id, listed+"/") {
			return &c.Rules[*i]
		}
	}
	// A result's ID may be its rule's with one more step after a slash.
	for _, name := range []string{strings.ToLower(ref.GUID), id, id[:max(0, strings.LastIndexByte(id, '/'))]} {
		if found := cmp.Or(b.rules[ruleKey{c, name}], b.rules[ruleKey{nil, name}]); found != nil {
			return found
		}
	}
	return &rule{}
}
