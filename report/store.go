package report

import (
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/report/campaign"
)

// store indexes the evidence by name.
type store struct {
	files     []*stored // sorted
	inFolders []*stored // those that lie beside or beneath a receipt
	byAlias   []*stored // the same, sorted by alias
}

// stored is one evidence file and what the judge knows of it.
type stored struct {
	File
	name     string // relative to evidence/
	folder   string // the nearest folder above that holds a receipt
	alias    string // name with the last element of folder left out
	original string // the digest before secrets were masked

	restricted bool
	kept       bool
	copied     bool // an attempt collected it, and is judged in its place
	receipted  bool // its attempt's receipt lists it
	attempt    *attempt
	sources    []*source // its uses by gates
}

func comparePath(f File, path string) int { return strings.Compare(f.Path, path) }

func newStore(files []File, masking secrets.Log) *store {
	s, folders := &store{}, map[string]bool{}
	all := make([]stored, 0, len(files))
	for _, f := range files {
		name, ok := strings.CutPrefix(f.Path, EvidenceDir)
		if !ok {
			continue
		}
		all = append(all, stored{File: f, name: name, original: f.Digest})
		s.files = append(s.files, &all[len(all)-1])
		if folder, ok := strings.CutSuffix(name, "/"+receipt.FileName); ok {
			folders[folder] = true
		}
	}
	for _, masked := range masking.Redactions {
		if f := s.find(shown(masked.File)); f != nil && f.Path == masked.File {
			f.original = masked.Original
		}
	}
	if len(folders) == 0 {
		return s
	}
	for _, f := range s.files {
		// The outermost receipt owns a file: a command may collect another tool's receipt.json.
		for dir := path.Dir(f.name); dir != "."; dir = path.Dir(dir) {
			if folders[dir] && (f.folder == "" || attemptFolder.MatchString(path.Base(dir))) {
				f.folder, f.alias = dir, path.Join(path.Dir(dir), f.name[len(dir)+1:])
			}
		}
		if f.folder != "" {
			s.inFolders = append(s.inFolders, f)
		}
	}
	s.byAlias = slices.SortedFunc(slices.Values(s.inFolders), func(a, b *stored) int { return strings.Compare(a.alias, b.alias) })
	return s
}

func (s *store) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.files, name, func(f *stored, name string) int { return strings.Compare(f.name, name) })
}

func (s *store) find(name string) *stored {
	if i, ok := s.search(name); ok {
		return s.files[i]
	}
	return nil
}

func (s *store) under(prefix string) []*stored {
	start, _ := s.search(prefix)
	end := start
	for end < len(s.files) && strings.HasPrefix(s.files[end].name, prefix) {
		end++
	}
	return s.files[start:end]
}

// match returns the files that p names, by their own names or by their aliases, in order.
func (s *store) match(p pathPattern) []*stored {
	var found []*stored
	for _, f := range s.under(p.prefix) {
		if p.matches(f.name) {
			found = append(found, f)
		}
	}
	start, _ := slices.BinarySearchFunc(s.byAlias, p.prefix, func(f *stored, prefix string) int { return strings.Compare(f.alias, prefix) })
	for _, f := range s.byAlias[start:] {
		if !strings.HasPrefix(f.alias, p.prefix) {
			break
		}
		if p.matches(f.alias) && !p.matches(f.name) {
			found = append(found, f)
		}
	}
	slices.SortFunc(found, func(a, b *stored) int { return strings.Compare(a.name, b.name) })
	return found
}

// Restricted returns those of files that the campaign marks restricted. It goes by their names alone.
func Restricted(c *campaign.Campaign, files []File) []string {
	return newStore(files, secrets.Log{}).restrict(c)
}

func (s *store) restrict(c *campaign.Campaign) []string {
	var paths []string
	for _, gate := range c.Gates {
		for _, file := range gate.Files {
			if !file.Value.Restricted {
				continue
			}
			for _, leg := range legsOf(gate) {
				for _, f := range s.match(newPathPattern(file.Value.Path.Text, leg)) {
					f.restricted = true
					paths = append(paths, f.Path)
				}
			}
		}
	}
	return sortedSet(paths)
}

func (f *stored) place(line int) Place { return Place{f.Path, line} }

// litter reports whether a file manager or git, and no gate, left the file.
func (f *stored) litter() bool {
	base := path.Base(f.name)
	return strings.HasPrefix(base, "._") || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}, base)
}

// historical reports whether the file belongs to an attempt at another source or artifact.
func (f *stored) historical() bool { return f.attempt != nil && f.attempt.historical != "" }

// shown is a path of the record as the campaign would write it.
func shown(path string) string {
	if name, ok := strings.CutPrefix(path, EvidenceDir); ok {
		return name
	}
	return strings.TrimPrefix(path, "data/")
}
