package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
)

// ownFramework has a control for each kind of evidence, under that kind's name.
func ownFramework() string {
	text := "id: own\ntitle: Own\nedition: '1'\ncontrols:\n"
	for _, kind := range strings.Fields("tests receipts sbom licenses scan clean analysis vex fixed provenance signature checksums component sbom+scan") {
		text += "  - {id: " + kind + ", summary: s, evidence: [" + kind + "]}\n"
	}
	return text
}

func TestFrameworks(t *testing.T) {
	const always = "checks: [{id: c, expr: 'true'}]"
	own := func(rule string, files ...string) *project {
		return ruled(rule, files...).write("own.yaml", ownFramework()).add(campaignYAML, "frameworks: [own.yaml]\n")
	}
	sbom := archiveSBOM(`{"name": "gear", "licenses": [{"expression": "MIT"}]}`)
	other := func(text string) string { return strings.ReplaceAll(text, "HEX", strings.Repeat("d", 64)) }
	sarif := func(tool string) string {
		return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "` + tool + `"}}, "results": []}]}`
	}
	const provenance = `{"_type": "https://in-toto.io/Statement/v1", "predicateType": "https://slsa.dev/provenance/v1", "subject": [{"digest": {"sha256": "HEX"}}]}`
	const vex = `{"@context": "https://openvex.dev/ns", "timestamp": "2026-11-01T00:00:00Z", "statements": [{"vulnerability": "CVE-1", "status": "fixed", "products": ["sha256:HEX"]}]}`
	signer := newKey(t, 1)
	signed := func(key string) *project {
		return own("checks: [{id: c, expr: a.predicate.ok}]", "a", string(signer.sign(t, "urn:x", map[string]bool{"ok": true}, "app", digestC))).
			replace(campaignYAML, "path: a", "path: a"+key)
	}
	recorded := gate(results).ran("unit", collecting("out.xml", junit("a"))).write("own.yaml", ownFramework()).add(campaignYAML, "frameworks: [own.yaml]\n")
	finding := func(severity string) string {
		return strings.Replace(grypeScan(""), "[]", `[{"vulnerability": {"id": "CVE-1", "severity": "`+severity+`"}, "artifact": {"name": "gear"}}]`, 1)
	}
	const lax = "vulnerabilities: {fail_on: critical}"
	part := func(rule string, p *project) *project {
		return product(rule).with("api", p, passed).write("own.yaml", ownFramework()).add(campaignYAML, "frameworks: [own.yaml]\n")
	}
	api := gate(results).write("unit/a.xml", junit("a"))
	twoParts := func(second *project) *project {
		return part(", key: "+signer.public, api).replace(campaignYAML, "path: api", "path: 'api*'").with("api2", second, passed).signed(t, "api", signer).signed(t, "api2", signer)
	}
	scannedWith := func(severity string) *project {
		return own(failOnHigh, "scan", grypeScan("")).replace(campaignYAML, "frameworks:", "  - {id: part, files: {part: {path: api, format: record}}}\nframeworks:").
			with("api", ruled(lax, "scan", finding(severity)), passed)
	}
	for name, c := range map[string]struct {
		p         *project
		result    record.Result
		supported string
	}{
		"tests":                                   {own("", "unit", junit("a")), passed, "tests"},
		"recorded tests":                          {recorded, passed, "tests receipts"},
		"a verified signature":                    {signed(", key: " + signer.public), passed, "signature"},
		"an unchecked signature":                  {signed(""), passed, ""},
		"a sign-off sheet":                        {own("", "sheet", "Test,Result\na,Pass\n").replace(campaignYAML, "path: sheet", "path: sheet, format: manual"), passed, ""},
		"a signed component":                      {part(", key: "+signer.public, api).signed(t, "api", signer), passed, "tests component"},
		"a kind that one component lacks":         {twoParts(ruled(failOnHigh, "scan", grypeScan(""))), passed, "component"},
		"a kind that both components have":        {twoParts(api), passed, "tests component"},
		"a high finding in a component":           {scannedWith("High"), passed, "scan"},
		"a medium finding in a component":         {scannedWith("Medium"), passed, "scan clean"},
		"a component that anyone could have made": {part("", api), passed, ""},
		"a medium finding":                        {own(lax, "scan", finding("Medium")), passed, "scan clean"},
		"a high finding that the rule allows":     {own(lax, "scan", finding("High")), passed, "scan"},
		"a high finding that is fixed":            {own(lax, "scan", finding("High"), "vex", vex), passed, "scan clean vex fixed"},
		"a high finding that the scanner ignored": {own(lax, "scan", grypeScan(`"ignoredMatches": [{"vulnerability": {"id": "CVE-1", "severity": "High"}}], `)), passed, "scan"},
		"skipped tests":                           {own(always, "unit", junit("a:skip")).replace(campaignYAML, "path: unit", "path: unit, optional: true"), passed, ""},
		"a gate that failed":                      {own("", "unit", junit("a", "b:fail"), "sbom", sbom), failed, ""},
		"a stand-in":                              {own("", "unit", junit("a")).replace(campaignYAML, "path: unit", "path: unit, fixture: 'true'"), passed, ""},
		"an SBOM and a licence rule":              {own("licenses: {allow: [MIT]}", "sbom", sbom), passed, "sbom licenses"},
		"an SBOM that lists nothing":              {own(always, "sbom", archiveSBOM("")), passed, ""},
		"an SBOM of something else":               {own(always, "sbom", other(sbom)), passed, ""},
		"an SBOM and a scan":                      {own(failOnHigh, "sbom", sbom, "scan", grypeScan("")), passed, "sbom scan clean sbom+scan"},
		"a scan that no rule judges":              {own("checks: [{id: c, expr: scan.tool != ''}]", "scan", grypeScan("")), passed, ""},
		"an analysis of the code":                 {own("checks: [{id: c, expr: 'lint.findings == []'}]", "lint", sarif("lint")), passed, "analysis"},
		"a scan of packages as SARIF":             {own(failOnHigh, "lint", sarif("Trivy")), passed, "scan clean"},
		"a scan for secrets":                      {own(failOnHigh, "lint", sarif("gitleaks")), passed, ""},
		"VEX":                                     {own(failOnHigh, "scan", grypeScan(""), "vex", vex), passed, "scan clean vex fixed"},
		"VEX on something else":                   {own(failOnHigh, "scan", grypeScan(""), "vex", other(vex)), passed, "scan clean"},
		"unsigned provenance":                     {own(always, "built", provenance), passed, "provenance"},
		"provenance of something else":            {own(always, "built", other(provenance)), passed, ""},
		"checksums of the artifact":               {own(always, "sums", "HEX  app.tgz\n"), passed, "checksums"},
		"checksums of some other things":          {own(always, "sums", other("HEX  docs.tgz\n")), passed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			judged := c.p.expect(t, verdict{result: c.result, errors: map[record.Result]string{failed: "case-failed"}[c.result]})
			var supported []string
			for _, control := range judged.Frameworks[0].Controls {
				if control.State == record.Supported {
					supported = append(supported, control.ID)
				}
			}
			if got := strings.Join(supported, " "); got != c.supported {
				t.Errorf("supported are [%s], want [%s]", got, c.supported)
			}
			if *update {
				c.p.freeze(t, judged)
			}
		})
	}
}

func TestBuiltInFrameworks(t *testing.T) {
	with := func(controls string) *project {
		return sample(t, "widget").add(campaignYAML, "frameworks: [ssdf, cra]\n").write("design/threats.md", "# Threats\n").add(releaseYAML, "controls: "+controls+"\n")
	}
	p := with("{ssdf: {PW.1.1: {evidence: [design], why: The threat model.}, PS.3.2: {evidence: [design/threats.md], why: More.}}}")
	run(t, []scenario{{"a person's word", p, passesWith("The threat model.")}})
	judged := p.expect(t, verdict{result: passed})
	states := map[string]record.ControlState{}
	for _, f := range judged.Frameworks {
		for _, control := range f.Controls {
			states[control.ID] = control.State
		}
	}
	if got := fmt.Sprint(len(states), []record.ControlState{states["PW.1.1"], states["PS.3.2"], states["PW.7.2"], states["PO.2.2"], states["II(1)"], states["I(2)(a)"]}); got != "77 [stated supported not_shown out_of_scope supported not_shown]" {
		t.Errorf("got %s", got)
	}
	for refusal, p := range map[string]*project{
		"matches gone.md":           with("{ssdf: {PW.1.1: {evidence: [gone.md], why: w}}}"),
		"not a control of ssdf":     with("{ssdf: {PW.3.1: {evidence: [design], why: w}}}"),
		"not a framework of the":    with("{iso: {A: {evidence: [design], why: w}}}"),
		"neither a framework":       with("{}").replace(campaignYAML, "cra]", "nis2]"),
		"listed twice":              with("{}").replace(campaignYAML, "cra]", "ssdf]"),
		"that dossier supplies":     with("{}").replace(campaignYAML, "cra]", "own.yaml]").write("own.yaml", strings.Replace(ownFramework(), "id: own", "id: cra", 1)),
		"is not a kind of evidence": with("{}").replace(campaignYAML, "cra]", "own.yaml]").write("own.yaml", strings.Replace(ownFramework(), "[vex]", "[hope]", 1)),
	} {
		if _, err := judge.Judge(p.input()); err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("got %v, want %q", err, refusal)
		}
	}
}
