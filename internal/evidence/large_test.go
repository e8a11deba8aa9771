package evidence_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

func repeated(n int, pattern string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, pattern, i)
	}
	return text.String()
}

// sameWhenLarge reads text as it is, and with so much blank space below that its view has rows.
func sameWhenLarge(t *testing.T, format, text string) (rows int) {
	t.Helper()
	padding := strings.Repeat(strings.Repeat(" ", 1023)+"\n", source.LargeSize>>10)
	if format == "yaml" {
		padding = strings.ReplaceAll(padding, " ", "#")
	}
	small, want := evidence.Read(strings.NewReader(text+"\n"), "", format)
	large, got := evidence.Read(strings.NewReader(text+"\n"+padding), "", format)
	if want != nil || got != nil {
		if want == nil || got == nil {
			t.Errorf("%s: %v when large, but %v", format, got, want)
		}
		return 0
	}
	if !reflect.DeepEqual(small.Facts.View(), large.Facts.View()) {
		t.Fatalf("%s: the views differ for %.200q", format, text)
	}
	plain, _ := json.Marshal(small.View())
	if compact, _ := json.Marshal(large.View()); string(plain) != string(compact) {
		t.Errorf("%s: the JSON differs", format)
	}
	var walk func(value any, path ...any)
	walk = func(value any, path ...any) {
		line := small.Locate(path...)
		if got := large.Locate(path...); got != line {
			t.Fatalf("%s: %v is on line %d, not %d", format, path, line, got)
		}
		if row, ok := value.(*fact.Row); ok {
			if rows++; row.Line() != line {
				t.Fatalf("%s: the row %v is on line %d, not %d", format, path, line, row.Line())
			}
		}
		switch value := fact.Resolve(value).(type) {
		case []any:
			for i, element := range value {
				walk(element, append(path, i)...)
			}
		case map[string]any:
			for key, member := range value {
				walk(member, append(path, key)...)
			}
		}
	}
	walk(large.View())
	return rows
}

func TestALargeFileReadsLikeASmallOne(t *testing.T) {
	const object = `{"id": %d, "a\u00e9\"": [1.0, -2e3, null, true, false, [], {}, 99999999999999999999], "s": {"t": "\ud83d\\"}}`
	const item = "  - id: %d\n    v: [1.0, 1.10, ~, true, \"a\\n\", {}]\n# note\n    log: |+\n      - no item\n\n"
	for _, c := range []struct {
		format, text string
		rows         int
	}{
		{"json", `{"n": 1.5, "one": {}, "rows": [` + repeated(600, object+",\n") + `"x", [{"a": 1}]]}`, 602},
		{"json", `{"rows": [` + repeated(600, object+",\n") + `{"a": 1, "a": 2}]}`, 0},
		{"jsonl", repeated(600, object+"\n") + "[1]", 600},
		{"jsonl", "[" + repeated(600, object+",\n") + "{}]", 601},
		{"csv", "Title\n,a,b\n" + repeated(600, "%d, x ,\"y\n\"\"z\"\r\n\n,a,b\n,,\n") + ",1,2", 601},
		{"csv", "a,b\n" + repeated(600, "%d,x\n") + "1", 0},
		{"xml", "<r a='&lt;'> one <b>" + repeated(600, "<n:c id='%d'>\n t<d/><![CDATA[<]]></n:c>\n") + "in</b> <!-- --> two <e/></r>", 601},
		{"xml", "<r>" + repeated(600, "<c id='%d'>a text of some length</c>\n") + "</x>", 0},
		{"yaml", "a: 1\nrows:\n" + repeated(900, item) + "  - last\n  -\nmore:\n" + repeated(2000, "- {n: %d}\r\n") + "z: &z [1]\ny: *z", 2900},
		{"yaml", "text: |\n" + repeated(900, item), 0},
		{"yaml", "text: '\n" + repeated(900, item) + " '", 0},
		{"yaml", "z: &z 1\nrows:\n" + repeated(900, item) + "  - &z 2\ny: *z", 0},
		{"yaml", "z: &z 1\nrows:\n" + repeated(900, item) + "  - *z", 0},
		{"yaml", "rows:\n  - 'a\n" + repeated(900, item) + "  '", 0},
		{"yaml", "rows:\n" + repeated(900, item) + "  - {a: 1, a: 2}", 0},
	} {
		if rows := sameWhenLarge(t, c.format, c.text); rows != c.rows {
			t.Errorf("%s %.40q: %d rows, want %d", c.format, c.text, rows, c.rows)
		}
	}
}

func FuzzLarge(f *testing.F) {
	f.Add("json", `{"a": [1, "\n"]}`)
	f.Add("yaml", "a: |\n   b")
	f.Add("xml", `<a b="c">d<e/></a>`)
	f.Add("csv", `1,"2"`)
	f.Fuzz(func(t *testing.T, format, part string) {
		n := 2 * source.RowSize / (len(part) + 8)
		if text, ok := map[string]string{
			"json": "[" + strings.Repeat(part+",        ", n) + "0]", "yaml": "a:\n" + strings.Repeat("- "+part+"\n- abc\n", n) + "b: 1",
			"xml": "<r>" + strings.Repeat(part+"        ", n) + "</r>", "csv": "a,b\n" + strings.Repeat("1,2\n", 50) + part,
		}[format]; ok && !strings.Contains(part, "\ufffd") && strings.ToValidUTF8(part, "") == part {
			sameWhenLarge(t, format, text)
		}
	})
}

// earlier is a file of a record that another version built.
type earlier struct{ *strings.Reader }

func (earlier) Earlier() bool { return true }

func TestLimitsOnValuesSpareEarlierRecords(t *testing.T) {
	for format, c := range map[string]struct{ text, want string }{
		"text": {strings.Repeat("\n", source.MaxValues+1), "more than 5,000,000 rows, lines or values"},
		"csv":  {"a,b\n1,\"" + strings.Repeat("b\n", 3<<20) + `"`, "the limit for CSV"},
		"json": {"{" + repeated(source.MaxKeys, `"%x":0,`) + `"":0}`, "more than 1,000,000 keys in one object"},
		"yaml": {"a: " + strings.Repeat("b", 16<<20), "the limit for YAML"},
	} {
		if got := answer(t, c.text, format); !strings.Contains(got, c.want) {
			t.Errorf("%s: %.100s", format, got)
		}
		if _, err := evidence.Read(earlier{strings.NewReader(c.text)}, "", format); err != nil {
			t.Errorf("%s of an earlier record: %v", format, err)
		}
	}
}
