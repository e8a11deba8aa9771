package templates

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html"
	"io"
	"slices"

	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

// What each of a comparison's eleven lists may take, so that the page stays under 1 MB and the
// Markdown under 500 kB.
var (
	diffHTMLLimit     = table.Limit{Rows: 1000, Bytes: 80 << 10}
	diffMarkdownLimit = table.Limit{Rows: 200, Bytes: 40 << 10}
)

// Comparison is a diff with the two records that it is of.
type Comparison struct {
	*diff.Diff
	Before, After Compared
}

// Compared is one record of a [Comparison].
type Compared struct {
	Record *report.Record
	Name   string // where it is kept, if that tells it from the other
	Caveat string // what has overtaken its result, such as a withdrawal
	// Link returns the address of one of the record's pages, with a fragment unless that is empty. It may be nil.
	Link func(page, fragment string) string
}

func (c Compared) link(page, fragment string) string {
	if c.Link == nil {
		return ""
	}
	return c.Link(page, fragment)
}

// DiffHTML writes what changed as a page that loads nothing.
func DiffHTML(w io.Writer, c Comparison) error {
	return c.Page(Page{Standalone: true, Footer: "A comparison is not signed. Verify each record with dossier verify."}).Render(context.Background(), w)
}

// DiffMarkdown writes what changed as Markdown, for a pull request or a CI job's page.
func DiffMarkdown(w io.Writer, c Comparison) error {
	var b bytes.Buffer
	sides, _ := c.sidesTable().Markdown(diffMarkdownLimit)
	fmt.Fprintf(&b, "# %s\n\n**%s**\n\n%s", markup.Markdown(c.title()), DiffSummary(c.Diff), sides)
	for _, note := range c.Notes {
		fmt.Fprintf(&b, "\n> %s\n", markup.Markdown(note))
	}
	for _, list := range c.lists() {
		rows, shown := changeTable(list.changes).Markdown(diffMarkdownLimit)
		fmt.Fprintf(&b, "\n## %s\n\n%s", list.title, rows)
		if shown < len(list.changes) {
			fmt.Fprintf(&b, "\n%s\n", list.omitted(shown))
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
		{"Results", d.Results}, {"Rules", d.Rules}, {"Cases", d.Cases}, {"Checks", d.Checks}, {"Coverage", d.Coverage}, {"Requirements", d.Requirements},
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

func shortLine(s string) string { return plain.Line(plain.Cut(s, 200)) }

// labels name the two records by what tells them apart: their versions if those differ.
func (c Comparison) labels() (before, after string) {
	for _, pair := range [][2]string{{c.Old.Version, c.New.Version}, {c.Before.Name, c.After.Name}} {
		if pair[0] != pair[1] && pair[0] != "" && pair[1] != "" {
			return shortLine(pair[0]), shortLine(pair[1])
		}
	}
	return "the old record", "the new record"
}

func (c Comparison) title() string {
	before, after := c.labels()
	return shortLine(cmp.Or(c.After.Record.Title, c.New.Name)) + ": what changed from " + before + " to " + after
}

func builtText(s diff.Side) string { return s.Built.UTC().Format("2006-01-02 15:04 UTC") }

func (c Comparison) sidesTable() *table.Table {
	type side struct {
		label string
		diff.Side
	}
	return table.Of([]side{{"Old", c.Old}, {"New", c.New}}, []string{"Record", "Release", "Result", "Built", "Evidence root"}, func(row *table.Row, s side) {
		if row.Word(s.label, table.Plain).Cell().Text(s.Name + " " + s.Version); s.Illustrative {
			row.Note().Text("illustrative")
		}
		row.Word(spaced(string(s.Result)), table.Plain).Word(builtText(s.Side), table.Plain).Cell().Code(s.EvidenceRoot)
	})
}

// changeList is the changes under one heading.
type changeList struct {
	title   string
	folded  bool
	changes []Change
}

func (l changeList) omitted(shown int) string {
	return "Not shown: " + words.Count(len(l.changes)-shown, "further change") + ". The JSON form of the diff lists all."
}

// lists leads with what got worse, whatever it is of.
func (c Comparison) lists() []changeList {
	worse, better, others := c.sorted()
	lists := append([]changeList{{"What got worse", false, worse}, {"What got better", false, better}}, others...)
	return slices.DeleteFunc(lists, func(l changeList) bool { return len(l.changes) == 0 })
}

func changeTable(changes []Change) *table.Table {
	return table.Of(changes, []string{"Change", "What", "Before and after"}, func(row *table.Row, c Change) {
		row.Word(c.Event, table.Tone(c.Tone)).Cell().Link(c.Subject, html.EscapeString(c.Href)).Note().Text(c.gate)
		row.Cell().Text(c.Values).Note().Text(c.why)
	}).As(table.Stack)
}
