package viewer_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/viewer"
)

const largePath = "data/evidence/large.log"

func largeLog() string {
	var log strings.Builder
	for random := rand.New(rand.NewPCG(1, 2)); log.Len() < 5<<20; {
		fmt.Fprintf(&log, "step %d took %d ms\n", random.Int64(), random.IntN(1000))
	}
	return log.String()
}

func gunzip(body string) (string, error) {
	r, err := gzip.NewReader(strings.NewReader(body))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestEveryFileIsServedAsSigned(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	evidence := map[string]string{"a b#1?%41+é.log": "odd name\n", "empty.log": "", "large.log": largeLog()}
	folder := m.build("fol der#1%", release{evidence: evidence})
	must(t, os.CopyFS(filepath.Join(m.dir, "packed"), os.DirFS(folder)))
	m.zip(filepath.Join(m.dir, "packed"))
	h := m.serve(viewer.Options{})
	for _, name := range []string{"fol der#1%", "packed", "packed.zip"} {
		for _, file := range m.open(folder).Files {
			address, want := (&url.URL{Path: "/r/" + name + "/" + file.Path}).EscapedPath(), read(t, folder, file.Path)
			got := h.want(200, address)
			if got.body != want || got.header.Get("X-Content-Type-Options") != "nosniff" || !strings.HasPrefix(got.header.Get("Content-Security-Policy"), "default-src 'none'") {
				t.Fatalf("%s: other bytes, or headers %v", address, got.header)
			}
			h.want(304, address, "If-None-Match", `"other", `+got.header.Get("Etag"))
			if head := h.do(http.MethodHead, address, nil); head.header.Get("Content-Length") != fmt.Sprint(len(want)) {
				t.Errorf("HEAD %s: %v", address, head.header)
			}
			if len(want) < 4096 {
				continue
			}
			from := len(want) - 3000
			if part := h.want(206, address, "Range", fmt.Sprintf("bytes=%d-%d", from, from+99), "Accept-Encoding", "gzip"); part.body != want[from:from+100] {
				t.Errorf("%s: the range holds other bytes", address)
			}
			h.want(416, address, "Range", fmt.Sprintf("bytes=%d-", len(want)))
			packed := h.want(200, address, "Accept-Encoding", "br, gzip;q=0.5")
			if text, err := gunzip(packed.body); err != nil || text != want || packed.header.Get("Etag") == got.header.Get("Etag") {
				t.Errorf("%s: compressed: %v, %v", address, err, packed.header)
			}
			if h.want(200, address, "Accept-Encoding", "gzip;q=0", "Range", "bytes=0-1,5-6").body != want {
				t.Errorf("%s: not sent whole and plain", address)
			}
		}
	}
}

func TestEvidenceCannotRun(t *testing.T) {
	t.Parallel()
	const script, text = "<script>document.title = 'ran'</script>", "text/plain; charset=utf-8"
	cases := map[string][2]string{
		"page.html":        {"<html>" + script, text},
		"pages/index.html": {"<html>" + script, text},
		"chart.svg":        {"<svg xmlns='http://www.w3.org/2000/svg'>" + script + "</svg>", text},
		"code.js":          {"document.title = 'ran'", text},
		"fake.png":         {"<html>" + script, text},
		"colour.log":       {"BM \x1b[31mred\x1b[0m\n", text},
		"wide.log":         {"\xff\xfeo\x00k\x00", "text/plain; charset=utf-16le"},
		"shot.bin":         {"\x89PNG\r\n\x1a\n" + script, "application/octet-stream"},
		"paper.pdf":        {"%PDF-1.7\n", "application/octet-stream"},
		"core":             {"\x7fELF\x02\x01\x00", "application/octet-stream"},
	}
	evidence := map[string]string{}
	for name, c := range cases {
		evidence[name] = c[0]
	}
	m := newMaker(t)
	m.build("one", release{evidence: evidence})
	h := m.serve(viewer.Options{})
	for name, c := range cases {
		header := h.want(200, "/r/one/data/evidence/"+name).header
		if header.Get("Content-Type") != c[1] || !strings.HasSuffix(header.Get("Content-Security-Policy"), "sandbox") ||
			(c[1] == "application/octet-stream") != strings.HasPrefix(header.Get("Content-Disposition"), "attachment") {
			t.Errorf("%s: %v", name, header)
		}
	}
	policy := h.want(200, "/r/one/").header.Get("Content-Security-Policy")
	if wantText(t, policy, "script-src 'self'", "frame-ancestors 'self'"); strings.Contains(policy, "unsafe") {
		t.Error(policy)
	}
}

// meddler changes a file once the first bytes of a response are on their way.
type meddler struct {
	*httptest.ResponseRecorder
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	if m.meddle != nil {
		m.meddle()
		m.meddle = nil
	}
	return m.ResponseRecorder.Write(p)
}

func overwrite(t *testing.T, path string, share float64) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	info, err := file.Stat()
	must(t, err)
	_, err = file.WriteAt([]byte("TAMPERED"), int64(float64(info.Size())*share))
	must(t, err)
	must(t, file.Close())
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func TestFileChangedDuringTheRequest(t *testing.T) {
	t.Parallel()
	log := largeLog()
	for _, c := range []struct {
		name, path, header, value string
		packed                    bool
	}{
		{name: "whole", path: "/r/one/" + largePath},
		{name: "range", path: "/r/one/" + largePath, header: "Range", value: "bytes=1000-"},
		{name: "compressed", path: "/r/one/" + largePath, header: "Accept-Encoding", value: "gzip"},
		{name: "in an export", path: "/r/one/" + largePath, packed: true},
		{name: "export", path: "/exports/one.zip"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMaker(t)
			record := m.build("one", release{evidence: map[string]string{"large.log": log}})
			target := filepath.Join(record, largePath)
			if c.packed {
				target = m.zip(record)
			}
			v, err := viewer.New(viewer.Options{Source: records.Origin{Location: m.dir, Policy: m.policy}})
			must(t, err)
			defer v.Close()
			request := func(meddle func()) (w *meddler, aborted bool) {
				defer func() { aborted = recover() == http.ErrAbortHandler }() //nolint:errorlint // it is panicked with as it is
				req := httptest.NewRequest(http.MethodGet, "http://localhost"+c.path, nil)
				req.RemoteAddr, req.Header[c.header] = "127.0.0.1:1", []string{c.value}
				w = &meddler{httptest.NewRecorder(), meddle}
				v.ServeHTTP(w, req)
				return w, false
			}
			signed, _ := request(nil)
			got, aborted := request(func() { overwrite(t, target, 0.8) })
			if !aborted || got.Body.Len() == 0 || got.Body.Len() >= signed.Body.Len() || !strings.HasPrefix(signed.Body.String(), got.Body.String()) {
				t.Errorf("aborted: %t, after %d of %d bytes, or with other bytes", aborted, got.Body.Len(), signed.Body.Len())
			}
			if after, _ := request(nil); after.Code != http.StatusConflict {
				t.Errorf("the next request gave %d", after.Code)
			}
		})
	}
}

func TestSmallFileChangedAfterVerification(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	record := m.build("one", release{})
	h := m.serve(viewer.Options{})
	h.want(200, "/r/one/")
	write(t, filepath.Join(record, "pages", "added.html"), "added")
	if got := h.get("/r/one/pages/added.html"); got.status < 400 {
		t.Errorf("an added file gave %d", got.status)
	}
	overwrite(t, filepath.Join(record, "REPORT.md"), 0.5)
	h.want(409, "/r/one/REPORT.md")
	h.want(409, "/r/one/")
}

func TestNothingOutsideARecordIsServed(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	record := m.build("one", release{})
	m.build("two", release{})
	m.build(".hidden", release{})
	write(t, filepath.Join(m.dir, "notes.txt"), "private")
	h := m.serve(viewer.Options{})
	for _, path := range []string{"/r/one/../notes.txt", "/r/one/%2e%2e/notes.txt", "/r/one%2f..%2ftwo/", "/r/../", "/r/./", "/r//", "/r/notes.txt/", "/r/.hidden/", "/r/one/data/", "/r/one/%00", "/records/..", "/exports/notes.txt"} {
		h.want(404, path)
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		if got := h.do(method, "/r/one/REPORT.md", nil); got.status != 405 {
			t.Errorf("%s gave %d", method, got.status)
		}
	}
	single := m.serve(viewer.Options{Source: records.Origin{Location: record}})
	single.want(200, "/r/one/")
	single.want(404, "/r/two/")
}
