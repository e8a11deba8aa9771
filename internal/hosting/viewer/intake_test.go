package viewer_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/hosting/access"
	"github.com/dossier/dossier/internal/hosting/intake"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/report"
)

const secret = "0123456789abcdef0123456789abcdef"

// withIntake starts a viewer that takes widgets, over an empty folder unless o names a source.
func (m *maker) withIntake(o viewer.Options) (h host, store string, sending intake.PublishOptions) {
	path := filepath.Join(m.t.TempDir(), "secret")
	write(m.t, path, secret+"\n")
	if o.Intake = []string{"widget=file:" + path}; o.Source.Location == "" {
		o.Source.Location = m.t.TempDir()
	}
	return m.serve(o), o.Source.Location, intake.PublishOptions{Secret: "file:" + path}
}

func (h host) upload(u intake.Upload, secret, body string) answer {
	signed := http.Header{}
	u.Sign(signed, []byte(secret))
	var headers []string
	for name := range signed {
		headers = append(headers, name, signed.Get(name))
	}
	return h.do(http.MethodPost, "/api/intake/"+u.Product, struct{ *strings.Reader }{strings.NewReader(body)}, headers...)
}

func uploadOf(product, body string) intake.Upload {
	return intake.Upload{Time: time.Now(), Product: product, Digest: bag.Digest([]byte(body))}
}

// contents describes a folder so that any change to it shows.
func contents(t *testing.T, dir string) (description string) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		description += fmt.Sprintln(entry.Name(), info.Size(), info.ModTime())
	}
	return description
}

func TestIntakeRefusals(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	widget, gadget := read(t, m.zip(m.build("w", release{}))), read(t, m.zip(m.build("g", release{product: "gadget"})))
	stranger := newMaker(t)
	strangers := read(t, stranger.zip(stranger.build("w", release{})))
	h, store, _ := m.withIntake(viewer.Options{Source: records.Origin{MaxSize: 200_000}})
	stale, large := uploadOf("widget", widget), strings.Repeat("x", 200_001)
	stale.Time = stale.Time.Add(-125 * time.Second)
	for name, c := range map[string]struct {
		got    answer
		status int
	}{
		"no intake":         {m.serve(viewer.Options{}).upload(uploadOf("widget", widget), secret, widget), 404},
		"unsigned":          {h.do(http.MethodPost, "/api/intake/widget", strings.NewReader(widget)), 401},
		"another secret":    {h.upload(uploadOf("widget", widget), secret+"!", widget), 401},
		"stale":             {h.upload(stale, secret, widget), 401},
		"another body":      {h.upload(uploadOf("widget", "other"), secret, widget), 401},
		"out of scope":      {h.upload(uploadOf("gadget", gadget), secret, gadget), 403},
		"under a false one": {h.upload(uploadOf("widget", gadget), secret, gadget), 403},
		"too large":         {h.upload(uploadOf("widget", large), secret, large), 413},
		"another signer":    {h.upload(uploadOf("widget", strangers), secret, strangers), 422},
		"cut short":         {h.upload(uploadOf("widget", widget[:999]), secret, widget[:999]), 422},
		"no archive":        {h.upload(uploadOf("widget", "text"), secret, "text"), 422},
		"empty":             {h.upload(uploadOf("widget", ""), secret, ""), 422},
	} {
		if c.got.status != c.status || !strings.Contains(c.got.body, `"fix"`) || strings.Contains(c.got.body, store) {
			t.Errorf("%s: %d %s (%v)", name, c.got.status, c.got.body, c.got.err)
		}
	}
	if left := contents(t, store); left != "" {
		t.Errorf("refusals left %s", left)
	}
}

func TestReplayChangesNothing(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	export := read(t, m.zip(m.build("w", release{})))
	h, store, _ := m.withIntake(viewer.Options{})
	upload := uploadOf("widget", export)
	var created, repeated atomic.Int32
	var senders sync.WaitGroup
	for range 6 {
		senders.Go(func() {
			switch h.upload(upload, secret, export).status {
			case 201:
				created.Add(1)
			case 200:
				repeated.Add(1)
			}
		})
	}
	senders.Wait()
	eventually(t, "the uploads are cleared away", func() bool { return !strings.Contains(contents(t, store), ".dossier") })
	before := contents(t, store)
	if got := h.upload(upload, secret, export); created.Load() != 1 || repeated.Load() != 5 || got.status != 200 || contents(t, store) != before || h.list("").Total != 1 {
		t.Errorf("%d created, %d repeated, then %d; the folder holds %s", created.Load(), repeated.Load(), got.status, contents(t, store))
	}

	stored := filepath.Join(store, h.list("").Records[0].Name+".zip")
	write(t, stored, "something else")
	h.list("")
	if got := h.upload(upload, secret, export); got.status != 409 || read(t, stored) != "something else" {
		t.Errorf("over another file: %d %s", got.status, got.body)
	}
}

func TestUploadWaitsForItsReviews(t *testing.T) {
	t.Parallel()
	m, reviewer := newMaker(t), newMaker(t)
	h, _, sending := m.withIntake(viewer.Options{BasePath: "/qa", Access: access.Config{Restricted: []string{"*"}}})
	h.url += "/qa"
	r := release{campaign: fmt.Sprintf("review: {required: 1, reviewers: {qa: %q}}\n", reviewer.pem)}
	draft := m.open(m.build("draft", r))
	first, err := intake.Publish(t.Context(), draft, h.url, sending)
	if err != nil || !first.Added || first.State != "review_ready" || first.Result != report.Blocked || first.URL != h.url+"/r/"+first.Name+"/" {
		t.Fatalf("%+v, %v", first, err)
	}
	wantText(t, h.want(200, "/").body, "review ready")

	received := filepath.Join(t.TempDir(), "draft.zip")
	write(t, received, h.want(200, "/exports/"+first.Name+".zip").body)
	review, err := m.open(received).Review(t.Context(), reviewer.signer, record.Decision{Decision: "accept", Time: draft.Report.Built})
	must(t, err)
	r.reviews = []string{filepath.Join(t.TempDir(), "qa.sigstore.json")}
	write(t, r.reviews[0], string(review.Bundle))
	second, err := intake.Publish(t.Context(), m.open(m.build("final", r)), h.url+"/", sending)
	if err != nil || second.State != "published" || second.Result != report.Passed {
		t.Fatalf("%+v, %v", second, err)
	}
	if got, want := h.list("").String(), second.Name+":published "+first.Name+":superseded"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
	h.want(200, "/r/"+first.Name+"/")
}

func TestPublishSaysWhatWentWrong(t *testing.T) {
	t.Parallel()
	m, stranger := newMaker(t), newMaker(t)
	record := m.open(m.build("one", release{}))
	h, _, sending := m.withIntake(viewer.Options{Access: access.Config{Htpasswd: htpasswd(t, "reader")}})
	if _, err := intake.Publish(t.Context(), stranger.open(stranger.build("one", release{})), h.url, sending); !errors.Is(err, intake.ErrNotAuthentic) {
		t.Errorf("a stranger's record: %v", err)
	}
	loginPage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Sign in</h1>") }))
	defer loginPage.Close()
	for address, fix := range map[string]string{loginPage.URL: "without a login", "records": "https://", m.serve(viewer.Options{}).url: "--intake"} {
		if _, err := intake.Publish(t.Context(), record, address, sending); !strings.Contains(problem.FixOf(err), fix) {
			t.Errorf("%s: %v; %s", address, err, problem.FixOf(err))
		}
	}
	if _, err := intake.Publish(t.Context(), record, h.url, sending); err != nil {
		t.Errorf("the intake wants a reader's password: %v", err)
	}
}
