package site

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site/payload"
	"github.com/dossier/dossier/internal/textenc"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify"
)

// isDraft tells a record or an export from an input folder.
func isDraft(path string) bool {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		extension := strings.ToLower(filepath.Ext(path))
		return extension != ".yaml" && extension != ".yml"
	}
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return err == nil
	}
	return !exists("campaign.yaml") && (exists(bag.TagManifestName) || exists(bag.ManifestName))
}

// holderOf returns the record whose unchanged data/ is dir, or nil. To name that folder is to name the record.
func holderOf(ctx context.Context, dir string) *Record {
	dir, _ = tree.Resolve(dir)
	if filepath.Base(dir)+"/" != bag.PayloadDir || !isDraft(filepath.Dir(dir)) {
		return nil
	}
	holder, err := Open(ctx, filepath.Dir(dir), verify.Policy{Unanchored: true})
	if err != nil {
		return nil
	}
	return holder
}

func (b *builder) readDraft() (err error) {
	if b.reviews, err = b.draft.reviews(); err == nil {
		b.input, err = b.draft.asInput(b.Set)
	}
	return err
}

func (r *Record) asInput(set map[string]string) (*payload.Input, error) {
	rules, err := r.Campaign()
	if err != nil {
		return nil, err
	}
	return payload.FromRecord(r.FS, rules, r.PathsUnder(bag.PayloadDir), set)
}

// checkKeptRoot refuses to make another record of a record: notices and reviews name the root, and would miss it.
func (b *builder) checkKeptRoot(root string) error {
	if b.draft == nil || root == b.draft.Verification.EvidenceRoot {
		return nil
	}
	return problem.New("--set would give it another evidence root, which no withdrawal or review of this record would cover").At(b.dir, 0).
		Hint("leave out --set, or build from the input folder to make a record with other values")
}

// readReviews names each review by its content, so that the order of the flags makes no difference.
func (b *builder) readReviews() error {
	const fix = "pass the file that `dossier review -o FILE` wrote"
	for _, path := range b.Reviews {
		bundle, err := payload.ReadSmall(path, verify.MaxBundleBytes)
		if err != nil {
			return problem.New("%w", err).Hint(fix)
		}
		bundle = textenc.Decode(bundle)
		if !isReview(bundle) {
			return problem.New("not a signed review").At(path, 0).Hint(fix)
		}
		if b.input.HoldsSecret(bundle) {
			return problem.New("the review holds a secret, and masking it would break the signature").At(path, 0).
				Hint("revoke the secret, and sign the review again without it")
		}
		if !slices.ContainsFunc(b.reviews, func(kept record.ReviewFile) bool { return bytes.Equal(kept.Bundle, bundle) }) {
			name := strings.TrimPrefix(verify.ShortDigest(bag.Digest(bundle)), "sha256:")
			b.reviews = append(b.reviews, record.ReviewFile{Path: verify.ReviewDir + name + verify.BundleSuffix, Bundle: bundle})
		}
	}
	slices.SortFunc(b.reviews, func(x, y record.ReviewFile) int { return strings.Compare(x.Path, y.Path) })
	return nil
}

func isReview(bundle []byte) bool {
	envelope, err := dsse.Open(bundle)
	if err != nil {
		return false
	}
	statement, err := envelope.Statement()
	return err == nil && statement.PredicateType == record.ReviewPredicateType
}
