package pages

import (
	"strings"

	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/templates/internal/table"
)

// overview is what the first page says, in groups that each medium arranges in its own way.
type overview struct {
	attention []section
	shown     []section
	notShown  []section
	warnings  []section
	disclosed []section
}

func (v *view) overview() overview {
	claim := &v.Claim
	return overview{
		attention: v.onFirstPage(v.attention()...),
		shown: v.onFirstPage(
			section{id: "passed", title: "What was shown", table: v.statements(claim.Passed, table.OK), rows: 12, empty: "No claimed gate passed."},
			section{id: "scope", title: "Scope", table: proseList(only([]string{claim.Scope}, func(s *string) bool { return *s != "" }))},
			section{id: "phrases", title: "What its phrases mean", table: phraseList(claim.Phrases), rows: 12},
		),
		notShown: v.onFirstPage(
			section{id: "unmet", title: "Claimed, and not passed", table: v.statements(claim.Unmet, table.Bad), rows: 12},
			section{id: "exclusions", title: "Exclusions", table: v.statements(claim.Exclusions, table.Idle), rows: 12, empty: "No gate is excluded."},
			section{id: "gaps", title: "Gaps", table: v.statements(claim.Gaps, table.Warn), rows: 12, empty: "None was found."},
			section{id: "limits", title: "Limits", table: proseList(claim.Limits), rows: 12},
		),
		warnings: v.onFirstPage(v.warnings()),
		disclosed: v.onFirstPage(
			section{id: "disclosures", title: "Failures and findings set aside", table: v.statements(claim.Disclosures, table.Warn), rows: 12},
			section{id: "waivers", title: "Waivers", table: v.waivers(v.Gates...), rows: 12},
			section{id: "masked", title: "Masked secrets", table: v.redactions(), rows: 12},
			section{id: "kept", title: "Kept, and not judged", table: v.kept(), rows: 12},
			section{id: "unscanned", title: "Not searched for secrets", table: v.unscanned(), rows: 6,
				note: "The secret scan could not look into these files."},
			section{id: "restricted", title: "Restricted files", table: v.fileList(v.Restricted), rows: 6,
				note: "They are never quoted here, and a public export withholds them."},
		),
	}
}

// onFirstPage lets a long list fold, so that its first rows do not push an earlier failure or a gap off the page.
func (v *view) onFirstPage(sections ...section) []section {
	for i := range sections {
		sections[i].folds = true
	}
	return v.shown(sections...)
}

func (v *view) statements(statements []report.Statement, tone table.Tone) *table.Table {
	return table.ListOf(statements, tone, func(row *table.Row, s *report.Statement) {
		text, names := s.Text, ""
		if v.medium == linkedPages || v.medium == singleFile {
			text, names = cutNames(text)
		}
		// A statement names its gate, and that name becomes the link.
		if before, after, found := cutWord(text, s.Gate); found {
			withCommand(row.Text(before).Link(s.Gate, v.gateHref(s.Gate)), after)
		} else {
			row.Text(text)
		}
		row.Note().Text(names)
	})
}

// withCommand adds text, and sets off the command in "`COMMAND` exited". Other backticks may be the evidence's own, and stay.
func withCommand(row *table.Row, text string) {
	open, end := strings.IndexByte(text, '`'), strings.LastIndex(text, "` exited ")
	if end <= open {
		row.Text(text)
		return
	}
	row.Text(text[:open]).Code(text[open+1 : end]).Text(text[end+1:])
}

// cutNames parts a sentence from the long list of names that ends it, which reads better in small print.
func cutNames(text string) (head, names string) {
	for _, joint := range []string{", bound to ", ": "} {
		if at := strings.Index(text, joint); at >= 0 && strings.Count(text[at+2:], ", ") >= 3 {
			return text[:at+2], text[at+2:]
		}
	}
	return text, ""
}

// cutWord cuts text around the first time that word stands by itself.
func cutWord(text, word string) (before, after string, found bool) {
	// "Container image (image)" has the word in its title too; the one in brackets is the gate's.
	if title, rest, ok := strings.Cut(text, "("+word+")"); ok && word != "" {
		return title + "(", ")" + rest, true
	}
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		before, after = text[:from+at], text[from+at+len(word):]
		if (before == "" || strings.ContainsAny(before[len(before)-1:], " (")) && (after == "" || strings.ContainsAny(after[:1], " ),:")) {
			return before, after, true
		}
		from += at + len(word)
	}
	return "", "", false
}

func proseList(items []string) *table.Table {
	return table.ListOf(items, table.Idle, func(row *table.Row, item *string) { row.Prose(*item) })
}

func phraseList(phrases []report.Phrase) *table.Table {
	return table.ListOf(phrases, table.Idle, func(row *table.Row, p *report.Phrase) {
		row.Strong("“" + p.Phrase + "”").Text(prefixed(": ", p.Means)).Note().Text(prefixed("Proved by ", joined(p.ProvedBy)))
	})
}

func (v *view) waivers(gates ...*report.Gate) *table.Table {
	type waiver struct {
		gate string
		report.Waiver
	}
	var waivers []waiver
	for _, gate := range gates {
		for _, w := range gate.Waivers {
			waivers = append(waivers, waiver{gate.ID, w})
		}
	}
	return table.Of(waivers, []string{"Waived", "Gate", "Why", "Owner", "Until"}, func(row *table.Row, w *waiver) {
		v.gateLink(row.Cell().Code(w.Name).Cell(), w.gate, "").Cell().Text(w.Why).Cell().Text(w.Owner).Word(dayText(w.Until), table.Plain)
	})
}

func (v *view) redactions() *table.Table {
	return table.ListOf(v.Redactions, table.Bad, func(row *table.Row, r *secrets.Redaction) {
		v.place(row, report.Place{File: r.File, Line: r.Line}).Text(": " + r.Rule)
	})
}

func (v *view) unscanned() *table.Table {
	return table.ListOf(v.Unscanned, table.Idle, func(row *table.Row, u *secrets.Unscanned) {
		v.fileLink(row, u.File).Text(": " + u.Kind)
	})
}

func (v *view) kept() *table.Table {
	return table.ListOf(v.Kept, table.Past, func(row *table.Row, k *report.Kept) {
		if row.Strong(capitalised(k.Kind)); k.Gate != "" {
			v.gateLink(row.Text(", of "), k.Gate, "")
		}
		row.Text(": " + k.Why)
		some(row, k.Files, 5, func(file string) { v.fileLink(row, file) })
	})
}

func (v *view) fileList(files []string) *table.Table {
	return table.ListOf(files, table.Idle, func(row *table.Row, file *string) { v.fileLink(row, *file) })
}

const cannotVouch = "A page cannot vouch for itself: whoever can edit the record can edit these words. " +
	"Check the record with a key or a digest that reached you some other way."

func (v *view) verification() *table.Table {
	facts := table.NewFacts()
	facts.Fact("With the publisher's key").Code("dossier verify RECORD --key PUBLISHER.pub")
	if href := v.recordHref("VERIFY.md"); href != "" {
		facts.Fact("Without dossier").Link("VERIFY.md", href).Text(" has the steps for standard tools.")
	}
	facts.Fact("Evidence root").Code(v.EvidenceRoot)
	facts.Fact("Campaign").CodeLink(v.CampaignDigest, v.href(report.Place{File: report.CampaignPath}))
	facts.Fact("Built").Text(timeText(v.Built) + prefixed(" by ", v.Generator))
	if v.medium == linkedPages {
		facts.Fact("In other forms").Link("REPORT.md", "REPORT.md").Text(", ").Link("record.json", "record.json")
	}
	return facts
}
