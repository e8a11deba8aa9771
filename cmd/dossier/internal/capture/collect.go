package capture

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/receipt"
)

// tick is how coarse the clock that stamped a file may be. Kernels stamp files from a clock that
// moves every few milliseconds, and some file systems keep only whole or even seconds.
func tick(stamp time.Time) time.Duration {
	if stamp.Nanosecond() == 0 {
		return 2 * time.Second
	}
	return 25 * time.Millisecond
}

// noteLeftovers records the files that match before the command runs. It then waits until their
// stamps are a tick old, so that writing one again, however soon, must change its stamp.
func (r *run) noteLeftovers() error {
	r.leftovers = map[string]fs.FileInfo{}
	var wait time.Duration
	for _, p := range r.collect {
		found, err := p.find(r.evidence)
		if err != nil {
			return err
		}
		maps.Copy(r.leftovers, found)
	}
	for _, p := range r.digests {
		found, _ := p.find(r.evidence) // the attempt fails later if it still cannot be read
		maps.Copy(r.leftovers, found)
	}
	for _, info := range r.leftovers {
		stamp := info.ModTime()
		if age := time.Since(stamp); age > -tick(stamp) {
			wait = max(wait, tick(stamp)-age)
		}
	}
	time.Sleep(wait)
	return nil
}

// stale reports whether a file is as it was before the run, or came with an earlier time.
func stale(before, after fs.FileInfo, started time.Time) bool {
	stamp := after.ModTime()
	return before != nil && before.ModTime().Equal(stamp) || stamp.Before(started.Add(-tick(stamp)))
}

// collectFiles copies what the command wrote into the attempt's folder.
func (r *run) collectFiles() {
	seen, taken := map[string]bool{}, map[string]bool{}
	for _, p := range r.collect {
		found, err := p.find(r.evidence)
		if err != nil {
			r.fail("%s cannot be listed", p.text)
		} else if len(found) == 0 {
			r.fail("%s is absent: the command wrote no such file", p.text)
		}
		for _, file := range slices.Sorted(maps.Keys(found)) {
			if seen[file] {
				continue
			}
			seen[file] = true
			name := r.storedName(p, file)
			switch {
			case !r.leadsNowhereElse(p, file) && file == p.path:
				r.fail("%s is a link that leads out of the checkout: give --collect the file itself", name)
			case !r.leadsNowhereElse(p, file):
				r.omit(name, receipt.OmittedLink)
			case stale(r.leftovers[file], found[file], r.fileClock):
				r.fail("%s is stale: it was not written during this run", name)
			case bag.CheckName(name) != nil:
				r.fail("%q has a name that a record cannot carry", name)
			case taken[strings.ToLower(name)]:
				r.fail("%s is the name of two collected files", name)
			default:
				taken[strings.ToLower(name)] = true
				if err := r.collectFile(file, name); err != nil {
					r.fail("%s could not be copied", name)
					r.notify("%v", err)
				}
			}
		}
	}
}

func (r *run) collectFile(file, name string) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	before, err := in.Stat()
	if err != nil {
		return err
	}
	open, known := openForWriting(in)
	if err := r.keepCopy(file, name, r.secrets.text(r.fromProject(file))); err != nil {
		return err
	}
	after, err := in.Stat()
	if err != nil || open || !known && r.outlived || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
		r.receipt.Cut = append(r.receipt.Cut, name)
	}
	return nil
}

// leadsNowhereElse reports whether a file, with its links followed, lies in the checkout or in the folder that the pattern names.
func (r *run) leadsNowhereElse(p pattern, file string) bool {
	named := p.base
	if info, err := os.Stat(p.path); err == nil && info.IsDir() {
		named = p.path
	} else if file == p.path {
		named = filepath.Dir(file)
	}
	return liesIn(file, named, checkout.Top(r.workDir))
}

// liesIn follows all links. Git's own folder, which may hold credentials, is no part of any other.
func liesIn(file string, folders ...string) bool {
	target, err := filepath.EvalSymlinks(file)
	return err == nil && slices.ContainsFunc(folders, func(folder string) bool {
		folder, err := filepath.EvalSymlinks(folder)
		name, inside := within(folder, target)
		return err == nil && inside && !slices.Contains(strings.Split(name, "/"), ".git")
	})
}

// storedName is a file's path from the working folder or, if it lies outside, from where the pattern starts.
func (r *run) storedName(p pattern, file string) string {
	name, ok := within(r.workDir, file)
	if !ok {
		if name, ok = within(p.base, file); !ok || name == "." {
			name = filepath.Base(file)
		}
	}
	return r.keptName(name)
}

// fromProject is a path from the project's folder, or "" if it lies outside the checkout.
func (r *run) fromProject(file string) string {
	if _, ok := within(checkout.Top(r.dir), file); !ok {
		return ""
	}
	name, _ := filepath.Rel(r.dir, file)
	return filepath.ToSlash(name)
}
