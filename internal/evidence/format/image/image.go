// Package image reads what docker, podman, skopeo and crane say of container images.
package image

import (
	"slices"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// shapes are the documents that are read, each known by some of its keys. The first that fits applies.
var shapes = []struct {
	keys []string
	read func(*file, jsondoc.Span) error
}{
	{[]string{"Id", "RootFS"}, (*file).inspect},
	{[]string{"Id", "RepoDigests", "Architecture"}, (*file).inspect},
	{[]string{"Id", "Config", "Architecture"}, (*file).inspect},
	{[]string{"Digest", "Layers", "Architecture"}, (*file).skopeo},
	{[]string{"rootfs", "architecture"}, (*file).config},
	{[]string{"rootfs", "config"}, (*file).config},
	{[]string{"schemaVersion", "manifests"}, (*file).index},
	{[]string{"schemaVersion", "config", "layers"}, (*file).manifest},
	{[]string{"Ref", "Descriptor"}, (*file).verboseManifest},
	{[]string{"Config", "RepoTags", "Layers"}, (*file).archive},
	{[]string{"containerimage.digest"}, (*file).buildMetadata},
}

// Sniff takes each of the shapes, alone or in a list. A history is plain rows unless it is declared.
func Sniff(h *sniff.Head) bool {
	for _, shape := range shapes {
		if h.Has(shape.keys...) || !slices.ContainsFunc(shape.keys, func(key string) bool { return !h.Has("[]." + key) }) {
			return true
		}
	}
	return false
}

type file struct {
	src    *source.Source
	images fact.Images
	steps  []historyRow
	alone  bool // the file holds one document
}

// Tying a file to an index holds each platform against the others.
const maxImages = 1000

const fixInspect = "save the output of `docker image inspect`, `podman image inspect`, `skopeo inspect`, `crane config` or `crane manifest`"

// Read returns [fact.Images].
func Read(src *source.Source) (fact.Facts, error) {
	spans, err := artifact.Documents(src)
	if err != nil {
		return nil, err
	}
	if len(spans) == 0 {
		return nil, source.Corrupt(0, "check the image's name: inspecting one that is absent prints []", "it lists no image")
	}
	f := &file{src: src, alone: len(spans) == 1}
	for _, span := range spans {
		if err := f.document(span); err != nil {
			return nil, err
		}
	}
	if err := f.finishHistory(); err != nil {
		return nil, err
	}
	if n := len(f.images.List) + len(f.images.Platforms); n > maxImages {
		return nil, source.Corrupt(0, "inspect only the images of this release", "it lists %d images, and the limit is %d", n, maxImages)
	}
	return &source.LocatedFacts{Facts: &f.images, Locate: locator(src, spans)}, nil
}

func (f *file) document(span jsondoc.Span) error {
	keys := artifact.Keys(f.src, span)
	if keys["State"] && keys["Image"] {
		return artifact.Unrecognised(f.src, span, "run `docker image inspect` on its image, or give this file the format json", "it describes a container, not an image")
	}
	for _, shape := range shapes {
		if !slices.ContainsFunc(shape.keys, func(key string) bool { return !keys[key] }) {
			return shape.read(f, span)
		}
	}
	if keys["CreatedBy"] {
		return f.historyRow(span)
	}
	return artifact.Unrecognised(f.src, span, fixInspect, "it does not describe an image")
}

// digests reads a list that must hold nothing but digests.
func (f *file) digests(span jsondoc.Span, texts ...string) ([]string, error) {
	digests := make([]string, len(texts))
	for i, text := range texts {
		if digests[i] = artifact.Digest(text); digests[i] == "" {
			return nil, source.Corrupt(f.src.Line(span.Start), fixInspect, "%s is not a whole digest", source.Quote(text))
		}
	}
	return digests, nil
}

// settings are an image's defaults for running it.
type settings struct {
	User       jsondoc.Text
	Entrypoint artifact.Many[string]
	Cmd        artifact.Many[string]
	Env        []string
	Labels     map[string]jsondoc.Text
}

func (s *settings) image() fact.Image {
	image := fact.Image{User: string(s.User), Entrypoint: s.Entrypoint, Command: s.Cmd, Env: s.Env, Labels: map[string]string{}}
	for name, value := range s.Labels {
		image.Labels[name] = string(value)
	}
	return image
}

type step struct {
	Created    jsondoc.Text `json:"created"`
	CreatedBy  string       `json:"created_by"`
	EmptyLayer bool         `json:"empty_layer"`
}

func history(steps []step) []fact.Step {
	var list []fact.Step
	for _, s := range steps {
		list = append(list, fact.Step{Created: string(s.Created), CreatedBy: s.CreatedBy, EmptyLayer: s.EmptyLayer})
	}
	return list
}
