package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/registry/registrytest"
)

func standIn(t *testing.T, handler http.HandlerFunc) *Repository {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return must(Open(server.Listener.Addr().String()+"/widget", Connection{}))
}

func TestOnlyTheNextLinkIsFollowed(t *testing.T) {
	for _, links := range [][]string{
		{`<?p=2>; rel="next"`}, {`<?p=2>`}, {`<?p=1>; rel="first", <?p=2>; rel=next`},
		{`<?p=3>; rel="last"`, `<?p=2>; title="a, <b>"; REL="Next other"`},
	} {
		repo := standIn(t, func(w http.ResponseWriter, r *http.Request) {
			page := cmp.Or(r.FormValue("p"), "1")
			if w.Header().Set("Link", `<?p=1>; rel="prev"`); page == "1" {
				w.Header()["Link"] = links
			}
			fmt.Fprintf(w, `{"tags": ["v%s"]}`, page)
		})
		if tags, err := repo.Tags(t.Context()); !slices.Equal(tags, []string{"v1", "v2"}) || err != nil {
			t.Errorf("%s: %v, %v", links, tags, err)
		}
	}
}

func TestAListingThatBreaksOffIsAnError(t *testing.T) {
	repo := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("p") != "" || strings.Contains(r.URL.Path, "/manifests/") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		w.Header().Set("Link", `<?p=2>; rel="next"`)
		fmt.Fprint(w, `{"tags": [], "manifests": []}`)
	})
	image := &Manifest{}
	image.descriptor.Digest = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	_, tagsErr := repo.Tags(t.Context())
	_, referrersErr := repo.Referrers(t.Context(), image)
	if !strings.Contains(fmt.Sprint(tagsErr), "broke off its list of tags") || !strings.Contains(fmt.Sprint(referrersErr), "broke off its list of referrers") {
		t.Errorf("%v; %v", tagsErr, referrersErr)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for _, c := range []struct {
		status      int
		header      string
		least, most time.Duration
	}{
		{429, "20", 20 * time.Second, 20 * time.Second},
		{503, time.Now().Add(100 * time.Second).UTC().Format(http.TimeFormat), 10 * time.Second, 100 * time.Second},
		{429, "", 1, time.Second},
		{429, "3600", -1, -1},
		{404, "20", -1, -1},
	} {
		wait, err := retryPolicy{}.Retry(0, &http.Response{StatusCode: c.status, Header: http.Header{"Retry-After": {c.header}}}, nil)
		if wait < c.least || wait > c.most || err != nil {
			t.Errorf("%d with %q: %v, %v", c.status, c.header, wait, err)
		}
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer server.Close()
	transport := must(NewTransport(""))
	transport.Patience = 10 * time.Millisecond
	if _, err := transport.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("export")))); !errors.Is(err, ErrSilent) { //nolint:bodyclose // there is no answer
		t.Error(err)
	}
}

func TestPushesAtOneTimeAreAllListed(t *testing.T) {
	for _, host := range []func(testing.TB) string{func(t testing.TB) string { return registrytest.NewMock(t, false).Host }, registrytest.Real} {
		t.Run("", func(t *testing.T) {
			const pushes = 12
			name := host(t) + "/widget"
			registrytest.PushImage(t, name+":image", "image")
			reader := must(Open(name, Connection{}))
			image := must(reader.Manifest(t.Context(), "image"))
			push := func(n int) {
				content := strings.NewReader(fmt.Sprint("export ", n))
				artifact := must(Pack(Record, io.NewSectionReader(content, 0, content.Size()), "record.zip", nil, image))
				if err := must(Open(name, Connection{})).Push(t.Context(), artifact, fmt.Sprint("r", n)); err != nil {
					t.Error(err)
				}
			}
			push(0)
			var pushing sync.WaitGroup
			for n := 1; n < pushes; n++ {
				pushing.Go(func() { push(n) })
			}
			pushing.Wait()
			tag := indexTag(image.descriptor.Digest)
			index := must(reader.Manifest(t.Context(), tag))
			if len(index.body.Manifests) != pushes {
				t.Errorf("the index lists %d", len(index.body.Manifests))
			}
			// Another tool, which read the index before any of them, writes it last.
			if err := reader.pushManifest(t.Context(), index.descriptor.MediaType, fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"manifests":[]}`, index.descriptor.MediaType), tag); err != nil {
				t.Fatal(err)
			}
			if found := must(reader.Referrers(t.Context(), image)); len(found) != pushes {
				t.Errorf("%d are found", len(found))
			}
		})
	}
}
