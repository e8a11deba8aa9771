package oci

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/registry"
	"github.com/dossier/dossier/site"
)

// maxReferrers bounds how many records of one image are downloaded to find the newest.
const maxReferrers = 50

// PullOptions are the choices of [Pull].
type PullOptions struct {
	Connection
	Force   bool  // replace the .zip, or the record's folder, at the target
	MaxSize int64 // of the export; 0 for [DefaultMaxSize]
}

// Pulled is a record that has arrived.
type Pulled struct {
	Reference string `json:"reference"` // HOST/REPOSITORY@DIGEST
	*site.Verification
	// PassedOver lists the image's other records, each with the reason.
	PassedOver []string `json:"passed_over"`
}

// Pull fetches a record, verifies it, and only then writes it to target: an export if that ends in
// .zip, else a folder. The reference names a record or an image. Of an image's referrers, Pull takes
// the newest that is authentic and about that image, whatever its result.
// A record that is not authentic is a [*site.NotAuthenticError].
func Pull(ctx context.Context, reference, target string, policy site.Policy, o PullOptions) (*Pulled, error) {
	repo, err := o.open(reference)
	if err != nil {
		return nil, err
	}
	if repo.Reference == "" {
		return nil, problem.New("%s names a repository, not a record", repo.Name).Hint("add the tag or digest of a record, or of the image that it qualifies")
	}
	target = filepath.Clean(target)
	if err := cmp.Or(policy.Validate(), checkVacant(target, o.Force)); err != nil {
		return nil, err
	}
	manifest, err := repo.Manifest(ctx, repo.Reference)
	if err != nil {
		return nil, err
	}
	p := puller{repo: repo, policy: policy, limit: cmp.Or(o.MaxSize, DefaultMaxSize), scratch: nearestFolder(target), passedOver: []string{}}
	fetch := p.fetch
	if !manifest.Is(registry.Record) {
		fetch = p.newestReferrer
	}
	got, err := fetch(ctx, manifest)
	if err != nil {
		return nil, err
	}
	defer got.close()
	if err := write(ctx, got.Record, target, o.Force); err != nil {
		return nil, err
	}
	return &Pulled{Reference: got.reference, Verification: got.Verification, PassedOver: p.passedOver}, nil
}

type puller struct {
	repo       *registry.Repository
	policy     site.Policy
	limit      int64
	scratch    string
	passedOver []string
}

type fetched struct {
	*site.Record
	export    *atomicfs.Scratch
	reference string
}

func (f *fetched) close() {
	_, _ = f.Close(), f.export.Close() // both were only read
}

func (p *puller) fetch(ctx context.Context, manifest *registry.Manifest) (*fetched, error) {
	export, err := atomicfs.NewScratch(p.scratch, ".zip")
	if err != nil {
		return nil, problem.New("%w", err).Hint("give -o a place that you can write to")
	}
	f := &fetched{export: export, reference: p.repo.Name + "@" + manifest.Digest()}
	if err = p.repo.Download(ctx, manifest, export, p.limit); err == nil {
		f.Record, err = site.Open(ctx, export.Name(), p.policy)
	}
	if refused, ok := errors.AsType[*site.NotAuthenticError](err); ok {
		refused.Path = f.reference
	}
	if err != nil {
		_ = export.Close()
		return nil, err
	}
	return f, nil
}

// newestReferrer stops at a referrer that it cannot fetch: that one might be the newest, and a failure.
func (p *puller) newestReferrer(ctx context.Context, image *registry.Manifest) (*fetched, error) {
	digests, err := p.repo.Referrers(ctx, image)
	if err != nil {
		return nil, err
	}
	slices.Sort(digests)
	if digests = slices.Compact(digests); len(digests) > maxReferrers {
		return nil, problem.New("%d records are attached to this image, over the limit of %d", len(digests), maxReferrers).Hint("pull one of them by its own tag")
	}
	var candidates []*fetched // those built at the latest time so far
	defer func() {
		for _, left := range candidates {
			left.close()
		}
	}()
	var refusal error
	for _, digest := range digests {
		candidate, err := p.fetchReferrer(ctx, image, digest)
		if _, ok := errors.AsType[*site.NotAuthenticError](err); ok {
			refusal = err
			p.passedOver = append(p.passedOver, p.repo.Name+"@"+digest+" is not authentic")
		} else if err != nil {
			return nil, err
		}
		if candidate != nil {
			candidates = append(candidates, candidate)
			latest := slices.MaxFunc(candidates, func(a, b *fetched) int { return a.Report.Built.Compare(b.Report.Built) }).Report.Built
			candidates = p.passOver(candidates, func(f *fetched) bool { return f.Report.Built.Before(latest) })
		}
	}
	if len(candidates) > 0 {
		chosen := worstStanding(candidates)
		p.passOver(candidates, func(f *fetched) bool { return f != chosen })
		candidates = nil
		return chosen, nil
	}
	return nil, cmp.Or(refusal, error(problem.New("%s is not a record, and no record about it is attached", p.repo.Reference).
		Hint("attach one with `dossier push RECORD %s --subject %s`", p.repo.Name, p.repo.Reference)))
}

// fetchReferrer returns nil for a referrer that is no record of this image. Anyone who can push can attach anything.
func (p *puller) fetchReferrer(ctx context.Context, image *registry.Manifest, digest string) (*fetched, error) {
	manifest, err := p.repo.Manifest(ctx, digest)
	if registry.IsNotFound(err) { // a referrers tag goes on listing what was deleted
		p.passedOver = append(p.passedOver, p.repo.Name+"@"+digest+" is no longer in the registry")
		return nil, nil
	}
	if err != nil || !manifest.Is(registry.Record) {
		return nil, err
	}
	f, err := p.fetch(ctx, manifest)
	if err != nil {
		return nil, err
	}
	named, err := p.repo.IsNamedBy(ctx, image, artifactDigests(f.Record))
	if !named {
		p.passedOver = append(p.passedOver, f.reference+" is about another artifact")
		f.close()
		return nil, err
	}
	return f, nil
}

func (p *puller) passOver(candidates []*fetched, unwanted func(*fetched) bool) []*fetched {
	return slices.DeleteFunc(candidates, func(f *fetched) bool {
		if !unwanted(f) {
			return false
		}
		p.passedOver = append(p.passedOver, f.reference+" is no newer")
		f.close()
		return true
	})
}

// worstStanding chooses among records built at one time: the worst, leaving aside a draft whose evidence is there with its reviews.
func worstStanding(candidates []*fetched) (worst *fetched) {
	for _, f := range candidates {
		superseded := f.AwaitsReview() && slices.ContainsFunc(candidates, func(other *fetched) bool {
			return other.Verification.EvidenceRoot == f.Verification.EvidenceRoot && !other.AwaitsReview()
		})
		if !superseded && (worst == nil || f.Verification.Result.WorseThan(worst.Verification.Result)) {
			worst = f
		}
	}
	return worst
}
