package pages

import (
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

// artifact is a file whose facts get a chapter: an image, an SBOM, a scan and the like.
type artifact struct {
	gate string
	file *record.GateFile
}

// facts returns what the file holds, looking through an attestation that wraps it.
func (a artifact) facts() fact.Facts {
	if attestation, ok := a.file.Facts.(*fact.Attestation); ok && attestation.Inner != nil {
		return attestation.Inner
	}
	return a.file.Facts
}

func (v *view) findArtifacts() {
	for _, gate := range v.Gates {
		for _, file := range gate.Files {
			if _, seen := v.artifactAt[file.Path]; !seen && kindOf(file.Facts) != "" && !v.roles[file.Path].restricted {
				v.artifactAt[file.Path] = len(v.artifacts)
				v.artifacts = append(v.artifacts, artifact{gate.ID, file})
			}
		}
	}
}

func (v *view) artifactHref(file string) string {
	if i, ok := v.artifactAt[file]; ok {
		return v.chapterHref(pageName("artifact", i))
	}
	return ""
}

func kindOf(facts fact.Facts) string {
	switch facts.(type) {
	case *fact.Images:
		return "Image"
	case *fact.SBOM:
		return "SBOM"
	case *fact.Scan:
		return "Scan"
	case *fact.VEX:
		return "VEX"
	case *fact.Attestation:
		return "Attestation"
	case *fact.Coverage:
		return "Code coverage"
	}
	return ""
}

func (a artifact) summary() string {
	switch f := a.facts().(type) {
	case *fact.Images:
		if len(f.Platforms) > 0 {
			return "an index of " + counted(len(f.Platforms), "platform")
		}
		return counted(len(f.List), "image")
	case *fact.SBOM:
		return counted(len(f.Packages), "package")
	case *fact.Scan:
		return counted(len(f.Findings), "finding")
	case *fact.VEX:
		return counted(len(f.Statements), "statement")
	case *fact.Coverage:
		return percent(f.Covered, f.Total) + " covered"
	}
	return ""
}

func (v *view) supplyChapter() chapter {
	files := table.Of(v.artifacts, []string{"Kind", "File", "Gate"}, func(row *table.Row, a artifact) {
		row.Cell().Link(kindOf(a.file.Facts), v.artifactHref(a.file.Path)).Note().Text(a.summary())
		v.fileNotes(v.fileLink(row.Cell(), a.file.Path), a.file)
		v.gateLink(row.Cell(), a.gate, a.file.Leg)
	})
	return chapter{name: "supply-chain", tab: "Supply chain", title: "Supply chain", sections: []section{
		{id: "inventories", title: "What was checked of the packages", note: whatAnSBOMIs, table: v.inventories(v.Inventories)},
		{id: "files", title: "Images, package lists, scans and attestations", table: files, search: &searchBox{kind: "packages"}, csv: packagesCSV},
	}}
}

var questions = []string{"signature", "vulnerabilities", "licenses", "provenance"}

// decided returns the checks that passed on a question about an SBOM, or else those that failed on it.
func (v *view) decided(inventory *record.Inventory, question string) (passed []string, failed []gateCheck) {
	for _, d := range inventory.Decisions {
		if d.Question == question && len(d.DecidedBy) > 0 {
			passed = d.DecidedBy
		}
	}
	for _, c := range v.failedDeciders {
		this := slices.ContainsFunc(c.Reads, func(p record.Place) bool { return p.File == inventory.File })
		others := slices.ContainsFunc(c.Reads, func(p record.Place) bool {
			i, ok := v.artifactAt[p.File]
			return ok && v.artifacts[i].packages() != nil
		})
		if c.Decides == question && (this || !others) && (!c.gate.Excluded || c.gate.ID == inventory.Gate) {
			failed = append(failed, c)
		}
	}
	return passed, failed
}

type gateCheck struct {
	gate *record.Gate
	*record.Check
}

func (v *view) findFailedDeciders() {
	for _, gate := range v.Gates {
		for i := range gate.Checks {
			if c := &gate.Checks[i]; c.Decides != "" && (c.Outcome == record.False || c.Outcome == record.Errored) {
				v.failedDeciders = append(v.failedDeciders, gateCheck{gate, c})
			}
		}
	}
}

// openQuestions names what no check has looked at, for some SBOM.
func (v *view) openQuestions() (open []string) {
	for _, question := range questions {
		if slices.ContainsFunc(v.Inventories, func(inventory record.Inventory) bool {
			passed, failed := v.decided(&inventory, question)
			return len(passed)+len(failed) == 0
		}) {
			open = append(open, questionWords[question])
		}
	}
	return open
}

func (v *view) inventories(inventories []record.Inventory) *table.Table {
	return table.Of(inventories, []string{"SBOM", "Signature", "Vulnerabilities", "Licences", "Origin of the build"}, func(row *table.Row, inventory record.Inventory) {
		v.fileLink(row.Cell(), inventory.File).Note().Link(counted(inventory.Packages, "package"), v.artifactHref(inventory.File))
		for _, question := range questions {
			switch passed, failed := v.decided(&inventory, question); {
			case len(failed) > 0:
				some(row.Cell().State(checkWord(failed[0].Check)), failed, 5, func(c gateCheck) {
					row.Text("by ").CodeLink(c.gate.ID+"."+c.ID, v.gateHref(c.gate.ID))
				})
			case len(passed) > 0:
				some(row.Cell().State("passed", table.OK), passed, 5, func(check string) { row.Text("by ").Code(check) })
			default:
				row.Cell().State("not decided", table.Warn).Note().Text("no check covers it")
			}
		}
	})
}

// permille rounds down, so that it never reads 100% unless all is covered.
func permille(covered, total int64) int64 {
	if total <= 0 || covered < 0 {
		return 0
	}
	for covered > 1<<50 {
		covered, total = covered/2, total/2+1
	}
	return covered * 1000 / total
}

func percent(covered, total int64) string { return tenths(permille(covered, total)) + "%" }

// An unknown severity may be the worst, so it is listed with the grave ones.
var severities = []string{"critical", "high", "unknown", "medium", "low", "none"}

func findingTone(severity string) table.Tone {
	switch severity {
	case "critical", "high":
		return table.Bad
	case "low", "none":
		return table.Idle
	}
	return table.Warn
}
