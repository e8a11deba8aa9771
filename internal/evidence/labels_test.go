package evidence_test

import (
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
)

func TestTagsAndProperties(t *testing.T) {
	const property = `<properties><property name="requirement" value="R-1"/></properties>`
	for _, tc := range []struct{ format, text, want string }{
		{"junit", `<testsuite>` + property + `<testcase name="a" owner="ops"><tags><tag>slow</tag></tags>` + property + `</testcase></testsuite>`, "slow owner=ops requirement=R-1"},
		{"nunit", `<test-run><test-suite><properties><property name="_PID" value="1"/><property name="Category" value="slow"/></properties>` +
			`<test-case name="a" result="Passed">` + property + `</test-case></test-suite></test-run>`, "slow Category=slow requirement=R-1"},
		{"trx", `<TestRun><Results><UnitTestResult testId="1" outcome="Passed"/></Results><TestDefinitions><UnitTest id="1">` +
			`<TestCategory><TestCategoryItem TestCategory="slow"/></TestCategory><Properties><Property><Key>requirement</Key><Value>R-1</Value></Property></Properties>` +
			`</UnitTest></TestDefinitions></TestRun>`, "slow requirement=R-1"},
		{"gotest", `{"Action":"run","Test":"T"}` + "\n" + `{"Action":"attr","Test":"T","Key":"requirement","Value":"R-1"}` + "\n" + `{"Action":"pass","Test":"T"}`, "requirement=R-1"},
		{"ctrf", `{"results": {"tests": [{"status": "passed", "tags": ["@slow"], "labels": {"requirement": ["R-1", "R-2"]}}]}}`, "slow requirement=R-1 requirement=R-2"},
		{"jest", `{"testResults": [{"assertionResults": [{"tags": ["slow"], "meta": {"requirement": "R-1"}}]}]}`, "slow requirement=R-1"},
		{"playwright", `{"suites": [{"specs": [{"tags": ["slow"], "tests": [{"annotations": [{"type": "requirement", "description": "R-1"}]}]}]}]}`, "slow requirement=R-1"},
		{"cucumber", `[{"tags": [{"name": "@slow"}], "elements": [{"tags": [{"name": "@slow"}, {"name": "@R-1"}]}]}]`, "slow R-1"},
		{"googletest", `{"testsuites": [{"testsuite": [{"name": "a", "line": 1, "requirement": "R-1"}]}]}`, "requirement=R-1"},
		{"allure", `{"uuid": "1", "labels": [{"name": "tag", "value": "slow"}], "links": [{"type": "requirement", "name": "R-1"}]}`, "slow tag=slow requirement=R-1"},
		{"robot", `<robot><suite><test><kw><tag>inner</tag></kw><tag>slow</tag><tags><tag>R-1</tag></tags></test></suite></robot>`, "slow R-1"},
		{"ctest", `<Site><Testing><Test><Labels><Label>slow</Label></Labels></Test></Testing></Site>`, "slow"},
		{"testng", `<testng-results><suite><groups><group name="slow"><method class="C" name="a"/></group></groups><test><class name="C">` +
			`<test-method name="a"><attributes><attribute name="requirement">R-1</attribute></attributes></test-method></class></test></suite></testng-results>`, "slow requirement=R-1"},
		{"xunit", `<assembly><test><traits><trait name="Category" value="slow"/></traits></test></assembly>`, "slow Category=slow"},
	} {
		c := mustRead(t, tc.text, tc.format).Facts.(*fact.Results).Cases[0]
		got := c.Tags
		for _, p := range c.Properties {
			got = append(got, p.Name+"="+p.Value)
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, want %s", tc.format, got, tc.want)
		}
	}
}

func TestADetectedReportKeepsItsOwnKeys(t *testing.T) {
	const report = "{\"numFailedTests\": 0,\n\"success\": true, \"testResults\": []}"
	detected := mustRead(t, report, "")
	if view := detected.View().(map[string]any); detected.Format != "jest" || view["success"] != true || view["counts"] == nil || detected.Locate("success") != 2 {
		t.Errorf("%s: %v, success on line %d", detected.Format, view, detected.Locate("success"))
	}
	if view := mustRead(t, report, "jest").View().(map[string]any); view["success"] != nil {
		t.Errorf("a named format has the document's keys: %v", view)
	}
	if _, isList := mustRead(t, `[{"elements": [{"steps": []}]}]`, "").View().([]any); !isList {
		t.Error("a list is no longer one")
	}
}

func TestLookAlikesAreNotResults(t *testing.T) {
	for _, text := range []string{
		`<robot name="arm"><link name="base"/></robot>`, `<assembly><id>bin</id></assembly>`, `<Site><Build/></Site>`,
		`{"uuid": "1", "name": "job", "status": "done"}`, `{"examples": [{"value": 1}]}`, `[{"name": "a", "elements": [1]}]`,
	} {
		if got := evidence.Detect(strings.NewReader(text), "file"); evidence.GivesCases(got) {
			t.Errorf("%s is detected as %s", text, got)
		}
	}
}
