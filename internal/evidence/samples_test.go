package evidence_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
)

var sampledFormats = append(slices.DeleteFunc(evidence.Formats(), func(format string) bool { return !evidence.GivesCases(format) }),
	"json", "jsonl", "yaml", "csv", "xml", "receipt")

// sample is a file with its right answer, as testdata/results/README.md describes.
type sample struct{ format, title, text, want string }

func samplesOf(t testing.TB, format string) []sample {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "results", format+".txtar"))
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no samples of %s: %v", format, err)
	}
	var samples []sample
	for _, f := range archive.Files {
		title, want, _ := strings.Cut(f.Name, " => ")
		samples = append(samples, sample{format, title, strings.ReplaceAll(string(f.Data), `\e`, "\x1b"), want})
	}
	return samples
}

func eachSample(t *testing.T, test func(*testing.T, sample)) {
	for _, format := range sampledFormats {
		for _, s := range samplesOf(t, format) {
			t.Run(format+"/"+s.title, func(t *testing.T) { test(t, s) })
		}
	}
}

func (s sample) isCorrupt() bool { return strings.HasPrefix(s.want, "corrupt ") }

// name gives a hint only where detection needs one.
func (s sample) name() string {
	if s.format == "csv" || s.format == "yaml" {
		return "sample." + s.format
	}
	return "sample"
}

func answer(t testing.TB, text, format string) string {
	file, err := evidence.Read(strings.NewReader(text), "sample", format)
	if corrupt, ok := errors.AsType[*fact.Corrupt](err); ok && corrupt.Fix != "" {
		return fmt.Sprintf("corrupt %d: %s", corrupt.Line, corrupt.Reason)
	}
	if err != nil {
		t.Fatalf("the error is no refusal with a remedy: %v", err)
	}
	results, ok := file.Facts.(*fact.Results)
	if !ok {
		var view bytes.Buffer
		encoder := json.NewEncoder(&view)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(file.Facts.View()); err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(view.String())
	}
	if len(results.Cases) == 0 {
		return "none"
	}
	var cases []string
	for _, c := range results.Cases {
		if c.Line < 1 {
			t.Errorf("%s has no line", c.Name)
		}
		marks := map[bool]string{true: "!"}[c.Implied] + map[bool]string{true: "~"}[c.Retried] + map[bool]string{true: "^"}[c.Cached]
		cases = append(cases, string(c.Status)+marks+" "+c.Name)
	}
	if results.Stopped {
		cases = append(cases, "stopped")
	}
	return strings.Join(cases, " | ")
}

func TestSamples(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		got := answer(t, s.text, s.format)
		place, reason, _ := strings.Cut(s.want, ": ")
		if got != s.want && (!s.isCorrupt() || !strings.HasPrefix(got, place+": ") || !strings.Contains(got, reason)) {
			t.Errorf("got  %s\nwant %s", got, s.want)
		}
		s.checkDetected(t, s.text)
	})
}

func (s sample) checkDetected(t *testing.T, text string) {
	t.Helper()
	if strings.HasPrefix(s.title, "?") {
		return
	}
	if got := evidence.Detect(strings.NewReader(text), s.name()); got != s.format {
		t.Errorf("detected as %q", got)
	}
	if evidence.GivesCases(s.format) && !evidence.MayHoldResults([]byte(text)) {
		t.Error("taken for a plain log")
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	z, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = z.Write([]byte(text))
	_ = z.Close()
	return packed.String()
}

func encodedAs(e encoding.Encoding) func(string) string {
	return func(text string) string {
		encoded, _ := e.NewEncoder().String(text)
		return encoded
	}
}

func endingLines(with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, "\n", with) }
}

var powerShell = encodedAs(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))

var waysToSave = map[string]func(string) string{
	"CRLF":                    endingLines("\r\n"),
	"CR":                      endingLines("\r"),
	"blank lines":             func(text string) string { return "\n" + endingLines("\n\n")(text) },
	"no final newline":        func(text string) string { return strings.TrimSuffix(text, "\n") },
	"BOM":                     func(text string) string { return "\ufeff" + text },
	"UTF-16":                  func(text string) string { return powerShell(endingLines("\r\n")(text)) },
	"UTF-16, high byte first": encodedAs(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	"gzip":                    gzipped,
	"gzip of UTF-16":          func(text string) string { return gzipped(powerShell(text)) },
	"banner":                  func(text string) string { return "[INFO] Widget tools 1.2\n\x1b[1mReport follows\x1b[0m\n\n" + text },
}

func TestSamplesAsPeopleSaveThem(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		for way, save := range waysToSave {
			// Nothing tells a banner from a lone number, or from the header of a single column.
			if way == "banner" && (s.want == "0" || s.title == "one column" || s.title == "a header alone" || s.title == "only a comment") {
				continue
			}
			got := answer(t, save(s.text), s.format)
			if got != s.want && (!s.isCorrupt() || !strings.HasPrefix(got, "corrupt ")) {
				t.Errorf("%s:\ngot  %s\nwant %s", way, got, s.want)
			}
			if !s.isCorrupt() && s.title != "no plan" {
				t.Run(way, func(t *testing.T) { s.checkDetected(t, save(s.text)) })
			}
		}
	})
}

// A stream of several runs may end between two of them, so streams are tried only with their first sample.
func TestNoBeginningOfAFailedRunPasses(t *testing.T) {
	for _, format := range sampledFormats {
		for i, s := range samplesOf(t, format) {
			isStream := format == "gotest" || format == "tap" || format == "libtest"
			if !evidence.GivesCases(format) || s.isCorrupt() || isStream && i > 0 || format == "manual" { // CSV has no closing mark
				continue
			}
			for end := range len(strings.TrimSpace(s.text)) {
				got := answer(t, s.text[:end], format)
				if !strings.HasPrefix(got, "corrupt ") && (!isStream || !strings.Contains(got, "failed")) {
					t.Errorf("%s/%s cut at byte %d gives %s", format, s.title, end, got)
				}
			}
		}
	}
}
