package registry

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"

	"github.com/dossier/dossier/internal/registry/registrytest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTagsAreReadToTheLastPage(t *testing.T) {
	mock := registrytest.NewMock(t, false)
	for _, host := range []func(testing.TB) string{func(testing.TB) string { return mock.Host }, registrytest.Real} {
		t.Run("", func(t *testing.T) {
			repo := must(Open(host(t)+"/widget", Connection{}))
			repo.remote.TagListPageSize = 2
			var want []string
			for n := range 7 {
				want = append(want, fmt.Sprint("v", n))
				registrytest.PushImage(t, repo.Name+":"+want[n], "image")
			}
			registrytest.PushImage(t, fmt.Sprintf("%s:sha256-%064d", repo.Name, 0), "stands for a list of referrers")
			if got := must(repo.Tags(t.Context())); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Errorf("got %v", got)
			}
		})
	}
	if pages := mock.TagPages.Load(); pages != 4 {
		t.Errorf("%d pages were read", pages)
	}
}

func TestAnIndexIsNamedOnlyAsAWhole(t *testing.T) {
	repo := must(Open(registrytest.NewMock(t, true).Host+"/widget", Connection{}))
	index := ocispec.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageIndex}
	manifests, ids := map[string]string{}, map[string]string{}
	for _, name := range []string{"amd64", "arm64", "attestation"} {
		manifests[name], ids[name] = registrytest.PushImage(t, repo.Name+":"+name, name)
		index.Manifests = append(index.Manifests, must(repo.Manifest(t.Context(), name)).descriptor)
	}
	index.Manifests[2].Annotations = map[string]string{"vnd.docker.reference.type": "attestation-manifest"}
	must(oras.TagBytes(t.Context(), repo.remote, index.MediaType, must(json.Marshal(index)), "all"))
	image := must(repo.Manifest(t.Context(), "all"))
	for name, c := range map[string]struct {
		digests []string
		want    bool
	}{
		"the index":      {[]string{image.Digest()}, true},
		"every platform": {[]string{manifests["amd64"], ids["arm64"]}, true},
		"the first":      {[]string{manifests["amd64"]}, false},
		"the last":       {[]string{ids["arm64"]}, false},
		"nothing":        {nil, false},
	} {
		if must(repo.IsNamedBy(t.Context(), image, c.digests)) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}
