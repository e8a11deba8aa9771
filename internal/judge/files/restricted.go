package files

import (
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
)

// Restricted returns those of listed that the campaign restricts. It goes by their names and digests alone.
func Restricted(c *campaign.Campaign, listed []record.File) []string {
	x := indexWithComponents(c, listed)
	x.restrict(c, nil)
	return x.Restricted
}

// restrict marks every file that a restricted path could mean, under any leg or none, each copy of
// one, and the files at the sorted paths of also. A command may print what it writes, even if it ends
// before the file is there, so the output of every attempt of its gate goes with it.
func (x *Index) restrict(c *campaign.Campaign, also []string) {
	chains, gates, contents := map[string]bool{}, map[string]bool{}, map[string]bool{}
	mark := func(f *File) {
		if f.Restricted = true; f.Folder != "" {
			chains[path.Dir(f.Folder)] = true
		}
		// The attempts of every gate have the same run contract.
		if f.Digest != "" && f.Digest != emptyDigest && !f.is(receipt.ContractName) {
			contents[f.Digest] = true
		}
	}
	for _, gate := range c.Gates {
		for _, file := range gate.Files {
			if file.Value.Restricted {
				gates[gate.ID], gates[topFolder(file.Value.Path.Text)] = true, true
			}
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
		_, named := slices.BinarySearch(also, f.Path)
		printed := f.IsOutput() && (chains[path.Dir(f.Folder)] || gates[topFolder(f.Folder)])
		if f.Restricted = f.Restricted || named || printed || contents[f.Digest]; f.Restricted {
			x.Restricted = append(x.Restricted, f.Paths()...)
		}
	}
	slices.Sort(x.Restricted)
}

var emptyDigest = bag.Digest(nil)

func topFolder(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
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
