package opinion

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
)

// layers is the supplier's data/, under the reader's evidence and rules.
type layers struct {
	supplied fs.FS
	with     tree.FS
	own      map[string]bool // the paths that are in with
	made     fstest.MapFS
}

func (l layers) Open(name string) (fs.File, error) {
	switch {
	case l.made[name] != nil:
		return l.made.Open(name)
	case l.own[name]:
		return l.with.Open(strings.TrimPrefix(name, record.EvidenceDir))
	}
	return l.supplied.Open(name)
}

func (l layers) list(ctx context.Context, supplied []record.File) ([]record.File, error) {
	files := map[string]record.File{}
	for _, file := range supplied {
		if strings.HasPrefix(file.Path, bag.PayloadDir) {
			files[file.Path] = file
		}
	}
	for name, file := range l.made {
		files[name] = record.File{Path: name, Size: int64(len(file.Data)), Digest: bag.Digest(file.Data)}
	}
	own, err := l.hashOwn(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range own {
		if _, taken := files[file.Path]; taken {
			return nil, problem.New("the record has %s too, and nothing replaces the supplier's evidence", record.Shown(file.Path)).At(string(l.with), 0).
				Hint("give yours another name or folder")
		}
		files[file.Path], l.own[file.Path] = file, true
	}
	return slices.SortedFunc(maps.Values(files), func(a, b record.File) int { return strings.Compare(a.Path, b.Path) }), nil
}

func (l layers) hashOwn(ctx context.Context) ([]record.File, error) {
	const fix = "give --with a folder that holds only regular files, which you can read"
	if l.with == "" {
		return nil, nil
	}
	entries, err := tree.List(string(l.with))
	if err != nil {
		return nil, problem.New("%w", err).Hint(fix)
	}
	var names []string
	for _, entry := range entries {
		if !tree.IsFileManagerFile(path.Base(entry.Path)) {
			names = append(names, entry.Path)
		}
	}
	sums, err := bag.Hash(ctx, l.with, names, nil)
	files := make([]record.File, len(sums))
	for i, sum := range sums {
		if sum.Err != nil {
			return nil, problem.New("%w", sum.Err).Hint(fix)
		}
		files[i] = record.File{Path: record.EvidenceDir + names[i], Size: sum.Size, Digest: sum.Digest}
	}
	return files, err
}
