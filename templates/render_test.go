package templates_test

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", "golden", name)
	if *updateGolden {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is meant, run with -update:\n%s", name, diff)
	}
}

func mustHold(t *testing.T, name, content string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(content, text) {
			t.Errorf("%s lacks %q", name, text)
		}
	}
}

func TestGolden(t *testing.T) {
	rendered := newSample().render(t)
	for _, name := range []string{"index.html", "REPORT.md", "pages/gate-1.html", "pages/cases.csv", "pages/coverage.csv", "pages/packages.csv"} {
		checkGolden(t, filepath.Base(name), rendered[name])
	}
}

func TestRenderingRepeats(t *testing.T) {
	first := newSample().render(t)
	for range 5 {
		if diff := cmp.Diff(first, newSample().render(t)); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestFirstPageHidesNothing(t *testing.T) {
	s := newSample()
	rendered := s.render(t)
	s.crawl(t, rendered)
	for name, content := range map[string]string{"index.html": rendered["index.html"], "REPORT.md": rendered["REPORT.md"], "the single file": s.crawlSingle(t), "the summary": s.summary(t)} {
		mustHold(t, name, content, "This release did not pass", imageID, s.EvidenceRoot, "it kept heating", "excluded: no account",
			"One row is unobserved", "failed before it passed", "A slow runner", "bearer-token", "It is of Kettle 1.0", "zip archive",
			"One boil for one press", "dossier verify")
		if strings.Contains(strings.ReplaceAll(content, "cannot be verified", ""), "verified") {
			t.Errorf("%s calls something verified", name)
		}
	}
	for name, content := range rendered {
		if strings.HasSuffix(name, ".html") {
			mustHold(t, name, content, "This evidence is made up", "default-src 'none'")
		}
	}
	mustHold(t, "the single file", s.singleFile(t), "This is a copy", "boil.dry FAIL")
}

func TestBareRecord(t *testing.T) {
	s := &sample{files: fstest.MapFS{}, Record: &record.Record{Name: "bare", Result: record.NotRun, Gates: []*record.Gate{{ID: "unit", Result: record.NotRun}}}}
	s.write(record.CampaignPath, "")
	rendered := s.render(t)
	s.crawl(t, rendered)
	s.crawlSingle(t)
	mustHold(t, "index.html", rendered["index.html"], "testing is incomplete", "Nothing failed, of what was run", "The record names none")
	if strings.Contains(rendered["index.html"], "Illustrative") {
		t.Error("a real record is called illustrative")
	}
}

func TestLinksLeadToTheLine(t *testing.T) {
	s := newSample()
	s.addCases(12_000, fact.Passed)
	rendered := s.render(t)
	s.crawl(t, rendered)
	for _, c := range []struct{ from, text, want string }{
		{"index.html", "unit/results.txt:2", "boil.dry FAIL"},
		{"pages/gate-1.html", "unit/results.txt:3", "lid.closes FAIL"},
		{"pages/gate-1.html", "unit/run.log:1", "started <now>"},
		{"pages/gate-2.html", "user", "name: kettle"},
		{"pages/identity.html", "image/inspect.json:2", `  "User": "10001"`},
		{"pages/coverage.html", "boil.stops", "boil.stops ok"},
		{"pages/gate-1-cases-10.html", "big.suite95.case_9500", `<testcase classname="big.suite95" name="case_9500" time="0.02"/>`},
	} {
		if got := follow(t, rendered, c.from, c.text); got != c.want {
			t.Errorf("%q on %s leads to %q, want %q", c.text, c.from, got, c.want)
		}
	}
}

// watchedFS notes what is opened.
type watchedFS struct {
	fs.FS
	opened map[string]int
	mutex  *sync.Mutex
}

func (w watchedFS) Open(name string) (fs.File, error) {
	w.mutex.Lock()
	w.opened[name]++
	w.mutex.Unlock()
	return w.FS.Open(name)
}

func TestOpensNoRestrictedOrUnscannedFile(t *testing.T) {
	s := newSample()
	s.Findings = append(s.Findings, record.Finding{Code: "file-corrupt", Severity: record.Error, Place: at(transcript, 1), Message: "it is cut short"})
	files := watchedFS{s.files, map[string]int{}, new(sync.Mutex)}
	if err := templates.Render(s.Record, files, discard); err != nil {
		t.Fatal(err)
	}
	if files.opened[results] != 1 {
		t.Errorf("a judged file is opened %d times", files.opened[results])
	}
	if err := templates.SingleFile(io.Discard, s.Record, files); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{transcript, archive} {
		if files.opened[name] > 0 {
			t.Errorf("%s is opened", name)
		}
	}
}

func TestUnnamedFilesAreShownWithinBounds(t *testing.T) {
	s := newSample()
	s.write("data/evidence/unit/coverage.html", "<h1>93 of 100</h1>")
	s.write("data/evidence/unit/huge.log", strings.Repeat("x", 17<<20))
	for i := range 500 {
		s.files[fmt.Sprintf("data/evidence/zone/%03d.log", i)] = &fstest.MapFile{Data: []byte("a line\n")}
	}
	s.list()
	rendered := s.render(t)
	s.crawl(t, rendered)
	link := regexp.MustCompile(`<a href="(file-\d+\.html)">unit/coverage.html<`).FindStringSubmatch(rendered["pages/files.html"])
	if link == nil {
		t.Fatal("nothing leads to an HTML file that no gate names")
	}
	mustHold(t, "its page", rendered["pages/"+link[1]], "&lt;h1>93 of 100")
	mustHold(t, "the list of files", rendered["pages/files.html"], `href="../data/evidence/unit/huge.log"`)
	if added := len(rendered) - len(newSample().render(t)); added > 205 {
		t.Errorf("unnamed files add %d pages", added)
	}
}

func TestLongListsStayOnTheFirstPage(t *testing.T) {
	s := newSample()
	for i := range 40 {
		s.Claim.Gaps = append(s.Claim.Gaps, record.Statement{Text: fmt.Sprintf("gap %d.", i)})
		s.Claim.Exclusions = append(s.Claim.Exclusions, record.Statement{Text: fmt.Sprintf("exclusion %d.", i)})
		s.Claim.Disclosures = append(s.Claim.Disclosures, record.Statement{Gate: "unit", Text: fmt.Sprintf("unit: `make %d` exited 1.", i)})
		s.Findings = append(s.Findings, record.Finding{Code: "case-failed", Severity: record.Error, Message: fmt.Sprintf("failure %d.", i)})
	}
	rendered := s.render(t)
	s.crawl(t, rendered)
	for name, content := range map[string]string{"index.html": rendered["index.html"], "the single file": s.crawlSingle(t)} {
		mustHold(t, name, content, "gap 39.", "exclusion 39.", "<code>make 39</code> exited 1.", "failure 39.")
	}
}

func TestEachOfManyGatesIsDescribed(t *testing.T) {
	s := newSample()
	for i := range 60 {
		s.Gates = append(s.Gates, &record.Gate{ID: fmt.Sprint("g", i), Result: record.Passed, CannotProve: fmt.Sprintf("Thing %d.", i)})
	}
	mustHold(t, "index.html", s.render(t)["index.html"], "Thing 0.", "Thing 59.")
}

func TestSearchIndexStaysSmallWhateverIsEscaped(t *testing.T) {
	s := newSample()
	s.addCases(900, fact.Passed)
	for i := range s.Gates[0].Cases {
		s.Gates[0].Cases[i].Name = strings.Repeat([]string{"<", `"`, "&"}[i%3], 1000)
	}
	s.crawl(t, s.render(t))
}

func TestAttemptsAreNamedByNumber(t *testing.T) {
	s := newSample()
	s.Findings[0].Place = at(receiptFile, 1)
	rendered := s.render(t)
	mustHold(t, "index.html", rendered["index.html"], "<code>unit/receipt.json:1</code></a> (attempt 2)")
	mustHold(t, "the summary, which has no links,", s.summary(t), "unit/002/receipt.json:1")
}

func discard(_ string, write func(io.Writer) error) error { return write(io.Discard) }

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestFailuresToReadAndWriteAreReturned(t *testing.T) {
	s, full := newSample(), errors.New("disk full")
	for failing := range s.render(t) {
		err := templates.Render(s.Record, s.files, func(path string, write func(io.Writer) error) error {
			if path == failing {
				return write(failingWriter{full})
			}
			return write(io.Discard)
		})
		if !errors.Is(err, full) {
			t.Errorf("failing to write %s gives %v", failing, err)
		}
	}
	delete(s.files, results)
	if err := templates.Render(s.Record, s.files, discard); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gives %v", err)
	}
}

func TestKindsOfFile(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	for i := range 2000 {
		fmt.Fprintf(z, "packed line %d\n", i)
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, content, want string }{
		{"shot.png", "\x89PNG\r\n\x1a\n\x00\x00", `<img src="../data/evidence/shot.png"`},
		{"core", "\x7fELF\x00\x00\x01\x02\x03", "It is not text"},
		{"empty.log", "", "0 lines"},
		{"wide.log", "\xff\xfeh\x00i\x00\r\x00\n\x00", "<li id=L1>hi</ol>"},
		{"a.log.gz", zipped.String(), "packed line 1999"},
		{"cut.log.gz", zipped.String()[:zipped.Len()/2], "It cannot be decoded past line"},
		{"notes.md", "| a |\n|---|\n| *b* |\n", "<td><em>b</em></td>"},
		{"report.html", "<script>run()</script>", "The raw file is not linked"},
	} {
		s := newSample()
		s.write(record.EvidenceDir+c.name, c.content)
		s.Kept[0].Files = []string{record.EvidenceDir + c.name}
		rendered := s.render(t)
		s.crawl(t, rendered)
		shown := ""
		for _, content := range rendered {
			if strings.Contains(content, "<title>"+c.name+" ·") {
				shown += content
			}
		}
		mustHold(t, "the page of "+c.name, shown, c.want)
	}
}

func TestBadge(t *testing.T) {
	for want, r := range map[string]*record.Record{
		"passed":               {Result: record.Passed, Name: "<a>&\uffff\x00"},
		"not run":              {Result: record.NotRun},
		"illustrative: passed": {Result: record.Passed, Illustrative: true},
		"illustrative: failed, 1 excluded, 1 waived": newSample().Record,
		"passed, until 2026-12-01":                   {Result: record.Passed, Claim: record.Claim{ValidUntil: &start}},
	} {
		var b bytes.Buffer
		var badge struct {
			Texts []string `xml:"g>text"`
		}
		if err := errors.Join(templates.Badge(&b, r), xml.Unmarshal(b.Bytes(), &badge)); err != nil {
			t.Fatal(err)
		}
		if badge.Texts[1] != want {
			t.Errorf("the badge says %q, want %q", badge.Texts[1], want)
		}
		if green := strings.Contains(b.String(), "#1d7543"); green != strings.HasPrefix(want, "passed") {
			t.Errorf("the badge %q is green: %v", want, green)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	for _, c := range []struct {
		name string
		grow func(*sample)
	}{
		{"100k cases", func(s *sample) { s.addCases(100_000, fact.Passed) }},
		{"1M cases", func(s *sample) { s.addCases(1_000_000, fact.Passed) }},
		{"270 MB log", func(s *sample) { s.write(runLog, strings.Repeat("an ordinary line of output\n", 10_000_000)) }},
		{"50k unnamed files", func(s *sample) {
			log := &fstest.MapFile{Data: bytes.Repeat([]byte("an ordinary line of output\n"), 1500)}
			for i := range 50_000 {
				path := fmt.Sprintf("data/evidence/zone/%05d.log", i)
				s.files[path], s.Files = log, append(s.Files, record.File{Path: path, Size: int64(len(log.Data)), Digest: imageID})
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newSample()
			c.grow(s)
			for b.Loop() {
				if err := templates.Render(s.Record, s.files, discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
