package scaffold

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/words"
)

// draft is a campaign being put together. It is written out by hand, for the sake of its comments.
type draft struct {
	name         string
	identity     []member
	gates        []*gate
	requirements string // the path of the list
	remarks      []string
	items        []*item // the evidence that it was made from
}

type member struct {
	name    string
	kind    campaign.Kind
	perGate bool
}

type gate struct {
	id, title string
	command   string // how to run it, if it has no evidence yet
	receipts  bool
	legs      []string
	binds     []string
	files     []*file
	named     map[string]int // how many files were given each name
	count     int
	checks    []check
	scanned   bool // it has a vulnerability scan
}

type file struct {
	name, path, format string
	identity           [][2]string // name, expression
	cases              [][2]string // key, expression
	describes          string
	byLayers, optional bool
	comment            string
	verdicts           int // the checks on its own fields
}

type check struct {
	id, title, expr string
	warning         bool
}

// bind adds a value to the identity set and requires the gate to state it.
func (d *draft) bind(g *gate, m member) {
	d.declare(m)
	if !slices.Contains(g.binds, m.name) {
		g.binds = append(g.binds, m.name)
	}
}

func (d *draft) declare(m member) {
	if i := slices.IndexFunc(d.identity, func(old member) bool { return old.name == m.name }); i >= 0 {
		d.identity[i].perGate = d.identity[i].perGate || m.perGate
	} else {
		d.identity = append(d.identity, m)
	}
}

// add gives a file a name that the gate does not have yet.
func (g *gate) add(f *file) *file {
	if g.named == nil {
		g.named = map[string]int{}
	}
	stem := f.name // which never ends in a digit
	if g.named[stem]++; g.named[stem] > 1 {
		f.name += strconv.Itoa(g.named[stem])
	}
	g.files = append(g.files, f)
	return f
}

func (g *gate) summary() string {
	var parts []string
	if g.receipts {
		parts = append(parts, "exit code")
	}
	for _, f := range g.files {
		if f.format != "" && !slices.Contains(parts, f.format) {
			parts = append(parts, f.format)
		}
	}
	text := g.id + ": " + strings.Join(parts, ", ")
	if g.count > 0 {
		text += "; at least " + words.Count(g.count, "case")
	}
	if len(g.legs) > 0 {
		text += "; on " + words.List(g.legs, 6)
	}
	return text
}

func (d *draft) yaml() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "# What must be shown before a release. `dossier check` judges evidence/ by it.\ndossier: 1\nname: %s\n", scalar(d.name))
	if len(d.identity) > 0 {
		b.WriteString("\n# What was tested. Every file that states one of these must agree with the others.\nidentity:\n")
	}
	for _, m := range d.identity {
		if m.perGate {
			fmt.Fprintf(&b, "  %s: {kind: %s, per_gate: true}\n", m.name, m.kind)
		} else {
			fmt.Fprintf(&b, "  %s: %s\n", m.name, m.kind)
		}
	}
	if d.requirements != "" {
		fmt.Fprintf(&b, "\nrequirements: {path: %s}  # with `required: true`, each must have passed\n", scalar(d.requirements))
	}
	b.WriteString("\nreruns: explain  # a CI job that was run again needs a reason, whichever button did it\n\ngates:")
	explained := map[string]bool{}
	for _, g := range d.gates {
		g.write(&b, explained)
	}
	return b.Bytes()
}

// write explains each key once, where it first appears.
func (g *gate) write(b *bytes.Buffer, explained map[string]bool) {
	line := func(indent int, key, value, comment string) {
		text := strings.TrimRight(strings.Repeat("  ", indent)+key+": "+value, " ")
		if comment != "" && !explained[comment] {
			explained[comment] = true
			text += "  # " + comment
		}
		b.WriteString(text + "\n")
	}
	b.WriteString("\n")
	if g.command != "" {
		fmt.Fprintf(b, "  # %s\n", g.command)
	}
	line(1, "- id", scalar(g.id), "")
	if g.title != "" {
		line(2, "title", g.title, "")
	}
	if len(g.legs) > 0 {
		line(2, "legs", list(g.legs), "each is required, and judged alone")
	}
	if len(g.binds) > 0 {
		line(2, "binds", list(g.binds), "its own evidence must state these")
	}
	line(2, "retries", "disclose", "a pass after a failure needs a reason, which the claim shows")
	if g.count > 0 {
		line(2, "waivable", "true", "a release may accept a failure for a time, which the claim shows")
	}
	if len(g.files) > 0 {
		line(2, "files", "", "paths start at evidence/")
	}
	for _, f := range g.files {
		f.write(line)
	}
	if g.count > 0 {
		line(2, "require", fmt.Sprintf("{count: %d}", g.count), "today's count, so tests cannot vanish unseen")
	} else if g.command != "" && len(g.files) > 0 && g.files[0].name == resultsName && !g.files[0].optional {
		line(2, "require", "{count: 1}", "raise it to today's count, so tests cannot vanish unseen")
	}
	if g.scanned {
		line(2, "vulnerabilities", "{fail_on: critical}", "or high, medium, low")
	}
	if len(g.checks) > 0 {
		line(2, "checks", "", "try others with `dossier eval`")
	}
	for _, c := range g.checks {
		line(3, "- id", c.id, "")
		line(4, "title", c.title, "")
		line(4, "expr", expression(c.expr), "")
		if c.warning {
			line(4, "severity", "warning", "false today; remove this line once it is true")
		}
	}
}

func (f *file) write(line func(indent int, key, value, comment string)) {
	keys := [][2]string{{"path", scalar(f.path)}}
	if f.format != "" {
		keys = append(keys, [2]string{"format", f.format})
	}
	if f.optional {
		keys = append(keys, [2]string{"optional", "true"})
	}
	if f.describes != "" {
		keys = append(keys, [2]string{"describes", scalar(f.describes)})
	}
	if f.byLayers {
		keys = append(keys, [2]string{"by_layers", "true"})
	}
	if len(f.identity)+len(f.cases) == 0 {
		var pairs []string
		for _, key := range keys {
			pairs = append(pairs, key[0]+": "+key[1])
		}
		line(3, f.name, "{"+strings.Join(pairs, ", ")+"}", f.comment)
		return
	}
	line(3, f.name, "", f.comment)
	for _, key := range keys {
		line(4, key[0], key[1], "")
	}
	for i, block := range [][][2]string{f.identity, f.cases} {
		if len(block) > 0 {
			line(4, []string{"identity", "cases"}[i], "", "")
		}
		for _, pair := range block {
			line(5, pair[0], expression(pair[1]), "")
		}
	}
}

var (
	plainScalar     = lazy.Regexp(`^\w[\w./*+-]*$`)
	plainExpression = lazy.Regexp(`^\w[^#:"]*$`)
)

func scalar(s string) string {
	if plainScalar().MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

func expression(s string) string {
	if plainExpression().MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = scalar(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
