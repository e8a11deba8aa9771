package pages

import (
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/templates/internal/table"
)

// mark is what a grid's cell shows: a shape as well as a colour, and words for both.
type mark struct {
	tone  table.Tone
	word  string
	shape string
}

// Shapes are paths in a cell's own square.
const (
	tick  = "M5 9.5l2.8 2.8L13 6"
	cross = "M6 6l6 6m0-6l-6 6"
	dash  = "M5.5 9h7"
	dot   = "M8 9a1 1 0 1 0 2 0a1 1 0 1 0-2 0"
)

type gridCell struct {
	mark
	href string
}

// grid is a picture of rows against columns. It is drawn in blocks that wrap to the page's width.
type grid struct {
	title, blank  string
	rows, columns []string
	moreColumns   int
	fill          func(row int, cells []gridCell)
}

const (
	gridColumns = 16
	gridRows    = 240
	cellPitch   = 22
	charWidth   = 7
)

func (g *grid) draw(s *sheet) templ.Component {
	if len(g.columns) == 0 {
		return templ.NopComponent
	}
	rows := min(len(g.rows), gridRows)
	labelWidth := charWidth*widest(g.rows[:rows], 30) + 10
	blocks := min(max(1100/(labelWidth+cellPitch*len(g.columns)+4*widest(g.columns, 24)+30), 1), (rows+7)/8)
	perBlock := min((rows+blocks-1)/blocks, 20)

	var parts []templ.Component
	var legend []mark
	for from := 0; from < rows; from += perBlock {
		block := make([][]gridCell, min(perBlock, rows-from))
		for r := range block {
			block[r] = make([]gridCell, len(g.columns))
			g.fill(from+r, block[r])
			for _, cell := range block[r] {
				if cell.word != "" && !slices.Contains(legend, cell.mark) {
					legend = append(legend, cell.mark)
				}
			}
		}
		parts = append(parts, g.block(s, from, labelWidth, block))
	}
	drawing, fitted := s.fit(parts)
	note := ""
	if left := len(g.rows) - min(fitted*perBlock, rows); left > 0 || g.moreColumns > 0 {
		note = "The picture leaves out " + counted(left, "row") + " and " + counted(g.moreColumns, "gate") + "."
	}
	return picture(drawing, append(legend, mark{word: g.blank}), note)
}

func widest(labels []string, limit int) int {
	width := 0
	for _, l := range labels {
		width = max(width, min(utf8.RuneCountInString(label(l)), limit))
	}
	return width
}

// elided is s in at most limit characters. Long names tend to differ at their ends, so it cuts the middle.
func elided(s string, limit int) string {
	runes := []rune(label(s))
	if len(runes) > limit {
		runes = slices.Concat(runes[:limit/3], []rune{'…'}, runes[len(runes)-(limit-limit/3-1):])
	}
	return string(runes)
}

const meterWidth = 1000

// meterStarts gives where each share of a meter begins. The least still shows, so one failure in a million can be seen.
func meterStarts(parts []part) iter.Seq2[table.Tone, int] {
	const least = 15
	parts = only(parts, func(p part) bool { return p.n > 0 })
	sum := 0
	for _, p := range parts {
		sum += p.n
	}
	return func(yield func(table.Tone, int) bool) {
		for i, x := 0, 0; i < len(parts) && yield(parts[i].tone, x); i++ {
			x += least + int(int64(parts[i].n)*int64(meterWidth-least*len(parts))/int64(sum))
		}
	}
}
