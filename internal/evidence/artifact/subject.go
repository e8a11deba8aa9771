package artifact

import (
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence/when"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/plain"
)

// Subject gathers what a file says of the thing that it is about.
type Subject struct {
	Name     string
	Revision string

	digests, manifests, imageIDs, layers, commits Set
	files                                         []fact.Checksum
	allLayers                                     bool
}

// Digest notes digests of the subject itself, of unknown kind.
func (s *Subject) Digest(digests ...string) { s.digests.Add(digests...) }

// File notes a digest of the subject as a file of that name.
func (s *Subject) File(name, digest string) {
	if s.Digest(digest); digest != "" && name != "" {
		s.files = append(s.files, fact.Checksum{Name: name, Digest: digest})
	}
}

// Commit notes a commit of the subject's source. What is no hash, such as a branch, is passed over.
func (s *Subject) Commit(hash string) {
	if hash = strings.ToLower(strings.TrimSpace(hash)); len(hash) >= 7 && len(hash) <= 64 && strings.Trim(hash, "0123456789abcdef") == "" {
		s.commits.Add(hash)
	}
}

// Manifest notes a reference to the image in a registry, such as NAME@sha256:….
func (s *Subject) Manifest(reference string) {
	s.manifests.Add(Pinned(reference))
	s.digests.Add(Pinned(reference))
}

// ImageID notes what the tool takes for the image's ID.
func (s *Subject) ImageID(id string) {
	s.imageIDs.Add(Digest(id))
	s.digests.Add(Digest(id))
}

// Layer notes the diff ID of a layer in which something was found.
func (s *Subject) Layer(id string) { s.layers.Add(Digest(id)) }

// ListedLayer notes one of the image's whole list of diff IDs.
func (s *Subject) ListedLayer(id string) {
	if Digest(id) != "" {
		s.Layer(id)
		s.allLayers = true
	}
}

// Label notes one of the image's labels.
func (s *Subject) Label(name, value string) {
	if name == "org.opencontainers.image.revision" {
		s.Revision = value
	}
}

// TrivyProperty notes what Trivy says of the root of an SBOM.
func (s *Subject) TrivyProperty(name, value string) {
	switch name {
	case "ImageID":
		s.ImageID(value)
	case "RepoDigest":
		s.Manifest(value)
	case "DiffID":
		s.ListedLayer(value)
	}
	if label, ok := strings.CutPrefix(name, "Labels:"); ok {
		s.Label(label, value)
	}
}

// Fact returns what was gathered.
func (s *Subject) Fact() fact.Subject {
	subject := fact.Subject{
		Name: s.Name, Digests: s.digests.List, Layers: s.layers.List, AllLayers: s.allLayers, Revision: s.Revision, Commits: s.commits.List, Files: s.files,
	}
	// Docker's containerd store gives a manifest's digest as the ID, and scanners copy it.
	if ids := s.imageIDs.List; len(ids) == 1 && !s.manifests.seen[ids[0]] {
		subject.ConfigDigest = ids[0]
	}
	return subject
}

// Title shortens a finding's description to one line.
func Title(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.Clone(plain.Cut(strings.TrimSpace(line), 300))
}

// Time reads a time, and gives the zero time for anything else.
func Time(text string) time.Time {
	t, _, _ := when.Parse(text)
	return t
}

// Asserted returns a field of an SBOM, or "" if it only says that there is nothing to state.
func Asserted(text string) string {
	if text = strings.TrimSpace(text); text == "NOASSERTION" || text == "NONE" {
		return ""
	}
	return text
}

// NamesSomeone reports whether a text is more than a placeholder for a person or an organisation.
func NamesSomeone(text string) bool { return text != "" && !placeholder().MatchString(text) }

var placeholder = lazy.Regexp(`(?i)^[^\pL\pN]*(no.?assertion|none|null|unknown|unspecified|n/a|tbd|todo)?[^\pL\pN]*$`)

// HasContact reports whether a text holds an email address or a URL.
func HasContact(text string) bool { return contact().MatchString(text) }

var contact = lazy.Regexp(`[^\s@()<>]@[^\s@()<>]+\.\w|https?://\w`)
