package site_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// vectorWriter turns forgeries of one record into the edits that describe them.
type vectorWriter struct {
	t       *testing.T
	base    fileSet
	vectors []vector
	out     fileSet
}

var byReleaseKey = vectorPolicy{Keys: []string{"release.pub"}}

func writeVectors(t *testing.T) {
	// No verifier is the base's generator, so none renders its pages again, and one page will do.
	base := smallInput(t).build(t).asGenerator("vectors/1").remove("pages/").remove("REPORT.md").remove("VERIFY.md").remove(".gitattributes")
	base.replace("bag-info.txt", verify.Generator(), "vectors/1")["index.html"] = "<p>An illustrative record: passed.</p>\n"
	base["reviews/quality.sigstore.json"] = base[base.first("reviews/")]
	maps.DeleteFunc(base, func(path, _ string) bool {
		if strings.HasPrefix(path, "reviews/") && path != "reviews/quality.sigstore.json" {
			base["record.json"] = strings.ReplaceAll(base["record.json"], path, "reviews/quality.sigstore.json")
			return true
		}
		return false
	})
	w := &vectorWriter{t: t, base: base.reseal(t), out: fileSet{}}
	for _, add := range []func(){w.sound, w.files, w.manifests, w.verdicts, w.bundles, w.statements, w.anchors, w.pins, w.archives} {
		add()
	}

	listing, err := json.MarshalIndent(w.vectors, "", " ")
	orFatal(t, err)
	w.out["vectors.json"] = string(listing) + "\n"
	for path, content := range base {
		w.out["base/"+path] = content
	}
	for _, name := range []string{"release", "security", "quality"} {
		w.out["keys/"+name+".pub"] = signtest.NewKey(t, name).PEM
	}
	for _, dir := range []string{"base", "keys", "archives"} {
		orFatal(t, os.RemoveAll(filepath.Join(vectorDir, dir)))
	}
	w.out.writeTo(t, vectorDir)
}

// record returns a copy of the base to forge.
func (w *vectorWriter) record() fileSet { return maps.Clone(w.base) }

func (w *vectorWriter) accepts(name string, result report.Result, given vectorPolicy, f fileSet) {
	w.add(vector{Name: name, Result: result, Given: given}, f)
}

func (w *vectorWriter) refuses(name string, class verify.Class, given vectorPolicy, f fileSet) {
	w.add(vector{Name: name, Class: class, Given: given}, f)
}

func (w *vectorWriter) add(v vector, f fileSet) {
	v.Write, v.Lines = map[string]string{}, map[string]map[int]string{}
	for _, path := range w.base.paths() {
		if _, kept := f[path]; !kept {
			v.Remove = append(v.Remove, path)
		}
	}
	for path, content := range f {
		old, existed := w.base[path]
		before, after := strings.Split(old, "\n"), strings.Split(content, "\n")
		switch {
		case existed && old == content:
		case !existed || len(before) != len(after) || len(after) == 1:
			v.Write[path] = content
		default:
			v.Lines[path] = map[int]string{}
			for i, line := range after {
				if line != before[i] {
					v.Lines[path][i+1] = line
				}
			}
		}
	}
	w.vectors = append(w.vectors, v)
}

func (w *vectorWriter) archives() {
	add := func(v vector, content string) {
		v.Archive = "archives/" + strings.ReplaceAll(v.Name, " ", "-") + ".zip"
		w.out[v.Archive] = content
		w.vectors = append(w.vectors, v)
	}
	dir := w.base.write(w.t)
	add(vector{Name: "export", Result: report.Passed, Given: byReleaseKey}, exported(w.t, dir, site.ExportOptions{}))
	add(vector{Name: "public export", Class: "withheld", Given: byReleaseKey}, exported(w.t, dir, site.ExportOptions{Public: true}))

	crafted := func(second zip.FileHeader) string {
		var archive strings.Builder
		writer := zip.NewWriter(&archive)
		for _, header := range []*zip.FileHeader{{Name: "record.json"}, &second} {
			_, err := writer.CreateRaw(header)
			orFatal(w.t, err)
		}
		orFatal(w.t, writer.Close())
		return archive.String()
	}
	link, plain := zip.FileHeader{Name: "index.html"}, crafted(zip.FileHeader{Name: "index.html"})
	link.SetMode(fs.ModeSymlink)
	for _, c := range [][2]string{
		{"entry above the folder", crafted(zip.FileHeader{Name: "../index.html"})},
		{"entry with an absolute name", crafted(zip.FileHeader{Name: "/index.html"})},
		{"entry with a backslash", crafted(zip.FileHeader{Name: `..\index.html`})},
		{"entry repeated", crafted(zip.FileHeader{Name: "record.json"})},
		{"entry in another case", crafted(zip.FileHeader{Name: "Record.json"})},
		{"entry that is a link", crafted(link)},
		{"entry of a gigabyte", crafted(zip.FileHeader{Name: "log", Method: zip.Deflate, UncompressedSize64: 1 << 30})},
		{"entry with a wrong CRC", crafted(zip.FileHeader{Name: "index.html", CRC32: 1})},
		{"entry with two names", replaceOnce(plain, "index.html", "other.html")},
		{"archive after another", plain + plain},
		{"archive cut short", plain[:len(plain)-10]},
	} {
		add(vector{Name: c[0], Class: "archive", Given: byReleaseKey}, c[1])
	}
}
