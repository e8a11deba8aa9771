package browsertest

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/png"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/templates"
	"github.com/dossier/dossier/viewer"
)

const markup = `<blink onclick="x">x</blink><script>console.log(1)</script> [a](javascript:void(0)) ![b](/outside.png)`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project is a copy of one of the illustrative samples.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, sample string) project {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "..", "testdata", sample))))
	return project{t, dir}
}

func (p project) write(name, content string) {
	check(p.t, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
}

func (p project) replace(name, old, replacement string) {
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	if check(p.t, err); !bytes.Contains(content, []byte(old)) {
		p.t.Fatalf("%s lacks %q", name, old)
	}
	p.write(name, strings.Replace(string(content), old, replacement, 1))
}

// build writes the record and, beside the folder that holds it, its single file.
func (p project) build(out string) {
	built, err := site.Build(p.t.Context(), p.dir, out, site.BuildOptions{At: time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)})
	check(p.t, err)
	var single bytes.Buffer
	check(p.t, templates.SingleFile(&single, built.Record, os.DirFS(out)))
	check(p.t, os.WriteFile(filepath.Join(out, "..", "..", filepath.Base(out)+".html"), single.Bytes(), 0o644))
}

// failedProject has a failure, colours, a picture, Markdown, and markup wherever evidence can put it.
func failedProject(t *testing.T) project {
	p := newProject(t, "widget")
	escaped := html.EscapeString(markup)
	p.replace("evidence/unit/junit.xml", `name="reads_a_string" time="0.02"/>`, `name="broke `+escaped+`"><failure message="`+escaped+`">trace `+escaped+`</failure></testcase>`)
	p.replace("evidence/container/sbom.spdx.json", `"name": "libgear"`, fmt.Sprintf(`"name": %q`, "libgear "+markup))
	p.replace("campaign.yaml", "title: Unit tests", fmt.Sprintf("title: %q\n    cannot_prove: %[1]q", markup))
	var colours string
	for code := 30; code <= 37; code++ {
		colours += fmt.Sprintf("\x1b[%dmcolour \x1b[1mbold\x1b[0m\n", code)
	}
	p.write("evidence/unit/run.log", colours+markup)
	p.write("evidence/notes & more #1.md", "# Notes\n\n| a | b |\n|---|---|\n| 1 | `2` |\n\n> quoted\n\n"+markup)
	p.write("evidence/unit/report.html", markup)
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))
	p.write("evidence/unit/screen.png", picture.String())
	p.replace("release.yaml", "claim:", "retained: {'notes & more #1.md': Notes., unit/report.html: A report., unit/screen.png: A screenshot.}\nclaim:")
	return p
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String() + "/"
}

// serve starts a viewer over a folder of records and returns its address.
func serve(t *testing.T, records string) string {
	v, err := viewer.New(viewer.Options{Source: viewer.Source{Location: records, Policy: verify.Policy{Unanchored: true}}})
	check(t, err)
	server := httptest.NewServer(v)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		check(t, v.Close())
	})
	return server.URL + "/"
}
