package report_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

var built = time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)

const (
	campaignYAML = "campaign.yaml"
	releaseYAML  = "release.yaml"
	testRoot     = "sha256:0000000000000000000000000000000000000000000000000000000000000001"
)

// project is an input folder in memory. Names are relative to evidence/, but for the files beside it.
type project struct {
	files   map[string]string
	reviews []report.ReviewFile
}

func sample(t testing.TB, name string) *project {
	p, dir := &project{files: map[string]string{}}, os.DirFS("../testdata/"+name)
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(dir, path)
		p.files[strings.TrimPrefix(path, "evidence/")] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// gate starts a project whose one gate, unit, has the given further lines.
func gate(lines ...string) *project {
	return &project{files: map[string]string{
		campaignYAML: "dossier: 1\nname: p\ngates:\n  - id: unit\n    " + strings.Join(lines, "\n    ") + "\n",
	}}
}

func (p *project) clone() *project { return &project{maps.Clone(p.files), slices.Clone(p.reviews)} }

func (p *project) write(name, content string) *project {
	p.files[name] = content
	return p
}

func (p *project) add(name, more string) *project { return p.write(name, p.files[name]+more) }

func (p *project) replace(name, old, with string) *project {
	if !strings.Contains(p.files[name], old) {
		panic(old + " is not in " + name)
	}
	return p.write(name, strings.ReplaceAll(p.files[name], old, with))
}

func (p *project) remove(prefix string) *project {
	maps.DeleteFunc(p.files, func(name, _ string) bool { return strings.HasPrefix(name, prefix) })
	return p
}

func (p *project) set(name, value string) *project {
	data, _ := json.Marshal(map[string]string{name: value})
	return p.write("set.json", string(data))
}

func pathOf(name string) string {
	if slices.Contains([]string{campaignYAML, releaseYAML, "set.json", "redactions.json", "history.json"}, name) || strings.HasPrefix(name, "amendments/") {
		return "data/" + name
	}
	return report.EvidenceDir + name
}

func (p *project) input() record.Input {
	files := fstest.MapFS{}
	in := record.Input{FS: files, Root: testRoot, Built: built, Generator: "test", Reviews: p.reviews, Verify: verify.Components(context.Background(), nil)}
	for name, content := range p.files {
		path := pathOf(name)
		files[path] = &fstest.MapFile{Data: []byte(content)}
		in.Files = append(in.Files, report.File{Path: path, Size: int64(len(content)), Digest: bag.Digest([]byte(content))})
	}
	slices.SortFunc(in.Files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	return in
}

// verdict is what a judgement must give.
type verdict struct {
	result report.Result
	errors string // the codes of all errors, in order: one cause gives one finding
	says   string // a text that record.json holds
	at     string // the place of the first finding, as name:line
}

func (p *project) expect(t *testing.T, want verdict) *report.Record {
	t.Helper()
	record, err := judge.Judge(p.input())
	if err != nil {
		t.Fatal(err)
	}
	var codes []string
	for _, f := range record.Findings {
		if f.Severity == report.Error {
			codes = append(codes, string(f.Code))
		}
		if f.File == "" || f.Message == "" || f.Fix == "" {
			t.Errorf("a finding lacks its place, message or fix: %+v", f)
		}
	}
	if got := strings.Join(codes, " "); record.Result != want.result || got != want.errors {
		t.Errorf("got %s [%s], want %s [%s]\n%+v", record.Result, got, want.result, want.errors, record.Findings)
	}
	if record.Claim.Established != (record.Result == report.Passed) {
		t.Errorf("established is %v for %s", record.Claim.Established, record.Result)
	}
	if text := encoded(t, record); !strings.Contains(text, want.says) {
		t.Errorf("the record does not say %q\n%s\n%+v", want.says, record.Claim.Text, record.Findings)
	}
	if want.at != "" && len(record.Findings) > 0 {
		line, _ := json.Marshal(record.Findings[0].Line)
		if got := record.Findings[0].File + ":" + string(line); !strings.HasSuffix(got, "/"+want.at) {
			t.Errorf("the first finding is at %s, want %s", got, want.at)
		}
	}
	return record
}

func encoded(t testing.TB, record *report.Record) string {
	data, err := record.JSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

type scenario struct {
	name string
	p    *project
	want verdict
}

// run checks the scenarios; with -update it also freezes each as a vector.
func run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			if record := s.p.expect(t, s.want); *update {
				s.p.freeze(t, record)
			}
		})
	}
}

// junit writes a results file from words such as "a", "b:fail", "c:skip" and "d:flaky".
func junit(cases ...string) string {
	bodies := map[string]string{"fail": `<failure message="no"/>`, "skip": "<skipped/>", "flaky": `<flakyFailure message="slow"/>`}
	text := "<testsuite name=\"s\">\n"
	for _, c := range cases {
		name, outcome, _ := strings.Cut(c, ":")
		text += `<testcase classname="s" name="` + name + `">` + bodies[outcome] + "</testcase>\n"
	}
	return text + "</testsuite>\n"
}

const (
	passed     = report.Passed
	failed     = report.Failed
	blocked    = report.Blocked
	notRun     = report.NotRun
	historical = report.Historical

	results = "files: {results: {path: unit/*.xml, format: junit}}"
)

var (
	commitA, commitB = strings.Repeat("a", 40), strings.Repeat("b", 40)
	digestC          = "sha256:" + strings.Repeat("c", 64)
)
