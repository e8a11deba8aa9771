package payload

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
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/report"
)

func (in *Input) listEvidence(dir string) (err error) {
	in.evidence, in.source = dir, tree.FS(dir)
	if in.listed, err = in.list(); err != nil {
		return err
	}
	names := make([]string, len(in.listed))
	for i, entry := range in.listed {
		if !entry.Type.IsRegular() {
			return problem.New("it is a %s, and evidence must be regular files", entry.Kind()).At(in.shown(entry.Path), 0).
				Hint("put a copy of what it stands for in its place")
		}
		if err := bag.CheckName(entry.Path); err != nil {
			return in.badName(err)
		}
		names[i] = entry.Path
	}
	// Masked together, two names that differ only in their secrets still differ.
	joined := strings.Join(names, "\n")
	if masked := in.scanner.Mask(joined); masked != joined {
		names = strings.Split(masked, "\n")
	}
	if err := bag.CheckNames(names); err != nil {
		return in.badName(err)
	}
	in.items = make([]item, len(names))
	for i, name := range names {
		in.items[i] = item{path: report.EvidenceDir + name, source: in.listed[i].Path}
		if name != in.listed[i].Path {
			in.items[i].nameRule = "file-name"
		}
	}
	slices.SortFunc(in.items, func(a, b item) int { return strings.Compare(a.path, b.path) })
	return nil
}

// list leaves out the half-written files of a `dossier run` that was killed.
func (in *Input) list() ([]tree.Entry, error) {
	if _, err := os.Lstat(in.evidence); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if info, err := os.Stat(in.evidence); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, problem.New("not a folder").At(in.evidence, 0).Hint("make evidence/ a folder that holds what the gates wrote")
	}
	entries, err := tree.List(in.evidence)
	if err != nil {
		return nil, in.unreadable(err)
	}
	return slices.DeleteFunc(entries, func(entry tree.Entry) bool { return atomicfs.InStaging(entry.Path) }), nil
}

// Unchanged fails if the evidence is no longer what Copy read: a record of a moving target would
// hold files from different moments, or half of one.
func (in *Input) Unchanged(ctx context.Context) error {
	if in.evidence == "" {
		return nil
	}
	now, err := in.list()
	if err != nil {
		return err
	}
	for i := range max(len(now), len(in.listed)) {
		switch {
		case i == len(now) || i < len(in.listed) && in.listed[i].Path < now[i].Path:
			return in.changed(in.shown(in.listed[i].Path))
		case i == len(in.listed) || in.listed[i] != now[i]:
			return in.changed(in.shown(now[i].Path))
		}
	}
	return parallel.Each(ctx, len(in.items), func(i int) error {
		it := &in.items[i]
		if stamp, err := tree.StampOf(in.evidence + string(filepath.Separator) + it.source); err != nil || stamp != it.stamp {
			return in.changed(in.shown(it.source))
		}
		return nil
	})
}

// shown is the path of an evidence file as the user would open it.
func (in *Input) shown(name string) string { return in.scanner.Mask(filepath.Join(in.evidence, name)) }

func (in *Input) changed(path string) error {
	return problem.New("it changed while the evidence was being read").At(path, 0).Hint("wait until the gates have finished writing, and try again")
}

func (in *Input) unreadable(err error) error {
	path := in.evidence
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		path, err = in.scanner.Mask(failure.Path), failure.Err
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, tree.ErrIrregular) || errors.Is(err, bag.ErrChanged) {
		return in.changed(path)
	}
	return problem.New("cannot read it: %w", err).At(path, 0).Hint("make it readable")
}

func (in *Input) badName(err error) error {
	if name, ok := errors.AsType[*bag.NameError](err); ok {
		name.Path = in.scanner.Mask(name.Path)
	}
	return problem.New("%w", err).At(in.evidence, 0).Hint("rename it")
}
