package scaffold

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/receipt"
)

// folder is what lies under one name at the top of evidence/.
type folder struct {
	name     string // "" for the files at the top itself
	legs     []string
	receipts map[string]*receipt.Receipt // the newest, by leg
	items    []*item
	records  []*item // of components
}

// item is one evidence file.
type item struct {
	stored string // its path in evidence/
	path   string // the path by which a campaign names it: without the attempt, and with {leg}
	leg    string
	varies bool       // it was collected by a wildcard or with a folder, so its name may differ next time
	format string     // "" if dossier does not know it
	facts  fact.Facts // nil if it is corrupt; of other files than results, only while they are being added
}

// survey reads evidence/, taking from each chain of attempts those at its newest source.
func survey(files fs.FS) ([]*folder, error) {
	folders := map[string]*folder{}
	folderOf := func(name string) *folder {
		top, _, nested := strings.Cut(name, "/")
		if !nested {
			top = ""
		}
		if folders[top] == nil {
			folders[top] = &folder{name: top, receipts: map[string]*receipt.Receipt{}}
		}
		return folders[top]
	}
	chains := map[string][]storedAttempt{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return fs.SkipAll
		case err != nil:
			return err
		case entry.Type().IsRegular():
			f := folderOf(name)
			f.items = append(f.items, &item{stored: name, path: name})
		case entry.IsDir() && (strings.Count(name, "/") == 1 || strings.Count(name, "/") == 2):
			data, _ := fs.ReadFile(files, name+"/"+receipt.FileName)
			if r, err := receipt.Parse(data); err == nil {
				chains[path.Dir(name)] = append(chains[path.Dir(name)], storedAttempt{name, r})
				return fs.SkipDir
			}
		}
		return nil
	})
	for _, chain := range slices.Sorted(maps.Keys(chains)) {
		folderOf(chain+"/").addChain(chain, chains[chain])
	}
	var sorted []*folder
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		f := folders[name]
		f.findRecords(files)
		for _, it := range f.items {
			err = errors.Join(err, it.detect(files))
		}
		f.findLegs()
		sorted = append(sorted, f)
	}
	return sorted, err
}

type storedAttempt struct {
	dir string
	*receipt.Receipt
}

func (f *folder) addChain(chain string, attempts []storedAttempt) {
	slices.SortStableFunc(attempts, func(a, b storedAttempt) int { return b.Started.Compare(a.Started) })
	_, leg, _ := strings.Cut(chain, "/")
	newest := attempts[0]
	f.receipts[leg] = newest.Receipt
	seen := map[string]bool{}
	for _, a := range attempts {
		if len(newest.SourceKeys()) > 0 && !a.SameSource(newest.Receipt) {
			continue
		}
		for _, kept := range a.Files {
			if !seen[kept.Name] {
				seen[kept.Name] = true
				f.items = append(f.items, &item{stored: a.dir + "/" + kept.Name, path: chain + "/" + kept.Name,
					varies: kept.From != "" && !slices.Contains(a.Outputs, kept.From)})
			}
		}
	}
}

// emptyFormats names the results that a runner opened and never wrote. Left out, they would pass unseen.
var emptyFormats = map[string]string{".xml": "junit", ".trx": "trx", ".tap": "tap"}

// detect finds the item's format. It reads only results: other files need not be in memory together.
func (it *item) detect(files fs.FS) error {
	// An attempt has the first only now and then, and the second is part of a test.
	if path.Base(it.stored) == receipt.ErrorsName || unread.IsAttachment(it.stored) {
		return nil
	}
	head, err := files.Open(it.stored)
	if errors.Is(err, fs.ErrNotExist) { // a receipt lists it; check will say so
		return nil
	} else if err != nil {
		return err
	}
	defer head.Close()
	if info, err := head.Stat(); err == nil && info.Size() == 0 {
		it.format = emptyFormats[strings.ToLower(path.Ext(it.stored))]
		return nil
	}
	if it.format = evidence.Detect(head, it.stored); evidence.GivesCases(it.format) {
		it.facts, err = it.readAs(files, it.format)
	}
	return err
}

// readAs returns no facts, and no error, for a file that is corrupt.
func (it *item) readAs(files fs.FS, format string) (fact.Facts, error) {
	file, err := files.Open(it.stored)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	read, err := evidence.Read(file, it.stored, format)
	if _, corrupt := errors.AsType[*fact.Corrupt](err); corrupt {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return read.Facts, nil
}

var shortName = lazy.Regexp(`^[\pL\pN_][\pL\pN_.+-]*$`)

// findLegs takes legs from the receipts or, for loose files, from sibling folders whose results
// share a case: the same tests run in several places.
func (f *folder) findLegs() {
	if len(f.receipts) > 0 {
		f.legs = slices.DeleteFunc(slices.Sorted(maps.Keys(f.receipts)), func(leg string) bool { return leg == "" })
	} else {
		f.legs = f.legsOfLooseFiles()
	}
	for _, it := range f.items {
		if parts := strings.SplitN(it.path, "/", 3); len(parts) == 3 && slices.Contains(f.legs, parts[1]) {
			it.leg, it.path = parts[1], parts[0]+"/{leg}/"+parts[2]
		}
	}
}

func (f *folder) legsOfLooseFiles() []string {
	legs, firstSeenIn, shared := map[string]bool{}, map[string]string{}, false
	for _, it := range f.items {
		parts := strings.SplitN(it.path, "/", 3)
		results, ok := it.facts.(*fact.Results)
		if !ok {
			continue
		}
		if len(parts) < 3 || !shortName().MatchString(parts[1]) {
			return nil
		}
		legs[parts[1]] = true
		for _, c := range results.Cases {
			if first, seen := firstSeenIn[c.Name]; !seen {
				firstSeenIn[c.Name] = parts[1]
			} else if first != parts[1] {
				shared = true
			}
		}
	}
	if !shared {
		return nil
	}
	return slices.Sorted(maps.Keys(legs))
}
