package static

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
)

// contentsName is the file in which an index lists its own files, each as its size and its quoted path.
const contentsName = ".dossier-index"

// indexTarget is the place of an index that is being written.
type indexTarget struct {
	*atomicfs.Dir
	name  string // as the user gave it
	path  string // with links resolved
	force bool
}

func newIndexTarget(from, out string, force bool) (*indexTarget, error) {
	t := &indexTarget{name: out, force: force}
	t.path, _ = tree.Resolve(out)
	if records.IsRecord(out) || tree.Within(from, out) {
		return nil, problem.New("the index would change the records that it lists").At(out, 0).Hint("choose a folder apart from them with -o")
	}
	if err := cmp.Or(placement.Apart(out), placement.OutsideEvidence(out), t.checkVacant()); err != nil {
		return nil, err
	}
	err := os.MkdirAll(filepath.Dir(t.path), 0o777)
	if err == nil {
		t.Dir, err = atomicfs.NewDir(t.path, 0o777)
	}
	if err != nil {
		return nil, problem.New("%w", err).Hint("give -o a place that you can write to")
	}
	return t, nil
}

func (t *indexTarget) isEmpty() bool {
	entries, err := os.ReadDir(t.path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}

func (t *indexTarget) checkVacant() error {
	if t.isEmpty() {
		return nil
	}
	written, err := os.ReadFile(filepath.Join(t.path, contentsName))
	switch {
	case err != nil:
		return problem.New("it exists, and has no %s that lists its files as those of an index", contentsName).At(t.name, 0).Hint("choose a new folder with -o")
	case !t.force:
		return problem.New("an index is already there").At(t.name, 0).Hint("pass --force to replace it")
	}
	listed := map[string]bool{}
	for line := range strings.Lines(string(written)) {
		listed[line] = true
	}
	return eachFile(t.path, func(name, line string) error {
		if listed[line] || tree.IsFileManagerFile(path.Base(name)) {
			return nil
		}
		return problem.New("%q was added or changed since the index was written, and would be lost", name).At(t.name, 0).
			Hint("write the index to a folder of its own with -o, and copy it from there")
	})
}

// eachFile gives every file of an index with the line that lists it.
func eachFile(dir string, visit func(name, line string) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == contentsName {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(name, fmt.Sprintf("%d %q\n", info.Size(), name))
	})
}

func (t *indexTarget) commit() error {
	var contents bytes.Buffer
	err := eachFile(t.Path(), func(_, line string) error {
		_, err := contents.WriteString(line)
		return err
	})
	if err := cmp.Or(err, os.WriteFile(filepath.Join(t.Path(), contentsName), contents.Bytes(), 0o666)); err != nil {
		return err
	}
	var occupied error
	err = t.Commit(func(string) bool {
		occupied = t.checkVacant()
		return occupied == nil
	})
	return cmp.Or(occupied, err)
}
