package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

const resultsName = "results"

// inference turns a survey into gates.
type inference struct {
	*draft
	files    fs.FS
	observed map[string]string // the first value seen of each identity name
	images   []placed[*fact.Images]
	subjects []placed[fact.Subject]
}

// placed is something learnt from a file, with the file's place in the draft.
type placed[T any] struct {
	gate  *gate
	file  *file
	value T
}

func (d *draft) fromEvidence(files fs.FS) error {
	folders, err := survey(files)
	if err != nil {
		return fmt.Errorf("reading %s: %w", evidenceDir, err)
	}
	d.findSheets(files, folders)
	for _, f := range folders {
		d.items = append(d.items, f.items...)
	}
	in := &inference{draft: d, files: files, observed: map[string]string{}}
	// Gates with receipts must keep their folders' names, so they choose first.
	slices.SortStableFunc(folders, func(a, b *folder) int { return min(len(b.receipts), 1) - min(len(a.receipts), 1) })
	for _, f := range folders {
		g := &gate{id: in.gateID(f.name), legs: f.legs, receipts: f.ran()}
		in.addReceipts(g, f)
		in.addResults(g, f)
		in.addComponents(g, f)
		if err := in.addOtherFiles(g, f); err != nil {
			return fmt.Errorf("reading %s: %w", evidenceDir, err)
		}
		if len(g.legs) > 0 && len(g.files) > 0 && !slices.ContainsFunc(g.files, func(f *file) bool { return strings.Contains(f.path, "{leg}") }) {
			g.add(&file{name: "output", path: f.name + "/{leg}/output.log", format: "text"})
		}
		switch {
		case len(g.files) > 0:
			d.gates = append(d.gates, g)
			if f.failed() {
				d.remarks = append(d.remarks, g.id+" did not pass, so some of its cases may not have run. Once it does, see that `require.count` is the full number.")
			}
		case g.receipts:
			d.gates = append(d.gates, g)
			d.remarks = append(d.remarks, g.id+" is judged by its exit code alone."+adviceFor(f))
		case f.name != "" && len(f.records) == 0:
			d.remarks = append(d.remarks, fmt.Sprintf("%s/ holds no results that dossier knows; a record will keep it without judging it.", path.Join(evidenceDir, f.name)))
		}
	}
	in.tieToImages()
	return nil
}

// adviceFor says how a gate whose attempts left no results can come to have them judged.
func adviceFor(f *folder) string {
	const again = ", then remove campaign.yaml and run init again."
	r := f.receipts[slices.Min(slices.Collect(maps.Keys(f.receipts)))]
	switch {
	case f.failed() && len(r.Outputs) > 0:
		return " It did not pass and left no report: run it until it does" + again
	case len(r.Command) > 1 && r.Command[0] == "go" && r.Command[1] == "test":
		return " To have its cases judged, run it with `go test -json`" + again
	}
	return " If it runs tests, have it write a report and name that with --collect" + again
}

// ran reports whether a command's exit code speaks for the folder, as none does for an import.
func (f *folder) ran() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.receipts)), func(r *receipt.Receipt) bool { return r.Imported == nil })
}

func (f *folder) failed() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.receipts)), func(r *receipt.Receipt) bool { return !r.Passed() })
}

var notInName = lazy.Regexp(`[^\pL\pN_.+-]+`)

func (in *inference) gateID(folder string) string {
	stem := cmp.Or(strings.TrimLeft(notInName().ReplaceAllString(folder, "-"), ".+-"), "main")
	return firstFree(stem, "-", func(id string) bool {
		return slices.ContainsFunc(in.gates, func(g *gate) bool { return strings.EqualFold(g.id, id) })
	})
}

// firstFree numbers a name from 2 while it is taken.
func firstFree(stem, separator string, taken func(string) bool) string {
	name := stem
	for n := 2; taken(name); n++ {
		name = fmt.Sprint(stem, separator, n)
	}
	return name
}

// addReceipts binds the values that every leg's receipt states.
func (in *inference) addReceipts(g *gate, f *folder) {
	stated := map[string][]string{}
	for _, leg := range slices.Sorted(maps.Keys(f.receipts)) {
		for name, value := range f.receipts[leg].Identity {
			stated[name] = append(stated[name], value)
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(stated))) {
		_, isSource := campaign.SourceKinds.Get(name)
		if len(stated[name]) < len(f.receipts) || isSource && name != campaign.SourceCommit {
			continue
		}
		for _, value := range stated[name] {
			in.observe(g, name, value)
		}
	}
}

// observe binds a gate to a value. One that describes the harness may differ from gate to gate;
// the source and the artifact may not, but between the legs of one gate an artifact may.
func (in *inference) observe(g *gate, name, value string) {
	m := member{name: name, kind: campaign.Text}
	switch {
	case name == campaign.RunStarted || name == campaign.RunFinished:
		m.kind = campaign.Time
	case name == campaign.SourceCommit || len(value) == 40 && isCommit(value):
		m.kind = campaign.Git
	case campaign.Digest.Spell(value).Form == campaign.Exact:
		m.kind = campaign.Digest
	}
	first, seen := in.observed[name]
	if !seen {
		in.observed[name] = value
	}
	class, _, _ := strings.Cut(name, ".")
	mayDiffer := class != "source" && class != "run" && (class != "artifact" || slices.Contains(g.binds, name))
	m.perGate = seen && first != value && mayDiffer
	in.bind(g, m)
}

func isCommit(text string) bool { return campaign.Git.Spell(text).Form == campaign.Exact }

// addResults adds the test results, as one pattern for each format where one fits.
func (in *inference) addResults(g *gate, f *folder) {
	byFormat := map[string][]*item{}
	names := map[string]map[string]bool{}
	for _, it := range f.items {
		if !evidence.GivesCases(it.format) {
			continue
		}
		byFormat[it.format] = append(byFormat[it.format], it)
		if results, ok := it.facts.(*fact.Results); ok {
			if names[it.leg] == nil {
				names[it.leg] = map[string]bool{}
			}
			addCaseNames(names[it.leg], results)
		}
	}
	for _, format := range slices.Sorted(maps.Keys(byFormat)) {
		if format == "allure" {
			byFormat[format] = addAllure(g, byFormat[format])
		}
		if len(byFormat[format]) == 0 {
			continue
		}
		for _, p := range pathsFor(byFormat[format], f.items) {
			// A leg that wrote other results need not have these; one that wrote none must.
			lacks := func(leg string) bool {
				return names[leg] != nil && !slices.ContainsFunc(byFormat[format], func(it *item) bool { return it.leg == leg && it.fits(p) })
			}
			g.add(&file{name: resultsName, path: p, format: format, optional: strings.Contains(p, "{leg}") && slices.ContainsFunc(g.legs, lacks)})
		}
	}
	g.count = len(names[""])
	if len(g.legs) > 0 {
		g.count += len(names[slices.MinFunc(g.legs, func(a, b string) int { return len(names[a]) - len(names[b]) })])
	}
}

// addAllure adds each results folder, whose files get new names in every run, and returns the files that are in none.
func addAllure(g *gate, items []*item) (others []*item) {
	added := map[string]bool{}
	for _, it := range items {
		dir := path.Dir(it.path)
		switch {
		case !strings.HasSuffix(it.path, "-result.json") && !strings.HasSuffix(it.path, "-container.json"):
			others = append(others, it)
		case !added[dir]:
			added[dir] = true
			g.add(&file{name: resultsName, path: path.Join(dir, "*-result.json"), format: "allure"})
			g.add(&file{name: "fixtures", path: path.Join(dir, "*-container.json"), format: "allure", optional: true})
		}
	}
	return others
}

// addCaseNames notes the cases that ran. One that failed counts, since it is meant to pass.
func addCaseNames(names map[string]bool, results *fact.Results) {
	childRan := map[string]bool{}
	for _, c := range results.Cases {
		childRan[c.Parent] = childRan[c.Parent] || c.Status != fact.Skipped
	}
	for _, c := range results.Cases {
		if ran, isParent := childRan[c.Name]; c.Status != fact.Skipped && !c.Implied && (ran || !isParent) {
			names[c.Name] = true
		}
	}
}

// pathsFor returns one pattern that matches the wanted files and none of the others, or else their paths.
func pathsFor(wanted, all []*item) []string {
	var paths []string
	for _, it := range wanted {
		paths = append(paths, it.path)
	}
	slices.Sort(paths)
	if paths = slices.Compact(paths); len(paths) == 1 && !wanted[0].varies {
		return paths
	}
	dir, flat := path.Dir(paths[0]), true
	for _, p := range paths {
		flat = flat && path.Dir(p) == path.Dir(paths[0])
		for dir != "." && !strings.HasPrefix(p, dir+"/") {
			dir = path.Dir(dir)
		}
	}
	if !flat {
		dir += "/**"
	}
	first := path.Base(paths[0])
	prefix := first[:strings.IndexAny(first+".", "-_.")] // such as the TEST of TEST-a.xml
	for _, name := range []string{"*" + path.Ext(first), prefix + "*" + path.Ext(first)} {
		pattern := path.Join(dir, name)
		fits := func(it *item) bool {
			matches, _ := doublestar.Match(strings.ReplaceAll(pattern, "{leg}", "_"), strings.ReplaceAll(it.path, "{leg}", "_"))
			return matches == (it.format == wanted[0].format)
		}
		if !slices.ContainsFunc(all, func(it *item) bool { return !fits(it) }) {
			return []string{pattern}
		}
	}
	return paths
}

// addOtherFiles adds what is not a test runner's report, if every leg has it.
func (in *inference) addOtherFiles(g *gate, f *folder) (err error) {
	byPath := map[string][]*item{}
	for _, it := range f.items {
		if it.format != "" && !evidence.GivesCases(it.format) {
			byPath[it.path] = append(byPath[it.path], it)
		}
	}
	var uneven, unread []string
	for _, p := range slices.Sorted(maps.Keys(byPath)) {
		var items []*item // copies, whose facts are let go once the file is added
		for _, it := range byPath[p] {
			items = append(items, new(*it))
		}
		if items[0].leg != "" && len(items) < len(g.legs) {
			uneven = append(uneven, items[0].stored)
			continue
		}
		for _, it := range items {
			if it.facts, err = it.readAs(in.files, it.format); err != nil {
				return err
			}
		}
		if in.addFile(g, items); items[0].facts == nil && fileNames[items[0].format] == "" && path.Base(p) != receipt.OutputName {
			unread = append(unread, items[0].stored)
		}
	}
	if len(unread) > 0 {
		in.remarks = append(in.remarks, "Not judged, since it cannot be read: "+words.List(unread, 3)+". `dossier inspect FILE` says why.")
	}
	if len(uneven) > 0 {
		in.remarks = append(in.remarks, "Not judged, since not every leg has a file of that name: "+words.List(uneven, 3)+".")
	}
	return nil
}
