package templates_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
)

func visible(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " "))), " ")
}

func firstScreen(t *testing.T, s *sample) string {
	t.Helper()
	screen, _, _ := strings.Cut(s.render(t)["index.html"], `<ul class="figures">`)
	return visible(screen)
}

func TestFirstScreenAnswersTheReadersQuestions(t *testing.T) {
	s := newSample()
	s.Title, s.Identity = "Kettle", append(s.Identity, record.Value{Name: "artifact.version", Value: "2.0"}, record.Value{Name: "source.dirty", Value: "true"})
	mustHold(t, "the first screen", firstScreen(t, s), "Kettle 2.0 Failed", "What failed boil.dry it kept heating", "1 known failure", "Left out by the publisher: No account",
		"1 of 2 capabilities descale", "1 skipped test", "See the manual.", "Image ID "+imageID+" publisher's word only", "Uncommitted changes", "A page cannot tell")
}

func TestNothingFailedIsSaidOnlyWhenTrue(t *testing.T) {
	clean := func() *sample {
		s := newSample()
		s.Result, s.Gates, s.Findings, s.Redactions, s.Claim = record.Passed, s.Gates[1:2], nil, nil, record.Claim{}
		return s
	}
	mustHold(t, "a clean record", firstScreen(t, clean()), "Nothing failed")
	for name, change := range map[string]func(*sample){
		"a waiver":     func(s *sample) { s.Gates[0].Waivers = unitGate().Waivers },
		"a disclosure": func(s *sample) { s.Claim.Disclosures = newSample().Claim.Disclosures },
		"a failure in an excluded gate": func(s *sample) {
			gate := unitGate()
			gate.Excluded, gate.Waivers, s.Gates = true, nil, append(s.Gates, gate)
		},
		"a finding of a new kind": func(s *sample) { s.Findings = []record.Finding{{Code: "new-kind", Severity: record.Error}} },
	} {
		s := clean()
		if change(s); strings.Contains(firstScreen(t, s), "Nothing failed") {
			t.Errorf("with %s, the page says that nothing failed", name)
		}
	}
}

func TestFixesAreForThePublisher(t *testing.T) {
	s := newSample()
	for name, content := range s.render(t) {
		if got, want := strings.Contains(content, "Fix: "), name == "pages/findings.html" || name == "REPORT.md"; got != want {
			t.Errorf("%s gives fixes: %v", name, got)
		}
	}
	mustHold(t, "the summary", s.summary(t), "Fix: run the gate")
}

func TestLinksIntoOneLineLeadToTheSpot(t *testing.T) {
	const path = "data/evidence/unit/pytest.xml"
	s := newSample()
	xml, gate := `<?xml version="1.0"?><testsuite name="pytest">`, s.Gates[0]
	for i := range 600 {
		class, name, status := fmt.Sprint("tests.m", i/200), fmt.Sprintf("test_x[%d&1.5]", i%200), fact.Passed
		if i == 450 {
			status = fact.Failed
		}
		xml += fmt.Sprintf(`<testcase classname="%s" name="%s"/>`, class, html.EscapeString(name))
		gate.Cases = append(gate.Cases, record.Case{File: path, Case: &fact.Case{Name: class + "." + name, Status: status, Line: 1}})
	}
	s.write(path, xml+"</testsuite>\r\n")
	sbom, json := s.Gates[1].Files[1].Facts.(*fact.SBOM), `{"packages":[`
	sbom.Packages = nil
	for i := range 40 {
		sbom.Packages = append(sbom.Packages, fact.Package{Name: fmt.Sprint("lib", i), Line: 1})
		json += fmt.Sprintf(`{"name":"lib%d","versionInfo":"1"},`, i)
	}
	s.write(sbomFile, json+"{}]}")
	s.Findings = append(s.Findings, record.Finding{Code: "check-failed", Severity: record.Error, Place: at(sbomFile, 1), Message: "lib31 needs GPL-3.0"})
	rendered := s.render(t)
	s.crawl(t, rendered)
	for _, c := range []struct{ from, text, want string }{
		{"index.html", "tests.m2.test_x[50&amp;1.5]", `<testcase classname="tests.m2" name="test_x[50&amp;1.5]"/>`},
		{"pages/gate-1-cases.html", "tests.m1.test_x[50&amp;1.5]", `<testcase classname="tests.m1" name="test_x[50&amp;1.5]"/>`},
		{"index.html", "image/sbom.json:1", `"name": "lib31",`},
		{"pages/artifact-2.html", "lib3", `"name": "lib3",`},
	} {
		if got := strings.TrimSpace(follow(t, rendered, c.from, c.text)); got != c.want {
			t.Errorf("%q on %s leads to %q, want %q", c.text, c.from, got, c.want)
		}
	}
	mustHold(t, "the single file", visible(s.crawlSingle(t)), `classname="tests.m2" name="test_x[50&amp;1.5]"`)
}

func TestARedCellLeadsToTheFailure(t *testing.T) {
	s := newSample()
	cell := regexp.MustCompile(`<a href="([^"]*)"><title>boil, Unit tests: ([^<]*)`)
	if got := cell.FindStringSubmatch(s.render(t)["pages/coverage.html"]); got[1] != "gate-1.html" || got[2] != "passed, but its gate failed" {
		t.Errorf("a cell whose own test passed is %q", got[1:])
	}
	row := &s.Coverage.Rows[0]
	row.Evidence["unit"] = append(row.Evidence["unit"], record.Cover{Name: "boil.dry", Place: at(results, 1)})
	if got := cell.FindStringSubmatch(s.render(t)["pages/coverage.html"]); !strings.HasSuffix(got[1], "#L2") || got[2] != "failed" {
		t.Errorf("a cell whose second test failed is %q", got[1:])
	}
}

func TestAFailedRuleIsNotUndecided(t *testing.T) {
	s := newSample()
	s.Gates[1].Checks = append(s.Gates[1].Checks, record.Check{ID: "licenses", Decides: "licenses", Outcome: record.False, Reads: []record.Place{at(sbomFile, 1)}})
	mustHold(t, "the supply chain", visible(s.render(t)["pages/supply-chain.html"]), "passed by image.user failed by image.licenses not decided")
}

func TestEveryFileIsAccountedFor(t *testing.T) {
	s := newSample()
	s.Account.Judged, s.Account.NotRead = []string{imageFile, results}, []string{archive}
	rendered := s.render(t)
	mustHold(t, "index.html", visible(rendered["index.html"]), "2 files counted in the result 1 file read by no rule")
	if !regexp.MustCompile(`unit/dump.zip \S+ not read .* unit/results.txt \S+ counted`).MatchString(visible(rendered["pages/files.html"])) {
		t.Error("the list of files does not say what became of each")
	}
}

func TestAnAmendmentStandsByTheResult(t *testing.T) {
	s := newSample()
	s.Claim.Disclosures = []record.Statement{{Code: "amended", Text: "It was reassessed in May."}}
	mustHold(t, "the first screen", firstScreen(t, s), "passed. It was reassessed in May. What failed")
	mustHold(t, "the summary", s.summary(t), "It was reassessed in May.")
}

func TestAComponentsGapsAreOnTheFirstScreen(t *testing.T) {
	s := newSample()
	s.Claim.Gaps = []record.Statement{{Code: "cases-skipped", Gate: "unit"}, {Code: "coverage-unobserved"}, {Code: "cases-skipped", Gate: "image"}}
	mustHold(t, "the first screen", firstScreen(t, s), "1 gap in the evidence A component skipped tests")
}
