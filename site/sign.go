package site

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// Sign adds a signature to a record's folder, which leaves its digest as it was, and returns the
// signature's path in the record. A signature covers the pages, so they must have been rendered again.
func (r *Record) Sign(ctx context.Context, signer dsse.Signer) (string, error) {
	if r.source.Archive {
		return "", problem.New("an archive cannot be signed in place").At(r.path, 0).Hint("unpack it, sign the folder, and export that")
	}
	if !r.Verification.Rendered {
		return "", problem.New("its pages were not rendered again, so a signature would vouch for what nobody checked").At(r.path, 0).
			Hint("sign it with %q, or make it anew with `dossier build %s -o NEW --key KEY`", r.Verification.Generator, r.path)
	}
	path, bundle, err := verify.SignRecord(ctx, signer, r.recorded, r.Verification.RecordDigest)
	if err != nil {
		return "", err
	}
	if path, err = r.placeFor(path, signer.ID()); err != nil {
		return "", err
	}
	// A password or a service may have taken long, and this signature would spoil any other record.
	if tags, err := fs.ReadFile(r.source, bag.TagManifestName); err != nil || bag.Digest(tags) != r.Verification.RecordDigest {
		return "", problem.New("the record changed while it was being signed").At(r.path, 0).Hint("sign it again when nothing else is writing to it")
	}
	if err := atomicfs.WriteInside(r.path, path, bundle, 0o644); atomicfs.IsFull(err) {
		return "", problem.New("%w", err).Hint("make room on the disk, and try again")
	} else if err != nil {
		return "", problem.New("%w", err).Hint("make the record's folder writable")
	}
	return path, nil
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
	if len(r.pathsUnder(verify.SignatureDir)) >= verify.MaxSignatures {
		return problem.New("it has %d signatures, which is the most", verify.MaxSignatures).At(r.path, 0).Hint("remove one that nobody needs")
	}
	return nil
}
