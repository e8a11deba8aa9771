package site

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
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

	keepSignatures bool // refuse to replace a record whose signers have not all signed the new one
	fixSignatures  string
}

const fixOtherTarget = "name a new folder with -o"

func newTarget(out, input string, isDraft, force bool) (*target, error) {
	if out == "" {
		return nil, problem.New("the record has nowhere to go").Hint(fixOtherTarget)
	}
	t := &target{name: out, force: force, fixSignatures: fixOtherTarget + ", or pass --drop-signatures"}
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
	return placement.Apart(t.name)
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
	if name, err := foreignFile(t.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return t.cannotWrite(err)
	} else if name != "" {
		return problem.New("it holds %q, which is no part of a record and would be lost", name).At(t.name, 0).Hint("move that away, or %s", fixOtherTarget)
	}
	return placement.OutsideEvidence(t.name)
}

// foreignFile returns a file in a record's folder that dossier did not write, or "". Where a manifest
// is too damaged to say, it goes by the names at the top.
func foreignFile(dir string) (string, error) {
	listed, known := map[string]bool{bag.TagManifestName: true}, true
	for _, name := range []string{bag.TagManifestName, bag.ManifestName} {
		content, _ := fs.ReadFile(tree.FS(dir), name)
		entries, err := bag.Parse(content)
		known = known && err == nil && len(entries) > 0
		for _, entry := range entries {
			listed[entry.Path] = true
		}
	}
	files, err := tree.List(dir)
	if err != nil { // as when another build has just replaced it
		return "", err
	}
	for _, file := range files {
		top, _, _ := strings.Cut(file.Path, "/")
		signature := strings.HasPrefix(file.Path, verify.SignatureDir) && strings.HasSuffix(file.Path, verify.BundleSuffix)
		if !listed[file.Path] && !signature && !tree.IsFileManagerFile(path.Base(file.Path)) && (known || !slices.Contains(recordEntries, top)) {
			return file.Path, nil
		}
	}
	return "", nil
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
		occupied = cmp.Or(t.checkVacant(), t.checkSignatures())
		return occupied == nil && t.force
	})
	if err == nil {
		t.made = nil
	} else if occupied != nil {
		return occupied
	}
	return err
}

func (t *target) checkSignatures() error {
	if lost := placement.LostSignatures(t.path, t.Path()); t.keepSignatures && len(lost) > 0 {
		return problem.New("the record there has a signature that the new one lacks, and it would be lost: %s", strings.Join(lost, ", ")).At(t.name, 0).Hint("%s", t.fixSignatures)
	}
	return nil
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
