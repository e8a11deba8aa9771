package viewer_test

import (
	"fmt"
	"html"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/hosting/access"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/static"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/site"
)

const supplyGate = `  - id: supply
    files:
      image: {path: image.json, format: image}
      base: {path: base.json, format: image}
      sbom: {path: sbom.json, format: cyclonedx, restricted: %t}
      scan: {path: scan.json, format: vulns, restricted: %[1]t}
      tests: {path: tests.xml, format: junit}
`

func digestOf(letter string, n int) string {
	return "sha256:" + strings.Repeat(fmt.Sprintf("%s%03x", letter, n), 16)
}

// stocked is a release with an image, packages, a scan and as many tests as its number.
func stocked(n int, gear string, restricted bool) release {
	r := release{number: n, campaign: fmt.Sprintf(supplyGate, restricted)}
	const inspect = `[{"Id": %q, "RepoTags": [%q], "RepoDigests": ["example.test/x@%s"], "Config": {}, "RootFS": {"Type": "layers", "Layers": []}}]`
	tests := ""
	for i := range n {
		tests += fmt.Sprintf(`<testcase name="t%d"/>`, i)
	}
	r.evidence = map[string]string{
		"image.json": fmt.Sprintf(inspect, r.image(), fmt.Sprint("example.test/team/app:build-", n), digestOf("a", n)),
		"base.json":  fmt.Sprintf(inspect, digestOf("b", n), "base:1", digestOf("e", n)),
		"sbom.json": fmt.Sprintf(`{"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [
			{"type": "library", "name": "libGear", "version": %q, "purl": "pkg:deb/debian/libgear@%s?arch=amd64"},
			{"type": "library", "group": "@acme", "name": "core", "version": "4.%d", "purl": "pkg:npm/%%40acme/core@4.%[3]d"}]}`, gear, url.QueryEscape(gear), n),
		"scan.json": fmt.Sprintf(`{"SchemaVersion": 2, "ArtifactName": "x", "Results": [{"Target": "x", "Class": "os-pkgs", "Vulnerabilities": [
			{"VulnerabilityID": "CVE-2025-100%d", "PkgName": "libgear", "Severity": "LOW"}]}]}`, n),
		"tests.xml": "<testsuite>" + tests + "</testsuite>",
	}
	return r
}

func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " "))), " ")
}

func TestSearchTakesWhatACustomerHasInHand(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("one", stocked(1, "2.1+b1", false))
	m.build("two", stocked(2, "3.0", false))
	h := m.serve(viewer.Options{})
	for query, want := range map[[2]string]string{
		{"digest", digestOf("a", 1)}:                     "one",
		{"digest", digestOf("e", 1)}:                     "", // another image in its evidence
		{"q", digestOf("e", 1)}:                          "one",
		{"q", "example.test/x@" + digestOf("a", 2)[:19]}: "two",
		{"q", "team/app:build-2"}:                        "two",
		{"q", "v1.2"}:                                    "two",
		{"q", "widget@1.1"}:                              "one",
		{"q", "cve-2025-1002"}:                           "two",
		{"q", "CVE-2025-100"}:                            "",
		{"q", "gear"}:                                    "two one",
		{"q", "libgear 3.0"}:                             "two",
		{"package", "gear"}:                              "",
		{"package", "libgear"}:                           "two one",
		{"package", "libgear@2.1+b1"}:                    "one",
		{"package", "libgear@2.1"}:                       "",
		{"package", "pkg:deb/debian/libgear@2.1%2Bb1?arch=arm64"}: "one",
		{"package", "pkg:npm/libgear"}:                            "",
		{"package", "@acme/core@4.2"}:                             "two",
		{"package", "pkg:npm/@acme/core"}:                         "two one",
	} {
		got := h.list("?" + query[0] + "=" + url.QueryEscape(query[1]))
		if names := strings.ReplaceAll(got.String(), ":published", ""); names != want || !got.Complete {
			t.Errorf("%s finds %q, want %q; complete: %v", query, names, want, got.Complete)
		}
	}
	wantText(t, textOf(h.want(200, "/?q=libgear").body), "holds libGear 3.0", "holds libGear 2.1+b1")
	wantText(t, textOf(h.want(200, "/?q=CVE-2025-1001").body), "CVE-2025-1001 in libgear is open")
	for _, typed := range []string{"/?digest=abc", "/?commit=main", "/?result=ok&page=0", "/?q=%ff%00@", "/?q=&digest=", "/?page=9", "/?product=none", "/diff", "/diff?r=one"} {
		h.want(200, typed)
	}
}

func TestSearchSeesIntoComponents(t *testing.T) {
	t.Parallel()
	for restricted, want := range map[bool]int{false: 1, true: 0} {
		supplier, m := newMaker(t), newMaker(t)
		part := supplier.zip(supplier.build("part", stocked(1, "2.1", restricted)))
		m.build("product", release{number: 2, campaign: "  - {id: part, files: {record: {path: part.zip, format: record}}}\n", evidence: map[string]string{"part.zip": read(t, part)}})
		if got := m.serve(viewer.Options{}).list("?package=libgear"); got.Total != want || got.Complete == restricted {
			t.Errorf("restricted: %v: %#v", restricted, got)
		}
	}
}

func TestRestrictedFilesReachNoSearchOrChart(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("one", stocked(1, "2.1", true))
	m.build("two", stocked(2, "3.0", true))
	h := m.serve(viewer.Options{Access: access.Config{Restricted: []string{"*"}}})
	for _, query := range []string{"?package=libgear", "?q=libgear", "?q=CVE-2025-1001"} {
		if got := h.list(query); got.Total > 0 || got.Complete && strings.Contains(query, "package") {
			t.Errorf("%s: %#v", query, got)
		}
	}
	wantText(t, h.want(200, "/?q=libgear").body, "2 records could not be searched")
	if page := h.want(200, "/?product=widget").body; strings.Contains(page, "CVE-2025") || strings.Contains(page, "Open scan findings") {
		t.Error("the product's page tells of a restricted scan")
	}
}

func TestAPublicExportIsNotKnownToLackAPackage(t *testing.T) {
	t.Parallel()
	m, r := newMaker(t), stocked(1, "2.1", false)
	maps.Copy(r.evidence, withAudit)
	record := m.build(".whole", r)
	var export strings.Builder
	must(t, m.open(record).Export(&export, site.ExportOptions{Public: true}))
	write(t, filepath.Join(m.dir, "public.zip"), export.String())
	m.policy.AllowWithheld = true
	h := m.serve(viewer.Options{})
	wantText(t, h.want(200, "/view/public/").body, "the signer&#39;s word")
	if got := h.list("?package=libgear"); got.Complete || !h.list("").Complete {
		t.Errorf("%#v", got)
	}
}

func TestAProductsPageTellsItsStory(t *testing.T) {
	t.Parallel()
	m, out := newMaker(t), filepath.Join(t.TempDir(), "public")
	m.build("one", stocked(1, "2.1", false))
	last := stocked(4, "3.0", false)
	last.failing = true
	m.build("four", last)
	h := m.serve(viewer.Options{})
	_, err := static.Write(t.Context(), records.Origin{Location: m.dir, Policy: m.policy}, out, static.Options{})
	must(t, err)
	for _, page := range []string{h.want(200, "/?product=widget").body, read(t, out, "index.html")} {
		wantText(t, textOf(page), "1.4: failed This is the latest release. The last that passed is 1.1", "Worse than in 1.1 ok Check not met",
			"CVE-2025-1004 in libgear New scan finding", "Tests 4 up 3 from 1.1", "Signed by key ", "1.4 failed 4 0 0 1 0 1.1 passed 1 0 0 1 0")
	}
}

func TestBadNewsStandsAboveAnOlderPass(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("fix", release{number: 2, hours: 50}) // of an old line, and made last
	m.withdraw(m.build("nine", release{number: 9}), filepath.Join(m.dir, "nine.notice.json"))
	h := m.serve(viewer.Options{})
	wantText(t, textOf(h.want(200, "/?product=widget").body), "1.9: withdrawn This is the latest release. The last that passed is 1.2", "It was wrong.")
	wantText(t, textOf(h.want(200, "/view/nine/").body), "Withdrawn. Its publisher withdrew it on")
	wantText(t, textOf(h.want(200, "/diff?old=fix&new=nine").body), "After: 1.9 passed withdrawn")

	write(t, filepath.Join(m.build("ten", release{number: 10, hours: 60}), "index.html"), "damaged")
	m.build("other", release{product: "gadget"})
	out := filepath.Join(t.TempDir(), "public")
	_, err := static.Write(t.Context(), records.Origin{Location: m.dir, Policy: m.policy}, out, static.Options{})
	must(t, err)
	h = m.serve(viewer.Options{})
	h.want(409, "/r/ten/")
	wantText(t, textOf(h.want(200, "/?product=widget").body), "1.10: not authentic This record says that it is of the latest release")
	for _, page := range []string{h.want(200, "/").body, h.want(200, "/?q=widget").body, read(t, out, "index.html")} {
		wantText(t, textOf(page), "may be newer than the records listed: ten")
	}
}

func TestOfOneTimeAndResultTheHigherVersionIsFirst(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("v1.9", release{number: 9, hours: 1})
	m.build("v1.10", release{number: 10})
	if got := m.serve(viewer.Options{}).list("").String(); got != "v1.10:published v1.9:published" {
		t.Error(got)
	}
}

func TestTheViewFramesOneRecordAndSaysWhatItCannot(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	m.build("one", release{claim: "valid_until: 2025-02-01"})
	must(t, os.Remove(filepath.Join(m.build("broken", release{}), "index.html")))
	h := m.serve(viewer.Options{BasePath: "/qa"})
	wantText(t, h.want(200, "/qa/view/one/pages/gate-1.html?at=L3").body, `src="/qa/r/one/pages/gate-1.html#L3"`, `href="/qa/?product=widget"`, "Lapsed.", "Signed by key ")
	wantText(t, h.want(200, "/qa/view/one/%2e%2e/broken/").body, `src="/qa/r/one/"`)
	wantText(t, h.want(200, "/qa/r/one/").header.Get("Content-Security-Policy"), "frame-ancestors 'self'")
	h.want(409, "/qa/view/broken/")
	h.want(404, "/qa/view/absent/")
}

// The goal is 100 ms for each answer.
func BenchmarkAnswersOver1000Records(b *testing.B) {
	m := newMaker(b)
	var packages strings.Builder
	for i := range 500 {
		fmt.Fprintf(&packages, `{"type": "library", "name": "example.test/lib%d", "version": "1.0", "purl": "pkg:golang/example.test/lib%[1]d@1.0"},`, i)
	}
	for n := 1; n <= 1000; n++ {
		r := stocked(n, fmt.Sprint("2.", n/100), false)
		r.product, r.evidence["tests.xml"] = fmt.Sprint("product-", n%10), `<testsuite><testcase name="t"/></testsuite>`
		r.evidence["sbom.json"] = strings.Replace(r.evidence["sbom.json"], `"components": [`, `"components": [`+packages.String(), 1)
		m.zip(m.build(fmt.Sprint("r", n), r))
	}
	h := m.serve(viewer.Options{})
	for n := 1; n <= 1000; n++ {
		h.want(200, fmt.Sprint("/api/records/r", n))
	}
	for _, c := range [][3]string{
		{"index", "/", "product-9"}, {"product", "/?product=product-1", "Worse than in"}, {"digest", "/?q=" + digestOf("a", 500), "1 record matches"},
		{"package", "/?q=libgear@2.5", "100 records match"}, {"part of a name", "/?q=gear", "1000 records match"}, {"CVE", "/?q=CVE-2025-100500", "1 record matches"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				wantText(b, h.get(c[1]).body, c[2])
			}
		})
	}
}
