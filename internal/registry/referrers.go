package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
)

// A registry without the referrers API keeps an image's referrers in one index, which each client reads and
// writes again, so that two at one time lose an entry. Each referrer therefore also gets a tag of its own,
// which nothing overwrites. Readers go by both, and writers restore the index from those tags for other tools.

const maxIndexRepairs = 10

func indexTag(subject digest.Digest) string {
	return fmt.Sprintf("%s-%.64s", subject.Algorithm(), subject.Encoded())
}

func referrerTag(subject, referrer digest.Digest) string {
	return fmt.Sprintf("%s.%.32s", indexTag(subject), referrer.Encoded())
}

// hasReferrersAPI is known once referrers have been listed or pushed.
func (r *Repository) hasReferrersAPI() bool { return r.remote.SetReferrersCapability(true) == nil }

// Referrers returns the digests of the records and notices that are attached to an image, sorted.
func (r *Repository) Referrers(ctx context.Context, image *Manifest) ([]string, error) {
	var listed []ocispec.Descriptor
	paged := false
	err := r.remote.Referrers(context.WithValue(ctx, pagedKey{}, &paged), image.descriptor, "", func(page []ocispec.Descriptor) error {
		listed = append(listed, page...)
		return nil
	})
	if err != nil {
		return nil, r.explain(err)
	}
	if !r.hasReferrersAPI() {
		if paged { // oras takes a 404 on any page to mean that there is no API
			return nil, r.brokeOff("referrers")
		}
		unlisted, err := r.unlisted(ctx, image.descriptor.Digest, listed)
		if err != nil {
			return nil, err
		}
		listed = append(listed, unlisted...)
	}
	var digests []string
	for _, referrer := range listed {
		// A registry may give the type of the config in place of the artifact's.
		if slices.Contains([]string{Record.artifactType, Notice.artifactType, ocispec.MediaTypeEmptyJSON, ""}, referrer.ArtifactType) {
			digests = append(digests, referrer.Digest.String())
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests), nil
}

// unlisted returns the referrers that have their tag and are missing from the index.
func (r *Repository) unlisted(ctx context.Context, subject digest.Digest, listed []ocispec.Descriptor) ([]ocispec.Descriptor, error) {
	tags, err := r.allTags(ctx)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, referrer := range listed {
		if referrer.Digest.Validate() == nil {
			known[referrerTag(subject, referrer.Digest)] = true
		}
	}
	var unlisted []ocispec.Descriptor
	for _, tag := range tags {
		if known[tag] || !strings.HasPrefix(tag, indexTag(subject)+".") {
			continue
		}
		manifest, err := r.Manifest(ctx, tag)
		if err != nil && !IsNotFound(err) {
			return nil, err
		}
		if err == nil && tag == referrerTag(subject, manifest.descriptor.Digest) {
			referrer := manifest.descriptor
			referrer.ArtifactType, referrer.Annotations = manifest.body.ArtifactType, manifest.body.Annotations
			unlisted = append(unlisted, referrer)
		}
	}
	return unlisted, nil
}

// attach makes sure that a pushed artifact is found from its subject. Every write of the index is followed
// by a look at it, so whoever writes last leaves it whole.
func (r *Repository) attach(ctx context.Context, a *Artifact) error {
	if a.subject == "" || r.hasReferrersAPI() {
		return nil
	}
	if err := r.pushManifest(ctx, ocispec.MediaTypeImageManifest, a.manifest, referrerTag(a.subject, digest.FromBytes(a.manifest))); err != nil {
		return err
	}
	for round := range maxIndexRepairs {
		index := ocispec.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageIndex}
		present, err := r.Manifest(ctx, indexTag(a.subject))
		if err != nil {
			return err
		}
		unlisted, err := r.unlisted(ctx, a.subject, present.body.Manifests)
		if err != nil || len(unlisted) == 0 {
			return err
		}
		index.Manifests = slices.Concat(present.body.Manifests, unlisted)
		encoded, err := json.Marshal(index)
		if err != nil {
			return err
		}
		if err := r.pushManifest(ctx, index.MediaType, encoded, indexTag(a.subject)); err != nil {
			return err
		}
		stagger(round + 1)
	}
	return nil // it has its tag, and those who are still writing see that
}

func (r *Repository) pushManifest(ctx context.Context, mediaType string, manifest []byte, tag string) error {
	return r.explain(r.remote.PushReference(ctx, content.NewDescriptorFromBytes(mediaType, manifest), bytes.NewReader(manifest), tag))
}

// stagger parts writers that have collided.
func stagger(round int) { time.Sleep(rand.N(time.Duration(round) * 100 * time.Millisecond)) }
