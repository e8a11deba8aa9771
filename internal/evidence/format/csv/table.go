package csv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/dossier/dossier/internal/source"
)

// The library takes some 80 bytes for each cell of a row, before it gives any.
const (
	maxRowSize = 4 << 20
	maxColumns = 100_000
)

// table walks the rows that are not blank.
type table struct {
	reader  *csv.Reader
	buffer  *bufio.Reader
	text    io.LimitedReader // to the end of the longest row that may come next
	earlier bool

	cells []string // trimmed
	line  int
	err   error
}

func newTable(src *source.Source, separator rune) *table {
	t := &table{text: io.LimitedReader{R: bytes.NewReader(src.Data)}, earlier: src.Earlier}
	t.buffer = bufio.NewReader(&t.text)
	t.reader = csv.NewReader(t.buffer)
	t.reader.Comma, t.reader.FieldsPerRecord, t.reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return t
}

// restart goes on with other text, which begins between two rows.
func (t *table) restart(data []byte) {
	t.text.R = bytes.NewReader(data)
	t.buffer.Reset(&t.text)
}

func (t *table) next() bool {
	for {
		if t.text.N = int64(maxRowSize + t.buffer.Size()); t.earlier {
			t.text.N = source.EarlierMaxSize + 1
		}
		cells, err := t.reader.Read()
		line := t.line
		parse, malformed := errors.AsType[*csv.ParseError](err)
		if malformed {
			line = parse.StartLine
		} else if err == nil {
			line, _ = t.reader.FieldPos(0)
		}
		switch {
		case t.text.N == 0 || len(cells) > maxColumns && !t.earlier:
			t.err = source.Corrupt(line, "close the quote if one is left open; else have the tool write JSON",
				"the row has more than 4 MiB or 100,000 cells, the limit for CSV")
			return false
		case malformed:
			t.err = source.Corrupt(line, "put the whole cell in quotes, and double each quote inside it", "a quote is misplaced or never closed")
			return false
		case err != nil:
			return false
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(strings.TrimPrefix(cells[i], "\ufeff"))
		}
		if filled(cells) > 0 {
			t.cells, t.line = cells, line
			return true
		}
	}
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}
