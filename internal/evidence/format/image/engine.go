package image

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// inspect reads docker's and podman's `image inspect`.
func (f *file) inspect(span jsondoc.Span) error {
	var d struct {
		ID                        string `json:"Id"`
		Digest                    string
		RepoTags, RepoDigests     []string
		Created                   jsondoc.Text
		Os, Architecture, Variant string
		Config                    settings
		RootFS                    struct{ Layers []string }
		History                   []step
		Descriptor                *descriptor
		GraphDriver               struct{ Name string }
	}
	if err := span.Decode(f.src, &d); err != nil {
		return err
	}
	digests, err := f.digests(span, append([]string{d.ID}, d.RootFS.Layers...)...)
	if err != nil {
		return err
	}
	image := d.Config.image()
	image.ID, image.Layers, image.Tags, image.Created = digests[0], digests[1:], d.RepoTags, string(d.Created)
	image.OS, image.Architecture, image.Variant, image.History = d.Os, d.Architecture, d.Variant, history(d.History)
	var manifests artifact.Set
	for _, reference := range append(d.RepoDigests, d.Digest) {
		manifests.Add(artifact.Pinned(reference))
	}
	// The containerd store, whose driver is overlayfs, gives a manifest's or an index's digest as the ID.
	switch {
	case d.Descriptor != nil:
		manifests.Add(image.ID, artifact.Digest(d.Descriptor.Digest))
	case d.GraphDriver.Name != "overlayfs" && !slices.Contains(manifests.List, image.ID):
		image.ConfigDigest = image.ID
	}
	image.ManifestDigests = manifests.List
	f.images.List = append(f.images.List, image)
	return nil
}

// skopeo reads `skopeo inspect`. Its RepoTags are those of the whole repository, not of this image.
func (f *file) skopeo(span jsondoc.Span) error {
	var d struct {
		Digest                    string
		Created                   jsondoc.Text
		Os, Architecture, Variant string
		Layers, Env               []string
		Labels                    map[string]jsondoc.Text
	}
	if err := span.Decode(f.src, &d); err != nil {
		return err
	}
	digests, err := f.digests(span, append([]string{d.Digest}, d.Layers...)...)
	if err != nil {
		return err
	}
	image := (&settings{Env: d.Env, Labels: d.Labels}).image()
	image.ManifestDigests, image.Blobs, image.Created = digests[:1:1], digests[1:], string(d.Created)
	image.OS, image.Architecture, image.Variant = d.Os, d.Architecture, d.Variant
	f.images.List = append(f.images.List, image)
	return nil
}

// archive reads the manifest.json of `docker save`, which names the config's file after its digest.
func (f *file) archive(span jsondoc.Span) error {
	var d struct {
		Config   string
		RepoTags []string
	}
	if err := span.Decode(f.src, &d); err != nil {
		return err
	}
	id, err := f.digests(span, strings.TrimSuffix(d.Config[strings.LastIndexByte(d.Config, '/')+1:], ".json"))
	if err == nil {
		f.images.List = append(f.images.List, fact.Image{ID: id[0], ConfigDigest: id[0], Tags: d.RepoTags})
	}
	return err
}

// buildMetadata reads the --metadata-file of `docker buildx build`.
func (f *file) buildMetadata(span jsondoc.Span) error {
	var d struct {
		Digest string `json:"containerimage.digest"`
		Config string `json:"containerimage.config.digest"`
	}
	if err := span.Decode(f.src, &d); err != nil {
		return err
	}
	manifest, err := f.digests(span, d.Digest)
	if err == nil {
		id := artifact.Digest(d.Config)
		f.images.List = append(f.images.List, fact.Image{ID: id, ConfigDigest: id, ManifestDigests: manifest})
	}
	return err
}

// historyRow is a row of `docker history --format json` or of podman's, which put the newest first.
type historyRow struct {
	ID        string       `json:"id,case:ignore"`
	Created   jsondoc.Text `json:"created,case:ignore"`
	CreatedAt string
	CreatedBy string
	Size      jsondoc.Text `json:"size,case:ignore"`
}

func (f *file) historyRow(span jsondoc.Span) error {
	f.steps = append(f.steps, historyRow{})
	return span.Decode(f.src, &f.steps[len(f.steps)-1])
}

func (f *file) finishHistory() error {
	if len(f.steps) == 0 {
		return nil
	}
	if len(f.images.List) > 0 || len(f.images.Platforms) > 0 {
		return source.Corrupt(0, source.FixOneEach, "it holds a history beside other descriptions of images")
	}
	image := fact.Image{ID: artifact.Digest(f.steps[0].ID)}
	for _, row := range slices.Backward(f.steps) {
		image.History = append(image.History, fact.Step{
			Created: cmp.Or(row.CreatedAt, string(row.Created)), CreatedBy: row.CreatedBy, EmptyLayer: row.Size == "0" || row.Size == "0B",
		})
	}
	f.images.List = []fact.Image{image}
	return nil
}
