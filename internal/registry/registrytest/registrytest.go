// Package registrytest starts registries on loopback for tests: one in this process that can be made
// to misbehave, and the real docker-registry.
package registrytest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ggcr "github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"
)

// Mock is a registry in this process. It gives tags two to a page.
type Mock struct {
	Host string

	BreakDownloads atomic.Int32           // so many more downloads stop half way
	BreakUploads   atomic.Int32           // so many more uploads of an export do
	Corrupt        atomic.Bool            // downloads have a byte changed
	Down           atomic.Bool            // every request is refused
	Login          atomic.Pointer[string] // USER:PASSWORD, if one is needed
	NeedsPushScope atomic.Bool            // nothing is granted until a token is asked for with push scope, as by Quay for a new repository
	TagPages       atomic.Int32           // how many were asked for

	inner http.Handler
}

// NewMock starts a registry with or without the referrers API.
func NewMock(t testing.TB, referrers bool) *Mock {
	m := &Mock{inner: ggcr.New(ggcr.Logger(log.New(io.Discard, "", 0)), ggcr.WithReferrersSupport(referrers))}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.serve(w, r, referrers) }))
	t.Cleanup(server.Close)
	m.Host = server.Listener.Addr().String()
	return m
}

func (m *Mock) serve(w http.ResponseWriter, r *http.Request, referrers bool) {
	user, password, _ := r.BasicAuth()
	switch login := m.Login.Load(); {
	case m.Down.Load():
		w.WriteHeader(http.StatusTeapot) // a status that clients do not wait on and retry
	case r.URL.Path == "/token":
		if strings.Contains(r.URL.RawQuery, "push") {
			m.NeedsPushScope.Store(false)
		}
		fmt.Fprint(w, `{"token": "any"}`)
	case m.NeedsPushScope.Load():
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token",service="test"`, m.Host))
		w.WriteHeader(http.StatusUnauthorized)
	case login != nil && *login != user+":"+password:
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	case strings.HasSuffix(r.URL.Path, "/tags/list"):
		m.serveTags(w, r)
	case strings.Contains(r.URL.Path, "/referrers/") && referrers:
		m.serveReferrers(w, r)
	case r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/"):
		m.serveBlob(w, r)
	case r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/uploads/") && r.ContentLength > 2 && m.BreakUploads.Add(-1) >= 0:
		panic(http.ErrAbortHandler)
	default:
		m.inner.ServeHTTP(w, r)
	}
}

func (m *Mock) get(path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	m.inner.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer
}

func (m *Mock) serveTags(w http.ResponseWriter, r *http.Request) {
	m.TagPages.Add(1)
	answer := m.get(r.URL.Path)
	var list struct {
		Tags []string `json:"tags"`
	}
	if answer.Code != http.StatusOK || json.Unmarshal(answer.Body.Bytes(), &list) != nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	list.Tags = slices.DeleteFunc(list.Tags, func(tag string) bool { return tag <= r.FormValue("last") })
	if len(list.Tags) > 2 {
		list.Tags = list.Tags[:2]
		w.Header().Set("Link", fmt.Sprintf(`<%s?last=%s>; rel="next"`, r.URL.Path, list.Tags[1]))
	}
	_ = json.NewEncoder(w).Encode(list)
}

// serveReferrers gives each referrer the artifact type of its manifest, as the specification asks.
func (m *Mock) serveReferrers(w http.ResponseWriter, r *http.Request) {
	var index ocispec.Index
	_ = json.Unmarshal(m.get(r.URL.Path).Body.Bytes(), &index) // an unknown repository has no referrers
	repository, _, _ := strings.Cut(r.URL.Path, "/referrers/")
	for i, referrer := range index.Manifests {
		var manifest ocispec.Manifest
		_ = json.Unmarshal(m.get(repository+"/manifests/"+referrer.Digest.String()).Body.Bytes(), &manifest)
		index.Manifests[i].ArtifactType = manifest.ArtifactType
	}
	w.Header().Set("Content-Type", ocispec.MediaTypeImageIndex)
	_ = json.NewEncoder(w).Encode(index)
}

func (m *Mock) serveBlob(w http.ResponseWriter, r *http.Request) {
	answer := m.get(r.URL.Path)
	blob := answer.Body.Bytes()
	if m.Corrupt.Load() {
		blob[len(blob)/2] ^= 1
	}
	switch {
	case answer.Code != http.StatusOK:
		w.WriteHeader(answer.Code)
	case m.BreakDownloads.Add(-1) >= 0:
		w.Header().Set("Content-Length", strconv.Itoa(len(blob)))
		_, _ = w.Write(blob[:len(blob)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	default:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(blob))
	}
}

// Real starts docker-registry, which has no referrers API before version 3, and returns its HOST:PORT.
func Real(t testing.TB) string {
	program, err := exec.LookPath("docker-registry")
	if err != nil {
		t.Skip("docker-registry is not on PATH")
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	host, dir := probe.Addr().String(), t.TempDir()
	must(t, probe.Close())
	config := filepath.Join(dir, "config.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "version: 0.1\nlog: {level: error}\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n", dir, host), 0o600))
	server := exec.CommandContext(t.Context(), program, "serve", config)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if response, err := http.Get("http://" + host + "/v2/"); err == nil {
			must(t, response.Body.Close())
			return host
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("docker-registry did not come up")
	return ""
}

// PushImage stores an image with no layers at HOST/PATH:TAG. Images with different seeds differ.
func PushImage(t testing.TB, reference, seed string) (manifestDigest, imageID string) {
	repo, err := remote.NewRepository(reference)
	must(t, err)
	repo.PlainHTTP = true
	config, err := oras.PushBytes(t.Context(), repo, ocispec.MediaTypeImageConfig, fmt.Appendf(nil, `{"architecture":"amd64","os":"linux","author":%q}`, seed))
	must(t, err)
	manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_0, "", oras.PackManifestOptions{ConfigDescriptor: &config})
	must(t, err)
	must(t, repo.Tag(t.Context(), manifest, repo.Reference.Reference))
	return manifest.Digest.String(), config.Digest.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
