package campaign_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/problem"
)

func read(t testing.TB, name string) string {
	data, err := os.ReadFile("../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func refuses(t *testing.T, input string, err error, want ...string) {
	t.Helper()
	if err == nil || problem.FixOf(err) == "" {
		t.Errorf("%.60q: got %v, want a refusal with a remedy", input, err)
		return
	}
	for _, word := range want {
		if got := err.Error() + "; " + problem.FixOf(err); !strings.Contains(got, word) {
			t.Errorf("%.60q: %q lacks %q", input, got, word)
		}
	}
}

func TestCampaignFaults(t *testing.T) {
	widget := read(t, "widget/campaign.yaml")
	bomb := "a0: &a0 {k: v}\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	for _, c := range [][]string{
		{"    binds: [source.commit]", "    bind: [source.commit]", "campaign.yaml:12", "did you mean binds"},
		{"[source.commit]", "[source.comit]", ":12", "did you mean source.commit"},
		{"[source.commit]", "source.commit", ":12", "write binds: [source.commit]"},
		{"process.exit_code ==", "proces.exit_code ==", ":21", "did you mean process"},
		{"process.exit_code == 0", "!process.ok", ":21", "quotes"},
		{"process.exit_code == 0", "1 + 1", ":21", "true or false"},
		{"process.exit_code == 0", `"sha256('lg') == ''"`, ":21", "did you mean log"},
		{"process.exit_code == 0", `"identity['run.id'] == ''"`, ":21", "run.id"},
		{"format: junit", "format: junitt", ":14", "did you mean junit"},
		{"level: conformant", "level: conformance", ":11", "conformant"},
		{"level: conformant", "optional: no", ":11", "true or false"},
		{"level: conformant", "legs: [a, b]", ":11", "{leg}"},
		{"id: integration", "id: UNIT", ":22", "already a gate"},
		{"unit/run.log", "unit/../../x", ":15", "inside evidence/"},
		{"unit/run.log", "/etc/passwd", ":15"},
		{"unit/run.log", `"{leg}/x"`, ":15", "no legs"},
		{"      log:", "      package:", ":15", "reserved"},
		{"      log:", "      run-log:", ":15", "run_log_file"},
		{"describes: image", "describes: unit.results", ":39", "image"},
		{"title: Unit tests", "title: [Unit tests", "campaign.yaml:"},
		{"title: Unit tests", "title: a\n    title: b", ":11", "keep one"},
		{"title: The runner exited 0", "title: It ran, and exited 0", ":21", "comma"},
		{"dossier: 1", "dossier: 99\nnew: key", ":1", "99"},
		{"name: widget\n", "name: widget\n---\n", "second YAML document"},
		{"name: widget\n", "name: widget\ncleanup: unti\n", ":3", "did you mean unit"},
		{"name: widget\n", "name: widget\nreview: {required: 1}\n", ":3", "reviewers"},
		{"name: widget\n", "name: widget\nsecrets: {allow: ['.*']}\n", ":3", "everywhere"},
		{"name: widget\n", "name: widget\nphrases: {safe: {means: m, proved_by: [unit.exit]}}\n", ":3", "unit.exit-zero"},
		{"name: widget\n", "name: w\xe9dget\n", ":2", "UTF-8"},
		{widget, "dossier: 1\nname: x\ngates: []", ":3", "no gate"},
		{"name: widget", "name:\u00a0widget", ":2", "no-break space"},
		{"    title: Unit", "\ttitle: Unit", ":10", "tab"},
		{widget, "```yaml\n" + widget + "```\n", ":1", "fence"},
		{widget, "", "dossier"},
		{widget, bomb, "unknown key"},
		{widget, strings.Repeat("[", 100_000), "nested"},
	} {
		_, err := campaign.Parse([]byte(strings.Replace(widget, c[0], c[1], 1)))
		refuses(t, c[1], err, c[2:]...)
	}
}

func TestReleaseFaults(t *testing.T) {
	hermes, err := campaign.Parse([]byte(read(t, "hermes/campaign.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"identity: {run.idd: x}":                                   "did you mean run.id",
		"identity: {run.id: }":                                     "empty",
		"identity: {run.id: [a, b]}":                               "one value",
		"identity: {source.dirty: maybe}":                          "true or false",
		"identity: {run.started: noon}":                            "not a time",
		"claim: {exclude: {q3: Slow.}}":                            "not optional",
		"claim: {exclude: {q5: ''}}":                               "empty",
		"claim: {valid_until: 01/02/2027}":                         "year-month-day",
		"blocked: {q9: Down.}":                                     "not a gate",
		"retained: {../x: Old.}":                                   "inside evidence/",
		"waived: {q1: {a: {why: W, owner: O, until: 2027-01-01}}}": "waivable",
		"waived: {q1: {a: {why: W, until: 2027-01-01}}}":           "owner",
	} {
		_, err := campaign.ParseRelease([]byte(text), hermes)
		refuses(t, text, err, "release.yaml:1", want)
	}
}

func TestScalarsStayAsTyped(t *testing.T) {
	widget, err := campaign.Parse([]byte(read(t, "widget/campaign.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range []string{"1.10", "0123456", "1e3", "no", "True", "0x1F", "1_000", ".inf", "2027-01-01", "12:30", "+1"} {
		release, err := campaign.ParseRelease([]byte("identity:\n  artifact.version: "+word+" # a comment\n"), widget)
		if err != nil || release.Identity[0].Value[0] != word {
			t.Errorf("%s: %+v, %v", word, release, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := read(t, "hermes/campaign.yaml")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	rules := func(text string) string {
		c, err := campaign.Parse([]byte(text))
		if err != nil {
			return err.Error()
		}
		var all []string
		for _, gate := range c.Gates {
			for _, check := range gate.Checks {
				all = append(all, gate.Title, string(gate.Level), strings.Join(strings.Fields(check.Expr.Text), " "))
			}
		}
		return strings.Join(all, "|")
	}
	for name, text := range map[string]string{
		"crlf": crlf, "utf-16": wide, "bom": "\ufeff" + clean, "blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n\n"),
		"markers": "%YAML 1.2\n---\n" + clean + "...\n", "comment first": "# rules\n---\n" + clean + "---\n",
		"trailing spaces": strings.ReplaceAll(clean, "\n", "  \n"), "letter case": strings.ReplaceAll(clean, "level: conformant", "level: Conformant"),
		"merge key": strings.Replace(clean, "- *exit-zero", "- <<: *exit-zero", 1),
	} {
		if got, want := rules(text), rules(clean); got != want {
			t.Errorf("%s: %.200s", name, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"widget", "hermes"} {
		f.Add(read(f, name+"/campaign.yaml"), read(f, name+"/release.yaml"))
	}
	f.Fuzz(func(t *testing.T, rules, release string) {
		c, err := campaign.Parse([]byte(rules))
		if err == nil {
			_, err = campaign.ParseRelease([]byte(release), c)
		}
		if err != nil && problem.FixOf(err) == "" {
			t.Errorf("a refusal has no remedy: %v", err)
		}
	})
}

func FuzzParseFramework(f *testing.F) {
	f.Add("id: own\ntitle: Own\ncontrols:\n  - {id: A.1, summary: Tests pass., evidence: [tests+receipts]}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := campaign.ParseFramework([]byte(text), "own.yaml"); err != nil && problem.FixOf(err) == "" {
			t.Errorf("a refusal has no remedy: %v", err)
		}
	})
}
