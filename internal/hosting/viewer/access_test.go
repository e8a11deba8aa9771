package viewer_test

import (
	"archive/zip"
	"context"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/dossier/dossier/internal/hosting/access"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
)

var withAudit = map[string]string{"audit.json": `[{"name": "` + confidential + `", "ok": false}]`}

func htpasswd(t *testing.T, users ...string) string {
	hash, err := bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost)
	must(t, err)
	path := filepath.Join(t.TempDir(), "htpasswd")
	write(t, path, strings.Join(users, ":"+string(hash)+"\n")+":"+string(hash))
	return path
}

func as(user string) []string {
	return []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":password"))}
}

func unzipped(t *testing.T, export string) string {
	archive, err := zip.NewReader(strings.NewReader(export), int64(len(export)))
	must(t, err)
	var all []byte
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		must(t, err)
		all = append(all, content...)
	}
	return string(all)
}

func TestRestrictedEvidenceGoesOnlyToThoseAllowed(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("old", release{number: 1})
	record := m.build("new", release{number: 2, evidence: withAudit, campaign: "      - {id: audited, expr: \"audit[0].name == 'nobody'\"}\n"})
	h := m.serve(viewer.Options{Access: access.Config{Htpasswd: htpasswd(t, "reader", "auditor"), Restricted: []string{"auditor"}}})
	const audit = "/r/new/data/evidence/audit.json"

	addresses := []string{"/", "/records/new", "/api/records", "/api/records/new", "/diff?old=old&new=new", "/diff?old=new&new=old", "/api/diff?old=old&new=new"}
	for _, file := range m.open(record).Files {
		addresses = append(addresses, "/r/new/"+file.Path)
	}
	wantText(t, h.want(200, audit, as("auditor")...).body, confidential) // and so it is in the cache
	for _, address := range addresses {
		h.want(401, address)
		status := 200
		if address == audit {
			status = 403
		}
		if strings.Contains(h.want(status, address, as("reader")...).body, "Contoso") {
			t.Errorf("%s quotes the restricted file", address)
		}
	}
	h.want(200, "/healthz")

	whole, public := h.want(200, "/exports/new.zip", as("auditor")...), h.want(200, "/exports/new.zip", as("reader")...)
	if !strings.Contains(unzipped(t, whole.body), confidential) || strings.Contains(unzipped(t, public.body), "Contoso") || whole.header.Get("Etag") == public.header.Get("Etag") {
		t.Error("the exports do not differ by the restricted file")
	}
	received := filepath.Join(t.TempDir(), "public.zip")
	write(t, received, public.body)
	m.policy.AllowWithheld = true
	if v, err := site.Verify(t.Context(), received, m.policy); err != nil || !v.Authentic || len(v.Withheld) != 1 {
		t.Errorf("the public export: %+v, %v", v, err)
	}

	m.serve(viewer.Options{}).want(403, audit)
	m.serve(viewer.Options{Access: access.Config{Restricted: []string{"*"}}}).want(200, audit)
	withheld := m.serve(viewer.Options{Source: records.Origin{Location: received}})
	wantText(t, withheld.want(404, "/r/public/data/evidence/audit.json").body, "withheld")
	wantText(t, withheld.want(200, "/").body, "1 file withheld")
	first := withheld.want(200, "/r/public/")
	wantText(t, first.body, "This is the signer&#39;s word", `content="default-src 'none'`)
	if strings.Contains(first.header.Get("Content-Security-Policy"), "script-src") {
		t.Error("its pages may run scripts")
	}
}

func TestBehindAReverseProxy(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("one", release{number: 1})
	m.build("two", release{number: 2})
	direct := m.serve(viewer.Options{BasePath: "qa/records/", Access: access.Config{
		ProxyHeader: "X-User", TrustedProxies: []string{"127.0.0.1"}, Hosts: []string{"records.example"},
	}})
	target, _ := url.Parse(direct.url)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = "records.example"
		r.Out.Header.Set("X-User", "reader")
	}})
	defer proxy.Close()
	h := host{t, proxy.URL}
	if to := h.want(302, "/qa/records").header.Get("Location"); to != "/qa/records/" {
		t.Errorf("sent to %s", to)
	}
	if to := h.want(302, "/qa/records/r/one").header.Get("Location"); to != "/qa/records/r/one/" {
		t.Errorf("sent to %s", to)
	}
	visited := crawl(t, "/qa/records/", func(address string) string { return h.want(200, address).body })
	wantText(t, visited, "/qa/records/diff?new=two&old=one", "/qa/records/exports/one.zip", "/qa/records/records/two")
	h.want(404, "/r/one/")
	direct.want(403, "/qa/records/")
	direct.want(200, "/healthz")
	wantText(t, direct.want(421, "/qa/records/", "X-User", "reader", "Host", "rebound.example").body, "--host rebound.example")
}

func TestServeOverTLSAndShutDown(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	log := largeLog()
	m.build("one", release{evidence: map[string]string{"large.log": log}})
	v, err := viewer.New(viewer.Options{Source: records.Origin{Location: m.dir, Policy: m.policy}})
	must(t, err)
	defer v.Close()
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if err := v.Serve(t.Context(), viewer.Listener{Address: address}); !strings.Contains(problem.FixOf(err), "--allow-anonymous") {
			t.Errorf("%s: %v", address, err)
		}
	}

	lender := httptest.NewUnstartedServer(nil) // of a certificate, and a client that trusts it
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	both := filepath.Join(t.TempDir(), "both.pem")
	write(t, both, "\ufeff"+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))+string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ready, done := make(chan string, 1), make(chan error, 1)
	go func() {
		done <- v.Serve(ctx, viewer.Listener{Address: "0", CertFile: both, KeyFile: both, Ready: func(url string) { ready <- url }})
		close(ready)
	}()
	response, err := lender.Client().Get(<-ready + "r/one/" + largePath)
	must(t, err)
	defer response.Body.Close()
	stop()
	if body, err := io.ReadAll(response.Body); err != nil || string(body) != log || response.StatusCode != http.StatusOK {
		t.Errorf("a download under way did not finish: %v", err)
	}
	must(t, <-done)
}
