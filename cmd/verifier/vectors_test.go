package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dossier/dossier/cmd/verifier/internal/audit"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify/archive"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return content
}

func signer(t *testing.T) dsse.Signer { return signtest.NewKey(t, "release") }

// exportOf builds and signs the record of an input folder. It returns no export if build refuses the input.
func exportOf(t *testing.T, input string) (export []byte, key audit.File) {
	out := filepath.Join(t.TempDir(), "record")
	if _, err := site.Build(t.Context(), input, out, site.BuildOptions{Signer: signer(t), At: time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)}); err != nil {
		return nil, key
	}
	return zipOf(t, filesIn(t, out)), audit.File{Name: "release.pub", Content: []byte(signtest.NewKey(t, "release").PEM)}
}

func filesIn(t *testing.T, dir string) fstest.MapFS {
	files := fstest.MapFS{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = &fstest.MapFile{Data: read(t, dir, path)}
		}
		return err
	}))
	return files
}

func zipOf(t *testing.T, files fstest.MapFS) []byte {
	var export bytes.Buffer
	must(t, archive.Write(&export, files, "record", slices.Sorted(maps.Keys(files)), time.Time{}))
	return export.Bytes()
}

const vectorDir = "../../testdata/vectors"

// tamperVector is an entry of vectors.json, which the command is checked against in package site.
type tamperVector struct {
	Name, Result, Archive string
	Remove                []string
	Write, Link           map[string]string
	Lines                 map[string]map[int]string
	Given                 struct {
		Keys, Records, Roots, Expect []string
		Trust, Campaign, Artifact    string
		Unanchored                   bool
		AllowWithheld                bool `json:"allow_withheld"`
		MaxAgeDays                   int  `json:"max_age_days"`
	}
}

// request returns false for what the page has no input for: a folder's links, pins, two digests and no anchor.
// Nor is it told which of the two digests it is given, so it cannot be told the wrong one.
func (v tamperVector) request(t *testing.T) (audit.Request, bool) {
	given := v.Given
	digests := slices.Concat(given.Records, given.Roots)
	request := audit.Request{Digest: cmp.Or(digests...), AllowWithheld: given.AllowWithheld, Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
	for name, key := range filesIn(t, filepath.Join(vectorDir, "keys")) {
		if slices.Contains(given.Keys, name) || strings.Contains(given.Trust, name) {
			request.Anchors = append(request.Anchors, audit.File{Name: name, Content: key.Data})
		}
	}
	if given.Trust != "" {
		request.Anchors = append(request.Anchors, audit.File{Name: "trust.yaml", Content: []byte(given.Trust)})
	}
	pinned := len(given.Expect)+len(given.Campaign)+len(given.Artifact)+given.MaxAgeDays > 0
	return request, v.Name != "root given as the record digest" && !pinned && len(v.Link) == 0 && len(digests) < 2 && !given.Unanchored && (given.Trust == "" || len(given.Keys) == 0)
}

func (v tamperVector) export(t *testing.T) []byte {
	if v.Archive != "" {
		return read(t, vectorDir, v.Archive)
	}
	files := filesIn(t, filepath.Join(vectorDir, "base"))
	for _, path := range v.Remove {
		delete(files, path)
	}
	for path, text := range v.Write {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	for path, changes := range v.Lines {
		lines := strings.Split(string(files[path].Data), "\n")
		for number, text := range changes {
			lines[number-1] = text
		}
		files[path].Data = []byte(strings.Join(lines, "\n"))
	}
	return zipOf(t, files)
}

func checkTamperVectors(t *testing.T, answer func(export []byte, request audit.Request) string) {
	var vectors []tamperVector
	must(t, json.Unmarshal(read(t, vectorDir, "vectors.json"), &vectors))
	tried := 0
	for _, v := range vectors {
		if request, possible := v.request(t); possible {
			if got, want := answer(v.export(t), request), cmp.Or(v.Result, "not_authentic"); got != want {
				t.Errorf("%s: %s, want %s", v.Name, got, want)
			}
			tried++
		}
	}
	if t.Logf("%d of %d vectors", tried, len(vectors)); tried < 60 {
		t.Error("that is too few")
	}
}

func TestTamperVectors(t *testing.T) {
	checkTamperVectors(t, func(export []byte, request audit.Request) string {
		request.Name, request.Export, request.Size = "record.zip", bytes.NewReader(export), int64(len(export))
		answer, _ := audit.Check(t.Context(), request)
		return answer.Result
	})
}

func TestTamperVectorsInTheBrowser(t *testing.T) {
	b := openPage(t)
	checkTamperVectors(t, func(export []byte, request audit.Request) string { return b.choose(t, export, request) })
}

// The page has the generator of this test, so it must give every page and record.json byte for byte.
func TestVerdictVectorsInTheBrowser(t *testing.T) {
	b, tried := openPage(t), 0
	vectors := filesIn(t, "../../testdata/verdicts")
	for name, vector := range vectors {
		input := t.TempDir()
		for _, file := range txtar.Parse(vector.Data).Files {
			if path, ok := strings.CutPrefix(file.Name, "data/"); ok {
				must(t, os.MkdirAll(filepath.Dir(filepath.Join(input, path)), 0o777))
				must(t, os.WriteFile(filepath.Join(input, path), file.Data, 0o600))
			}
		}
		export, key := exportOf(t, input)
		if export == nil {
			continue
		}
		request := audit.Request{Name: "record.zip", Export: bytes.NewReader(export), Size: int64(len(export)), Anchors: []audit.File{key}}
		want, _ := audit.Check(t.Context(), request)
		if got := b.choose(t, export, request); got != want.Result || !strings.Contains(b.await(t, `byId("result").textContent`), "byte for byte") {
			t.Errorf("%s: want %s, and the page says %s", name, want.Result, b.await(t, `byId("result").innerText`))
		}
		tried++
	}
	if t.Logf("%d of %d vectors", tried, len(vectors)); tried < len(vectors)*3/4 {
		t.Error("that is too few")
	}
}

func TestWhatThePageCannotCheck(t *testing.T) {
	export := read(t, "../../testdata/frozen/widget-v1.zip")
	for content, want := range map[string]string{
		"signers: [{name: A, key: keys/a.pub}]":                                        "choose it together",
		"trusted_root: root.json\nsigners: [{name: A, issuer: i, repository: acme/a}]": "dossier command",
		"-----BEGIN PRIVATE KEY-----":                                                  "private key",
	} {
		request := audit.Request{Name: "r.zip", Export: bytes.NewReader(export), Size: int64(len(export)), Anchors: []audit.File{{Name: "chosen", Content: []byte(content)}}}
		if answer, record := audit.Check(t.Context(), request); record != nil || answer.Result != "error" || !strings.Contains(answer.Notes[0]+answer.Fix, want) {
			t.Errorf("%s: %+v", content, answer)
		}
	}
}
