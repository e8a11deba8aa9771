// Package csv reads a table with a header, as programs and spreadsheets save it.
package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// sampleRows is how many rows decide the separator and the header.
const sampleRows = 50

// Sniff goes by the name: the lines of a log can have a comma each too.
func Sniff(h *sniff.Head) bool {
	return h.NameEnds(".csv", ".tsv") || h.NameEnds(".jtl") && !h.RootIs("testResults")
}

// Read returns the rows, each a [fact.Row] that maps the header's names to text.
func Read(src *source.Source) (fact.Facts, error) {
	separator, width := chooseSeparator(src)
	t := newTable(src, separator)
	header, titled, err := t.header(src, width)
	if err != nil {
		return nil, err
	}
	most := min(bytes.Count(src.Data, []byte{'\n'}), source.MaxValues) + 1 // growing would take twice the memory
	rows, lines, starts, kept := make([]any, 0, most), make([]int32, 0, most), make([]int32, 0, most), 0
	again := newTable(src, separator)
	later := &fact.Rows{
		Line: func(i int, _ []any) int { return int(lines[i]) },
		Read: func(i int) map[string]any {
			again.restart(src.Data[starts[i]:starts[i+1]])
			again.next()
			return again.row(header)
		},
	}
	header, t.reader.ReuseRecord = slices.Clone(header), true
	for start := t.reader.InputOffset(); t.next(); start = t.reader.InputOffset() {
		if slices.Equal(t.cells, header) {
			continue // left by joining files
		}
		if err := cmp.Or(t.checkRow(header), src.Keep(&kept, 1)); err != nil {
			return nil, err
		}
		rows, lines, starts = append(rows, later.Row(len(rows))), append(lines, int32(t.line)), append(starts, int32(start))
	}
	starts = append(starts, int32(len(src.Data)))
	if t.err != nil {
		return nil, t.err
	}
	if titled && len(rows) == 0 {
		return nil, source.Corrupt(t.line, "remove the lines above the header", "it is unclear whether this line is the header or a row")
	}
	return source.Located(rows, true, func(path []any) int {
		if i, ok := source.Index(path, len(lines)); ok {
			return int(lines[i])
		}
		return 0
	}), nil
}

// chooseSeparator takes the one that splits the most rows into one same width, which it returns too.
func chooseSeparator(src *source.Source) (separator rune, width int) {
	separator, width = ',', 1
	best := 0
	for _, candidate := range ",;\t|" {
		widths, rows := map[int]int{}, 0
		var order []int
		for t := newTable(src, candidate); rows < sampleRows && t.next(); rows++ {
			widths[len(t.cells)]++
			order = append(order, len(t.cells))
		}
		for _, w := range order {
			if n := widths[w]; w > 1 && (n > best || n == best && w > width) && (n > 1 || rows <= 2) && 3*n >= rows {
				separator, width, best = candidate, w, n
			}
		}
	}
	return separator, width
}

// header passes over titles, which have a single cell, and comments. Anything wider might be a row.
func (t *table) header(src *source.Source, width int) (header []string, titled bool, err error) {
	for t.next() {
		first := t.cells[0]
		isComment := strings.HasPrefix(first, "# ") && len(t.cells) != width
		if width > 1 && (first != "" && filled(t.cells) == 1 || isComment) || first == "sep=" {
			if source.ReportsFailure([]byte(first)) {
				return nil, false, source.Corrupt(t.line, source.FixMalformed, "the text above the header reports a failure: %s", source.Quote(first))
			}
			titled = titled || !strings.HasPrefix(first, "sep=")
			continue
		}
		named := map[string]bool{}
		for _, name := range t.cells {
			if name != "" && named[name] {
				return nil, false, source.Corrupt(t.line, "give each column a name of its own, in the first row", "the column %s is repeated", source.Quote(name))
			}
			named[name] = true
		}
		return t.cells, titled, nil
	}
	if t.err != nil {
		return nil, false, t.err
	}
	return nil, false, src.CutShort("before its header")
}

func (t *table) checkRow(header []string) error {
	const fix = "give every row a cell for each column, and remove any line above the header or below the rows"
	for i := range max(len(header), len(t.cells)) {
		switch named := i < len(header) && header[i] != ""; {
		case named && i < len(t.cells):
		case named:
			return source.Corrupt(t.line, fix, "the row is cut short: it has no cell for the column %s", source.Quote(header[i]))
		case i >= len(t.cells) || t.cells[i] == "":
		case i == 0: // the index that pandas and R write
		default:
			return source.Corrupt(t.line, fix, "the cell %s is in a column that the header does not name", source.Quote(t.cells[i]))
		}
	}
	return nil
}

// row returns the cells of a row that was checked.
func (t *table) row(header []string) map[string]any {
	row := make(map[string]any, len(header))
	for i, name := range header {
		if name != "" || i == 0 && t.cells[0] != "" {
			row[name] = t.cells[i]
		}
	}
	return row
}
