package secrets

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

func wide(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func TestLogThatChangesItsEncoding(t *testing.T) {
	crosses := strings.Repeat("X", len(githubToken))
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for name, log := range map[string]func(token string) string{
			"UTF-16 added":      func(token string) string { return "even\r\n" + wide(order, "café "+token+"\r\n") },
			"at an odd offset":  func(token string) string { return "odd\r\n" + wide(order, "\ufeff"+token) },
			"between UTF-8":     func(token string) string { return "a\n" + wide(order, token+"\n") + "the end\n" },
			"UTF-8 added":       func(token string) string { return wide(order, "\ufefffirst\r\n") + "using " + token + "\n" },
			"and UTF-16 again":  func(token string) string { return wide(order, "\ufefffirst ") + "even\n" + wide(order, token) },
			"in a gzipped file": func(token string) string { return gzipped("a\n" + wide(order, token)) },
		} {
			got, result := scan(t, &Scanner{}, log(githubToken))
			if got != log(crosses) || !reflect.DeepEqual(result.Finds, []Find{{Line: 2, Rule: "github-token"}}) {
				t.Errorf("%s: got %q %v", name, got, result)
			}
			if again, result := scan(t, &Scanner{}, got); again != got || result.Finds != nil {
				t.Errorf("%s: the masked log has %v", name, result.Finds)
			}
		}
	}
}

func TestBothReadingsAreMasked(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, wrap := range []func(string) string{strings.Clone, gzipped} {
			for _, padding := range []string{"", "odd", strings.Repeat("and so on ", windowSize/4)} {
				log := func(password, token string) string {
					return wrap(wide(order, "\ufeffurl https://ci:"+password+"@h.org/\r\n") + padding + " token " + token + "\r\n")
				}
				got, result := scan(t, &Scanner{}, log("пароль99", githubToken))
				if got != log(maskWord, strings.Repeat("X", len(githubToken))) || !reflect.DeepEqual(result.Finds, []Find{{Line: 1, Rule: "url-password"}, {Line: 2, Rule: "github-token"}}) {
					t.Errorf("got %.200q %v", got, result)
				}
			}
		}
	}
}

func TestBytesOutsideASecretStay(t *testing.T) {
	encodings := []func(string) string{
		func(text string) string { return wide(unicode.LittleEndian, text) },
		func(text string) string { return wide(unicode.BigEndian, text) },
		func(text string) string {
			encoded, _ := utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM).NewEncoder().String(text)
			return encoded
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		encode := rapid.SampledFrom(encodings).Draw(t, "encoding")
		pieces := []string{"\n", "odd", "مرحبا", "\xd8", "\xdb", "\xdf", "\xff", "\x00", encode("🙂\ufffd\U0010ff41"), strings.Repeat("é", 3000)}
		tail := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "tail"), "")
		var got strings.Builder
		_, err := new(Scanner).Copy(&got, strings.NewReader(encode("\ufeffa "+githubToken+"\n")+tail))
		if err != nil || got.String() != encode("\ufeffa "+maskWord+"\n")+tail {
			t.Fatalf("got %.300q, %v", got.String(), err)
		}
	})
}

func TestAddedUTF16AcrossWindows(t *testing.T) {
	padding := strings.Repeat("a line\n", windowSize/len("a line\n")+1)
	for _, sample := range boundarySamples() {
		added := wide(unicode.LittleEndian, " "+sample+"\r\n")
		whole, want := scan(t, &Scanner{}, padding[:2000]+added)
		if want.Finds == nil || strings.Contains(whole, wide(unicode.LittleEndian, "hunter")) {
			t.Fatalf("not masked: %.80s", sample)
		}
		for back := 0; back < len(added); back += 1 + len(added)/13 {
			before := padding[:windowSize-back]
			if got, _ := scan(t, &Scanner{}, before+added+padding); got != before+whole[2000:]+padding {
				t.Fatalf("%.40q, %d bytes before the end of a window", sample, back)
			}
		}
	}
}

func TestStringsOfBinaryDataAreNotJoined(t *testing.T) {
	data := "data\n" + wide(unicode.LittleEndian, "some wide text") + "\x00\x00" + githubToken[:12] + "\x00" + githubToken[12:]
	if got, result := scan(t, &Scanner{}, data); got != data {
		t.Errorf("got %q %v", got, result)
	}
}
