package viewer_test

import (
	"path/filepath"
	"testing"

	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/static"
	"github.com/dossier/dossier/internal/hosting/viewer"
)

func TestTheVerifierIsOfferedWithItsCaveat(t *testing.T) {
	t.Parallel()
	m, dir := newMaker(t), t.TempDir()
	m.build("one", release{})
	const content, caveat = "<title>Verify a dossier record</title>", "proves nothing against this site"
	verifier, out := filepath.Join(dir, "verifier.html"), filepath.Join(dir, "public")
	source := records.Origin{Location: m.dir, Policy: m.policy}
	write(t, verifier, "a private key")
	if _, err := viewer.New(viewer.Options{Source: source, Verifier: verifier}); err == nil {
		t.Error("another file is offered")
	}
	m.serve(viewer.Options{}).want(404, "/assets/verifier.html")

	write(t, verifier, content)
	h := m.serve(viewer.Options{Verifier: verifier})
	wantText(t, h.want(200, "/records/one").body, `href="/assets/verifier.html"`, caveat)
	got := h.want(200, "/assets/verifier.html")
	wantText(t, got.body+got.header.Get("Content-Disposition"), content, "attachment")
	_, err := static.Write(t.Context(), source, out, static.Options{Verifier: verifier})
	must(t, err)
	wantText(t, read(t, out, "records", "one.html")+read(t, out, "assets", "verifier.html"), `href="../assets/verifier.html"`, caveat, content)
}
