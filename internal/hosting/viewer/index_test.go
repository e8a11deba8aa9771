package viewer_test

import (
	"fmt"
	"html"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/static"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

var link = regexp.MustCompile(`(?:href|src)="([^"#]+)`)

// crawl fetches all that the viewer's own pages link to, and returns the addresses, one a line.
func crawl(t *testing.T, start string, fetch func(address string) string) string {
	seen := map[string]bool{start: true}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		body := fetch(queue[0])
		if !strings.HasPrefix(strings.ToLower(body), "<!doctype html>") || strings.Contains(queue[0], "/r/") {
			continue
		}
		if strings.Contains(body, "<script") && !strings.Contains(queue[0], "/view/") {
			t.Errorf("%s has a script", queue[0])
		}
		from, _ := url.Parse(queue[0])
		for _, match := range link.FindAllStringSubmatch(body, -1) {
			to, err := from.Parse(html.UnescapeString(match[1]))
			must(t, err)
			if to.Scheme != "data" && !seen[to.String()] {
				seen[to.String()], queue = true, append(queue, to.String())
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(seen)), "\n")
}

// mixedRecords has two products, a failure, an export and a record that was edited.
func mixedRecords(t *testing.T) *maker {
	m := newMaker(t)
	m.build("w1", release{number: 1, evidence: withAudit})
	m.build("g#2 %", release{product: "gadget", number: 2})
	m.zip(m.build("w3", release{number: 3, failing: true}))
	write(t, filepath.Join(m.build("edited", release{number: 4}), "data", "evidence", "status.json"), `{"ok": true} `)
	write(t, filepath.Join(m.dir, "lost+found", "file"), "no record")
	return m
}

func TestLookUp(t *testing.T) {
	t.Parallel()
	h := mixedRecords(t).serve(viewer.Options{})
	one := release{number: 1}
	for query, want := range map[string]string{
		"":                       "w3:published g#2 %:published w1:published edited:not_authentic",
		"?digest=" + one.image(): "w1:published",
		"?digest=" + strings.ToUpper(one.image()[7:]): "w1:published",
		"?digest=example.test/widget@" + one.image():  "w1:published",
		"?q=example.test/widget:1@" + one.image():     "w1:published",
		"?digest=" + release{number: 4}.image():       "",
		"?commit=" + one.commit()[:7]:                 "w1:published",
		"?q=" + one.commit():                          "w1:published",
		"?q=1.3":                                      "w3:published",
		"?product=widget&result=passed":               "w1:published",
		"?state=not_authentic":                        "edited:not_authentic",
		"?signer=nobody":                              "",
		"?per_page=3&page=2":                          "edited:not_authentic",
	} {
		// The edited record is the newest widget.
		doubted := !strings.Contains(query, "digest=") && !strings.Contains(query, "commit=") || want == ""
		if got := h.list(query); got.String() != want || got.Complete == doubted {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
	}
	if first := h.list("?per_page=3"); first.Total != 4 || first.Next != "/api/records?page=2&per_page=3" || first.Records[0].Previous != "w1" {
		t.Errorf("%#v", first)
	}
	for _, query := range []string{"digest=", "digest=abc", "digets=abc", "commit=main", "result=ok", "page=0", "q=a&q=b", "digest=%zz", "per_page=5000"} {
		wantText(t, h.want(400, "/api/records?"+query).body, `"fix"`)
	}
	found := h.want(200, "/?q="+one.image()).body
	if !strings.Contains(found, `href="/view/w1/"`) || strings.Contains(found, `href="/view/w3/"`) {
		t.Error("the page does not find the image")
	}
	wantText(t, h.want(200, "/").body, "data/evidence/status.json", "not authentic")
	wantText(t, h.want(200, "/records/w1").body, "What was established", "--allow-withheld")
	if h.want(200, "/diff?r=w3&r=w1").body != h.want(200, "/diff?old=w1&new=w3").body {
		t.Error("ticked records are not compared in order of time")
	}
	h.want(400, "/api/diff?r=w1")
	for _, path := range []string{"/r/edited/", "/exports/edited.zip", "/diff?old=w1&new=edited"} {
		h.want(409, path)
	}
	crawl(t, "/", func(address string) string { return h.want(200, address).body })
}

func TestOthersTextStaysText(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("one", release{campaign: "title: '<script>\"\u202e'\n"})
	h := m.serve(viewer.Options{})
	for _, path := range []string{"/", "/records/one", "/?q=%22%3E%3Cscript%3E", "/api/records?%3Cscript%3E=1"} {
		if body := h.get(path).body; strings.Contains(body, "<script") || !strings.HasPrefix(path, "/api") && strings.Contains(body, "\u202e") {
			t.Errorf("%s: %s", path, body)
		}
	}
}

func TestTheListFollowsTheDisk(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	h := m.serve(viewer.Options{})
	wantText(t, h.want(200, "/").body, "no records here yet")
	record := m.build("one", release{})
	h.want(200, "/r/one/")

	if os.Symlink("one", filepath.Join(m.dir, "latest")) == nil {
		h.want(200, "/r/latest/")
		must(t, os.Remove(filepath.Join(m.dir, "latest")))
	}
	staging, err := atomicfs.NewDir(filepath.Join(m.dir, "next"), 0o700)
	must(t, err)
	defer staging.Discard()
	must(t, os.CopyFS(staging.Path(), os.DirFS(record)))

	m.build("one", release{failing: true})
	if got := h.list(""); got.Total != 1 || got.Records[0].Result != "failed" {
		t.Errorf("after it was replaced: %#v", got)
	}
	status := filepath.Join(record, "data", "evidence", "status.json")
	original := read(t, status)
	write(t, status, `{"ok": true}`)
	eventually(t, "an edit shows with no request for the file", func() bool { return h.list("").String() == "one:not_authentic" })
	write(t, status, original)
	eventually(t, "the fixed record is served", func() bool { return h.get("/r/one/").status == 200 })

	must(t, os.RemoveAll(record))
	if got := h.list(""); got.Total != 0 {
		t.Errorf("after it was removed: %s", got)
	}
	h.want(404, "/r/one/")
}

func TestOfRecordsBuiltAtOneTimeTheWorstIsFirst(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("a", release{})
	m.build("b", release{failing: true})
	m.build("c", release{})
	if got := m.serve(viewer.Options{}).list("").Records[0]; got.Result != "failed" {
		t.Errorf("a lookup gives %#v first", got)
	}
}

func TestRecordWithoutItsManifestsIsListed(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	record := m.build("one", release{})
	must(t, os.Remove(filepath.Join(record, "manifest-sha256.txt")))
	must(t, os.Remove(filepath.Join(record, "tagmanifest-sha256.txt")))
	if got := m.serve(viewer.Options{}).list("").String(); got != "one:not_authentic" {
		t.Errorf("listed: %q", got)
	}
}

func TestMoreRecordsThanStayOpenOrFitOnAPage(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	const count = 230
	first := m.build("r000", release{})
	must(t, parallel.Each(t.Context(), count-1, func(i int) error {
		_, err := site.Build(t.Context(), first, filepath.Join(m.dir, fmt.Sprintf("r%03d", i+1)), site.BuildOptions{Signer: m.signer, At: time.Unix(int64(i), 0)})
		return err
	}))
	h := m.serve(viewer.Options{})
	for i := range count {
		h.want(200, fmt.Sprintf("/r/r%03d/", i))
	}
	h.want(200, "/r/r000/REPORT.md")
	var pages string
	for page := 1; page <= 3; page++ {
		pages += h.want(200, fmt.Sprint("/?page=", page)).body
	}
	if n := strings.Count(pages, `name="r"`); n != count {
		t.Errorf("three pages list %d records", n)
	}
	m.build("gadget", release{product: "gadget"})
	h.want(200, "/r/gadget/")
	wantText(t, h.want(200, "/").body, `href="/view/gadget/"`, "all 230 records")
}

// asAnotherGenerator rewrites a record as if another version had written it, and returns its new digest.
func asAnotherGenerator(t *testing.T, record string, edits ...string) string {
	edits = append(edits, verify.Generator(), "dossier 0.0.1")
	write(t, filepath.Join(record, "record.json"), strings.NewReplacer(edits...).Replace(read(t, record, "record.json")))
	entries, err := bag.Parse([]byte(read(t, record, bag.TagManifestName)))
	must(t, err)
	for i, entry := range entries {
		entries[i].Digest = bag.Digest([]byte(read(t, record, entry.Path)))
	}
	write(t, filepath.Join(record, bag.TagManifestName), string(bag.Format(entries)))
	must(t, os.RemoveAll(filepath.Join(record, "signatures")))
	return bag.Digest(bag.Format(entries))
}

func TestAnotherGeneratorsRecordShowsTheWorseResult(t *testing.T) {
	t.Parallel()
	for _, failing := range []bool{true, false} {
		m := newMaker(t)
		digest := asAnotherGenerator(t, m.build("old", release{failing: failing}),
			`"result": "failed"`, `"result": "passed"`, `"established": false`, `"established": true`,
			`"result": "passed"`, `"result": "failed"`, `"established": true`, `"established": false`,
			`"restricted": []`, `"restricted": ["data/evidence/status.json"]`)
		h := m.serve(viewer.Options{Source: records.Origin{Policy: verify.Policy{Records: []string{digest}}}})
		if got := h.list("").Records[0]; got.Result != "failed" || got.Rendered {
			t.Errorf("%+v", got)
		}
		wantText(t, h.want(200, "/").body, "made with another dossier")
		wantText(t, h.want(200, "/r/old/").body, "no pages to show") // they would quote a file that the record restricts
		h.want(403, "/r/old/data/evidence/status.json")
		h.want(409, "/exports/old.zip")
		if strings.Contains(h.want(200, "/api/diff?old=old&new=old").body, `"result": "passed"`) {
			t.Error("the diff shows the better result")
		}
	}
}

func TestAnotherGeneratorsPagesAreRenderedHere(t *testing.T) {
	t.Parallel()
	m, out := newMaker(t), filepath.Join(t.TempDir(), "public")
	record := m.build("old", release{failing: true})
	for _, name := range []string{"index.html", "REPORT.md", "VERIFY.md"} {
		write(t, filepath.Join(record, name), "forty live gates")
	}
	digest := asAnotherGenerator(t, record, `"result": "failed"`, `"result": "passed"`, `"established": false`, `"established": true`)
	source := records.Origin{Location: m.dir, Policy: verify.Policy{Records: []string{digest}}}
	h := m.serve(viewer.Options{Source: source})
	_, err := static.Write(t.Context(), source, out, static.Options{})
	must(t, err)
	for _, name := range []string{"index.html", "REPORT.md", "VERIFY.md"} {
		if page := h.want(200, "/r/old/"+name).body; strings.Contains(page, "forty") || page != read(t, out, "r", "old", name) {
			t.Errorf("%s is the signer's, or differs in the static index", name)
		}
	}
	wantText(t, h.want(200, "/r/old/").body, "recorded as passed and is judged as failed")
	wantText(t, unzipped(t, h.want(200, "/exports/old.zip").body), "forty")
}

func TestTimeAloneChangesTheAnswer(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	built := m.open(m.build("one", release{claim: "valid_until: 2025-02-01"})).Report.Built
	h := m.serve(viewer.Options{})
	wantText(t, h.want(200, "/").body, "lapsed")
	wantText(t, h.want(200, "/records/one").body, "Passed, now lapsed")

	m.policy.MaxAge = time.Since(built) + time.Second
	ageing := m.serve(viewer.Options{})
	eventually(t, "a record grows too old", func() bool { return ageing.list("").String() == "one:not_authentic" })
}

func TestStaticIndex(t *testing.T) {
	t.Parallel()
	m, out := mixedRecords(t), filepath.Join(t.TempDir(), "site", "public")
	source := records.Origin{Location: m.dir, Policy: m.policy}
	index, err := static.Write(t.Context(), source, out, static.Options{})
	if err != nil || index.Records != 3 || len(index.Refused) != 1 {
		t.Fatalf("%+v, %v", index, err)
	}
	visited := crawl(t, "/any/where/index.html", func(address string) string {
		path, _ := url.PathUnescape(strings.TrimPrefix(address, "/any/where/"))
		return read(t, out, path)
	})
	wantText(t, visited, "changes/w3.html", "view/w3.html", "records/edited.html", "r/g%232%20%25/index.html", "lists/all-failed-1.html")
	m.open(filepath.Join(out, "r", "w3"))
	audit := filepath.Join(out, "r", "w1", "data", "evidence", "audit.json")
	for _, absent := range []string{audit, filepath.Join(out, "r", "edited")} {
		if _, err := os.Stat(absent); err == nil {
			t.Errorf("%s was copied", absent)
		}
	}
	if strings.Contains(unzipped(t, read(t, out, "exports", "w1.zip")), "Contoso") {
		t.Error("the export holds the restricted file")
	}

	if _, err := static.Write(t.Context(), source, out, static.Options{}); err == nil {
		t.Error("an index was replaced unasked")
	}
	_, err = static.Write(t.Context(), source, out, static.Options{Force: true, Restricted: true})
	must(t, err)
	wantText(t, read(t, audit), confidential)
	write(t, filepath.Join(out, "CNAME"), "someone's own file")
	targets := []string{out, m.dir, filepath.Join(m.dir, "w1", "public")}
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(filepath.Join(m.dir, "w1", "pages"), link) == nil {
		targets = append(targets, filepath.Join(link, "public"))
	}
	for _, target := range targets {
		if _, err := static.Write(t.Context(), source, target, static.Options{Force: true}); err == nil {
			t.Errorf("%s was written", target)
		}
	}
}
