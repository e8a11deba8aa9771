package scaffold

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/files"
)

// merge takes into a campaign those parts of a new draft that are about files which it does not name.
type merge struct {
	*update
	draft     *campaign.Campaign
	draftText yamlText
	items     []*item
	homes     map[*campaign.File]home // where each of the draft's files is, or will be, in the campaign
	values    map[string]string       // the campaign's name for each identity value of the draft
	edits     []func()
}

type home struct{ gate, name string }

// addition is one of the draft's files, under the name and path that it gets in the campaign.
type addition struct {
	campaign.Entry[*campaign.File]
	name, path string
}

func (u *update) addNew(evidence fs.FS) (err error) {
	d := &draft{name: u.campaign.Name}
	if err := d.fromEvidence(evidence); err != nil || len(d.gates) == 0 {
		return err
	}
	m := &merge{update: u, items: d.items, draftText: yamlText{string(d.yaml())}, homes: map[*campaign.File]home{}, values: map[string]string{}}
	if m.draft, err = campaign.Parse([]byte(m.draftText.text)); err != nil {
		return err
	}
	if list, _ := m.draftText.find("requirements"); list != nil && u.campaign.Requirements == nil && !m.setAside(&item{path: d.requirements}) {
		u.note(u.extend(mappingOf("requirements", list)), "trace the requirements in %s", d.requirements)
	}
	for i := range m.draft.Gates {
		m.plan(i)
	}
	for _, edit := range m.edits { // only now does every file that another describes have its name
		edit()
	}
	return nil
}

func (it *item) concretePath() string { return strings.ReplaceAll(it.path, "{leg}", it.leg) }

func (it *item) fits(path string) bool {
	// Each item meets each path, and to compile a pattern takes a thousand times as long as this.
	if start := path[:strings.IndexAny(path+"*", "*{")]; !strings.HasPrefix(it.stored, start) && !strings.HasPrefix(it.concretePath(), start) {
		return false
	}
	pattern := files.NewPattern(path, it.leg)
	return pattern.Matches(it.concretePath()) || pattern.Matches(it.stored)
}

// namedBy returns the gate and the name by which the campaign reads a file, in a leg that it has or is about to.
func (m *merge) namedBy(it *item) (home, bool) {
	for _, gate := range m.campaign.Gates {
		for _, file := range gate.Files {
			path := file.Value.Path.Text
			inLeg := func(leg campaign.Ref) bool { return it.fits(strings.ReplaceAll(path, "{leg}", leg.Text)) }
			if it.fits(path) || slices.ContainsFunc(gate.Legs, inLeg) {
				return home{gate.ID, file.Name}, true
			}
		}
	}
	return home{}, false
}

// setAside reports whether the release keeps the file without judging it.
func (m *merge) setAside(it *item) bool {
	paths := m.release.Retained.Names()
	for _, history := range m.release.Historical {
		paths = append(paths, history.Path.Text)
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		path = strings.TrimSuffix(path, "/")
		return it.fits(path) || it.fits(path+"/**")
	})
}

// plan works out what is new in one of the draft's gates.
func (m *merge) plan(index int) {
	fresh := m.draft.Gates[index]
	own := m.campaign.Gate(fresh.ID)
	known, unnamed := map[*campaign.File]bool{}, map[*campaign.File][]*item{}
	for _, file := range fresh.Files {
		for _, it := range m.items {
			if !it.fits(file.Value.Path.Text) {
				continue
			}
			at, named := m.namedBy(it)
			if named {
				if m.homes[file.Value] = at; own == nil { // the owner has renamed the gate
					own = m.campaign.Gate(at.gate)
				}
			}
			if named || m.setAside(it) {
				known[file.Value] = true
			} else {
				unnamed[file.Value] = append(unnamed[file.Value], it)
			}
		}
	}
	id, taken := fresh.ID, []string(nil)
	if own != nil {
		id, taken = own.ID, own.Variables()
	}
	var added []addition
	for _, file := range fresh.Files {
		var paths []string
		for _, it := range unnamed[file.Value] {
			switch {
			case own != nil && len(own.Legs) == 0 && it.leg != "":
				paths = append(paths, it.concretePath())
			case known[file.Value]: // the draft's pattern would read some files twice
				paths = append(paths, it.path)
			default:
				paths = append(paths, file.Value.Path.Text)
			}
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			name := unused(file.Name, "", taken)
			taken, added = append(taken, name), append(added, addition{file, name, path})
			m.homes[file.Value] = home{id, name}
		}
	}
	inFolder := func(it *item) bool { return strings.HasPrefix(it.stored, fresh.ID+"/") && m.setAside(it) }
	if own != nil {
		m.edits = append(m.edits, func() { m.extendGate(index, own, added) })
	} else if len(added) > 0 || len(fresh.Files) == 0 && !slices.ContainsFunc(m.items, inFolder) {
		m.edits = append(m.edits, func() { m.addGate(index, added, len(known) == 0) })
	}
}

func unused(stem, separator string, taken []string) string {
	return firstFree(stem, separator, func(name string) bool { return slices.Contains(taken, name) })
}

func (m *merge) addGate(index int, added []addition, whole bool) {
	fresh := m.draft.Gates[index]
	node, _ := m.draftText.find("gates", index)
	gate := &yaml.Node{Kind: yaml.MappingNode}
	newFiles, newChecks := m.nodesFor(index, fresh.ID, added, nil)
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch key.Value {
		case "files":
			value = newFiles
		case "checks":
			value = newChecks
		case "binds":
			for _, name := range value.Content {
				name.Value = m.value(name.Value)
			}
		}
		// The draft's count takes in files that the release has set aside.
		if value.Kind == yaml.ScalarNode || len(value.Content) > 0 && (whole || key.Value != "require") {
			gate.Content = append(gate.Content, key, value)
		}
	}
	m.grown[fresh.ID] = m.note(m.extend(listOf(gate), "gates"), "add the gate %s", fresh.ID)
}

func (m *merge) extendGate(index int, own *campaign.Gate, added []addition) {
	fresh, at := m.draft.Gates[index], slices.Index(m.campaign.Gates, own)
	for _, leg := range fresh.Legs {
		if len(own.Legs) > 0 && !slices.ContainsFunc(own.Legs, func(old campaign.Ref) bool { return old.Text == leg.Text }) {
			m.note(m.extend(listOf(textNode(leg.Text)), "gates", at, "legs"), "%s: add the leg %s", own.ID, leg.Text)
		}
	}
	if len(added) == 0 {
		return
	}
	var ids, paths []string
	for _, check := range own.Checks {
		ids = append(ids, check.ID)
	}
	scanned := false
	for _, a := range added {
		paths, scanned = append(paths, a.path), scanned || a.Value.Format.Text == "vulns"
	}
	newFiles, newChecks := m.nodesFor(index, own.ID, added, ids)
	if !m.note(m.extend(newFiles, "gates", at, "files"), "%s: read %s", own.ID, strings.Join(paths, ", ")) {
		return
	}
	m.grown[own.ID] = true
	for _, check := range newChecks.Content {
		m.note(m.extend(listOf(check), "gates", at, "checks"), "%s: add the check %s", own.ID, valueOf(check, "id").Value)
	}
	if rule, _ := m.draftText.find("gates", index, "vulnerabilities"); rule != nil && scanned && own.Vulnerabilities == nil {
		m.note(m.extend(mappingOf("vulnerabilities", rule), "gates", at), "%s: add a rule on vulnerabilities", own.ID)
	}
}

// nodesFor returns the YAML of the additions and of the draft's checks on them.
func (m *merge) nodesFor(index int, gate string, added []addition, checkIDs []string) (newFiles, newChecks *yaml.Node) {
	fresh := m.draft.Gates[index]
	drafted, _ := m.draftText.find("gates", index)
	newFiles, newChecks = &yaml.Node{Kind: yaml.MappingNode}, listOf()
	for _, a := range added {
		variable := regexp.MustCompile(`(^|[^\w.'"])` + a.Name + `\b`)
		rename := func(n *yaml.Node) { n.Value = variable.ReplaceAllString(n.Value, "${1}"+a.name) }
		node := cloneNode(valueOf(valueOf(drafted, "files"), a.Name), func(*yaml.Node) {})
		valueOf(node, "path").Value = a.path
		if valueOf(node, "optional") == nil && m.someLegLacks(fresh, a.path) {
			node.Content = append(node.Content, textNode("optional"), &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
		}
		for _, key := range []string{"identity", "cases"} {
			for i, block := 0, valueOf(node, key); block != nil && i < len(block.Content); i += 2 {
				if rename(block.Content[i+1]); key == "identity" {
					block.Content[i].Value = m.value(block.Content[i].Value)
				}
			}
		}
		m.retarget(node, fresh, a.Value, gate)
		newFiles.Content = append(newFiles.Content, textNode(a.name), node)
		for i, check := range fresh.Checks {
			if slices.Equal(check.Expr.Program.Reads, []string{a.Name}) {
				node, id := cloneNode(valueOf(drafted, "checks").Content[i], func(*yaml.Node) {}), unused(check.ID, "-", checkIDs)
				valueOf(node, "id").Value, checkIDs = id, append(checkIDs, id)
				rename(valueOf(node, "expr"))
				newChecks.Content = append(newChecks.Content, node)
			}
		}
	}
	return newFiles, newChecks
}

// someLegLacks reports whether to require a further file would block a leg that has written its others.
func (m *merge) someLegLacks(fresh *campaign.Gate, path string) bool {
	return strings.Contains(path, "{leg}") && slices.ContainsFunc(fresh.Legs, func(leg campaign.Ref) bool {
		has := func(path string) bool {
			return slices.ContainsFunc(m.items, func(it *item) bool { return it.leg == leg.Text && it.fits(path) })
		}
		return !has(path) && slices.ContainsFunc(fresh.Files, func(f campaign.Entry[*campaign.File]) bool { return has(f.Value.Path.Text) })
	})
}

// retarget has a file describe its image by the name that the image has in the campaign.
func (m *merge) retarget(node *yaml.Node, fresh *campaign.Gate, file *campaign.File, gate string) {
	owner, name := m.draft.Described(fresh, file)
	if owner == nil {
		return
	}
	image, _ := owner.Files.Get(name)
	if at, ok := m.homes[image]; ok {
		valueOf(node, "describes").Value = strings.TrimPrefix(at.gate+"."+at.name, gate+".")
	}
}

// value returns the campaign's name for one of the draft's identity values, and lists it if it is new.
func (m *merge) value(name string) string {
	if m.values[name] != "" {
		return m.values[name]
	}
	own, taken := name, m.campaign.Identity.Names()
	for _, other := range m.values {
		taken = append(taken, other)
	}
	// The draft numbers images in the order of their folders, so a new one may have taken an old one's name.
	stated := func(c *campaign.Campaign, counts func(*campaign.File) bool) bool {
		return slices.ContainsFunc(c.Gates, func(g *campaign.Gate) bool {
			return slices.ContainsFunc(g.Files, func(f campaign.Entry[*campaign.File]) bool {
				_, states := f.Value.Identity.Get(name)
				return states && counts(f.Value)
			})
		})
	}
	isOld := func(f *campaign.File) bool {
		gate := m.campaign.Gate(m.homes[f].gate)
		return gate != nil && slices.Contains(gate.Files.Names(), m.homes[f].name)
	}
	if strings.HasPrefix(name, campaign.ArtifactClass) && stated(m.campaign, func(*campaign.File) bool { return true }) &&
		stated(m.draft, func(f *campaign.File) bool { return !isOld(f) }) && !stated(m.draft, isOld) {
		own = unused(name, "_", taken)
	}
	if kind, _ := m.draftText.find("identity", name); kind != nil && !slices.Contains(taken, own) {
		m.note(m.extend(mappingOf(own, kind), "identity"), "add the identity value %s", own)
	}
	m.values[name] = own
	return own
}
