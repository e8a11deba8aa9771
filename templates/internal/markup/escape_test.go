package markup

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/plain"
)

// The writers take eight bytes at a time, so each special character is tried at every offset.
func addSpecials(f *testing.F) {
	for _, special := range []string{"<", "&", ">", `"`, `\`, ",", ";=", "=", "\n", "\x1b[31m", "\x7f", "é", "\xff", "\u2028"} {
		for offset := range 18 {
			f.Add(strings.Repeat("a", offset) + special + strings.Repeat("b", 17-offset))
		}
	}
}

func FuzzHTML(f *testing.F) {
	addSpecials(f)
	escape := strings.NewReplacer("<", "&lt;", "&", "&amp;").Replace
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := string(AppendHTML([]byte("<p>"), text)), "<p>"+escape(plain.Text(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
		if got, want := string(AppendOutput(nil, text)), escape(plain.Text(StripSequences(text))); got != want {
			t.Errorf("as output, %q gives %q, want %q", text, got, want)
		}
	})
}

func FuzzScript(f *testing.F) {
	addSpecials(f)
	f.Fuzz(func(t *testing.T, text string) {
		quoted, got := `"`+string(AppendScript(nil, []byte(Line(text))))+`"`, ""
		if err := json.Unmarshal([]byte(quoted), &got); err != nil || got != plain.Line(text) || strings.ContainsAny(quoted, "<>&") {
			t.Errorf("%q gives %s, which reads %q: %v", text, quoted, got, err)
		}
	})
}

func FuzzCSV(f *testing.F) {
	addSpecials(f)
	f.Fuzz(func(t *testing.T, text string) {
		row := string(AppendCSV(nil, "first", text)) + "last\n"
		cells, err := csv.NewReader(strings.NewReader(row)).Read()
		if err != nil || len(cells) != 3 || cells[1] != defuse(plain.Line(text)) {
			t.Fatalf("%q gives %q, which reads %q: %v", text, row, cells, err)
		}
		if strings.HasPrefix(cells[1], "=") || strings.Contains(cells[1], ";=") {
			t.Errorf("%q gives the formula %q", text, cells[1])
		}
	})
}
