package viewer_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/hosting/intake"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/static"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/registry/registrytest"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/site/trust"
)

// admits is the manual's deploy gate.
func (l list) admits() bool {
	return l.Complete && len(l.Records) > 0 && l.Records[0].State == "published" && l.Records[0].Result == "passed" && l.Records[0].Lapsed == nil
}

func (m *maker) withdraw(record, path string) *verify.Notice {
	m.t.Helper()
	notice, err := m.open(record).Withdraw(m.t.Context(), m.signer, "It was wrong.", nil)
	must(m.t, err)
	write(m.t, path, string(notice))
	notices, err := verify.ReadNotices(path)
	must(m.t, err)
	return notices[0]
}

func TestAnOlderPassNeverStandsIn(t *testing.T) {
	t.Parallel()
	correction := release{number: 1, hours: 5, failing: true, evidence: withAudit}
	spoil := func(name, content string) func(*maker, string) {
		return func(m *maker, record string) { write(m.t, filepath.Join(record, name), content) }
	}
	for name, c := range map[string]struct {
		harm      func(m *maker, record string)
		elsewhere bool // it may be of any version
	}{
		"an added file":      {harm: spoil(".DS_Store", "x")},
		"ruined record.json": {spoil("record.json", "{"), true},
		"a false date": {harm: func(m *maker, record string) {
			spoil("record.json", strings.ReplaceAll(read(m.t, record, "record.json"), "2025-", "2020-"))(m, record)
		}},
		"a ruined signature": {harm: func(m *maker, record string) {
			must(m.t, os.RemoveAll(filepath.Join(record, "signatures")))
			spoil("signatures/a.sigstore.json", "{")(m, record)
		}},
		"withheld files": {harm: func(m *maker, record string) {
			must(m.t, os.Remove(filepath.Join(record, "data", "evidence", "audit.json")))
		}},
		"a cut export": {func(m *maker, record string) { must(m.t, os.Truncate(m.zip(record), 2000)) }, true},
		"a cut notice": {func(m *maker, record string) {
			must(m.t, os.RemoveAll(record))
			write(m.t, record+".notice.json", "{")
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMaker(t)
			m.build("old", release{number: 1})
			m.build("other", release{number: 9})
			c.harm(m, m.build("new", correction))
			h := m.serve(viewer.Options{})
			for _, query := range []string{"?digest=" + correction.image(), "?product=widget&version=v1.1", "?commit=" + correction.commit() + "&result=passed", ""} {
				if got := h.list(query); got.admits() {
					t.Errorf("%q admits %s", query, got)
				}
			}
			if got := h.list("?version=1.9"); got.admits() == c.elsewhere {
				t.Errorf("another release: %#v", got)
			}
		})
	}
}

func TestWhatIsNoNews(t *testing.T) {
	t.Parallel()
	m, stranger := newMaker(t), newMaker(t)
	stranger.dir = m.dir
	write(t, filepath.Join(m.build("older", release{number: 1, failing: true}), ".DS_Store"), "x")
	good := m.build("good", release{number: 1, hours: 1})
	must(t, os.CopyFS(good+"-damaged", os.DirFS(good)))
	write(t, filepath.Join(good+"-damaged", "record.json"), "{")
	must(t, os.CopyFS(good+"-copy", os.DirFS(good)))
	m.zip(good + "-copy")
	stranger.build("strangers", release{number: 1, hours: 2, failing: true})
	stranger.withdraw(stranger.build(".hidden", release{number: 1}), filepath.Join(m.dir, "strangers.notice.json"))
	var photos bytes.Buffer
	archive := zip.NewWriter(&photos)
	for _, name := range []string{"a/1.jpg", "b/1.jpg"} {
		_, err := archive.Create(name)
		must(t, err)
	}
	must(t, archive.Close())
	write(t, filepath.Join(m.dir, "photos.zip"), photos.String())
	h := m.serve(viewer.Options{})
	if got := h.list("?product=widget"); !got.admits() || got.String() != "good:published" {
		t.Errorf("%#v", got)
	}
	h.want(200, "/r/good-copy/")
}

func TestWithdrawal(t *testing.T) {
	t.Parallel()
	for name, location := range map[string]func(*maker) string{
		"folder":   func(m *maker) string { return m.t.TempDir() },
		"registry": func(m *maker) string { return "oci://" + registrytest.NewMock(m.t, false).Host + "/records" },
	} {
		t.Run(name, func(t *testing.T) {
			m, stranger := newMaker(t), newMaker(t)
			source := records.Origin{Location: location(m), Policy: m.policy}
			h, _, options := m.withIntake(viewer.Options{Source: source})
			for _, record := range []string{m.build("old", release{number: 1}), m.build("new", release{number: 1, hours: 1, evidence: withAudit})} {
				_, err := intake.Publish(t.Context(), m.open(record), h.url, options)
				must(t, err)
			}
			forged := stranger.withdraw(stranger.build("new", release{number: 1, evidence: withAudit}), filepath.Join(m.dir, "forged.notice.json"))
			if _, err := intake.PublishNotice(t.Context(), forged, h.url, options); !errors.Is(err, intake.ErrNotAuthentic) || !h.list("").admits() {
				t.Errorf("a stranger's notice: %v", err)
			}
			notice := m.withdraw(filepath.Join(m.dir, "new"), filepath.Join(m.dir, "new.notice.json"))
			for _, added := range []bool{true, false} {
				published, err := intake.PublishNotice(t.Context(), notice, h.url, options)
				must(t, err)
				if got := h.list(""); published.Added != added || got.Total != 2 || got.Records[0].State != "withdrawn" || h.want(200, "/notices/"+published.Name).body != string(notice.Encoded) {
					t.Errorf("%+v: %s", published, got)
				}
			}
			wantText(t, h.want(200, "/records/"+h.list("").Records[0].Name).body, "It was wrong.")
			out := filepath.Join(t.TempDir(), "public")
			_, err := static.Write(t.Context(), source, out, static.Options{})
			must(t, err)
			wantText(t, read(t, out, "api", "records.json"), `"withdrawn"`, `"../notices/notice-`)
		})
	}
}

func TestAHotfixFollowsItsOwnLine(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	releases := [][2]string{{"1.4.0", "1.3.9"}, {"2.0.0-rc.1", "1.10.0"}, {"2.0.0", "2.0.0-rc.1"}, {"1.4.1", "1.4.0"}, {"1.10.0", "1.4.1"}, {"1.3.9", ""}, {"nightly", "1.3.9"}}
	for n, r := range releases {
		m.build(r[0], release{number: n, version: r[0]})
	}
	for _, got := range m.serve(viewer.Options{}).list("").Records {
		if !slices.Contains(releases, [2]string{got.Name, got.Previous}) {
			t.Errorf("%s follows %q", got.Name, got.Previous)
		}
	}
}

func TestAChangedTrustFileIsPickedUp(t *testing.T) {
	t.Parallel()
	m, path := newMaker(t), filepath.Join(t.TempDir(), "trust.yaml")
	m.build("one", release{})
	signers := fmt.Sprintf("signers: [{name: Release, key: %q}]\n", m.pem)
	write(t, path, signers)
	file, err := trust.Load(path)
	must(t, err)
	h := m.serve(viewer.Options{Source: records.Origin{Policy: verify.Policy{Trust: []*trust.File{file}}}})
	eventually(t, "it is admitted", func() bool { return h.list("").admits() })
	write(t, path, signers+"revoked: [")
	eventually(t, "a broken trust file admits nothing", func() bool { return !h.list("").Complete })
	write(t, path, signers+fmt.Sprintf("revoked: [{key: %q}]\n", m.pem))
	eventually(t, "the key is revoked", func() bool { return h.list("").String() == "one:not_authentic" })
	h.want(409, "/r/one/")
}
