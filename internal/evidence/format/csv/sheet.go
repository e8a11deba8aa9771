package csv

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/dossier/dossier/internal/source"
)

// Sheet is a table that a person keeps or a tool exports. It is read by the columns that matter,
// so others may repeat or have no name, and anything may stand above the header.
type Sheet struct {
	Above []string // the cells above the header
	Line  int      // of the current row

	header  []string
	columns map[string][]int
	table   *table
}

var nameMarks = strings.NewReplacer("_", " ", "-", " ", ".", " ", "/", " ", ":", "", "*", "", "#", " no", "(s)", "s", "custom field (", "", "(", " ", ")", " ")

// columnName spells "Req. ID", "ReqID" and Jira's "Custom field (Req ID)" alike.
func columnName(cell string) string {
	var spaced strings.Builder
	last := ' '
	for _, r := range cell {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.Join(strings.Fields(nameMarks.Replace(spaced.String())), " ")
}

// FindSheet returns the table whose header is the first row that isHeader accepts, or nil.
func FindSheet(src *source.Source, isHeader func(*Sheet) bool) *Sheet {
	for _, separator := range ",;\t|" {
		s := &Sheet{table: newTable(src, separator)}
		for rows := 0; rows < sampleRows && s.table.next(); rows++ {
			s.header, s.columns, s.Line = s.table.cells, map[string][]int{}, s.table.line
			for i, name := range s.header {
				name = columnName(name)
				s.columns[name] = append(s.columns[name], i)
			}
			if isHeader(s) && (separator != '|' || s.header[0] != "") { // not a table in Markdown
				return s
			}
			s.Above = append(s.Above, s.header...)
		}
	}
	return nil
}

// Column returns the first of names, which are in lower case, that the header has, or "".
func (s *Sheet) Column(names ...string) string {
	for _, name := range names {
		if s.columns[name] != nil {
			return name
		}
	}
	return ""
}

// Next moves to the next row that is not blank, a ruled line or the header again.
func (s *Sheet) Next() bool {
	for s.table.next() {
		if s.Line = s.table.line; !slices.Equal(s.table.cells, s.header) && strings.Trim(strings.Join(s.table.cells, ""), "`-=") != "" {
			return true
		}
	}
	return false
}

// Err returns what ended the rows early.
func (s *Sheet) Err() error { return s.table.err }

// Filled returns how many of the row's cells are not empty.
func (s *Sheet) Filled() int { return filled(s.table.cells) }

// Cells returns the row's cells that are not empty, in all columns of these names.
func (s *Sheet) Cells(names ...string) []string {
	var cells []string
	for _, name := range names {
		for _, i := range s.columns[name] {
			if name != "" && i < len(s.table.cells) && s.table.cells[i] != "" {
				cells = append(cells, s.table.cells[i])
			}
		}
	}
	return cells
}

// Columns returns those names in the header, as [Sheet.Column] spells them, that keep accepts.
func (s *Sheet) Columns(keep func(name string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.columns)), func(name string) bool { return !keep(name) })
}

// Overflows reports whether the row has text to the right of the header's last column.
func (s *Sheet) Overflows() bool {
	return filled(s.table.cells[min(len(s.header), len(s.table.cells)):]) > 0
}

// Cell returns the first of [Sheet.Cells], or "".
func (s *Sheet) Cell(names ...string) string { return append(s.Cells(names...), "")[0] }

// Repeated reports whether several columns have this name.
func (s *Sheet) Repeated(name string) bool { return len(s.columns[name]) > 1 }
