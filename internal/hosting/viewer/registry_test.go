package viewer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/hosting/intake"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/oci"
	"github.com/dossier/dossier/internal/registry/registrytest"
	"github.com/dossier/dossier/internal/verify"
)

func (m *maker) push(reference string, r release) {
	m.t.Helper()
	_, err := oci.Push(m.t.Context(), m.open(m.build(fmt.Sprint("pushed", r.number), r)), reference, oci.PushOptions{Force: true})
	must(m.t, err)
}

func TestTwoViewersOverOneRegistry(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB) string{
		"mock": func(t testing.TB) string { return registrytest.NewMock(t, true).Host },
		"real": registrytest.Real,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, repo := newMaker(t), start(t)+"/team/widget"
			source := records.Origin{Location: "oci://" + repo}
			first, _, sending := m.withIntake(viewer.Options{Source: source})
			if empty := first.list(""); empty.Total != 0 || !empty.Complete {
				t.Fatalf("before the repository exists: %#v", empty)
			}
			registrytest.PushImage(t, repo+":latest", "an image")
			for n := 1; n <= 3; n++ {
				m.push(fmt.Sprintf("%s:v%d", repo, n), release{number: n})
			}
			newMaker(t).push(repo+":forged", release{})
			published, err := intake.Publish(t.Context(), m.open(m.build("four", release{number: 4})), first.url, sending)
			must(t, err)

			second := m.serve(viewer.Options{Source: source})
			want := published.Name + ":published v3:published v2:published v1:published forged:not_authentic"
			for _, h := range []host{first, second} {
				eventually(t, want, func() bool { return h.list("").String() == want })
			}
			crawl(t, "/", func(address string) string {
				a, b := first.want(200, address), second.want(200, address)
				if a.body != b.body || a.header.Get("Etag") != b.header.Get("Etag") {
					t.Errorf("the viewers differ on %s", address)
				}
				return a.body
			})
			second.want(404, "/r/latest/")

			m.push(repo+":v1", release{number: 1, failing: true})
			eventually(t, "a moved tag is followed", func() bool { return second.list("?result=failed").String() == "v1:published" })
		})
	}
}

func TestRegistryThatFails(t *testing.T) {
	t.Parallel()
	m, registry := newMaker(t), registrytest.NewMock(t, false)
	m.push(registry.Host+"/records:v1", release{number: 1})
	h := m.serve(viewer.Options{Source: records.Origin{Location: "oci://" + registry.Host + "/records"}})
	h.want(200, "/r/v1/")

	registry.BreakDownloads.Store(1000)
	m.push(registry.Host+"/records:v2", release{number: 2})
	h.want(503, "/r/v2/")
	if got := h.list(""); got.String() != "v1:published v2:unavailable" || got.Complete {
		t.Errorf("%#v", got)
	}
	registry.Down.Store(true)
	eventually(t, "the outage is noticed", func() bool { return strings.Contains(h.get("/").body, "may be out of date") })
	h.want(200, "/r/v1/REPORT.md")
	h.want(503, "/r/v3/")
	registry.BreakDownloads.Store(0)
	registry.Down.Store(false)
	eventually(t, "it recovers", func() bool { return h.list("").Complete })
	h.want(200, "/r/v2/")
}

func TestAStrangersNoticeInARegistryCastsNoDoubt(t *testing.T) {
	t.Parallel()
	m, repo := newMaker(t), registrytest.NewMock(t, false).Host+"/records"
	m.push(repo+":v1", release{number: 1})
	_, err := oci.PushNotice(t.Context(), &verify.Notice{Encoded: []byte("no bundle")}, repo, oci.PushOptions{})
	must(t, err)
	h := m.serve(viewer.Options{Source: records.Origin{Location: "oci://" + repo}})
	eventually(t, "the record alone is listed", func() bool {
		got := h.list("")
		return got.Complete && got.String() == "v1:published"
	})
}
