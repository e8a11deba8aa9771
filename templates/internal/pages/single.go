package pages

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/layout"
	"github.com/dossier/dossier/templates/internal/listing"
)

// A single file quotes the flagged lines of this many files, in this many bytes.
const quotedFiles, quotedBytes = 20, 120 << 10

const singleBudget = pageBudget - 2*quotedBytes

// quotation is the flagged lines of one file.
type quotation struct {
	file string
	html []byte
}

// Single writes the report as one HTML file.
func Single(w io.Writer, r *record.Record, files fs.FS) error {
	v := newView(r, singleFile)
	quotations, err := v.quote(files)
	if err != nil {
		return err
	}
	chapters, omitted := v.documentChapters()
	v.chapters = map[string]bool{}
	page := layout.Page{Title: v.release() + " (copy)", Name: v.release(), Standalone: true, Illustrative: v.Illustrative, Footer: v.footer()}
	for _, c := range chapters {
		if v.chapters[c.name] = true; c.eyebrow == "" {
			page.Navigation = append(page.Navigation, layout.Link{Label: c.tab, Href: "#" + c.name})
		}
	}
	chapters, _ = v.documentChapters() // again, now that they can link to each other
	sh := &sheet{view: v, name: "overview", budget: singleBudget / 3, unallotted: singleBudget - singleBudget/3}
	body := singlePage(sh, v.overview(), chapters, omitted, quotations)
	return layout.Frame(page).Render(templ.WithChildren(context.Background(), body), w)
}

func (v *view) quote(files fs.FS) ([]quotation, error) {
	const linesOfAFile = 20
	var quotations []quotation
	flagged, left, r := v.flagged(), quotedBytes, newReader()
	for _, file := range v.Files {
		pointed := flagged[file.Path]
		if pointed == nil || len(pointed.lines) == 0 || v.roles[file.Path].restricted || len(quotations) == quotedFiles {
			continue
		}
		name := pageName("file", len(quotations)) + "-"
		c, err := v.read(r, files, file, listing.Options{Lines: pointed.lines[:min(len(pointed.lines), linesOfAFile)], Marks: pointed.marks, Targets: v.targets(file.Path, pointed), Sparse: true, Prefix: name})
		if err != nil {
			return nil, err
		}
		if pages := c.listing.Pages; len(pages) == 1 && len(pages[0].HTML) > 0 && len(pages[0].HTML) <= left {
			left -= len(pages[0].HTML)
			v.sources[file.Path] = &source{prefix: name, listing: c.listing}
			quotations = append(quotations, quotation{label(shortPath(file.Path)), slices.Clone(pages[0].HTML)})
		}
	}
	return quotations, nil
}

// turnTo makes the sheet ready for the next chapter of a single file.
func (s *sheet) turnTo(c chapter, chaptersLeft int) *sheet {
	s.unallotted += s.budget
	s.name, s.budget = c.name, s.unallotted.allot(chaptersLeft)
	return s
}
