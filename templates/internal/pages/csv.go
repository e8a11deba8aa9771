package pages

import (
	"bufio"
	"context"
	"io"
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
	casesCSV        = "cases.csv"
	packagesCSV     = "packages.csv"
	coverageCSV     = "coverage.csv"
	requirementsCSV = "requirements.csv"
)

// spreadsheet writes CSV. Its writer keeps the first error.
type spreadsheet struct {
	*bufio.Writer
	line []byte
}

// row writes the last cells of a row.
func (s *spreadsheet) row(cells ...string) {
	s.text(cells...)
	s.line[len(s.line)-1] = '\n'
	_, _ = s.Write(s.line)
	s.line = s.line[:0]
}

func (s *spreadsheet) text(cells ...string) *spreadsheet {
	s.line = markup.AppendCSV(s.line, cells...)
	return s
}

// again writes cells that many rows share, as [markup.AppendCSV] gave them.
func (s *spreadsheet) again(cells []byte) *spreadsheet {
	s.line = append(s.line, cells...)
	return s
}

func (s *spreadsheet) number(n int64, known bool) *spreadsheet {
	if known {
		s.line = strconv.AppendInt(s.line, n, 10)
	}
	return s.text("")
}

// csvFile is one of the lists that can be downloaded.
type csvFile struct {
	name, title string
	fill        func(*spreadsheet)
}

func (v *view) csvFiles() (files []csvFile) {
	add := func(hasRows bool, file csvFile) {
		if hasRows {
			files = append(files, file)
		}
	}
	add(slices.ContainsFunc(v.Gates, func(gate *record.Gate) bool { return len(gate.Cases) > 0 }), csvFile{casesCSV, "All tests", v.caseRows})
	add(slices.ContainsFunc(v.artifacts, func(a artifact) bool { return len(a.packages()) > 0 }), csvFile{packagesCSV, "All packages", v.packageRows})
	add(len(v.Coverage.Rows) > 0, csvFile{coverageCSV, "Capabilities", v.coverageRows})
	add(len(v.Requirements) > 0, csvFile{requirementsCSV, "Requirements", v.requirementRows})
	return files
}

func (s *site) writeCSV() error {
	return parallel.Each(context.Background(), len(s.csv), func(i int) error {
		return s.emit(pagesFolder+s.csv[i].name, func(w io.Writer) error {
			rows := &spreadsheet{Writer: bufio.NewWriterSize(w, 128<<10)}
			s.csv[i].fill(rows)
			return rows.Flush()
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
