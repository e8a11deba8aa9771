package site

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify"
)

// target is the place of a record that is being built.
type target struct {
	*atomicfs.Dir
	name  string // as the user gave it
	path  string // absolute, with links resolved
	force bool
	made  []string // the parent folders that were made for it, innermost first
}

const fixOtherTarget = "name a new folder with -o"

func newTarget(out, input string, isDraft, force bool) (*target, error) {
	if out == "" {
		return nil, problem.New("the record has nowhere to go").Hint(fixOtherTarget)
	}
	t := &target{name: out, force: force}
	var absent []string
	t.path, absent = tree.Resolve(out)
	if err := t.checkApart(input, isDraft); err != nil {
		return nil, err
	}
	// A crash may have left the old record moved aside; it must be back before the target is looked at.
	atomicfs.Sweep(filepath.Dir(t.path))
	if err := t.checkVacant(); err != nil {
		return nil, err
	}
	if len(absent) > 1 {
		t.made = absent[1:]
	}
	err := os.MkdirAll(filepath.Dir(t.path), 0o777)
	if err == nil {
		t.Dir, err = atomicfs.NewDir(t.path, 0o777)
	}
	if err != nil {
		t.discard()
		return nil, t.cannotWrite(err)
	}
	return t, nil
}

func (t *target) checkApart(input string, isDraft bool) error {
	evidence := filepath.Join(input, "evidence")
	same := tree.Within(input, t.path) && tree.Within(t.path, input)
	switch {
	case isDraft && same:
		return nil
	case isDraft && tree.Within(t.path, input):
		return problem.New("it lies inside the draft, which an added file would spoil").At(t.name, 0).Hint("name a folder outside %s with -o", input)
	case tree.Within(t.path, evidence):
		return problem.New("it lies inside evidence/, which is only ever read").At(t.name, 0).Hint("name a folder outside evidence/ with -o")
	case tree.Within(input, t.path) || tree.Within(evidence, t.path):
		return problem.New("it holds the input, which a record would replace").At(t.name, 0).Hint(fixOtherTarget)
	}
	return placement.OutsideRecords(t.name)
}

func (t *target) checkVacant() error {
	info, err := os.Lstat(t.path)
	if err != nil {
		return nil //nolint:nilerr // absent, or out of reach, which the first write reports
	}
	if !info.IsDir() {
		return problem.New("it already exists, and is not a folder").At(t.name, 0).Hint(fixOtherTarget)
	}
	entries, err := os.ReadDir(t.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0:
		return nil
	case err != nil:
		return t.cannotWrite(err)
	case !placement.HasRecordJSON(t.path):
		return problem.New("it already exists and is not a record, so not even --force replaces it").At(t.name, 0).Hint(fixOtherTarget)
	case !t.force:
		return problem.New("a record is already there").At(t.name, 0).Hint("pass --force to replace it, or %s", fixOtherTarget)
	}
	for _, entry := range entries {
		if !slices.Contains(recordEntries, entry.Name()) && !tree.IsLitter(entry.Name()) {
			return problem.New("it holds %q, which is no part of a record and would be lost", entry.Name()).At(t.name, 0).Hint("move that away, or %s", fixOtherTarget)
		}
	}
	return nil
}

// recordEntries are the names at the top of a record.
var recordEntries = []string{
	"data", "pages", "reviews", "signatures", "index.html", "REPORT.md", "VERIFY.md", verify.RecordJSONName, verify.GitAttributesName,
	bag.DeclarationName, bag.InfoName, bag.ManifestName, bag.TagManifestName,
}

// commit looks at the target again, since another build may have finished first.
func (t *target) commit() error {
	var occupied error
	err := t.Commit(func(string) bool {
		occupied = t.checkVacant()
		return occupied == nil && t.force
	})
	if err == nil {
		t.made = nil
	} else if occupied != nil {
		return occupied
	}
	return err
}

func (t *target) discard() {
	if t.Dir != nil {
		t.Discard()
	}
	for _, folder := range t.made {
		_ = os.Remove(folder)
	}
}

// explain gives a remedy to an error of the disk, which would otherwise name a temporary folder.
func (t *target) explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return problem.New("interrupted; nothing was written: %w", context.Canceled)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && problem.FixOf(err) == "" && (failure.Path == t.path || strings.HasPrefix(failure.Path, t.Path())) {
		return t.cannotWrite(failure)
	}
	return err
}

func (t *target) cannotWrite(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	fix := "make room on the disk, or name a folder on another with -o"
	switch _, absent := os.Lstat(t.path); {
	case atomicfs.IsFull(err):
	case errors.Is(err, atomicfs.ErrDisturbed):
		fix = "try again, and let nothing clean that folder meanwhile"
	case t.Dir != nil && atomicfs.InUse(err):
		fix = "close the programs that have it open, or " + fixOtherTarget
	case absent == nil && !errors.Is(err, fs.ErrPermission) && !t.force:
		// An empty folder that is a mount point cannot be replaced.
		fix = "make room on the disk, or name a new folder inside this one with -o"
	case errors.Is(err, fs.ErrPermission) || t.Dir == nil:
		fix = "name a new folder with -o, in a place that you can write to"
	}
	return problem.New("cannot write the record: %w", err).At(t.name, 0).Hint("%s", fix)
}
