package site

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// Sign adds a signature to a record's folder or export, which leaves its digest as it was, and returns
// the signature's path in the record. An export, or a record whose pages were not rendered again, must
// have been opened with an anchor that covers all of it. An export is closed once it is signed.
func (r *Record) Sign(ctx context.Context, signer dsse.Signer) (string, error) {
	const fix = "name its signer with --signed-by or --trust, or give the digest that you kept with --record"
	switch {
	case r.anchoredWhole:
	case !r.Verification.Rendered:
		return "", problem.New("its pages cannot be rendered again, and no anchor covers them, so a signature would vouch for what nobody checked").At(r.path, 0).Hint(fix)
	case r.source.Archive:
		return "", problem.New("an export is signed only once it is known whose it is").At(r.path, 0).Hint(fix)
	}
	path, bundle, err := verify.SignRecord(ctx, signer, r.Recorded, r.Verification.RecordDigest)
	if err != nil {
		return "", err
	}
	if r.source.Archive {
		// An export is written anew, so signers take turns, and each starts from what the last one left.
		target, _ := tree.Resolve(r.path)
		unlock, err := atomicfs.LockFolder(ctx, filepath.Dir(target), func() {})
		if err != nil {
			return "", problem.New("%w", err).Hint("sign it again when nothing else is writing to it")
		}
		defer unlock()
		if !r.isStillThere() {
			if r, err = Open(ctx, r.path, verify.Policy{Records: []string{r.Verification.RecordDigest}, AllowWithheld: true}); err != nil {
				return "", problem.New("the record changed while it was being signed: %w", err).Hint("sign it again when nothing else is writing to it")
			}
			defer r.Close()
		}
	}
	if path, err = r.placeFor(path, signer.ID()); err != nil {
		return "", err
	}
	if !r.isStillThere() {
		return "", problem.New("the record changed while it was being signed").At(r.path, 0).Hint("sign it again when nothing else is writing to it")
	}
	if r.source.Archive {
		err = r.addToExport(path, bundle)
	} else {
		err = atomicfs.WriteInside(r.path, path, bundle, 0o644)
	}
	switch {
	case atomicfs.IsFull(err):
		return "", problem.New("%w", err).Hint("make room on the disk, and try again")
	case err != nil:
		return "", problem.New("%w", err).Hint("make the record and its folder writable")
	}
	return path, nil
}

// isStillThere looks again, since a password or a service may have taken long. A signature would spoil
// any other record, and an export that is written anew would lose one that was added meanwhile.
func (r *Record) isStillThere() bool {
	now, err := verify.OpenSource(r.path)
	if err != nil {
		return false
	}
	defer now.Close()
	if now.FS == nil || now.Archive && !slices.Equal(now.Paths, r.source.Paths) {
		return false
	}
	tags, err := fs.ReadFile(now, bag.TagManifestName)
	return err == nil && bag.Digest(tags) == r.Verification.RecordDigest
}

// addToExport writes the export anew, whole or not at all.
func (r *Record) addToExport(path string, bundle []byte) error {
	target, _ := tree.Resolve(r.path)
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	file, err := atomicfs.NewFile(target, info.Mode().Perm())
	if err != nil {
		return err
	}
	defer file.Discard()
	signed := *r
	signed.FS = verify.Overlay{FS: r.FS, Added: fstest.MapFS{path: {Data: bundle}}}
	signed.Files = append(slices.DeleteFunc(slices.Clone(r.Files), func(f report.File) bool { return f.Path == path }), report.File{Path: path})
	slices.SortFunc(signed.Files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	if err := signed.Export(file, ExportOptions{}); err != nil {
		return err
	}
	_ = r.Close() // Windows cannot replace a file that is open
	return file.Commit()
}

// placeFor returns the path for a new signature. It replaces only one by the same key that has
// nothing, such as a timestamp, that the new one may lack.
func (r *Record) placeFor(wanted, keyID string) (string, error) {
	for n := 1; ; n++ {
		path := wanted
		if n > 1 {
			path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, verify.BundleSuffix), n, verify.BundleSuffix)
		}
		if !slices.ContainsFunc(r.Files, func(f report.File) bool { return strings.EqualFold(f.Path, path) }) {
			return path, r.checkRoom()
		}
		if encoded, err := fs.ReadFile(r.FS, path); err == nil {
			if old, err := dsse.ParseBundle(encoded); err == nil && old.Hint == keyID && len(old.Timestamps) == 0 {
				return path, nil
			}
		}
	}
}

func (r *Record) checkRoom() error {
	if len(r.PathsUnder(verify.SignatureDir)) >= verify.MaxSignatures {
		return problem.New("it has %d signatures, which is the most", verify.MaxSignatures).At(r.path, 0).Hint("remove one that nobody needs")
	}
	return nil
}
