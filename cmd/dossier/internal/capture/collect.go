package capture

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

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
			case stale(r.leftovers[file], found[file], r.fileClock):
				r.fail("%s is stale: it was not written during this run", name)
			case bag.CheckName(name) != nil:
				r.fail("%q has a name that a record cannot carry", name)
			case taken[strings.ToLower(name)]:
				r.fail("%s is the name of two collected files", name)
			default:
				taken[strings.ToLower(name)] = true
				if err := r.keepCopy(file, name); err != nil {
					r.fail("%s could not be copied", name)
					r.notify("%v", err)
				}
			}
		}
	}
}

// storedName is a file's path from the working folder or, if it lies outside, from where the pattern starts.
func (r *run) storedName(p pattern, file string) string {
	name, ok := within(r.workDir, file)
	if !ok {
		if name, ok = within(p.base, file); !ok || name == "." {
			name = filepath.Base(file)
		}
	}
	name = r.secrets.text(name)
	dir, base := path.Split(name)
	own := []string{receipt.OutputName, receipt.ErrorsName, receipt.SignatureName, receipt.ContractName}
	if strings.EqualFold(base, receipt.FileName) || slices.Contains(own, strings.ToLower(name)) {
		return dir + "collected." + base
	}
	return name
}

func (r *run) keepCopy(file, name string) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := r.create(name)
	if err != nil {
		return err
	}
	copyErr := r.secrets.copy(out, in)
	kept, err := out.finish()
	if copyErr != nil {
		err = copyErr
	}
	if err != nil {
		_ = os.Remove(out.file.Name())
		return err
	}
	kept.From = r.secrets.text(r.fromProject(file))
	r.receipt.Files = append(r.receipt.Files, kept)
	return nil
}

// fromProject is a path from the project's folder, or "" if it lies outside the checkout.
func (r *run) fromProject(file string) string {
	top := r.dir
	for dir := r.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isRepository(dir) {
			top = dir
			break
		}
	}
	if _, ok := within(top, file); !ok {
		return ""
	}
	name, _ := filepath.Rel(r.dir, file)
	return filepath.ToSlash(name)
}

// keptFile is a file being written in the attempt's folder. It holds on to its first error, so
// that a full disk fails the attempt and not the command.
type keptFile struct {
	name string
	file *os.File
	hash *bag.Hasher
	err  error
}

func (r *run) create(name string) (*keptFile, error) {
	target := filepath.Join(r.folder, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &keptFile{name: name, file: file, hash: bag.NewHasher()}, nil
}

func (k *keptFile) Write(p []byte) (int, error) {
	if k.err == nil {
		var n int
		n, k.err = k.file.Write(p)
		_, _ = k.hash.Write(p[:n])
	}
	return len(p), nil
}

func (k *keptFile) finish() (receipt.File, error) {
	for _, err := range []error{k.file.Sync(), k.file.Close()} {
		if k.err == nil {
			k.err = err
		}
	}
	return receipt.File{Name: k.name, Digest: k.hash.Digest(), Size: k.hash.Size()}, k.err
}

// lenient drops write errors: a terminal that has gone must not cost the evidence.
type lenient struct {
	w    io.Writer
	turn *sync.Mutex
}

func (l lenient) Write(p []byte) (int, error) {
	l.turn.Lock()
	defer l.turn.Unlock()
	if l.w != nil {
		_, _ = l.w.Write(p)
	}
	return len(p), nil
}

func (r *run) fail(format string, args ...any) {
	r.receipt.Problems = append(r.receipt.Problems, r.secrets.text(fmt.Sprintf(format, args...)))
}
