// Package files is the judge's second stage: it indexes the evidence by name, and opens none of it.
package files

import (
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/receipt"
)

// Index is the evidence, and what the rules say of each file by its name.
type Index struct {
	Files        []*File // sorted
	InFolders    []*File // those that lie beside or beneath a receipt
	Amending     []*File // those that amendments brought, in their order
	Rules        map[*rules.Leg][]*Rule
	Requirements []*File // those that the campaign names as its list of requirements
	Kept         []record.Kept
	Restricted   []string // paths

	byAlias []*File          // InFolders, sorted by alias
	members map[string]*File // the files of components, which are not among Files
	*opener
}

// Rule is one of a gate's named files, or patterns, with what it matches for one leg.
type Rule struct {
	Name    string
	Spec    *campaign.File
	Pattern Pattern
	Matches []*File
}

// List indexes the input. Its error is a fault in what the release sets aside.
func List(in record.Input, r *rules.Rules) (*Index, error) {
	x := indexWithComponents(r.Campaign, in.Files)
	x.opener = &opener{fs: in.FS, earlier: in.EarlierLimits}
	for _, masked := range r.Masking.Redactions {
		if f := x.Find(record.Shown(masked.File)); f != nil && f.Path == masked.File && masked.Original != "" {
			f.Original = masked.Original
		}
	}
	x.restrict(r.Campaign, in.Restricted)
	for _, leg := range r.Legs {
		for _, file := range leg.Gate.Files {
			rule := &Rule{Name: file.Name, Spec: file.Value, Pattern: NewPattern(file.Value.Path.Text, leg.Name)}
			if rule.Matches = x.Match(rule.Pattern); rule.Spec.IsRecord() {
				rule.Matches = x.matchRecords(rule.Pattern)
			}
			rule.Matches = slices.DeleteFunc(rule.Matches, func(f *File) bool { return rule.Pattern.Wild() && IsSystemFile(f.Name) })
			x.Rules[leg] = append(x.Rules[leg], rule)
		}
	}
	if list := r.Campaign.Requirements; list != nil {
		x.Requirements = slices.DeleteFunc(x.Match(NewPattern(list.Path.Text, "")), func(f *File) bool { return IsSystemFile(f.Name) })
	}
	return x, x.setAside(r)
}

func newIndex(listed []record.File) *Index {
	x, folders := &Index{Rules: map[*rules.Leg][]*Rule{}}, map[string]bool{}
	all := make([]File, 0, len(listed))
	for _, f := range listed {
		name, ok := strings.CutPrefix(f.Path, record.EvidenceDir)
		if !ok {
			continue
		}
		all = append(all, File{File: f, Name: name, Original: f.Digest})
		x.Files = append(x.Files, &all[len(all)-1])
		if folder, ok := strings.CutSuffix(name, "/"+receipt.FileName); ok {
			folders[folder] = true
		}
	}
	x.markAmendments(rules.CountAmendments(listed))
	if len(folders) == 0 {
		return x
	}
	for _, f := range x.Files {
		// The outermost receipt owns a file: a command may collect another tool's receipt.json.
		for dir := path.Dir(f.Name); dir != "."; dir = path.Dir(dir) {
			if folders[dir] && (f.Folder == "" || attemptFolder().MatchString(path.Base(dir))) {
				f.Folder, f.Alias = dir, path.Join(path.Dir(dir), f.Name[len(dir)+1:])
			}
		}
		if f.Folder != "" {
			x.InFolders = append(x.InFolders, f)
		}
	}
	x.byAlias = slices.SortedFunc(slices.Values(x.InFolders), func(a, b *File) int { return strings.Compare(a.Alias, b.Alias) })
	return x
}

func (x *Index) search(name string) (int, bool) {
	return slices.BinarySearchFunc(x.Files, name, func(f *File, name string) int { return strings.Compare(f.Name, name) })
}

// Find returns the file of this name, or nil.
func (x *Index) Find(name string) *File {
	if i, ok := x.search(name); ok {
		return x.Files[i]
	}
	return x.members[name]
}

// Under returns the files whose names start with prefix.
func (x *Index) Under(prefix string) []*File {
	start, _ := x.search(prefix)
	end := start
	for end < len(x.Files) && strings.HasPrefix(x.Files[end].Name, prefix) {
		end++
	}
	return x.Files[start:end]
}

// Match returns the files that p names, by their own names or by their aliases, in order.
func (x *Index) Match(p Pattern) []*File {
	var found []*File
	for _, f := range x.Under(p.prefix) {
		if p.Matches(f.Name) && f.Amendment == 0 {
			found = append(found, f)
		}
	}
	start, _ := slices.BinarySearchFunc(x.byAlias, p.prefix, func(f *File, prefix string) int { return strings.Compare(f.Alias, prefix) })
	for _, f := range x.byAlias[start:] {
		if !strings.HasPrefix(f.Alias, p.prefix) {
			break
		}
		if p.Matches(f.Alias) && !p.Matches(f.Name) {
			found = append(found, f)
		}
	}
	slices.SortFunc(found, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// Among returns those of some files outside the index that the rule would match.
func (r *Rule) Among(others []*File) []*File {
	return slices.DeleteFunc(slices.Clone(others), func(f *File) bool { return !r.Pattern.Matches(f.Name) && !r.Pattern.Matches(f.Alias) })
}
