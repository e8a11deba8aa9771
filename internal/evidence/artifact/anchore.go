package artifact

import (
	"cmp"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
)

// AnchoreSource is how Syft and Grype describe the image, file or folder that they read.
type AnchoreSource struct {
	UserInput      string                  `json:"userInput"`
	Path           string                  `json:"path"`
	ImageID        string                  `json:"imageID"`
	ManifestDigest string                  `json:"manifestDigest"`
	RepoDigests    []string                `json:"repoDigests"`
	Labels         map[string]jsondoc.Text `json:"labels"`
	Layers         []struct {
		Digest string `json:"digest"`
	} `json:"layers"`
	Digests []struct {
		Algorithm string `json:"algorithm"`
		Value     string `json:"value"`
	} `json:"digests"`
}

// Subject returns the source as a subject. A path may have been written in its place.
func (a *AnchoreSource) Subject(path string) fact.Subject {
	subject := Subject{Name: cmp.Or(path, a.UserInput, a.Path)}
	subject.ImageID(a.ImageID)
	for _, reference := range append(a.RepoDigests, a.ManifestDigest) {
		subject.Manifest(reference)
	}
	for _, layer := range a.Layers {
		subject.ListedLayer(layer.Digest)
	}
	for _, digest := range a.Digests {
		subject.File(subject.Name, Hash(digest.Algorithm, digest.Value))
	}
	for name, value := range a.Labels {
		subject.Label(name, string(value))
	}
	return subject.Fact()
}
