package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// Unless all is asked for, a verdict stays within a few screens.
const (
	findingsPerKind = 5
	statementsShown = 10
)

type verdictPrinter struct {
	io.Writer
	palette
	record *report.Record
	input  string
	all    bool
}

// printVerdict shows the gates, then what is wrong and how to fix it, and ends with the result.
// Places are given as paths into the input folder, so that an editor can open them.
func printVerdict(w io.Writer, record *report.Record, input string, all bool) {
	buffered := bufio.NewWriter(w)
	p := verdictPrinter{buffered, paletteFor(w), record, input, all}
	title := p.paint(bold, plain.Line(record.Title))
	if record.Illustrative {
		title += " (illustrative evidence)"
	}
	fmt.Fprintf(p, "%s\n\n", title)
	p.gates()
	p.findings()
	p.statements("Excluded", record.Claim.Exclusions)
	p.statements("Disclosed", record.Claim.Disclosures)
	p.statements("Gaps", record.Claim.Gaps)
	p.conclusion()
	_ = buffered.Flush()
}

func (p verdictPrinter) gates() {
	type row struct {
		name   string
		result report.Result
		shown  string
		title  string
	}
	var rows []row
	for _, gate := range p.record.Gates {
		title := gate.Title
		if title == gate.ID {
			title = ""
		}
		if gate.Excluded {
			title = strings.TrimSpace(title + " (excluded)")
		}
		rows = append(rows, row{gate.ID, gate.Result, tally(gate.Counts, gate.Checks), title})
		for _, leg := range gate.Legs {
			rows = append(rows, row{"  " + leg.Name, leg.Result, tally(leg.Counts, nil), ""})
		}
	}
	var nameWidth, resultWidth, shownWidth int
	for _, r := range rows {
		nameWidth, resultWidth, shownWidth = max(nameWidth, utf8.RuneCountInString(r.name)), max(resultWidth, len(r.result)), max(shownWidth, len(r.shown))
	}
	for _, r := range rows {
		rest := strings.TrimRight(fmt.Sprintf("%*s  %-*s  %s", resultWidth-len(r.result), "", shownWidth, r.shown, plain.Line(r.title)), " ")
		fmt.Fprintf(p, "  %-*s  %s%s\n", nameWidth, plain.Line(r.name), p.result(r.result), rest)
	}
}

// tally writes "12 cases (1 failed, 2 skipped), 3 of 4 checks".
func tally(counts fact.Counts, checks []record.Check) string {
	var parts, notes []string
	if counts.Failed > 0 {
		notes = append(notes, fmt.Sprintf("%d failed", counts.Failed))
	}
	if counts.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("%d skipped", counts.Skipped))
	}
	if total := counts.Passed + counts.Failed + counts.Skipped; notes != nil {
		parts = append(parts, fmt.Sprintf("%s (%s)", words.Count(total, "case"), strings.Join(notes, ", ")))
	} else if total > 0 {
		parts = append(parts, words.Count(total, "case"))
	}
	passed := 0
	for _, check := range checks {
		if check.Outcome == record.True {
			passed++
		}
	}
	if passed < len(checks) {
		parts = append(parts, fmt.Sprintf("%d of %s", passed, words.Count(len(checks), "check")))
	} else if passed > 0 {
		parts = append(parts, words.Count(passed, "check"))
	}
	return strings.Join(parts, ", ")
}

func (p verdictPrinter) result(result report.Result) string {
	switch result {
	case report.Passed:
		return p.paint(green, string(result))
	case report.Failed:
		return p.paint(red, string(result))
	}
	return p.paint(yellow, string(result))
}

func (p verdictPrinter) findings() {
	type kind struct {
		code     report.Code
		severity report.Severity
		gate     string
	}
	var order []kind
	groups := map[kind][]report.Finding{}
	for _, finding := range p.record.Findings {
		k := kind{finding.Code, finding.Severity, finding.Gate}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], finding)
	}
	for _, k := range order {
		severity, gate := p.paint(red, string(k.severity)), ""
		if k.severity == report.Warning {
			severity = p.paint(yellow, string(k.severity))
		}
		if k.gate != "" {
			gate = " in " + plain.Line(k.gate)
		}
		fmt.Fprintf(p, "\n%s %s%s\n", severity, p.paint(bold, string(k.code)), gate)
		p.group(groups[k])
	}
}

// group gives a fix once for the findings that share it.
func (p verdictPrinter) group(findings []report.Finding) {
	shown := findings[:p.limit(len(findings), findingsPerKind)]
	for i, finding := range shown {
		message := strings.ReplaceAll(plain.Text(finding.Message), "\n", "\n    ")
		if finding.File != "" {
			message = p.paint(faint, plain.Line(p.place(finding.Place))+":") + " " + message
		}
		fmt.Fprintf(p, "  %s\n", message)
		if i == len(shown)-1 {
			p.more(len(findings) - len(shown))
		}
		if finding.Fix != "" && (i == len(shown)-1 || shown[i+1].Fix != finding.Fix) {
			fmt.Fprintf(p, "  fix: %s\n", plain.Line(finding.Fix))
		}
	}
}

func (p verdictPrinter) place(place record.Place) string {
	path := place.File
	inData, isData := strings.CutPrefix(path, "data/")
	switch {
	case path == record.SetPath:
		return "--set"
	case isData && isFile(filepath.Join(p.input, "campaign.yaml")):
		path = filepath.Join(p.input, inData)
	case isFile(filepath.Join(p.input, path)):
		path = filepath.Join(p.input, path)
	}
	if place.Line > 0 {
		return fmt.Sprintf("%s:%d", path, place.Line)
	}
	return path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (p verdictPrinter) statements(heading string, statements []record.Statement) {
	if len(statements) == 0 {
		return
	}
	fmt.Fprintf(p, "\n%s\n", p.paint(bold, heading))
	shown := slices.Clone(statements[:p.limit(len(statements), statementsShown)])
	for _, statement := range statements[len(shown):] {
		if statement.Code == string(finding.GapFilesUnscanned) { // the user must hear of it before publishing
			shown = append(shown, statement)
		}
	}
	for _, statement := range shown {
		fmt.Fprintf(p, "  - %s\n", plain.Line(statement.Text))
	}
	p.more(len(statements) - len(shown))
}

func (p verdictPrinter) limit(n, most int) int {
	if p.all || n == most+1 {
		return n
	}
	return min(n, most)
}

func (p verdictPrinter) more(n int) {
	if n > 0 {
		fmt.Fprintf(p, "  and %d more, which --all shows\n", n)
	}
}

func (p verdictPrinter) conclusion() {
	if p.record.Result == report.Passed {
		fmt.Fprintf(p, "\nResult: %s. The claim is established.\n", p.result(p.record.Result))
		return
	}
	fmt.Fprintf(p, "\nResult: %s. The claim is not established.", p.result(p.record.Result))
	if len(p.record.Findings) > 0 {
		fmt.Fprintf(p, " `dossier explain %s` says more.", p.record.Findings[0].Code)
	}
	fmt.Fprintln(p)
}
