package yamltree

import (
	"strings"
	"testing"
)

func TestScalarsAsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"{a: Why?}": "Why?", "{a:3}": "3", `a: "x\/y\\/"`: `x/y\/`, `a: x\/y`: `x\/y`, "%YAML 1.2\n---\na: 1.10": "1.10",
		"a: x\u2028y\x1b": "x\u2028y\x1b", "{é: &n no, a: *n}": "no",
		"b: &go1.22 x\na: *go1.22": "x", "a: 'see, &x.y and *.xml'": "see, &x.y and *.xml",
	} {
		root, err := new(Document).Parse([]byte(text))
		if err != nil || root.Get("a") == nil || root.Get("a").Text != want {
			t.Errorf("%q gives %+v, %v", text, root, err)
		}
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\né: ! x": "f:2: ! is read as a YAML tag", "a: 1\nb: &n ! x": "f:2: ! is", "a: 1\nb: !x.y": "f:2: !x.y is", "a: 1\nb: {c: !x}": "f:2: !x} is",
		"a: 1\nb: *.xml\nc: 1": "f:2: *.xml is read as a YAML alias", "a: 1\nb: *c": "f:2: *c is", "a: &a [*a]": "f:1: *a is",
		"a:\n  b: 1\n  c: 2\n d: 3\ne: 4": "f:4: not valid YAML",
	} {
		if _, err := (&Document{Name: "f"}).Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
