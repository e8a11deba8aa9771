package pages

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/templates/internal/table"
)

// figure is one of the numbers under the verdict.
type figure struct {
	value, of, detail, href string
	parts                   []part
}

// part is a share of a meter.
type part struct {
	tone table.Tone
	n    int
}

func countParts(c fact.Counts) []part {
	return []part{{table.Bad, c.Failed}, {table.OK, c.Passed}, {table.Idle, c.Skipped}}
}

func (v *view) caseCounts() (cases fact.Counts) {
	for _, gate := range v.Gates {
		cases.Passed += gate.Counts.Passed
		cases.Failed += gate.Counts.Failed
		cases.Skipped += gate.Counts.Skipped
	}
	return cases
}

func (v *view) figures() []figure {
	figures := []figure{v.gatesFigure()}
	if cases := v.caseCounts(); total(cases) > 0 {
		rest := countsText(fact.Counts{Failed: cases.Failed, Skipped: cases.Skipped})
		figures = append(figures, figure{number(cases.Passed), "of " + counted(total(cases), "test") + " passed", cmp.Or(rest, "none skipped"), v.chapterHref("cases"), countParts(cases)})
	}
	checks := map[record.Outcome]int{}
	for _, gate := range v.Gates {
		for _, check := range gate.Checks {
			checks[check.Outcome]++
		}
	}
	c := fact.Counts{Passed: checks[record.True], Failed: checks[record.False] + checks[record.Errored], Skipped: checks[record.NotEvaluated]}
	if total(c) > 0 {
		rest := strings.Replace(countsText(fact.Counts{Failed: c.Failed, Skipped: c.Skipped}), "skipped", "not run", 1)
		figures = append(figures, figure{number(c.Passed), "of " + counted(total(c), "check") + " passed", cmp.Or(rest, "rules set for tools' output"), "", countParts(c)})
	}
	if rows := len(v.Coverage.Rows); rows > 0 {
		untested := len(v.unobserved())
		figures = append(figures, figure{number(rows - untested), "of " + words.Count(rows, "capability") + " tested", number(untested) + " not shown to work",
			v.chapterHref("coverage"), []part{{table.OK, rows - untested}, {table.Idle, untested}}})
	}
	return append(figures, v.supplyFigures()...)
}

// supplyFigures sums up the reports of code coverage, and the scans.
func (v *view) supplyFigures() (figures []figure) {
	var covered, lines int64
	scans, open := 0, map[string]int{}
	for _, a := range v.artifacts {
		if f, ok := a.facts().(*fact.Coverage); ok {
			covered, lines = covered+f.Covered, lines+f.Total
		}
		if f := fact.ScanOf(a.file.Facts); f != nil {
			scans++
			setAside := suppressedIn(a.file)
			for i, finding := range f.Findings {
				if !setAside[i] && !finding.Dismissed {
					open[finding.Severity]++
				}
			}
		}
	}
	href := v.chapterHref("supply-chain")
	if lines > 0 {
		share := int(permille(covered, lines))
		figures = append(figures, figure{percent(covered, lines), "code coverage", "of the code ran in tests", href, []part{{table.OK, share}, {table.Idle, 1000 - share}}})
	}
	if scans > 0 {
		f, all := figure{href: href}, 0
		var details []string
		for _, severity := range severities {
			if n := open[severity]; n > 0 {
				all, details, f.parts = all+n, append(details, number(n)+" "+severity), append(f.parts, part{findingTone(severity), n})
			}
		}
		f.value, f.of, _ = strings.Cut(counted(all, "open finding"), " ")
		f.detail = "by scans: " + cmp.Or(strings.Join(details, ", "), "none")
		figures = append(figures, f)
	}
	return figures
}

// gateResults counts the gates that are not excluded.
func (v *view) gateResults() map[record.Result]int {
	results := map[record.Result]int{}
	for _, gate := range v.Gates {
		if !gate.Excluded {
			results[gate.Result]++
		}
	}
	return results
}

func (v *view) gatesFigure() figure {
	var f figure
	var details []string
	results, required := v.gateResults(), 0
	for _, result := range []record.Result{record.Failed, record.Blocked, record.Passed, record.Historical, record.NotRun} {
		required += results[result]
		if f.parts = append(f.parts, part{resultTone(result), results[result]}); results[result] > 0 && result != record.Passed {
			details = append(details, number(results[result])+" "+resultWord(result))
		}
	}
	if excluded := len(v.Gates) - required; excluded > 0 {
		details = append(details, number(excluded)+" more left out")
	}
	f.value, f.of, f.detail = number(results[record.Passed]), "of "+counted(required, "gate")+" passed", cmp.Or(strings.Join(details, ", "), "none left out")
	if v.medium == linkedPages {
		f.href = "#gates"
	}
	return f
}
