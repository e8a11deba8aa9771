package secrets

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

func keyLines(label string) []string {
	const alphabet = alnumChars + "+/"
	return []string{"-----BEGIN " + label + "-----", random(5, alphabet, 64), random(6, alphabet, 64), random(7, alphabet, 10) + "==", "-----END " + label + "-----"}
}

func TestPrivateKeys(t *testing.T) {
	for _, label := range []string{"PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "ENCRYPTED SIGSTORE PRIVATE KEY", "PGP PRIVATE KEY BLOCK"} {
		for _, layout := range []string{
			"%s\n", "%s\r\n", "    %s\n", "%s ", `%s\n`, "%s&#10;", "2026-12-01T10:00:00Z gateway | %s\n",
			`{"Action":"output","Package":"example.com/pkg","Test":"TestParsesRSA2048KeyV2","Output":"%s\n"}` + "\n",
		} {
			var text, want string
			for i, line := range keyLines(label) {
				text += fmt.Sprintf(layout, line)
				if i > 0 && i < 4 {
					line = maskWord
				}
				want += fmt.Sprintf(layout, line)
			}
			if got, result := scan(t, &Scanner{}, text); got != want || len(result.Finds) != 1 {
				t.Errorf("got\n%s%v\nwant\n%s", got, result.Finds, want)
			}
		}
	}
	wantMasked(t, &Scanner{}, "private-key", keyLines("EC PRIVATE KEY")[0]+"\n«"+opaque+opaque+"»\nthe log was cut here\n")
}

func envelope(payload string) string {
	return `{"payload": "` + base64.StdEncoding.EncodeToString([]byte(payload)) + `", "signatures": []}`
}

func TestEncodedPayloads(t *testing.T) {
	for _, padding := range []int{0, 1, 2, 3 * windowSize} {
		payload := `{"pad":"` + strings.Repeat("?", padding) + `","env":"%s"}`
		got, result := scan(t, &Scanner{}, "\n"+strings.ReplaceAll(envelope(fmt.Sprintf(payload, githubToken)), "/", `\/`))
		if got != "\n"+envelope(fmt.Sprintf(payload, maskWord)) || !reflect.DeepEqual(result.Finds, []Find{{Line: 2, Rule: "github-token"}}) {
			t.Errorf("with %d bytes of padding: got %.200s %v", padding, got, result.Finds)
		}
	}
	key := base64.StdEncoding.EncodeToString([]byte(strings.Join(keyLines("PRIVATE KEY"), "\n")))
	if _, result := scan(t, &Scanner{}, "client-key-data: "+key); len(result.Finds) != 1 {
		t.Errorf("an encoded key gave %v", result)
	}
	config := func(secret string) string {
		return "config: " + base64.StdEncoding.EncodeToString([]byte(`{"auth":"`+secret+`"}`))
	}
	if got, _ := scan(t, &Scanner{}, config(githubToken)); got != config(maskWord) {
		t.Errorf("encoded JSON in YAML became %s", got)
	}
}

func outputEvent(test, text string) string {
	return `{"Action":"output","Test":"` + test + `","Output":"` + text + `"}` + "\n"
}

func TestSecretsAcrossSeams(t *testing.T) {
	head, tail := githubToken[:20], githubToken[20:]
	for _, layout := range []string{
		outputEvent("A", "got %s") + outputEvent("A", `%s\n`),
		"<a><![CDATA[%s]]><![CDATA[%s]]></a>", "<a>%s<![CDATA[%s]]></a>", "<a>%s<!-- -->%s</a>", "a: \"%s\\\r\n  %s\"\n",
	} {
		got, result := scan(t, &Scanner{}, fmt.Sprintf(layout, head, tail))
		if got != fmt.Sprintf(layout, maskWord, "") || !reflect.DeepEqual(result.Finds, []Find{{Line: 1, Rule: "github-token"}}) {
			t.Errorf("got %s %v", got, result.Finds)
		}
	}
	// What stands in a seam is scanned too.
	wantMasked(t, &Scanner{}, "github-token", outputEvent("A", "a")+outputEvent("«"+githubToken+"»", "b"))

	split := outputEvent("A", "Authorization: Bea") + outputEvent("A", "rer "+commit[:9]) + outputEvent("A", commit[9:]+`\n`)
	line := outputEvent("A", `a line\n`)
	for count := (windowSize - len(split)) / len(line); count <= windowSize/len(line); count++ {
		if got, _ := scan(t, &Scanner{}, strings.Repeat(line, count)+split+line); strings.Contains(got, commit[:9]) || strings.Contains(got, commit[9:]) {
			t.Errorf("not masked after %d lines", count)
		}
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func TestEncodingsAreKept(t *testing.T) {
	in := func(e encoding.Encoding) func(string) string {
		return func(text string) string { encoded, _ := e.NewEncoder().String(text); return encoded }
	}
	utf16 := in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))
	for name, encode := range map[string]func(string) string{
		"UTF-8 with a mark": in(unicode.UTF8BOM),
		"UTF-16LE":          utf16,
		"UTF-16BE":          in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16, no mark":   in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-32":            in(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"gzip":              gzipped,
		"gzip twice":        func(text string) string { return gzipped(gzipped(text)) },
		"gzipped UTF-16":    func(text string) string { return gzipped(utf16(text)) },
	} {
		const text = "first café 🙂\r\nusing %s\r\n"
		got, result := scan(t, &Scanner{}, encode(fmt.Sprintf(text, githubToken)))
		if got != encode(fmt.Sprintf(text, maskWord)) || !reflect.DeepEqual(result, Result{Finds: []Find{{Line: 2, Rule: "github-token"}}}) {
			t.Errorf("%s: got %q %v", name, got, result)
		}
		clean := encode(text) + "\x00"
		if got, _ := scan(t, &Scanner{}, clean); got != clean {
			t.Errorf("%s: a clean file changed", name)
		}
	}
}

func TestCutGzipStaysCut(t *testing.T) {
	packed := gzipped(githubToken + "\n")
	got, result := scan(t, &Scanner{}, packed[:len(packed)-4])
	r, err := gzip.NewReader(strings.NewReader(got))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(r); err == nil || string(text) != maskWord+"\n" || result.Unscanned == "" {
		t.Errorf("got %q, %v, %v", text, err, result)
	}
}

func TestWhatCannotBeSeenIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"PK\x03\x04\x14\x00":            "zip archive that is damaged or cut short",
		gzipped("\x89PNG\r\n\x1a\n"):    "picture",
		"a\x00\xff\x01":                 binaryData,
		"a log with a stray \x00 in it": "",
		"GIF89a is a format":            "",
	} {
		if got, result := scan(t, &Scanner{}, text); got != text || result.Unscanned != want {
			t.Errorf("%q: got %q, want %q", text, result.Unscanned, want)
		}
	}
}

func boundarySamples() []string {
	return []string{
		githubToken, "Authorization: Bearer " + opaque, "pg://ci:hunter2@db", strings.Join(keyLines("PRIVATE KEY"), "\n"),
		"\"Env\": [\n\"A_TOKEN=hunter2\",\n\"PAD=" + strings.Repeat("p", 5000) + "\",\n\"B_TOKEN=hunter3\"\n]", envelope(`{"a":"` + githubToken + `"}`),
		`"CreatedBy": "X_TOKEN=hunter2 ` + strings.Repeat("p, ", 7000) + `Y_TOKEN=hunter3"`,
		"Authorization: Bearer\n  " + commit, "name: A_TOKEN\n  value: " + opaque, githubToken[:9] + "\\\n  " + githubToken[9:],
		"mysql -u ci \\\n  -phunter2", "<password>\n hunter2\n</password>", "log:\n" + wrapped(strings.Repeat("a line\n", 20)+githubToken, 76, "\n") + "\n",
		`"cookies": [{"name": "sid",` + "\n" + `"value": "hunter` + opaque + `"}]`,
		"machine a\n login ci\n password hunter2", "::add-mask::hunter-kettle\nusing hunter-kettle",
		"curl -s \\\n  -d '{\n}' \\\n  -u ci:hunter2",
	}
}

func TestWindowBoundariesChangeNothing(t *testing.T) {
	s := &Scanner{}
	for _, sample := range boundarySamples() {
		masked := s.Mask(sample)
		if strings.Contains(masked, "hunter") || masked == sample {
			t.Fatalf("not masked: %.80s", masked)
		}
		for _, filler := range []string{"a line\n", "one, long line "} {
			padding := strings.Repeat(filler, 2*windowSize/len(filler))
			for _, edge := range []int{windowSize, windowSize - margin, windowSize - overlap} {
				for back := 0; back < len(sample)+8; back += 1 + len(sample)/6 {
					before, after := padding[:edge-back]+" ", " "+padding[:longLine]
					if got, _ := scan(t, s, before+sample+after); got != before+masked+after {
						t.Fatalf("%.40q, %d bytes before %d, among %q", sample, back, edge, filler)
					}
				}
			}
		}
	}
}

func TestReadingAheadChangesNothing(t *testing.T) {
	s, filler := &Scanner{}, strings.Repeat("a line\n", windowSize)
	samples := strings.Join(boundarySamples(), "\nbetween\n") + "\n"
	maskedSamples := s.Mask(samples)
	// The samples fall on the edge of a block at many offsets, with clean blocks between them.
	text := strings.Repeat(filler, 3)
	for i := range 12 {
		text += filler[:(2*windowSize+i*997)/7*7] + samples
	}
	text += strings.Repeat("one long line, ", windowSize/5) + githubToken
	want := strings.Replace(strings.ReplaceAll(text, samples, maskedSamples), githubToken, maskWord, 1)
	got, result := scan(t, s, text)
	if got != want || result.Finds[len(result.Finds)-1].Line != strings.Count(text, "\n")+1 {
		t.Errorf("got %d bytes, want %d; the last find is %v", len(got), len(want), result.Finds[len(result.Finds)-1])
	}
}

func TestWriteSizesChangeNothing(t *testing.T) {
	s := &Scanner{}
	text := strings.Join(boundarySamples(), "\nbetween\n")
	want, wantResult := scan(t, s, text)
	rapid.Check(t, func(t *rapid.T) {
		var got strings.Builder
		w := s.NewWriter(&got)
		size := rapid.IntRange(1, 300).Draw(t, "size")
		for at := 0; at < len(text); at += size {
			_, _ = io.WriteString(w, text[at:min(len(text), at+size)])
		}
		if err := w.Close(); err != nil || got.String() != want || !reflect.DeepEqual(w.Result(), wantResult) {
			t.Fatalf("got %v, %v; want %v", w.Result(), err, wantResult)
		}
	})
}

func TestManySecretsAreAllMasked(t *testing.T) {
	got, result := scan(t, &Scanner{}, strings.Repeat(githubToken+"\n", 3*maxFinds)+"pg://ci:hunter2@db")
	if strings.Contains(got, githubToken) || len(result.Finds) != maxFinds+1 {
		t.Errorf("%d finds", len(result.Finds))
	}
}

func TestNoFalseAlarmInRealEvidence(t *testing.T) {
	for _, dir := range []string{"../../testdata/widget", "../../testdata/hermes", "../../../shared/corpus"} {
		if _, err := os.Stat(dir); err != nil {
			t.Logf("skipping %s, which is absent", dir)
			continue
		}
		err := filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			if _, result := scan(t, &Scanner{}, string(data)); result.Finds != nil {
				t.Errorf("%s: %v", path, result.Finds)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func FuzzCopy(f *testing.F) {
	for _, sample := range boundarySamples()[:4] {
		quoted, _ := json.Marshal(map[string]string{"a": sample})
		f.Add(sample)
		f.Add(string(quoted))
	}
	f.Add(`{"Env":["A_TOKEN=a\\\"b\u0041"],"created_by":"ENV B_TOKEN=\"x y z\" --token abcd","u":"x?password=a&amp;b"}`)
	f.Add(envelope(githubToken))
	f.Add(`{"id":"CVE-1","a":["mysql","-pab12cd","--creds","a:b1cdef","-Dx.token=ab12cd34"],"cookies":[{"name":"sid","value":"` + opaque + `"}]}`)
	f.Add("+ x --password 'a b' -passin pass:ab12cd\nServer=a;Pwd={ab12cd};<password><![CDATA[ab12]]></password> a:b1@tcp(c) Cookie: a=\"" + opaque + "\"; b=c")
	f.Add(wrapped(opaque+" "+githubToken, 60, "\n  "))
	f.Fuzz(func(t *testing.T, text string) {
		got, result := scan(t, &Scanner{}, text)
		if result.Finds == nil && got != text {
			t.Fatalf("changed with no find: %q", got)
		}
		if !result.LeftOut && !strings.HasPrefix(text, "\x1f\x8b") && !strings.Contains(text, "\x00") && strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Fatalf("the lines moved: %q", got)
		}
		if json.Valid([]byte(text)) && syntaxOf([]byte(text)) == jsonSyntax && !json.Valid([]byte(got)) {
			t.Fatalf("no longer JSON: %s", got)
		}
	})
}

func BenchmarkCopy(b *testing.B) {
	for name, line := range map[string]string{
		"log":  "2026-12-01T10:00:00Z host-1 INFO request method=GET path=/api/jobs/%d status=200 trace=%s\n",
		"json": `{"Time":"2026-12-01T10:00:00Z","Action":"output","Test":"TestLease/%d","Output":"\tgot \"%s\"\n"}` + "\n",
	} {
		var text bytes.Buffer
		for i := range 50_000 {
			fmt.Fprintf(&text, line, i, random(uint64(i), "0123456789abcdef", 32))
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				_, _ = new(Scanner).Copy(io.Discard, bytes.NewReader(text.Bytes()))
			}
		})
	}
}
