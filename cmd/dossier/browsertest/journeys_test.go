package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// click follows the first link with that text in a document, and waits until a condition holds.
func (b *tab) click(t *testing.T, document, text, condition string) {
	t.Helper()
	evaluate[bool](t, b, fmt.Sprintf(`[...%s.querySelectorAll("a")].find((a) => a.textContent.trim() === %q).click(), true`, document, text))
	b.waitFor(t, condition)
}

func inView(element string) string {
	return fmt.Sprintf(`((box) => box && box.top >= 0 && box.bottom <= innerHeight)(%s?.getBoundingClientRect())`, element)
}

// pytestRelease is the widget with its tests on one line, as pytest writes them, and with hundreds of licences.
func pytestRelease(t *testing.T, version string, failing ...int) project {
	p := newProject(t, "widget")
	p.replace("release.yaml", "1.10", version)
	p.replace("evidence/container/inspect.json", `"1.10"`, `"`+version+`"`)
	var cases, packages strings.Builder
	for i := range 500 {
		failure := ""
		if slices.Contains(failing, i) {
			failure = `<failure message="assert 1 == 2"/>`
		}
		fmt.Fprintf(&cases, `<testcase classname="tests.test_a" name="test_%d[a/b]">%s</testcase>`, i, failure)
	}
	p.write("evidence/unit/pytest.xml", "<testsuite>"+cases.String()+"</testsuite>")
	for i := range 260 {
		fmt.Fprintf(&packages, `{"name": "lib%d", "SPDXID": "SPDXRef-%[1]d", "versionInfo": "1", "licenseDeclared": "LicenseRef-%[1]d"},`, i)
	}
	p.replace("evidence/container/sbom.spdx.json", `"packages": [`, `"packages": [`+packages.String())
	if len(failing) > 0 {
		p.replace("campaign.yaml", "title: Unit tests", "title: Unit tests\n    waivable: true")
		p.replace("release.yaml", "claim:", "waived: {unit: {'tests.test_a.test_7[a/b]': {why: Known., owner: Parser team, until: 2099-01-01}}}\nclaim:")
	}
	return p
}

func TestAReadersJourneys(t *testing.T) {
	b, axe, dir := openBrowser(t), axeSource(t), t.TempDir()
	records := filepath.Join(dir, "records")
	check(t, os.Mkdir(records, 0o755))
	pytestRelease(t, "1.9").build(filepath.Join(records, "old"))
	pytestRelease(t, "1.10", 7, 400).build(filepath.Join(records, "new"))
	record, served := fileURL(records)+"new/", serve(t, records)

	t.Run("the first screen, and a failure's evidence", func(t *testing.T) {
		b.confine(record)
		for _, width := range []int64{1280, 390} {
			b.become(t, device{width, "light", false})
			b.visit(t, record+"index.html", "")
			for _, selector := range []string{"h1 .version", ".verdict", ".answers section:nth-child(1)", ".answers section:nth-child(2)"} {
				if !evaluate[bool](t, b, inView(fmt.Sprintf("document.querySelector(%q)", selector))) {
					t.Errorf("at %d pixels, %s is not on the first screen", width, selector)
				}
			}
			b.click(t, "document", "tests.test_a.test_400[a/b]", `document.querySelector(":target")?.innerText.includes('name="test_400[a/b]"') && `+inView(`document.querySelector(":target")`))
		}
	})

	t.Run("search", func(t *testing.T) {
		b.become(t, device{1280, "light", true})
		for query, want := range map[string]string{
			"tests/test_a.py::test_400[a/b]": "tests.test_a.test_400[a/b]", "libgear@2.1.0": "libgear 2.1.0", "pkg:generic/libgear@2.1.0?arch=amd64": "libgear 2.1.0",
		} {
			b.visit(t, record+"pages/search.html", "")
			if found := b.search(t, query, "1 match"); found[0] != want {
				t.Errorf("%q finds %q", query, found)
			}
		}
		const choose = `Object.assign(document.querySelector("select"), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`
		b.visit(t, record+"pages/cases.html", "")
		evaluate[bool](t, b, fmt.Sprintf(choose, "failed"))
		link := evaluate[string](t, b, "location.href")
		b.visit(t, record+"pages/supply-chain.html", "")
		evaluate[bool](t, b, `document.querySelector("select").dispatchEvent(new Event("focus"))`)
		b.waitFor(t, `document.querySelector("select").options.length > 262`)
		b.do(t, chromedp.Navigate(link))
		b.waitFor(t, `[...document.querySelectorAll(".results td:first-child")].map((cell) => cell.innerText).join(";") === "failed;failed, waived"`)
	})

	t.Run("the viewer", func(t *testing.T) {
		b.confine(served)
		for _, d := range []device{{390, "dark", true}, {1280, "light", true}} {
			b.become(t, d)
			for _, page := range []string{"records/old", "records/new", "?product=widget", "?q=libgear@2.1.0", "?q=nothing", "diff?old=old&new=new", "diff", "view/new/"} {
				b.visit(t, served+page, axe)
			}
		}
		const framed = `document.querySelector("iframe")?.contentDocument`
		b.visit(t, served, "")
		b.click(t, "document", "All changes", `document.querySelector("h1").innerText.endsWith("from 1.9 to 1.10")`)
		b.click(t, "document", "tests.test_a.test_400[a/b]", framed+`?.querySelectorAll(".results a").length === 1`)
		b.click(t, framed+`.querySelector(".results")`, "tests.test_a.test_400[a/b]", `location.pathname.includes("/view/new/pages/file-") && location.search.startsWith("?at=L1-")`)
		b.do(t, chromedp.Reload())
		b.waitFor(t, framed+`?.querySelector(":target")?.innerText.includes("test_400")`)
		b.click(t, "document", "Widget release", `document.querySelectorAll(".strip li").length === 2`)
		if faults := b.takeFaults(); len(faults) > 0 {
			t.Error(faults)
		}
	})
}
