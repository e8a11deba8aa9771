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

// inspection is what the browser made of a page.
type inspection struct {
	Faults []string `json:"faults"`
	IDs    []string `json:"ids"`
	Links  []string `json:"links"`
}

const inspect = `({
	faults: [
		document.querySelector("blink, body script, [onclick], [style]") && "evidence became markup",
		!document.querySelector("h1") && "it has no heading",
		getComputedStyle(document.body).marginLeft !== "0px" && "it has no styles",
		document.documentElement.scrollWidth > innerWidth && "it is wider than the screen",
		innerWidth < 500 && [...document.querySelectorAll(".scroll")].some((frame) => frame.scrollWidth > frame.clientWidth + 1) && "a table is cut off",
		[...document.images].some((image) => image.complete && !image.naturalWidth) && "a picture is broken",
	].filter(Boolean),
	ids: [...document.querySelectorAll("[id]")].map((element) => element.id),
	links: [...document.querySelectorAll("a[href]")].map((a) => new URL(a.getAttribute("href"), location.href).href),
})`

// visit opens a page and reports whatever is wrong with it.
func (b *tab) visit(t *testing.T, address, axe string) inspection {
	t.Helper()
	b.do(t, chromedp.Navigate(address))
	found := evaluate[inspection](t, b, inspect)
	if axe != "" {
		found.Faults = append(found.Faults, b.violations(t, axe)...)
	}
	for _, fault := range append(found.Faults, b.takeFaults()...) {
		t.Errorf("%s: %s", address, fault)
	}
	return found
}

// crawl opens every page that can be reached from the first, and checks each link's anchor.
func (b *tab) crawl(t *testing.T, first, axe string) (pages int) {
	t.Helper()
	seen := map[string]inspection{}
	for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
		address, anchor, _ := strings.Cut(queue[0], "#")
		if !strings.HasSuffix(address, ".html") {
			continue
		}
		if _, visited := seen[address]; !visited {
			seen[address] = b.visit(t, address, axe)
			queue = append(queue, seen[address].Links...)
		}
		if anchor != "" && !slices.Contains(seen[address].IDs, anchor) {
			t.Errorf("%s is a dead link", queue[0])
		}
	}
	return len(seen)
}

func axeSource(t *testing.T) string {
	path := os.Getenv("DOSSIER_AXE")
	if path == "" {
		t.Log("accessibility is not checked: DOSSIER_AXE is not set")
		return ""
	}
	source, err := os.ReadFile(path)
	check(t, err)
	return string(source)
}

func TestPages(t *testing.T) {
	b, axe, dir := openBrowser(t), axeSource(t), t.TempDir()
	records := filepath.Join(dir, "records")
	check(t, os.Mkdir(records, 0o755))
	failedProject(t).build(filepath.Join(records, "failed"))
	newProject(t, "hermes").build(filepath.Join(records, "passed"))
	disk, served := fileURL(dir), serve(t, records)

	for _, way := range []struct {
		name, inside, records string
		device
	}{
		{"disk", disk, disk + "records/", device{1280, "light", true}},
		{"disk, scripts off, phone", disk, disk + "records/", device{360, "dark", false}},
		{"viewer, phone", served, served + "r/", device{360, "dark", true}},
		{"viewer, scripts off", served, served + "r/", device{1280, "light", false}},
	} {
		t.Run(way.name, func(t *testing.T) {
			b.confine(way.inside)
			b.become(t, way.device)
			axe := axe
			if !way.scripts {
				axe = "" // it needs timers
				b.visit(t, way.records+"failed/pages/gate-1.html", axe)
			} else if pages := b.crawl(t, way.records+"failed/index.html", axe); pages < 20 {
				t.Errorf("only %d pages can be reached", pages)
			}
			others := []string{way.records + "passed/index.html", way.records + "passed/pages/coverage.html", way.records + "passed/pages/timeline.html", served}
			if way.inside == disk {
				others = append(others[:3], disk+"failed.html", disk+"passed.html")
			}
			for _, address := range others {
				b.visit(t, address, axe)
			}

			b.visit(t, way.records+"failed/pages/cases.html", "")
			if shown := evaluate[bool](t, b, `document.querySelector(".search input").checkVisibility()`); shown != way.scripts {
				t.Errorf("the search box is shown: %v", shown)
			}
			b.visit(t, way.records+"failed/index.html", "")
			b.do(t, chromedp.Navigate(evaluate[string](t, b, `document.querySelector("#errors + div a[href*='#L']").href`)))
			if line := evaluate[string](t, b, `document.querySelector(":target").innerText`); !strings.Contains(line, `name="broke &lt;blink`) {
				t.Errorf("the first finding leads to %q", line)
			}
			if way.scripts {
				b.searchEachKind(t, way.records+"failed/pages/", axe)
			}
		})
	}
}

// search types a query and returns the names that it finds.
func (b *tab) search(t *testing.T, query, status string) []string {
	t.Helper()
	b.do(t, chromedp.KeyEvent("/"))
	evaluate[string](t, b, `document.activeElement.value = ""`) // chromedp types the key even when the page has taken it
	b.do(t, chromedp.KeyEvent(query))
	b.waitFor(t, fmt.Sprintf(`document.querySelector("[role=status]").textContent === %q`, status))
	return evaluate[[]string](t, b, `[...document.querySelectorAll(".results td:nth-child(2)")].map((cell) => cell.textContent)`)
}

func (b *tab) searchEachKind(t *testing.T, pages, axe string) {
	t.Helper()
	for _, c := range []struct{ page, query, want string }{
		{"cases.html", "BROKE blink", "parser.broke " + markup},
		{"cases.html", "caf", "parser.reads_café"},
		{"supply-chain.html", "libgear", "libgear " + markup + " 2.1.0"},
		{"files.html", "more #", "notes & more #1.md"},
	} {
		b.visit(t, pages+c.page, "")
		if found := b.search(t, c.query, "1 match"); !slices.Equal(found, []string{c.want}) {
			t.Errorf("%q on %s finds %q", c.query, c.page, found)
		}
		faults := slices.Concat(evaluate[inspection](t, b, inspect).Faults, b.takeFaults())
		if axe != "" {
			faults = append(faults, b.violations(t, axe)...)
		}
		if len(faults) > 0 {
			t.Errorf("after %q on %s: %q", c.query, c.page, faults)
		}
	}
}

func TestSearchInALargeRecord(t *testing.T) {
	b, dir, p := openBrowser(t), t.TempDir(), newProject(t, "widget")
	var cases strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&cases, "<testcase classname=\"𝒮uite%d\" name=\"case_%d\"/>\n", i/100, i)
	}
	p.write("evidence/unit/many.xml", "<testsuite>\n"+cases.String()+"</testsuite>")
	check(t, os.Mkdir(filepath.Join(dir, "records"), 0o755))
	p.build(filepath.Join(dir, "records", "large"))
	b.confine(fileURL(dir))
	gate := fileURL(dir) + "records/large/pages/gate-1.html"

	b.visit(t, gate, "")
	if found := b.search(t, "case_", "100,000 matches; the first 200 are shown"); len(found) != 200 {
		t.Errorf("%d cases are shown", len(found))
	}
	b.visit(t, gate, "")
	b.search(t, "case_98765", "1 match")
	b.do(t, chromedp.Click(chromedp.CSS(".results a")))
	b.waitFor(t, `document.querySelector(":target")?.innerText === '<testcase classname="𝒮uite987" name="case_98765"/>'`)

	b.visit(t, gate, "")
	evaluate[bool](t, b, `Object.assign(document.querySelector("select"), {value: "skipped"}).dispatchEvent(new Event("input", {bubbles: true}))`)
	b.waitFor(t, `document.querySelector(".results").innerText.includes("reads_a_windows_path") && document.querySelectorAll(".results td a").length === 1`)
}

// The checks above would be worthless if the browser did not report these.
func TestFaultsAreSeen(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "bad.html"), []byte(`<blink></blink><img src="../absent.png"><script>throw 1</script>`), 0o644))
	b.confine(fileURL(dir))
	b.do(t, chromedp.Navigate(fileURL(dir)+"bad.html"))
	faults := strings.Join(append(evaluate[inspection](t, b, inspect).Faults, b.takeFaults()...), "\n")
	wanted := []string{"became markup", "no heading", "no styles", "picture is broken", "it asked for", "the console says", "a script threw"}
	if axe := axeSource(t); axe != "" {
		faults, wanted = faults+strings.Join(b.violations(t, axe), "\n"), append(wanted, "image-alt")
	}
	for _, want := range wanted {
		if !strings.Contains(faults, want) {
			t.Errorf("%q is not among the faults:\n%s", want, faults)
		}
	}
}
