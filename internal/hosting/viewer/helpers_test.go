package viewer_test

import (
	"cmp"
	"crypto"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/site/keys"
)

const confidential = "the tenant is Contoso-7431"

const campaignText = `dossier: 1
name: %s
identity: {source.commit: git, artifact.image_id: digest, artifact.version: text}
gates:
  - id: smoke
    files:
      status: {path: status.json, format: json}
      audit: {path: audit.json, format: json, restricted: true, optional: true}
    checks:
      - {id: ok, expr: status.ok}
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

// maker signs records with a key of its own.
type maker struct {
	t      testing.TB
	dir    string // where its records go
	signer dsse.Signer
	policy verify.Policy
	pem    string
}

func newMaker(t testing.TB) *maker {
	name := filepath.Join(t.TempDir(), "signer")
	public, err := keys.Generate(name, nil)
	must(t, err)
	signer, err := keys.Load(t.Context(), name+".key", nil)
	must(t, err)
	return &maker{t, t.TempDir(), signer, verify.Policy{Keys: []crypto.PublicKey{public}}, read(t, name+".pub")}
}

// release describes an illustrative record. Its number gives its version, time, commit and image.
type release struct {
	product  string
	number   int
	hours    int    // after the time that its number gives
	version  string // in place of the one that its number gives
	failing  bool
	evidence map[string]string
	campaign string // more lines
	claim    string
	reviews  []string
}

func (r release) commit() string { return strings.Repeat(fmt.Sprintf("c%03x", r.number), 10) }
func (r release) image() string {
	return "sha256:" + strings.Repeat(fmt.Sprintf("d%03x", r.number), 16)
}

func (m *maker) build(name string, r release) string {
	m.t.Helper()
	in, out := m.t.TempDir(), filepath.Join(m.dir, name)
	write(m.t, filepath.Join(in, "campaign.yaml"), fmt.Sprintf(campaignText, cmp.Or(r.product, "widget"))+r.campaign)
	write(m.t, filepath.Join(in, "release.yaml"), fmt.Sprintf(
		"illustrative: true\nidentity: {source.commit: %s, artifact.image_id: %q, artifact.version: %s}\nclaim: {%s}\n", r.commit(), r.image(), cmp.Or(r.version, fmt.Sprint("1.", r.number)), r.claim))
	write(m.t, filepath.Join(in, "evidence", "status.json"), fmt.Sprintf(`{"ok": %t}`, !r.failing))
	for path, content := range r.evidence {
		write(m.t, filepath.Join(in, "evidence", path), content)
	}
	at := time.Date(2025, 1, 1, r.number+r.hours, 0, 0, 0, time.UTC)
	_, err := site.Build(m.t.Context(), in, out, site.BuildOptions{Signer: m.signer, At: at, Reviews: r.reviews, Force: true})
	must(m.t, err)
	return out
}

func (m *maker) open(path string) *site.Record {
	m.t.Helper()
	record, err := site.Open(m.t.Context(), path, m.policy)
	must(m.t, err)
	m.t.Cleanup(func() { _ = record.Close() })
	return record
}

// zip turns a record's folder into an export beside it.
func (m *maker) zip(path string) string {
	m.t.Helper()
	var export strings.Builder
	must(m.t, m.open(path).Export(&export, site.ExportOptions{}))
	write(m.t, path+".zip", export.String())
	must(m.t, os.RemoveAll(path))
	return path + ".zip"
}

// host is a viewer on loopback.
type host struct {
	t   testing.TB
	url string
}

func (m *maker) serve(o viewer.Options) host {
	m.t.Helper()
	o.Source.Location = cmp.Or(o.Source.Location, m.dir)
	if o.Source.Policy.Validate() != nil {
		o.Source.Policy = m.policy
	}
	v, err := viewer.New(o)
	must(m.t, err)
	server := httptest.NewServer(v)
	m.t.Cleanup(func() {
		server.Close()
		_ = v.Close()
	})
	return host{m.t, server.URL}
}

type answer struct {
	status int
	header http.Header
	body   string
	err    error // of a body that broke off
}

var literal = &http.Transport{DisableCompression: true}

// do sends a request with headers given as name, value, name, value.
func (h host) do(method, path string, body io.Reader, headers ...string) answer {
	h.t.Helper()
	req, err := http.NewRequestWithContext(h.t.Context(), method, h.url+path, body)
	must(h.t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	response, err := literal.RoundTrip(req)
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(content), err}
}

func (h host) get(path string, headers ...string) answer {
	h.t.Helper()
	return h.do(http.MethodGet, path, nil, headers...)
}

func (h host) want(status int, path string, headers ...string) answer {
	h.t.Helper()
	a := h.get(path, headers...)
	if a.status != status || a.err != nil {
		h.t.Fatalf("%s: %d (%v), want %d: %.300s", path, a.status, a.err, status, a.body)
	}
	return a
}

type listed struct {
	Name, State, Result, Previous string
	Rendered                      bool
	Lapsed                        []string
}

type list struct {
	Records  []listed
	Total    int
	Complete bool
	Next     string
}

func (h host) list(query string) (l list) {
	h.t.Helper()
	must(h.t, json.Unmarshal([]byte(h.want(200, "/api/records"+query).body), &l))
	return l
}

// String gives name:state for each record, in order.
func (l list) String() string {
	var parts []string
	for _, r := range l.Records {
		parts = append(parts, r.Name+":"+r.State)
	}
	return strings.Join(parts, " ")
}

// eventually waits for background work. The limit only ends a test that would hang.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %.2000s", part, text)
		}
	}
}
