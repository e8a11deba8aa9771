package site

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
)

// Save writes the record to out as [Build] does: whole or not at all, and only over a record, if force is set.
func (r *Record) Save(ctx context.Context, out string, force bool) error {
	target, err := newTarget(out, r.path, false, force)
	if err != nil {
		return err
	}
	defer target.discard()
	// Another record is replaced whole, as asked. This one must not lose what was added to it there.
	present, _ := os.ReadFile(filepath.Join(out, bag.TagManifestName))
	target.keepSignatures, target.fixSignatures = bag.Digest(present) == r.Verification.RecordDigest, fixOtherTarget
	if err = r.CopyTo(ctx, target.Path(), ExportOptions{}); err == nil {
		err = target.commit()
	}
	return target.explain(err)
}

// CopyTo writes the files that [Record.Export] would into dir, which is empty or absent. After an
// error dir holds part of the record, so it should be a staging folder.
func (r *Record) CopyTo(ctx context.Context, dir string, o ExportOptions) error {
	paths, err := r.exported(o)
	if err != nil {
		return err
	}
	return parallel.Each(ctx, len(paths), func(i int) error { return r.copyFile(paths[i], dir) })
}

func (r *Record) copyFile(name, dir string) error {
	local, err := filepath.Localize(name)
	if err != nil || !tree.CanHold(name) {
		return problem.New("this system cannot have a file named %s", name).Hint("keep the record as a .zip, which verify and serve read in place")
	}
	from, err := r.FS.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	return tree.WriteNew(filepath.Join(dir, local), func(to io.Writer) error {
		_, err := io.Copy(to, from)
		return err
	})
}
