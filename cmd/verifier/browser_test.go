package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/dossier/dossier/cmd/verifier/internal/audit"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// tab has the page open from disk in Chromium.
type tab struct{ ctx context.Context }

func openPage(t *testing.T) tab {
	t.Helper()
	page := os.Getenv("DOSSIER_VERIFIER")
	chromium, err := exec.LookPath("chromium")
	if page == "" || err != nil {
		t.Skip("needs chromium on PATH, and in DOSSIER_VERIFIER the absolute path of the page that `go run ./cmd/verifier` wrote")
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(stop)
	var fetched sync.Map
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(func(event any) {
		if request, ok := event.(*network.EventRequestWillBeSent); ok && strings.HasPrefix(request.Request.URL, "http") {
			fetched.Store(request.Request.URL, true)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		for address := range fetched.Range {
			t.Errorf("the page asked for %s", address)
		}
	})
	must(t, chromedp.Do(ctx, chromedp.Navigate("file://"+filepath.ToSlash(page))))
	return tab{ctx}
}

// await returns the value of a JavaScript expression, once that is a text that is not empty.
func (b tab) await(t *testing.T, expression string) string {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`(async () => {
		for (const end = Date.now() + 60000; Date.now() < end; await new Promise((wake) => setTimeout(wake, 10))) {
			const value = `+expression+`;
			if (value) return value;
		}
		throw new Error("never: " + document.body.innerText.slice(0, 2000));
	})()`, chromedp.EvalAwaitPromise))
	must(t, err)
	return value
}

// choose fills in the form, and returns the page's result.
func (b tab) choose(t *testing.T, export []byte, request audit.Request) string {
	t.Helper()
	request.Export = nil
	given, err := json.Marshal(struct {
		audit.Request
		Record []audit.File
	}{request, []audit.File{{Name: "record.zip", Content: export}}})
	must(t, err)
	b.await(t, `((given) => {
		for (const [id, files] of [["record", given.Record], ["anchor", given.Anchors], ["notices", given.Notices]]) {
			const chosen = new DataTransfer();
			for (const file of files ?? []) chosen.items.add(new File([Uint8Array.from(atob(file.Content ?? ""), (c) => c.charCodeAt(0))], file.Name));
			byId(id).files = chosen.files;
		}
		byId("digest").value = given.Digest;
		byId("withheld").checked = given.AllowWithheld;
		byId("record").dispatchEvent(new Event("change", {bubbles: true}));
		return "chosen";
	})(`+string(given)+`)`)
	return b.await(t, `byId("result").dataset.result`)
}

func TestReadingInTheBrowser(t *testing.T) {
	b := openPage(t)
	input := t.TempDir()
	must(t, os.CopyFS(input, os.DirFS("../../testdata/widget")))
	must(t, os.WriteFile(filepath.Join(input, "evidence", "unit", "run.log"), []byte("<img src=x onerror=\"top.document.title='ran'\">\n"), 0o600))
	export, key := exportOf(t, input)
	if got := b.choose(t, export, audit.Request{Anchors: []audit.File{key}}); got != "passed" {
		t.Fatalf("the page says %s", b.await(t, `byId("result").innerText`))
	}
	if said := b.await(t, `byId("result").textContent`); !strings.Contains(said, "byte for byte") || !strings.Contains(said, signer(t).ID()) {
		t.Errorf("the pages were not compared, or the key's fingerprint is missing:\n%s", said)
	}
	click := func(selector, text string) {
		b.await(t, `byId("pages").onload === null && ((link) => link && (link.click(), "clicked"))([...byId("pages").contentDocument.querySelectorAll('`+selector+`')].find((link) => link.textContent.includes('`+text+`')))`)
	}
	shows := func(text string) {
		b.await(t, `byId("pages").contentDocument.body?.textContent.includes('`+text+`') && "shown"`)
	}
	click(`a[href*="gate-1"]`, "")
	b.await(t, `shownPage.includes("gate-1") && "gate"`)
	click(`a[href^="file-"][href*=".html"]:not([href*="#"])`, "run.log")
	shows("<img src=x")
	b.await(t, `getComputedStyle(byId("pages").contentDocument.body).fontFamily.includes("sans-serif") && "styled"`)
	if title := b.await(t, "document.title"); title == "ran" {
		t.Error("evidence ran")
	}
	b.await(t, `(history.go(-2), "back")`)
	b.await(t, `shownPage === "index.html" && "first page"`)

	root := regexp.MustCompile(`evidence root is (sha256:\w+)`).FindStringSubmatch(b.await(t, `byId("result").textContent`))[1]
	notice, err := verify.SignNotice(t.Context(), signer(t), &report.Record{EvidenceRoot: root}, "The rig was <b>wrong</b>.", "", time.Now())
	must(t, err)
	b.choose(t, export, audit.Request{Anchors: []audit.File{key}, Notices: []audit.File{{Name: "a.notice.json", Content: notice}}})
	if said := b.await(t, `byId("result").dataset.accepted + byId("result").innerText`); !strings.HasPrefix(said, "false") || !strings.Contains(said, "<b>wrong</b>") {
		t.Errorf("with a notice, the page says %s", said)
	}

	if got := b.choose(t, export[:len(export)-1], audit.Request{Anchors: []audit.File{key}}); got != "not_authentic" || b.await(t, `String(byId("reading").hidden)`) != "true" {
		t.Errorf("an export that is cut short is %s, or the last record's pages are still shown", got)
	}
}
