package pages

import (
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/templates/internal/markup"
)

const (
	casesCSV    = "cases.csv"
	packagesCSV = "packages.csv"
	coverageCSV = "coverage.csv"
)

// spreadsheet writes CSV a block at a time. Its first error ends it.
type spreadsheet struct {
	w     io.Writer
	block []byte
	err   error
}

const csvBlockBytes = 128 << 10

// row writes the last cells of a row.
func (s *spreadsheet) row(cells ...string) {
	s.block = markup.AppendCSV(s.block, cells...)
	if s.block[len(s.block)-1] = '\n'; len(s.block) >= csvBlockBytes {
		s.flush()
	}
}

func (s *spreadsheet) text(cells ...string) *spreadsheet {
	s.block = markup.AppendCSV(s.block, cells...)
	return s
}

// again writes cells that many rows share, as [markup.AppendCSV] gave them.
func (s *spreadsheet) again(cells []byte) *spreadsheet {
	s.block = append(s.block, cells...)
	return s
}

func (s *spreadsheet) number(n int64, known bool) *spreadsheet {
	if known {
		s.block = strconv.AppendInt(s.block, n, 10)
	}
	s.block = append(s.block, ',')
	return s
}

func (s *spreadsheet) flush() {
	if s.err == nil {
		_, s.err = s.w.Write(s.block)
	}
	s.block = s.block[:0]
}

// spreadsheets returns what fills each CSV file that has rows, by its name.
func (v *view) spreadsheets() map[string]func(*spreadsheet) {
	all := map[string]func(*spreadsheet){}
	if slices.ContainsFunc(v.Gates, func(gate *record.Gate) bool { return len(gate.Cases) > 0 }) {
		all[casesCSV] = v.caseRows
	}
	if slices.ContainsFunc(v.artifacts, func(a artifact) bool { return len(a.packages()) > 0 }) {
		all[packagesCSV] = v.packageRows
	}
	if len(v.Coverage.Rows) > 0 {
		all[coverageCSV] = v.coverageRows
	}
	if len(v.Requirements) > 0 {
		all[requirementsCSV] = v.requirementRows
	}
	return all
}

func (s *site) writeCSV() error {
	names := slices.Collect(maps.Keys(s.csv))
	return parallel.Each(context.Background(), len(names), func(i int) error {
		return s.emit(pagesFolder+names[i], func(w io.Writer) error {
			rows := &spreadsheet{w: w}
			s.csv[names[i]](rows)
			rows.flush()
			return rows.err
		})
	})
}

func lineText(line int) string {
	if line <= 0 {
		return ""
	}
	return strconv.Itoa(line)
}

func (v *view) caseRows(rows *spreadsheet) {
	rows.row("gate", "leg", "case", "status", "remark", "milliseconds", "file", "line", "message")
	var leg, file []byte
	for _, gate := range v.Gates {
		for i := range gate.Cases {
			c, remark := &gate.Cases[i], ""
			if i == 0 || c.File != gate.Cases[i-1].File || c.Leg != gate.Cases[i-1].Leg {
				leg, file = markup.AppendCSV(leg[:0], gate.ID, c.Leg), markup.AppendCSV(file[:0], shortPath(c.File))
			}
			if s := standingOf(c); standings[s].word != string(c.Status) {
				remark = standings[s].word
			}
			rows.again(leg).text(c.Name, string(c.Status), remark).number(c.Duration.Milliseconds(), c.Duration > 0).
				again(file).number(int64(c.Line), c.Line > 0).row(c.Message)
		}
	}
}

func (v *view) packageRows(rows *spreadsheet) {
	rows.row("gate", "package", "version", "licenses", "purl", "file", "line")
	v.eachPackage(func(a artifact, p *fact.Package) {
		rows.row(a.gate, p.Name, p.Version, strings.Join(p.Licenses, ", "), p.PURL, shortPath(a.file.Path), lineText(p.Line))
	})
}

func (v *view) coverageRows(rows *spreadsheet) {
	tiers := v.tiers()
	header := []string{"id", "key", "observed", "contract"}
	for _, t := range tiers {
		header = append(header, strings.ReplaceAll(strings.ToLower(t.title), " ", "_"))
	}
	rows.row(append(header, "failures", "controls", "scope", "limitation", "owner", "reviewer", "reviewed")...)
	for i := range v.Coverage.Rows {
		row := &v.Coverage.Rows[i]
		cells := []string{row.ID, row.Key, strconv.FormatBool(row.Observed), strings.Join(contract(row), " | ")}
		for _, t := range tiers {
			cells = append(cells, coverText(row, t.covering(row)))
		}
		d, reviewed := row.Decision, ""
		if d.Time != nil {
			reviewed = d.Time.UTC().Format(time.RFC3339)
		}
		rows.row(append(cells, strings.Join(row.Failures, ", "), strings.Join(row.Controls, ", "), d.Scope, d.Limitation, d.Owner, d.Reviewer, reviewed)...)
	}
}

func coverText(row *record.Row, gates []*record.Gate) string {
	if len(gates) == 0 {
		return string(record.NotRun)
	}
	var parts []string
	for _, gate := range gates {
		var covers []string
		for _, c := range row.Evidence[gate.ID] {
			covers = append(covers, c.Name+" ("+shortPath(c.File)+prefixed(":", lineText(c.Line))+")")
		}
		where := gate.ID
		if gate.Excluded {
			where += " (excluded)"
		}
		parts = append(parts, string(row.Gates[gate.ID])+" in "+where+": "+strings.Join(covers, ", "))
	}
	return strings.Join(parts, " | ")
}
