package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/dossier/dossier/internal/problem"
)

// attempts is how often a transfer is tried before it counts as broken.
const attempts = 3

// Artifact is an export or a notice, ready to be pushed. The same input gives the same manifest.
type Artifact struct {
	export   *io.SectionReader
	layer    ocispec.Descriptor
	manifest []byte
	subject  digest.Digest // empty for none
}

// Pack describes a file as an artifact. With a subject it becomes a referrer of that image.
func Pack(kind Kind, export *io.SectionReader, fileName string, annotations map[string]string, subject *Manifest) (*Artifact, error) {
	sum, err := digest.FromReader(io.NewSectionReader(export, 0, export.Size()))
	if err != nil {
		return nil, err
	}
	a := &Artifact{export: export, layer: ocispec.Descriptor{
		MediaType: kind.layerType, Digest: sum, Size: export.Size(), Annotations: map[string]string{ocispec.AnnotationTitle: fileName},
	}}
	manifest := ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageManifest, ArtifactType: kind.artifactType,
		Config: ocispec.DescriptorEmptyJSON, Layers: []ocispec.Descriptor{a.layer}, Annotations: annotations,
	}
	if subject != nil {
		a.subject = subject.descriptor.Digest
		manifest.Subject = &ocispec.Descriptor{MediaType: subject.descriptor.MediaType, Digest: subject.descriptor.Digest, Size: subject.descriptor.Size}
	}
	a.manifest, err = json.Marshal(manifest)
	return a, err
}

// Digest is that of the artifact's manifest.
func (a *Artifact) Digest() string { return digest.FromBytes(a.manifest).String() }

// LayerDigest is that of the file.
func (a *Artifact) LayerDigest() string { return a.layer.Digest.String() }

// ForPush returns a context whose every request asks for the right to push. Quay makes a repository when that is
// first asked for, and until then refuses even a look at its tags.
func (r *Repository) ForPush(ctx context.Context) context.Context {
	return auth.AppendRepositoryScope(ctx, r.remote.Reference, auth.ActionPull, auth.ActionPush)
}

// Push uploads the artifact and then tags it, so a tag never names half a record.
func (r *Repository) Push(ctx context.Context, a *Artifact, tag string) error {
	ctx = r.ForPush(ctx)
	if err := r.pushBlob(ctx, ocispec.DescriptorEmptyJSON, bytes.NewReader(ocispec.DescriptorEmptyJSON.Data)); err != nil {
		return r.explain(err)
	}
	if err := r.pushBlob(ctx, a.layer, a.export); err != nil {
		return r.explain(err)
	}
	// While others write an image's index of referrers, a registry may fail on what they have half stored.
	for tries := 1; ; tries++ {
		err := r.pushManifest(ctx, ocispec.MediaTypeImageManifest, a.manifest, tag)
		if err == nil {
			err = r.attach(ctx, a)
		}
		response, answered := errors.AsType[*errcode.ErrorResponse](err)
		if contended := IsNotFound(err) || answered && response.StatusCode == http.StatusBadRequest; !contended || a.subject == "" || tries > 2*attempts {
			return err
		}
		stagger(tries)
	}
}

func (r *Repository) pushBlob(ctx context.Context, blob ocispec.Descriptor, data io.ReaderAt) (err error) {
	for range attempts {
		var exists bool
		if exists, err = r.remote.Exists(ctx, blob); exists || err != nil {
			break
		}
		if err = r.remote.Push(ctx, blob, io.NewSectionReader(data, 0, blob.Size)); err == nil {
			break
		}
	}
	return err
}

// Download writes a record's export to w. A transfer that breaks off is taken up again where it stopped.
func (r *Repository) Download(ctx context.Context, record *Manifest, w io.Writer, limit int64) error {
	layer := record.body.Layers[0]
	otherBytes := problem.New("what %s sent is not the export that its manifest names", r.Name).Hint("try again; if it recurs, remove the blob from the registry and push the record again")
	if layer.Digest.Validate() != nil || layer.Size < 0 {
		return otherBytes
	}
	if layer.Size > limit {
		return problem.New("the export is %d bytes, over the limit of %d", layer.Size, limit).Hint("raise --max-size")
	}
	sink := &download{file: w, sum: layer.Digest.Verifier()}
	for failures := 0; sink.written < layer.Size; {
		before := sink.written
		err := r.fetchRest(ctx, layer, sink)
		if sink.err != nil {
			return problem.New("%w", sink.err).Hint("make room on that disk and try again")
		}
		if sink.written-before > 1<<20 {
			failures = 0
		}
		if failures++; err != nil && (failures >= attempts || IsNotFound(err) || ctx.Err() != nil) {
			return r.explain(fmt.Errorf("the transfer from %s broke off after %d of %d bytes: %w", r.Name, sink.written, layer.Size, err))
		}
	}
	if !sink.sum.Verified() {
		return otherBytes
	}
	return nil
}

func (r *Repository) fetchRest(ctx context.Context, layer ocispec.Descriptor, sink *download) error {
	body, err := r.remote.Blobs().Fetch(ctx, layer)
	if err != nil {
		return err
	}
	defer body.Close()
	if seeker, ok := body.(io.Seeker); ok {
		_, err = seeker.Seek(sink.written, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, body, sink.written)
	}
	if err == nil {
		_, err = io.CopyN(sink, body, layer.Size-sink.written)
	}
	return err
}

// download keeps a fault of the disk apart from one of the network, which is worth another try.
type download struct {
	file    io.Writer
	sum     digest.Verifier
	written int64
	err     error
}

func (d *download) Write(p []byte) (n int, err error) {
	n, d.err = io.MultiWriter(d.file, d.sum).Write(p)
	d.written += int64(n)
	return n, d.err
}
