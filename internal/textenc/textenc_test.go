package textenc

import "testing"

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                     "",
		"é\r\n":                "é\r\n",
		"\xef\xbb\xbfé":        "é",
		"\xff\xfe\xe9\x00":     "é",
		"\xfe\xff\x00\xe9":     "é",
		"\xff\xfea\x00b":       "a\ufffd",
		"a\x00:\x00 \x001\x00": "a\x00:\x00 \x001\x00",
		"caf\xe9":              "caf\xe9",
	} {
		if got := string(Decode([]byte(saved))); got != want {
			t.Errorf("Decode(%q) = %q, want %q", saved, got, want)
		}
	}
}
