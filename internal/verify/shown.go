package verify

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/templates"
)

// IsPage reports whether a file of a record is there to be read as the record's own statement. The
// others are evidence, bundles, manifests and record.json.
func IsPage(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return !slices.Contains([]string{"data", "reviews", "signatures"}, first) &&
		!slices.Contains([]string{RecordJSONName, GitAttributesName, bag.ManifestName, bag.TagManifestName, bag.DeclarationName, bag.InfoName}, name)
}

// Shown returns an authentic record's files as a reader may be shown them, sorted by path. Pages that
// were not rendered again hold whatever their signer put there, so this version's own take their place.
// A public export cannot be rendered: its pages are marked as the signer's word, and lose their scripts.
func (r *Record) Shown() ([]report.File, fs.FS, error) {
	if r.Verification.Rendered {
		return r.Files, r.FS, nil
	}
	pages := &pageSet{files: fstest.MapFS{}}
	var err error
	switch {
	case len(r.Verification.Withheld) > 0:
		err = r.markPages(pages)
	case r.Verification.JudgedResult == "":
		pages.onlyNote("This version of dossier cannot judge this record, so it has no pages to show.")
	case slices.ContainsFunc(r.Recorded.Restricted, func(name string) bool { return !slices.Contains(r.Report.Restricted, name) }):
		pages.onlyNote("The record restricts files that this version of dossier would quote, so it has no pages to show.")
	default:
		err = r.renderPages(pages)
	}
	if err != nil {
		return nil, nil, err
	}
	files := slices.DeleteFunc(slices.Clone(r.Files), func(file report.File) bool { return IsPage(file.Path) })
	for name, page := range pages.files {
		files = append(files, report.File{Path: name, Size: int64(len(page.Data)), Digest: bag.Digest(page.Data)})
	}
	slices.SortFunc(files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	return files, withPages{r.FS, pages.files}, nil
}

func (r *Record) renderPages(pages *pageSet) error {
	v := r.Verification
	note := "Another version of dossier wrote this record. These pages were rendered here from its evidence, and the export has the signed ones."
	if v.JudgedResult != v.RecordedResult {
		note += fmt.Sprintf(" It was recorded as %s and is judged as %s now, so it counts as %s.", v.RecordedResult, v.JudgedResult, v.Result)
	}
	return templates.Render(r.Report, r.FS, func(name string, write func(io.Writer) error) error {
		var page bytes.Buffer
		err := write(&page)
		content := page.Bytes()
		switch name {
		case "index.html":
			content = bytes.Replace(content, []byte("<body>"), []byte("<body>"+htmlNote(note)), 1)
		case "REPORT.md":
			content = append([]byte(markdownNote(note)), content...)
		}
		pages.add(name, content)
		return err
	})
}

// withoutScripts starts a page, so that nothing the signer wrote comes before the policy.
const withoutScripts = `<!doctype html><html lang="en"><meta charset="utf-8">` +
	`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' data:; style-src 'self'; base-uri 'none'; form-action 'none'">`

func (r *Record) markPages(pages *pageSet) error {
	const note = "This is the signer's word. Files are withheld from this copy of the record, so it could not be judged or rendered again."
	for _, file := range r.Files {
		if !IsPage(file.Path) {
			continue
		}
		content, err := fs.ReadFile(r.FS, file.Path)
		if err != nil {
			return err
		}
		switch path.Ext(file.Path) {
		case ".html":
			content = append([]byte(withoutScripts+htmlNote(note)), content...)
		case ".md":
			content = append([]byte(markdownNote(note)), content...)
		case ".css", ".csv":
		default: // a static host might let it run
			content = nil
		}
		pages.add(file.Path, content)
	}
	return nil
}

func htmlNote(text string) string {
	return `<p class="notice" role="note"><strong>` + html.EscapeString(text) + `</strong></p>`
}

func markdownNote(text string) string { return "> **" + text + "**\n\n" }

// pageSet is pages in memory, which several goroutines add to.
type pageSet struct {
	mutex sync.Mutex
	files fstest.MapFS
}

func (p *pageSet) add(name string, content []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.files[name] = &fstest.MapFile{Data: content}
}

func (p *pageSet) onlyNote(note string) {
	note += " The export has the signed ones, which nothing has checked."
	p.add("index.html", []byte(withoutScripts+"<title>No pages</title>"+htmlNote(note)))
	p.add("REPORT.md", []byte(markdownNote(note)))
}

type withPages struct{ record, pages fs.FS }

func (w withPages) Open(name string) (fs.File, error) {
	if IsPage(name) {
		return w.pages.Open(name)
	}
	return w.record.Open(name)
}
