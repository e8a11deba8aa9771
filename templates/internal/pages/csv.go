package pages

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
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

func (s *spreadsheet) row(cells ...string) {
	if s.block = markup.AppendCSV(s.block, cells...); len(s.block) >= csvBlockBytes {
		s.flush()
	}
}

func (s *spreadsheet) flush() {
	if s.err == nil {
		_, s.err = s.w.Write(s.block)
	}
	s.block = s.block[:0]
}

func (s *site) writeCSV() error {
	s.csv[casesCSV] = slices.ContainsFunc(s.Gates, func(gate *record.Gate) bool { return len(gate.Cases) > 0 })
	s.csv[packagesCSV] = slices.ContainsFunc(s.artifacts, func(a artifact) bool { return len(a.packages()) > 0 })
	s.csv[coverageCSV] = len(s.Coverage.Rows) > 0
	s.csv[requirementsCSV] = len(s.Requirements) > 0
	for name, fill := range map[string]func(*spreadsheet){casesCSV: s.caseRows, packagesCSV: s.packageRows, coverageCSV: s.coverageRows, requirementsCSV: s.requirementRows} {
		if !s.csv[name] {
			continue
		}
		err := s.emit(pagesFolder+name, func(w io.Writer) error {
			rows := &spreadsheet{w: w}
			fill(rows)
			rows.flush()
			return rows.err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func lineText(line int) string {
	if line <= 0 {
		return ""
	}
	return strconv.Itoa(line)
}

func (v *view) caseRows(rows *spreadsheet) {
	rows.row("gate", "leg", "case", "status", "remark", "milliseconds", "file", "line", "message")
	for _, gate := range v.Gates {
		for i := range gate.Cases {
			c := &gate.Cases[i]
			var remark, took string
			if s := standingOf(c); standings[s].word != string(c.Status) {
				remark = standings[s].word
			}
			if c.Duration > 0 {
				took = strconv.FormatInt(int64(c.Duration/time.Millisecond), 10)
			}
			rows.row(gate.ID, c.Leg, c.Name, string(c.Status), remark, took, shortPath(c.File), lineText(c.Line), c.Message)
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
