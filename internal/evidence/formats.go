package evidence

import (
	"slices"

	"github.com/dossier/dossier/internal/evidence/format/allure"
	"github.com/dossier/dossier/internal/evidence/format/checksums"
	"github.com/dossier/dossier/internal/evidence/format/coverage"
	"github.com/dossier/dossier/internal/evidence/format/csv"
	"github.com/dossier/dossier/internal/evidence/format/ctest"
	"github.com/dossier/dossier/internal/evidence/format/ctrf"
	"github.com/dossier/dossier/internal/evidence/format/cucumber"
	"github.com/dossier/dossier/internal/evidence/format/cyclonedx"
	"github.com/dossier/dossier/internal/evidence/format/googletest"
	"github.com/dossier/dossier/internal/evidence/format/gotest"
	"github.com/dossier/dossier/internal/evidence/format/image"
	"github.com/dossier/dossier/internal/evidence/format/intoto"
	"github.com/dossier/dossier/internal/evidence/format/jest"
	"github.com/dossier/dossier/internal/evidence/format/json"
	"github.com/dossier/dossier/internal/evidence/format/jsonl"
	"github.com/dossier/dossier/internal/evidence/format/junit"
	"github.com/dossier/dossier/internal/evidence/format/libtest"
	"github.com/dossier/dossier/internal/evidence/format/mocha"
	"github.com/dossier/dossier/internal/evidence/format/nunit"
	"github.com/dossier/dossier/internal/evidence/format/playwright"
	"github.com/dossier/dossier/internal/evidence/format/receipt"
	"github.com/dossier/dossier/internal/evidence/format/robot"
	"github.com/dossier/dossier/internal/evidence/format/rspec"
	"github.com/dossier/dossier/internal/evidence/format/sarif"
	"github.com/dossier/dossier/internal/evidence/format/sheet"
	"github.com/dossier/dossier/internal/evidence/format/spdx"
	"github.com/dossier/dossier/internal/evidence/format/syft"
	"github.com/dossier/dossier/internal/evidence/format/tap"
	"github.com/dossier/dossier/internal/evidence/format/testng"
	"github.com/dossier/dossier/internal/evidence/format/text"
	"github.com/dossier/dossier/internal/evidence/format/trx"
	"github.com/dossier/dossier/internal/evidence/format/vex"
	"github.com/dossier/dossier/internal/evidence/format/vulns"
	"github.com/dossier/dossier/internal/evidence/format/xml"
	"github.com/dossier/dossier/internal/evidence/format/xunit"
	"github.com/dossier/dossier/internal/evidence/format/yaml"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// formats is every format that dossier reads. Detection takes the first that claims a file.
// A new tool gets a row and a name of its own, so that [File.View] keeps its document's keys.
var formats = []format{
	// Markdown comes first because it may quote any of the others.
	{"markdown", general, text.SniffMarkdown, text.Read},
	{"receipt", typed, receipt.Sniff, receipt.Read},

	// Test results.
	{"gotest", results, gotest.Sniff, gotest.Read},
	{"libtest", results, libtest.Sniff, libtest.Read},
	{"tap", results, tap.Sniff, tap.Read},
	{"junit", results, junit.Sniff, junit.Read},
	{"trx", results, trx.Sniff, trx.Read},
	{"nunit", results, nunit.Sniff, nunit.Read},
	{"ctrf", results, ctrf.Sniff, ctrf.Read},
	{"jest", results, jest.Sniff, jest.Read},
	{"playwright", results, playwright.Sniff, playwright.Read},
	{"mocha", results, mocha.Sniff, mocha.Read},
	{"mochawesome", results, mocha.SniffAwesome, mocha.ReadAwesome},
	{"cucumber", results, cucumber.Sniff, cucumber.Read},
	{"rspec", results, rspec.Sniff, rspec.Read},
	{"googletest", results, googletest.Sniff, googletest.Read},
	{"allure", results, allure.Sniff, allure.Read},
	{"robot", results, robot.Sniff, robot.Read},
	{"ctest", results, ctest.Sniff, ctest.Read},
	{"testng", results, testng.Sniff, testng.Read},
	{"xunit", results, xunit.Sniff, xunit.Read},

	// What people keep.
	{"manual", results, nil, sheet.ReadManual},
	{"requirements", typed, nil, sheet.ReadRequirements},

	// Artifacts.
	{"intoto", typed, intoto.Sniff, intoto.Read},
	{"csaf", typed, vex.SniffCSAF, vex.ReadCSAF},
	{"vex", typed, vex.Sniff, vex.Read},
	{"spdx", typed, spdx.Sniff, spdx.Read},
	{"cyclonedx", typed, cyclonedx.Sniff, cyclonedx.Read},
	{"sarif", typed, sarif.Sniff, sarif.Read},
	{"vulns", typed, vulns.Sniff, vulns.Read},
	{"npm-audit", typed, vulns.SniffNPM, vulns.ReadNPM},
	{"osv-scanner", typed, vulns.SniffOSV, vulns.ReadOSV},
	{"gitlab", typed, vulns.SniffGitLab, vulns.ReadGitLab},
	{"snyk", typed, vulns.SniffSnyk, vulns.ReadSnyk},
	{"pip-audit", typed, vulns.SniffPip, vulns.ReadPip},
	{"cargo-audit", typed, vulns.SniffCargo, vulns.ReadCargo},
	{"dependency-check", typed, vulns.SniffDependencyCheck, vulns.ReadDependencyCheck},
	{"syft", typed, syft.Sniff, syft.Read},
	{"image", typed, image.Sniff, image.Read},
	{"coverage", typed, coverage.Sniff, coverage.Read},
	{"clover", typed, coverage.SniffClover, coverage.Read},
	{"opencover", typed, coverage.SniffOpenCover, coverage.Read},
	{"checksums", typed, checksums.Sniff, checksums.Read},

	// Any document.
	{"csv", general, csv.Sniff, csv.Read},
	{"yaml", general, yaml.Sniff, yaml.Read},
	{"xml", general, xml.Sniff, xml.Read},
	{"jsonl", general, jsonl.Sniff, jsonl.Read},
	{"json", general, json.Sniff, json.Read},
	{"text", general, nil, text.Read},
}

type format struct {
	name  string
	kind  kind
	sniff func(*sniff.Head) bool // nil if it is never detected
	read  func(*source.Source) (fact.Facts, error)
}

type kind int

const (
	general kind = iota // its view is the document
	results             // it gives cases
	typed               // it gives other facts
)

func lookup(name string) *format {
	for i := range formats {
		if formats[i].name == name {
			return &formats[i]
		}
	}
	return nil
}

// Formats returns the names of all formats, sorted.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	slices.Sort(names)
	return names
}

// GivesCases reports whether files of a format hold test results, as [fact.Results].
func GivesCases(format string) bool {
	f := lookup(format)
	return f != nil && f.kind == results
}
