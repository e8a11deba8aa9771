package pages

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

// document is a report in Markdown while it is written.
type document struct {
	*view
	bytes.Buffer
	budget budget
}

// reportBudget is for the lists of REPORT.md, and leaves room under 500 kB for every heading.
const reportBudget budget = 330_000

// markdownReport returns REPORT.md.
func (v *view) markdownReport() []byte {
	d := &document{view: v.in(markdownFile), budget: reportBudget / 3}
	d.firstPage()
	left := reportBudget - reportBudget/3 + d.budget
	// The unobserved rows are a part of the claim, so room is kept for them.
	reserved := min(left*3/4, budget(3*len(strings.Join(d.unobserved(), "`, `"))))
	left -= reserved
	chapters, omitted := d.documentChapters()
	for i, c := range chapters {
		if d.budget = left.allot(len(chapters) - i); c.name == "coverage" {
			d.budget += reserved
		}
		d.chapter(c)
		left += d.budget
	}
	d.paragraph(omitted)
	d.verification()
	return d.Bytes()
}

// Summary returns the first page as Markdown that links to nothing.
func Summary(r *record.Record) []byte {
	d := &document{view: newView(r, jobSummary), budget: 45_000}
	d.firstPage()
	d.verification()
	return d.Bytes()
}

func (d *document) firstPage() {
	fmt.Fprintf(d, "# %s\n\n", markup.Markdown(d.release()))
	if d.Illustrative {
		d.WriteString("> **Illustrative.** This evidence is made up and qualifies no real release.\n\n")
	}
	fmt.Fprintf(d, "**Result: %s.** %s\n\n", markup.Markdown(resultWord(d.Result)), d.answer())
	o := d.overview()
	d.section(section{table: d.statements(o.amended, table.Idle)}, 0)
	facts := d.buildFacts()
	facts.Fact("Evidence root").Code(d.EvidenceRoot)
	d.section(section{table: facts}, 0)
	var figures []string
	for _, f := range d.figures() {
		figures = append(figures, f.value+" "+f.of)
	}
	d.paragraph(strings.Join(append(figures, d.reviewPoint().text), " · "))

	d.sections(o.failed, 2)
	d.group(untestedTitle, o.untested)
	d.section(section{title: testedTitle, note: whatAGateIs, table: d.gates(), rows: 200}, 2)
	d.sections(o.scope, 3)
	d.sections(o.warnings, 2)
	d.group(disclosedTitle, o.disclosed)
}

func (d *document) group(title string, sections []section) {
	if len(sections) > 0 {
		d.heading(2, title)
		d.sections(sections, 3)
	}
}

func (d *document) verification() {
	d.heading(2, verifyTitle)
	d.paragraph(cannotVouch)
	d.budget += 6 << 10 // it always has room
	d.section(section{table: d.view.verification()}, 0)
	d.Truncate(d.Len() - 1)
}

func (d *document) chapter(c chapter) {
	title := c.title
	if c.eyebrow != "" && c.eyebrow != "Gate "+c.title {
		title = c.eyebrow + ": " + title
	} else if c.eyebrow != "" {
		title = c.eyebrow
	}
	if c.result != "" {
		title += " (" + resultWord(c.result) + ")"
	}
	d.heading(2, title)
	d.paragraph(c.lead)
	d.sections(d.shown(c.sections...), 3)
}

func (d *document) sections(sections []section, level int) {
	for _, s := range sections {
		d.section(s, level)
	}
}

func (d *document) section(s section, level int) {
	d.heading(level, s.title)
	if s.length() == 0 {
		d.paragraph(s.empty)
		return
	}
	d.paragraph(s.note)
	rows := s.rowLimit()
	if d.medium == markdownFile && s.rest == "" {
		rows = max(rows, defaultRows)
	}
	text, next := s.table.Markdown(table.Limit{Rows: rows, Bytes: d.budget.share()})
	if d.budget.spend(len(text)); len(text) > 0 {
		d.Write(append(text, '\n'))
	}
	switch more := s.beyond(next); {
	case next == s.table.Len:
	case d.medium == jobSummary:
		d.paragraph(more + " in the record.")
	default:
		d.WriteString(more + " in [the record's pages](index.html).\n\n")
	}
}

func (d *document) heading(level int, title string) {
	if title != "" {
		d.WriteString(strings.Repeat("#", level) + " " + markup.Markdown(title) + "\n\n")
	}
}

func (d *document) paragraph(text string) {
	if text != "" {
		d.WriteString(markup.Markdown(text) + "\n\n")
	}
}
