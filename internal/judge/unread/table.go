package unread

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"github.com/dossier/dossier/internal/source"
)

var commas = strings.NewReplacer(";", ",", "\t", ",", "|", ",", `"`, "")

// scanRows reads a table that is too ragged for its reader, taking its first line with a separator for the header.
func scanRows(text io.Reader) (Content, error) {
	var header []string
	const longest = 4 << 20 // of a longer line, the rest is passed over
	lines, keys := bufio.NewReaderSize(text, longest), map[string]Key{}
	for number := 1; ; number++ {
		line, more, err := lines.ReadLine()
		cells := strings.Split(commas.Replace(strings.TrimPrefix(string(line), "\ufeff")), ",")
		if err != nil {
			return Content{Kind: Document}, ignoreEOF(err)
		}
		for more && err == nil {
			_, more, err = lines.ReadLine()
		}
		if ignoreEOF(err) != nil {
			return Content{}, err
		}
		if len(header) < 2 {
			header = cells
			continue
		}
		row := map[string]any{}
		for i := range min(len(header), len(cells)) {
			row[header[i]] = cells[i]
		}
		if said := inRow(row, keys); said != nil {
			return Content{Kind: DocumentFailure, Line: number, What: said.String()}, nil
		}
	}
}

// column is what the cells above one have shown of it.
type column struct {
	outcomes  bool // it has a heading such as Result, or a Pass
	qualified bool // it has a heading such as Expected or Previous
}

// scanCells looks for a Fail in a sheet that has no one header: a form of labels and values, a table
// below such a form, or a column for each browser.
func scanCells(data []byte) Content {
	if !bytes.Contains(data, []byte("ail")) && !bytes.Contains(data, []byte("AIL")) {
		return Content{}
	}
	var keys statements
	var columns []column
	for line := range source.Lines(data) {
		cells := strings.Split(commas.Replace(string(line.Text)), ",")
		columns = append(columns, make([]column, max(len(cells)-len(columns), 0))...)
		failed, expected := "", false
		for i := 1; i < len(cells); i++ {
			c, cell := &columns[i], strings.TrimSpace(cells[i])
			switch {
			case isFail(cell) && c.qualified:
				expected = true
			case isFail(cell) && (c.outcomes || i == 1 && line.Number > 1 && keys.meaning(cells[0]).role == outcome):
				failed = cell
			case line.Number <= maxHeading && !c.outcomes && isQualified(cell):
				c.qualified = true
			case line.Number > 1 && (strings.EqualFold(cell, "pass") || strings.EqualFold(cell, "passed")), line.Number <= maxHeading && keys.meaning(cell).role == outcome:
				c.outcomes = true
			}
		}
		if failed != "" && !expected {
			return Content{Kind: DocumentFailure, Line: line.Number, What: "a result is " + quote(failed)}
		}
	}
	return Content{}
}

// maxHeading is the last line on which a heading is looked for.
const maxHeading = 30
