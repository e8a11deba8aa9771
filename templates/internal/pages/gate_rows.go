package pages

import (
	"bytes"
	"context"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

const maxGateRows = 100

// gateRows describes each gate. Where they do not all fit, a table lists every gate as well.
func (s *sheet) gateRows() templ.Component {
	var rows []templ.Component
	for _, i := range s.leadingGates(maxGateRows) {
		rows = append(rows, gateRow(s, s.Gates[i]))
	}
	fitted, drawn := s.fit(rows)
	if drawn == len(s.Gates) {
		return gateList(fitted)
	}
	return templ.Join(gateList(fitted), s.section(section{id: "all-gates", title: "All gates", table: s.gates()}, 3))
}

// fit renders as many of the parts as the page has room for.
func (s *sheet) fit(parts []templ.Component) (fitted templ.Component, n int) {
	var b bytes.Buffer
	for limit := s.budget.share(); n < len(parts); n++ {
		before := b.Len()
		if err := parts[n].Render(context.Background(), &b); err != nil {
			return templ.Raw("", err), n
		}
		if b.Len() > limit {
			b.Truncate(before)
			break
		}
	}
	s.budget.spend(b.Len())
	return markup.Raw(b.Bytes()), n
}

func shortProse(markdown string) templ.Component {
	return markup.Raw(markup.ProseHTML(plain.Cut(markdown, 600), 4<<10))
}

// gateParts counts tests and checks together.
func gateParts(gate *record.Gate) []part {
	shares := map[table.Tone]int{table.Bad: gate.Counts.Failed, table.OK: gate.Counts.Passed, table.Idle: gate.Counts.Skipped}
	for i := range gate.Checks {
		_, tone := checkWord(&gate.Checks[i])
		shares[tone]++
	}
	return []part{{table.Bad, shares[table.Bad]}, {table.Warn, shares[table.Warn]}, {table.OK, shares[table.OK]}, {table.Idle, shares[table.Idle]}}
}
