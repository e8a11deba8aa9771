package page

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/templates"
)

// Compare returns what changed between two records, with links into both.
func Compare(links Links, catalogue *records.Catalogue, before, after *records.OpenRecord) templates.Comparison {
	side := func(r *records.OpenRecord) templates.Compared {
		row := catalogue.Place(r.Summary)
		c := templates.Compared{Record: r.Report, Name: row.Name, Link: func(page, fragment string) string { return links.Within(row.Name, page, fragment) }}
		if word := standingOf(row).word; word != resultLabel(row.Result) {
			c.Caveat = strings.TrimPrefix(word, "passed, ")
		}
		return c
	}
	return templates.Comparison{Diff: site.Compare(before.Record, after.Record), Before: side(before), After: side(after)}
}

// Changes is the page of a comparison.
func Changes(links Links, c templates.Comparison) templ.Component {
	p := frame(links, "")
	p.Navigation = append(p.Navigation, templates.Link{Label: "This product", Href: links.Product(c.New.Name)})
	return c.Page(p)
}

// Highlights is the beginning of a comparison, small enough to keep.
type Highlights struct {
	worse, better       []templates.Change
	moreWorse, moreGood int
}

// HighlightsOf cuts a comparison short.
func HighlightsOf(c templates.Comparison) *Highlights {
	const shown = 4
	worse, better := c.Highlights()
	return &Highlights{slices.Clone(worse[:min(len(worse), shown)]), slices.Clone(better[:min(len(better), shown)]), max(len(worse)-shown, 0), max(len(better)-shown, 0)}
}
