package pages

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/templates/internal/table"
)

func (v *view) gateChapter(index int) chapter {
	gate := v.Gates[index]
	return chapter{name: pageName("gate", index), tab: "Overview", eyebrow: "Gate " + label(gate.ID), title: gateTitle(gate), result: gate.Result,
		sections: []section{
			{id: "about", table: v.gateFacts(gate)},
			{id: "findings", title: "Findings", table: v.findings(v.gateFindings[gate.ID]), rows: 20},
			{id: "legs", title: "Variants", note: "The gate ran once for each of these, such as platforms or versions.", table: legs(gate)},
			{id: "waivers", title: "Waivers", table: v.waivers(gate)},
			{id: "checks", title: "Checks", note: whatACheckIs, table: v.checks(gate)},
			{id: "cases", title: "Tests", note: countsText(gate.Counts), table: v.cases(gate), search: &searchBox{kind: "cases", group: gate.ID}},
			{id: "attempts", title: "Attempts", table: v.attempts(gate)},
			{id: "inventories", title: "Supply chain", note: whatAnSBOMIs, table: v.inventories(only(v.Inventories, func(i record.Inventory) bool { return i.Gate == gate.ID }))},
			{id: "files", title: "Evidence", table: v.gateFiles(gate)},
			{id: "pictures", title: "Pictures in its folder", table: v.gallery(record.EvidenceDir + gate.ID + "/"), rows: 12},
		}}
}

func (v *view) gateFacts(gate *record.Gate) *table.Table {
	facts := table.NewFacts()
	if gate.Excluded {
		facts.Fact("Left out by the publisher").Text(cmp.Or(gate.Exclusion, "No reason is given."))
	}
	facts.Fact("Level").Text(levelMeanings[gate.Level]).Note().Code(string(gate.Level))
	if gate.Cleanup {
		facts.Fact("Role").Text("It shows that the testing was cleaned up after.")
	}
	facts.Fact(provesLabel(gate)).Prose(gate.Proves)
	facts.Fact("Does not show").Prose(gate.CannotProve)
	names := make([]string, len(gate.BoundTo))
	for i, name := range gate.BoundTo {
		names[i] = ValueLabel(name)
	}
	facts.Fact("What it ran on").Text(tieText(gate)).Note().Link(joined(names), v.boundHref(gate))
	return facts
}

func (v *view) boundHref(gate *record.Gate) string {
	if len(gate.BoundTo) == 0 || len(v.Identity) == 0 {
		return ""
	}
	return v.chapterHref("identity")
}

// provesLabel keeps a gate that did not pass from seeming to prove anything.
func provesLabel(gate *record.Gate) string {
	if gate.Result == record.Passed {
		return "Shows"
	}
	return "Would show"
}

// methodText says how a gate tests, and on what.
func methodText(gate *record.Gate) string {
	if level := levelMeanings[gate.Level]; level != "" && gate.Result == record.Passed {
		return level + ". " + tieText(gate) + "."
	}
	return tieText(gate) + "."
}

// gateTallies sums up a gate's tests, and its checks.
func gateTallies(gate *record.Gate) []string {
	var parts []string
	if total(gate.Counts) > 0 {
		parts = append(parts, "Tests: "+countsText(gate.Counts))
	}
	if len(gate.Checks) > 0 {
		passed := len(only(gate.Checks, func(c record.Check) bool { return c.Outcome == record.True }))
		parts = append(parts, number(passed)+" of "+counted(len(gate.Checks), "check")+" passed")
	}
	return parts
}

func (v *view) gates() *table.Table {
	columns := []string{"Result", "Gate", "Evidence"}
	levels := slices.ContainsFunc(v.Gates, func(g *record.Gate) bool { return g.Level != "" })
	if levels {
		columns = slices.Insert(columns, 2, "Level")
	}
	return table.Of(v.Gates, columns, func(row *table.Row, g *record.Gate) {
		if resultCell(row, g.Result); g.Excluded {
			row.Note().Text("left out")
		}
		if row.Cell().Link(gateTitle(g), v.gateHref(g.ID)).Note().Code(g.ID); levels {
			row.Cell().Text(levelMeanings[g.Level])
		}
		row.Cell().Text(strings.Join(gateTallies(g), " · "))
	})
}

func legs(gate *record.Gate) *table.Table {
	return table.Of(gate.Legs, []string{"Result", "Variant", "Tests"}, func(row *table.Row, leg record.Leg) {
		resultCell(row, leg.Result).Cell().Text(leg.Name).Cell().Text(countsText(leg.Counts))
	})
}

func checkWord(c *record.Check) (string, table.Tone) {
	switch {
	case c.Outcome == record.True:
		return "passed", table.OK
	case c.Outcome == record.NotEvaluated:
		return "not run", table.Idle
	case c.Waived:
		return "failed, waived", table.Warn
	case c.Outcome == record.Errored:
		return "error", table.Bad
	case c.Severity == record.Warning:
		return "warning", table.Warn
	}
	return "failed", table.Bad
}

func (v *view) checks(gate *record.Gate) *table.Table {
	ordered := firstThose(gate.Checks, func(c record.Check) bool { return c.Outcome != record.True })
	return table.Of(ordered, []string{"Result", "Check", "Rule and evidence"}, func(row *table.Row, c record.Check) {
		row.Word(checkWord(&c)).Cell().Text(cmp.Or(c.Title, c.ID))
		if c.Leg != "" {
			row.Text(" (" + c.Leg + ")")
		}
		row.Note().Code(strings.TrimSpace(c.Expr)).Note().Text(prefixed("Decides: ", c.Decides)).Block("", c.Detail)
		row.Cell().CodeLink(c.ID, v.href(c.Rule))
		some(row, c.Reads, 6, func(p record.Place) { v.place(row, p) })
	}).As(table.Stack)
}

func (v *view) gateFiles(gate *record.Gate) *table.Table {
	return table.Of(gate.Files, []string{"File", "Read as"}, func(row *table.Row, f *record.GateFile) {
		v.fileLink(row.Cell(), f.Path).Note().Text(prefixed("Variant ", f.Leg))
		v.fileNotes(row.Prose(f.About), f)
		row.Cell().Link(f.Format, v.artifactHref(f.Path))
		if f.Name != "" {
			row.Text(", named ").Code(f.Name)
		}
	}).As(table.Stack)
}

func (v *view) attempts(gate *record.Gate) *table.Table {
	return table.Of(gate.Attempts, []string{"Result", "Attempt", "What was run", "Recorded by"}, func(row *table.Row, a record.Attempt) {
		r := a.Receipt
		if resultCell(row, a.Result).Cell(); r == nil {
			v.fileLink(row, a.File).Cell().Text("The receipt is restricted.").Cell().Text(signerText(&a))
			return
		}
		row.Link("No. "+strconv.Itoa(r.Attempt), v.href(record.Place{File: a.File})).Text(prefixed(" on ", a.Leg)).Note().Text(timeText(r.Started))
		if a.Output != "" {
			row.Note().Link("Output", v.href(record.Place{File: a.Output}))
		}
		describeRun(row.Cell(), r)
		row.Cell().Text(cmp.Or(r.Operator, "not stated"))
		if ci := r.CI; ci != nil {
			row.Note().Text(ci.System + prefixed(" run ", ci.Run) + prefixed(", started by ", ci.Actor))
			if ci.Attempt > 1 {
				row.Text(", CI attempt " + strconv.Itoa(ci.Attempt))
			}
			row.Note().Code(ci.URL).Note().Text(prefixed("Head commit ", ci.HeadCommit))
		}
		row.Note().Text(signerText(&a))
	}).As(table.Stack)
}

func signerText(a *record.Attempt) string {
	return cmp.Or(prefixed("Signed by ", a.Signer), "No accepted signature")
}

func describeRun(row *table.Row, r *receipt.Receipt) {
	what := commandText(r.Command)
	if r.Imported != nil {
		what = r.Imported.Name
	}
	row.Code(what).Note().Text(endingText(r))
	some(row, r.Problems, 5, func(problem string) { row.Text(problem) })
	said := [][2]string{{"Tests selected by", joined(r.Selection)}, {"Reason", r.Reason}, {"Retried because", r.Retry}}
	if n := r.Note; n != nil {
		said = append(said, [][2]string{{"Surface", n.Surface}, {"Condition", n.Condition}, {"Diagnosis", n.Diagnosis}, {"Recovery", n.Recovery}, {"Proof", n.Proof}}...)
	}
	for _, item := range append(said, [2]string{"It changed", joined(r.Rewrote)}, [2]string{"May change", joined(r.Mutates)}, [2]string{"Masked variables", joined(r.Masked)}) {
		if item[1] != "" {
			row.Note().Strong(item[0]).Text(": " + item[1])
		}
	}
	var identity []string
	for _, name := range slices.Sorted(maps.Keys(r.Identity)) {
		identity = append(identity, name+" = "+r.Identity[name])
	}
	row.Block("What it observed", strings.Join(identity, "\n"))
}

func commandText(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t\n'\"\\$&|;<>()") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", "'\\''") + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func endingText(r *receipt.Receipt) string {
	var ending string
	switch {
	case r.Blocked != "":
		return "Blocked: " + r.Blocked
	case r.Imported != nil:
		return "Imported" + prefixed(" from ", r.Imported.From) + ". dossier did not run it."
	case r.Finished == nil:
		return "It did not finish."
	case r.TimedOut:
		ending = "Timed out"
	case r.ExitCode == nil:
		ending = "Stopped by " + cmp.Or(r.Signal, "a signal")
	case *r.ExitCode != 0 && slices.Contains(r.OKExit, *r.ExitCode):
		ending = "Exited with the accepted code " + strconv.Itoa(*r.ExitCode)
	default:
		ending = "Exited " + strconv.Itoa(*r.ExitCode)
	}
	return ending + prefixed(" after ", durationText(r.Finished.Sub(r.Started))) + "."
}
