package pages

import (
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

var controlStates = []struct {
	state         record.ControlState
	word, counted string
	tone          table.Tone
}{
	{record.Supported, "has evidence", "with evidence", table.Past}, // not the colour of a pass: evidence for a control does not meet it
	{record.Stated, "a person's word", "on a person's word", table.Warn},
	{record.NotShown, "not shown", "not shown", table.Idle},
	{record.OutOfScope, "out of scope", "out of scope", table.Plain},
}

func (v *view) frameworksChapter() chapter {
	c := chapter{name: "frameworks", tab: "Frameworks", title: "Frameworks",
		lead: "For each control, the evidence of passed gates that bears on it. Evidence for a control does not show that it is met: that is for an assessor. " +
			"A control is out of scope if no evidence of a release could show it."}
	for i := range v.Frameworks {
		f := &v.Frameworks[i]
		c.sections = append(c.sections, section{
			id: "framework-" + strconv.Itoa(i+1), title: "Evidence for " + f.Title, note: frameworkNote(f), rows: 200,
			table: table.Of(f.Controls, []string{"Control", "State", "Evidence"}, v.controlRow).As(table.Stack),
		})
	}
	return c
}

func frameworkNote(f *record.Framework) string {
	var counts []string
	for _, s := range controlStates {
		if n := len(only(f.Controls, func(c record.Control) bool { return c.State == s.state })); n > 0 {
			counts = append(counts, number(n)+" "+s.counted)
		}
	}
	whose := "The summaries and the mapping are dossier's own reading."
	if f.File != "" {
		whose = "The summaries and the mapping are the publisher's own, from " + shortPath(f.File) + "."
	}
	return f.Edition + ". Of " + counted(len(f.Controls), "control") + ": " + strings.Join(counts, ", ") + ". " + whose
}

func (v *view) controlRow(row *table.Row, c record.Control) {
	row.Cell().Strong(c.ID).Note().Text(c.Summary)
	for _, s := range controlStates {
		if s.state == c.State {
			row.Word(s.word, s.tone)
		}
	}
	list := func(paths []string) { some(row, paths, 5, func(path string) { v.fileLink(row, path) }) }
	if row.Cell(); c.State == record.Supported {
		list(c.Evidence)
		row.Note().Text(c.Caveat)
	}
	if c.Stated != nil {
		row.Note().Text("Stated in release.yaml, and not checked: " + c.Stated.Why).Note()
		list(c.Stated.Evidence)
	}
}
