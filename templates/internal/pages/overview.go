package pages

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/templates/internal/table"
)

// overview is what the first page says below its first screen, in groups that each medium arranges in its own way.
type overview struct {
	failed    []section
	amended   []record.Statement // it stands by the result
	untested  []section
	scope     []section
	warnings  []section
	disclosed []section
}

const (
	untestedTitle  = "What was not tested"
	testedTitle    = "What was tested"
	disclosedTitle = "Also on the record"
	verifyTitle    = "Who signed this, and how to check it"
)

func (v *view) overview() overview {
	claim := &v.Claim
	return overview{
		failed:  v.onFirstPage(section{id: "errors", title: "Failures", table: v.findingTable(v.failures(), false), rows: 10, rest: "findings"}),
		amended: only(claim.Disclosures, isAmendment),
		untested: v.onFirstPage(
			section{id: "missing", title: "Required, and missing", table: v.missingList(), rows: 12},
			section{id: "requirements", title: "Requirements that have not passed", table: v.openRequirementList(), rows: 12, rest: "requirements"},
			section{id: "exclusions", title: "Left out by the publisher", table: v.statements(claim.Exclusions, table.Warn), rows: 12},
			section{id: "gaps", title: "Gaps in the evidence", table: v.statements(v.gaps(), table.Warn), rows: 12},
			section{id: "limits", title: "Limits stated by the publisher", table: proseList(claim.Limits), rows: 12},
		),
		scope: v.onFirstPage(
			section{id: "components", title: "Components, each verified and judged again", table: v.componentTree(), rows: 50},
			section{id: "scope", title: "The result applies to", table: proseList(only([]string{claim.Scope}, func(s string) bool { return s != "" }))},
			section{id: "phrases", title: "What its phrases mean", table: phraseList(claim.Phrases), rows: 12},
			section{id: "account", title: "The evidence", table: v.account()},
		),
		warnings: v.onFirstPage(section{id: "warnings", title: "Warnings", note: "These do not count against the result.", table: v.findings(v.warningList()), rows: 5, rest: "findings"}),
		disclosed: v.onFirstPage(
			section{id: "disclosures", title: "Failures and findings set aside", table: v.statements(v.setAside(), table.Warn), rows: 12},
			section{id: "waivers", title: "Known failures, accepted for a time (waivers)", table: v.waivers(v.Gates...), rows: 12},
			section{id: "masked", title: "Secrets found and masked", table: v.redactions(), rows: 12},
			section{id: "kept", title: "Kept, and not counted", table: v.kept(), rows: 12},
			section{id: "unscanned", title: "Not searched for secrets", table: v.unscanned(), rows: 6,
				note: "The secret scan could not look into these files."},
			section{id: "restricted", title: "Restricted files", table: v.fileList(v.Restricted), rows: 6,
				note: "They are never quoted here, and a public export withholds them."},
		),
	}
}

func isAmendment(s record.Statement) bool { return s.Code == "amended" }

func (v *view) setAside() []record.Statement {
	return only(v.Claim.Disclosures, func(s record.Statement) bool { return !isAmendment(s) })
}

// gaps leaves out the waivers that the page lists as such: those were tested, and failed.
func (v *view) gaps() []record.Statement {
	return only(v.Claim.Gaps, func(gap record.Statement) bool {
		i, ok := v.gateIndex[gap.Gate]
		return gap.Code != "waived" || !ok || len(v.Gates[i].Waivers) == 0
	})
}

func (v *view) missingList() *table.Table {
	if v.medium == jobSummary {
		return v.findings(v.missing())
	}
	return table.ListOf(v.missing(), table.Warn, func(row *table.Row, f record.Finding) {
		if f.Gate != "" {
			v.gateLink(row, f.Gate, f.Leg).Text(": ")
		}
		row.Text(findingLabel(f.Code)).Note().Text(f.Message)
	})
}

// onFirstPage lets a long list fold, so that its first rows do not push an earlier failure or a gap off the page.
func (v *view) onFirstPage(sections ...section) []section {
	for i := range sections {
		sections[i].folds = true
	}
	return v.shown(sections...)
}

func (v *view) statements(statements []record.Statement, tone table.Tone) *table.Table {
	return table.ListOf(statements, tone, func(row *table.Row, s record.Statement) {
		text, names := s.Text, ""
		if s.Gate == "" {
			text = v.plainValueNames(text)
		}
		if v.medium == linkedPages || v.medium == singleFile {
			text, names = cutNames(text)
		}
		// A statement names its gate, and that name becomes the link.
		if before, after, found := cutWord(text, s.Gate); found && before == "" {
			withCommand(v.gateLink(row, s.Gate, ""), after)
		} else if found {
			withCommand(row.Text(before).Link(s.Gate, v.gateHref(s.Gate)), after)
		} else {
			row.Text(text)
		}
		row.Note().Text(names)
	})
}

// plainValueNames respells the words of a sentence that are names of identity values.
func (v *view) plainValueNames(text string) string {
	words := strings.Split(plain.Cut(text, 4000), " ")
	for i, word := range words {
		if name := strings.TrimRight(word, ",.:"); v.valueNames[name] {
			words[i] = ValueLabel(name) + word[len(name):]
		}
	}
	return strings.Join(words, " ")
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
	if head, names, _ = strings.Cut(text, ": "); strings.Count(names, ", ") >= 3 {
		return head + ": ", names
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
	return table.ListOf(items, table.Idle, func(row *table.Row, item string) { row.Prose(item) })
}

func phraseList(phrases []record.Phrase) *table.Table {
	return table.ListOf(phrases, table.Idle, func(row *table.Row, p record.Phrase) {
		row.Strong("“" + p.Phrase + "”").Text(prefixed(": ", p.Means)).Note().Text(prefixed("Proved by ", joined(p.ProvedBy)))
	})
}

func (v *view) waivers(gates ...*record.Gate) *table.Table {
	type waiver struct {
		gate string
		record.Waiver
	}
	var waivers []waiver
	for _, gate := range gates {
		for _, w := range gate.Waivers {
			waivers = append(waivers, waiver{gate.ID, w})
		}
	}
	return table.Of(waivers, []string{"What failed", "Gate", "Why", "Owner", "Until"}, func(row *table.Row, w waiver) {
		v.gateLink(row.Cell().Text(w.Name).Cell(), w.gate, "").Cell().Text(w.Why).Cell().Text(w.Owner).Word(words.Day(w.Until), table.Plain)
	})
}

func (v *view) redactions() *table.Table {
	return table.ListOf(v.Redactions, table.Bad, func(row *table.Row, r secrets.Redaction) {
		v.place(row, record.Place{File: r.File, Line: r.Line}).Text(": " + r.Rule)
	})
}

func (v *view) unscanned() *table.Table {
	return table.ListOf(v.Unscanned, table.Idle, func(row *table.Row, u secrets.Unscanned) {
		v.fileLink(row, u.File).Text(": " + u.Kind)
	})
}

func (v *view) kept() *table.Table {
	return table.ListOf(v.Kept, table.Past, func(row *table.Row, k record.Kept) {
		if row.Strong(cmp.Or(map[string]string{"historical": "Of another build", "retained": "For reference"}[k.Kind], k.Kind)); k.Gate != "" {
			v.gateLink(row.Text(", for "), k.Gate, "")
		}
		row.Text(": " + k.Why)
		some(row, k.Files, 5, func(file string) { v.fileLink(row, file) })
	})
}

func (v *view) fileList(files []string) *table.Table {
	return table.ListOf(files, table.Idle, func(row *table.Row, file string) { v.fileLink(row, file) })
}

const cannotVouch = "A page cannot know who signed it, and whoever can edit the record can edit these words. " +
	"To find out, get the publisher's public key some other way, such as from their own site, and check the whole record against it."

func (v *view) verification() *table.Table {
	facts := table.NewFacts()
	facts.Fact("With dossier").Code("dossier verify RECORD --key PUBLISHER.pub").Note().Text("It names the signer, and works out the result again from the evidence.")
	if href := v.recordHref("VERIFY.md"); href != "" {
		facts.Fact("Without dossier").Link("VERIFY.md", href).Text(" has the steps for standard tools.")
	}
	facts.Fact("Evidence root").Code(v.EvidenceRoot).Note().Text("One fingerprint of all the evidence: it changes if any file does.")
	facts.Fact("The rules").CodeLink(v.CampaignDigest, v.href(record.Place{File: record.CampaignPath})).Note().Text("The fingerprint of the publisher's test plan (“campaign”).")
	facts.Fact("Made").Text(timeText(v.Built) + prefixed(" by ", v.Generator))
	return facts
}

// downloads lists what a reader may want to take away.
func (s *site) downloads() *table.Table {
	type download struct{ name, href, about string }
	list := []download{{"The whole report", "REPORT.md", "Markdown"}}
	for _, file := range s.csv {
		list = append(list, download{file.title, pagesFolder + file.name, "Spreadsheet (CSV)"})
	}
	for _, a := range s.artifacts {
		if href := s.rawHref(a.file.Path); href != "" {
			list = append(list, download{kindOf(a.file.Facts), href, shortPath(a.file.Path)})
		}
	}
	if href := s.recordHref("record.json"); href != "" {
		list = append(list, download{"The result as data", href, "JSON"})
	}
	return table.ListOf(list, "tiles", func(row *table.Row, d download) { row.Link(d.name, d.href).Note().Text(d.about) })
}
