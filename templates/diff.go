package templates

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

// What each of a diff's nine sections may take, so that the page stays under 1 MB and the
// Markdown under 500 kB.
var (
	diffHTMLLimit     = table.Limit{Rows: 1000, Bytes: 100 << 10}
	diffMarkdownLimit = table.Limit{Rows: 200, Bytes: 50 << 10}
)

// DiffHTML writes what changed as a page that loads nothing.
func DiffHTML(w io.Writer, d *diff.Diff) error {
	return diffPage(d).Render(context.Background(), w)
}

// DiffMarkdown writes what changed as Markdown, for a pull request or a CI job's page.
func DiffMarkdown(w io.Writer, d *diff.Diff) error {
	var b bytes.Buffer
	sides, _ := diffSides(d).Markdown(diffMarkdownLimit)
	fmt.Fprintf(&b, "# %s\n\n**%s**\n\n%s", markup.Markdown(diffTitle(d)), DiffSummary(d), sides)
	for _, note := range d.Notes {
		fmt.Fprintf(&b, "\n> %s\n", markup.Markdown(note))
	}
	for _, section := range DiffSections(d) {
		rows, shown := diffTable(section).Markdown(diffMarkdownLimit)
		fmt.Fprintf(&b, "\n## %s\n\n%s", section.Title, rows)
		if shown < len(section.Changes) {
			fmt.Fprintf(&b, "\n%s\n", diffOmitted(section, shown))
		}
	}
	_, err := w.Write(b.Bytes())
	return err
}

// DiffSection is one of a diff's lists with its heading.
type DiffSection struct {
	Title   string
	Changes []diff.Change
}

// DiffSections returns the lists that are not empty, in the order in which to read them.
func DiffSections(d *diff.Diff) []DiffSection {
	return slices.DeleteFunc([]DiffSection{
		{"Results", d.Results}, {"Rules", d.Rules}, {"Cases", d.Cases}, {"Checks", d.Checks}, {"Coverage", d.Coverage},
		{"Claim", d.Claim}, {"Identity", d.Identity}, {"Scan findings", d.Findings}, {"Packages", d.Packages},
	}, func(s DiffSection) bool { return len(s.Changes) == 0 })
}

// DiffSummary returns the answer in a sentence.
func DiffSummary(d *diff.Diff) string {
	changes := 0
	for _, section := range DiffSections(d) {
		changes += len(section.Changes)
	}
	switch {
	case changes == 0 && d.Old.EvidenceRoot == d.New.EvidenceRoot:
		return "No changes: the records have the same evidence."
	case changes == 0:
		return "No changes in what is compared, though the evidence differs."
	case d.Regressions == 0:
		return "No regression in " + words.Count(changes, "change") + "."
	}
	return words.Count(d.Regressions, "regression") + " in " + words.Count(changes, "change") + "."
}

func diffTitle(d *diff.Diff) string {
	return "What changed in " + plain.Line(plain.Cut(d.New.Name, 200))
}

func diffOmitted(section DiffSection, shown int) string {
	return "Not shown: " + words.Count(len(section.Changes)-shown, "further change") + ". The JSON form of the diff lists all."
}

func diffSides(d *diff.Diff) *table.Table {
	type side struct {
		label string
		diff.Side
	}
	return table.Of([]side{{"Old", d.Old}, {"New", d.New}}, []string{"Record", "Name", "Result", "Built", "Evidence root"}, func(row *table.Row, s *side) {
		tone := table.Warn
		switch s.Result {
		case report.Passed:
			tone = table.OK
		case report.Failed:
			tone = table.Bad
		}
		if row.Word(s.label, table.Plain).Cell().Text(s.Name); s.Illustrative {
			row.Note().Text("illustrative")
		}
		row.Word(strings.ReplaceAll(string(s.Result), "_", " "), tone).Word(s.Built.UTC().Format("2006-01-02 15:04 UTC"), table.Plain)
		row.Cell().Code(s.EvidenceRoot)
	})
}

func diffTable(section DiffSection) *table.Table {
	return table.Of(section.Changes, []string{"Change", "Gate", "What", "Old", "New"}, func(row *table.Row, c *diff.Change) {
		if c.Regression {
			row.Word("regression: "+string(c.Kind), table.Bad)
		} else {
			row.Word(string(c.Kind), table.Idle)
		}
		row.Cell().Text(c.Where()).Cell().Code(c.Name).Cell().Text(c.Old)
		if row.Cell().Text(c.New); c.Why != "" {
			row.Note().Text(c.Why)
		}
	})
}

func diffHTMLRows(t *table.Table) (table.Fragment, int) {
	return t.HTML(0, diffHTMLLimit, "")
}
