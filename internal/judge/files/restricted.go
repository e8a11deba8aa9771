package files

import (
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
)

// Restricted returns those of listed that the campaign restricts. It goes by their names alone.
func Restricted(c *campaign.Campaign, listed []record.File) []string {
	x := indexWithComponents(c, listed)
	x.restrict(c)
	return x.Restricted
}

// restrict marks every file that a restricted path could mean, under any leg or none. A command may
// print what it writes, also in a try that ends before the file is there, so the output of every
// attempt beside such a file goes with it.
func (x *Index) restrict(c *campaign.Campaign) {
	chains := map[string]bool{}
	mark := func(f *File) {
		if f.Restricted = true; f.Folder != "" {
			chains[path.Dir(f.Folder)] = true
		}
	}
	for _, p := range patternsOf(c, func(file *campaign.File) bool { return file.Restricted }) {
		for _, f := range x.matchRecords(p) {
			mark(f)
		}
		for _, f := range x.InFolders {
			if gate := path.Dir(path.Dir(f.Folder)); gate != "." && p.Matches(gate+f.Name[len(f.Folder):]) {
				mark(f) // recorded with a leg, for a path that has none
			}
		}
	}
	x.Restricted = []string{}
	for _, f := range x.Files {
		if f.Restricted = f.Restricted || f.IsOutput() && chains[path.Dir(f.Folder)]; f.Restricted {
			x.Restricted = append(x.Restricted, f.Paths()...)
		}
	}
	slices.Sort(x.Restricted)
}

// patternsOf returns what the paths of some files could match, under any leg or none.
func patternsOf(c *campaign.Campaign, wanted func(*campaign.File) bool) []Pattern {
	var patterns []Pattern
	for _, gate := range c.Gates {
		for _, file := range gate.Files {
			if text := file.Value.Path.Text; wanted(file.Value) {
				patterns = append(patterns, NewPattern(text, "*"), NewPattern(strings.ReplaceAll(text, "/{leg}/", "/"), ""))
			}
		}
	}
	return patterns
}
