package scaffold

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/yamltree"
)

func TestExtendKeepsTheRestOfTheText(t *testing.T) {
	for before, want := range map[string]string{
		"a: {}\n":                             "a: {k: v}\n",
		"a: {é: ']}', b: it's, } # c\n":       "a: {é: ']}', b: it's,k: v } # c\n",
		"a: {b: \"\\\"}\" # }\n  }\n":         "a: {b: \"\\\"}\", k: v # }\n  }\n",
		"a: {b: 'it''s }'}":                   "a: {b: 'it''s }', k: v}",
		"a:\n    b: 1":                        "a:\n    b: 1\n    k: v\n",
		"a:\n  b:\n  - 1\n\n  - 2\n# c\nd: 1": "a:\n  b:\n  - 1\n\n  - 2\n  k: v\n# c\nd: 1",
		"a:\n  b: |\n    x\n\n    # y\nc: 1":  "a:\n  b: |\n    x\n\n    # y\n  k: v\nc: 1",
		"b: 1\n":                              "b: 1\na:\n  k: v\n",
	} {
		y := yamlText{before}
		if err := y.extend(mappingOf("k", textNode("v")), "a"); err != nil || y.text != want {
			t.Errorf("%q becomes %q (%v), want %q", before, y.text, err, want)
		}
	}
}

func TestWhatIsSharedIsNotEdited(t *testing.T) {
	for _, text := range []string{"a: &x {n: 1}\nb: *x", "b: &x {n: 1}\na: *x", "b: &x {n: 1}\na: {<<: *x}", "a: {n: &x 1}\nb: *x"} {
		y := yamlText{text}
		if err := y.setNumber("n", "2", "", "a"); !errors.Is(err, errShared) || y.text != text {
			t.Errorf("%q becomes %q (%v)", text, y.text, err)
		}
	}
}

// Whatever the text, an edit is refused, or adds its entry and leaves every other value as it was.
func FuzzExtend(f *testing.F) {
	for _, text := range []string{"a: {é: ']}', b: it's, } # c\n", "a:\n  b:\n  - 1\n\n  - 2\n# c\nd: 1", "a:\n  b: |\n    x\n\n    # y\nc: 1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want, got map[string]any
		if _, err := new(yamltree.Document).Parse([]byte(text)); err != nil || yaml.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") {
			return
		}
		inner, _ := want["a"].(map[string]any)
		y := yamlText{text}
		if _, taken := inner["k"]; taken || len(inner) == 0 || y.extend(mappingOf("k", textNode("v")), "a") != nil {
			return
		}
		inner["k"] = "v"
		// What does not parse is never saved.
		if yaml.Unmarshal([]byte(y.text), &got) == nil && strings.Join(strings.Fields(fmt.Sprint(got)), "") != strings.Join(strings.Fields(fmt.Sprint(want)), "") {
			t.Errorf("%q becomes %q", text, y.text)
		}
	})
}
