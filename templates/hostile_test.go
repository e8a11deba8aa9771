package templates_test

import (
	"encoding/csv"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
)

// rewrite changes every plain string in the sample, and its files' names and content with them.
// Equal strings stay equal, so references still hold.
func (s *sample) rewrite(change func(string) string) {
	root, generator := s.EvidenceRoot, s.Generator // dossier's own
	rewriteValue(reflect.ValueOf(s.Record), change)
	s.EvidenceRoot, s.Generator = root, generator
	files := fstest.MapFS{}
	for name, file := range s.files {
		files[change(name)] = &fstest.MapFile{Data: []byte(change(string(file.Data)))}
	}
	s.files = files
	s.list()
}

func rewriteValue(v reflect.Value, change func(string) string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.Len() > 0 {
			v.SetString(change(v.String()))
		}
	case reflect.Pointer, reflect.Interface:
		rewriteValue(v.Elem(), change)
	case reflect.Slice:
		for i := range v.Len() {
			rewriteValue(v.Index(i), change)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && v.Type() != reflect.TypeFor[time.Time](); i++ {
			rewriteValue(v.Field(i), change)
		}
	case reflect.Map:
		changed := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			element := reflect.New(value.Type()).Elem()
			element.Set(value)
			rewriteValue(element, change)
			changed.SetMapIndex(reflect.ValueOf(change(key.String())), element)
		}
		v.Set(changed)
	}
}

func TestMarkupStaysText(t *testing.T) {
	forge := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	asForged := func(markdown string) string {
		var b strings.Builder
		if err := forge.Convert([]byte(markdown), &b); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	cells := strings.Count(asForged(newSample().render(t)["REPORT.md"]), "<tr>")
	for _, markup := range []string{
		`<blink onclick="x">'" onload=x `, "` <blink> `` ", ` | <blink> \| \\| `, " [a](javascript:x) ![b](b.png) ", "\n\n# <blink>\n\n- ", "\x1b]0;x\a\u202e", " &lt;blink&gt; %2F#?\\",
	} {
		s := newSample()
		s.rewrite(func(text string) string { return text + markup })
		rendered := s.render(t)
		s.crawl(t, rendered)
		rendered["single.html"], rendered["summary.md"] = s.crawlSingle(t), s.summary(t)
		for name, content := range rendered {
			if strings.ContainsAny(content, "\x1b\a\u202e") {
				t.Errorf("with %q, %s holds a control character", markup, name)
			}
		}
		for _, name := range []string{"REPORT.md", "summary.md"} {
			forged := asForged(rendered[name])
			for _, link := range scan(t, name, forged).links {
				if target, _ := resolve(t, name, link); s.files[target] == nil && target != "VERIFY.md" && target != s.Reviews[0].File {
					t.Errorf("with %q, %s uses %s", markup, name, link)
				}
			}
			if got := strings.Count(forged, "<tr>"); name == "REPORT.md" && (got < cells || strings.Count(forged, "<h1>") != 1) {
				t.Errorf("with %q, %s has %d rows for %d, or another title", markup, name, got, cells)
			}
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	for _, formula := range []string{"=1+", "+", "-", "@SUM", "\t=", " =", "\r=", "a;=", `"=`} {
		s := newSample()
		s.rewrite(func(text string) string { return formula + text })
		rendered := s.render(t)
		for _, name := range []string{"pages/cases.csv", "pages/packages.csv", "pages/coverage.csv"} {
			rows, err := csv.NewReader(strings.NewReader(rendered[name])).ReadAll()
			if err != nil || len(rows) < 3 {
				t.Fatalf("with %q, %s has %d rows: %v", formula, name, len(rows), err)
			}
			for _, cell := range strings.Split(strings.Join(slices.Concat(rows...), ";"), ";") {
				if strings.IndexAny(strings.TrimLeft(cell, " \t\r\""), "=+-@") == 0 {
					t.Errorf("%s has the cell %q", name, cell)
				}
			}
		}
	}
}

// repeat lengthens a list.
func repeat[T any](list *[]T, n int) {
	for i := 0; len(*list) > 0 && len(*list) < n; i++ {
		*list = append(*list, (*list)[i])
	}
}

func TestLongTextKeepsPagesSmall(t *testing.T) {
	s := newSample()
	long := strings.Repeat("&\x01", 1500)
	s.rewrite(func(text string) string { return text + long })
	for _, list := range []*[]record.Statement{&s.Claim.Passed, &s.Claim.Unmet, &s.Claim.Exclusions, &s.Claim.Gaps, &s.Claim.Disclosures} {
		repeat(list, 14)
	}
	const n = 24
	repeat(&s.Findings, n)
	repeat(&s.Kept[0].Files, n)
	repeat(&s.Kept, n)
	repeat(&s.Redactions, n)
	repeat(&s.Identity, n)
	repeat(&s.Coverage.Rows, n)
	repeat(&s.Gates[0].Checks[0].Reads, n)
	repeat(&s.Gates[0].Checks, n)
	repeat(&s.Gates[0].Cases, n)
	repeat(&s.Gates[0].Attempts, n)
	repeat(&s.Gates[0].Waivers, n)
	for i := range 30 {
		s.Gates = append(s.Gates, &record.Gate{ID: fmt.Sprint(i, long), Title: long, Proves: long, CannotProve: long, Excluded: true, Exclusion: long})
	}
	s.Title, s.Claim.Scope = strings.Repeat(long, 500), strings.Repeat(long, 500)
	s.crawl(t, s.render(t))
	s.crawlSingle(t)
}

func TestLongListsKeepPagesSmall(t *testing.T) {
	s := newSample()
	s.addCases(8000, fact.Failed)
	for _, c := range s.Gates[0].Cases[4:4000] {
		s.Findings = append(s.Findings, record.Finding{Code: "case-failed", Severity: record.Error, Gate: "unit", Place: at(c.File, c.Line), Message: c.Name + " failed"})
	}
	for i := range 1200 {
		s.Gates = append(s.Gates, &record.Gate{ID: fmt.Sprint("gate", i), Result: record.Passed})
	}
	for i := range 5000 {
		s.Coverage.Rows = append(s.Coverage.Rows, record.Row{ID: fmt.Sprint("row_", i), Key: fmt.Sprint("row_", i)})
	}
	s.Gates[1100].Result, s.Gates[1100].Title = record.Blocked, "The blocked one"
	rendered := s.render(t)
	s.crawl(t, rendered)
	s.crawlSingle(t)
	mustHold(t, "index.html", rendered["index.html"], "The blocked one", "it kept heating")
	mustHold(t, "REPORT.md", rendered["REPORT.md"], "The blocked one", "`row_4999`", "not decided", "dossier verify")
	mustHold(t, "the last page of cases", rendered["pages/gate-1-cases-9.html"], "8,001 to 8,004 of 8,004")
}

func TestNoChapterStarvesTheRest(t *testing.T) {
	s := newSample()
	for i := range 27 {
		gate := unitGate()
		gate.ID, gate.Cases[1].Message = fmt.Sprint("gate", i), strings.Repeat("a long message ", 100)
		repeat(&gate.Cases, 200)
		s.Gates = append(s.Gates, gate)
	}
	mustHold(t, "REPORT.md", s.render(t)["REPORT.md"], "kettle:descale", "vulnerable_code_not_present", "Whether any was needed")
	mustHold(t, "the single file", s.crawlSingle(t), "kettle:descale", "vulnerable_code_not_present", "Whether any was needed")
}
