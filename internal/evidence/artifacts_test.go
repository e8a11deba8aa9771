package evidence_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
)

// An artifactSample is a section of testdata/artifacts/FORMAT.txtar. Its last lines say what is expected:
//
//	=> PATH JSON      the view has this value at PATH, such as packages.0.name; # is a length
//	=> corrupt TEXT   the refusal contains TEXT
//	=> undetected     the format has to be declared
//
// <a> stands for 64 of that hex digit, and <<TEXT>> for TEXT in base64.
type artifactSample struct {
	name string
	data []byte
	want []string
}

var (
	shortDigest = regexp.MustCompile(`<[0-9a-fA-F]>`)
	toEncode    = regexp.MustCompile(`(?s)<<.*?>>`)
)

func artifactSamples(t testing.TB, format string) []artifactSample {
	archive, err := txtar.ParseFile("testdata/artifacts/" + format + ".txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	var samples []artifactSample
	for _, file := range archive.Files {
		text := shortDigest.ReplaceAllStringFunc(string(file.Data), func(m string) string { return strings.Repeat(m[1:2], 64) })
		text = toEncode.ReplaceAllStringFunc(text, func(m string) string { return base64.StdEncoding.EncodeToString([]byte(m[2 : len(m)-2])) })
		parts := strings.Split(strings.TrimSpace(text), "\n=> ")
		if len(parts) < 2 {
			t.Fatalf("%s expects nothing", file.Name)
		}
		samples = append(samples, artifactSample{file.Name, []byte(parts[0]), parts[1:]})
	}
	return samples
}

var artifactFormats = []string{
	"image", "spdx", "cyclonedx", "sarif", "vulns", "intoto", "vex", "coverage", "checksums",
	"npm-audit", "osv-scanner", "gitlab", "snyk", "pip-audit", "cargo-audit", "dependency-check", "syft", "csaf", "clover", "opencover",
}

func TestArtifactFormats(t *testing.T) {
	for _, format := range artifactFormats {
		for _, sample := range artifactSamples(t, format) {
			t.Run(format+"/"+sample.name, func(t *testing.T) { sample.check(t, format) })
		}
	}
}

func (s artifactSample) check(t *testing.T, format string) {
	file, err := evidence.Read(bytes.NewReader(s.data), "", format)
	if text, refused := strings.CutPrefix(s.want[0], "corrupt "); refused {
		if corrupt, ok := errors.AsType[*fact.Corrupt](err); !ok || !strings.Contains(corrupt.Error(), text) || corrupt.Fix == "" {
			t.Errorf("got %v, want a refusal with %q", err, text)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if s.want[0] == "undetected" {
		s.want = s.want[1:]
	} else if detected := evidence.Detect(bytes.NewReader(s.data), ""); detected != format {
		t.Errorf("detected as %q", detected)
	}
	view := file.Facts.View()
	for _, want := range s.want {
		path, value, _ := strings.Cut(want, " ")
		if got, _ := json.Marshal(partOfView(view, path)); string(got) != value {
			t.Errorf("%s is %s, want %s", path, got, value)
		}
	}
	saved := "\ufeff\r\n" + strings.ReplaceAll(string(s.data), "\n", "\r\n") + "\r\n"
	again, err := evidence.Read(strings.NewReader(saved), "", format)
	if err != nil || format != "image" && !reflect.DeepEqual(again.Facts.View(), view) {
		t.Errorf("saved on Windows it reads otherwise: %v", err)
	}
}

func partOfView(view any, path string) any {
	for step := range strings.SplitSeq(strings.TrimPrefix(path, "."), ".") {
		switch part := view.(type) {
		case map[string]any:
			if step != "" {
				view = part[step]
			}
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(part) {
				view = part[i]
			} else {
				view = len(part)
			}
		}
	}
	return view
}

func readArtifact[F fact.Facts](t *testing.T, text, format string) F {
	t.Helper()
	file, err := evidence.Read(strings.NewReader(text), "", format)
	if err != nil {
		t.Fatal(err)
	}
	return file.Facts.(F)
}

func TestConfigKeepsItsIdentityHoweverItIsSaved(t *testing.T) {
	const config = `{"architecture":"amd64","os":"linux","rootfs":{"type":"layers","diff_ids":[]}}`
	id := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(config)))
	indented := strings.ReplaceAll(config, ",", ",\n  ")
	other := fact.Subject{Digests: []string{"other"}, ConfigDigest: "other"}
	for text, want := range map[string]struct {
		id    string
		other fact.Answer
	}{config: {id, fact.AnotherImage}, config + "\r\n": {id, fact.NotShown}, indented: {"", fact.NotShown}} {
		images := readArtifact[*fact.Images](t, text, "image")
		if images.List[0].ID != want.id || fact.Describes(other, images).Answer != want.other ||
			fact.Describes(fact.Subject{Digests: []string{id}, ConfigDigest: id}, images).Answer != fact.ThisImage {
			t.Errorf("%q gives %+v", text, images.List[0])
		}
	}
}

func TestTooManyImagesAreRefused(t *testing.T) {
	one := `{"Id":"` + strings.Repeat("a", 64) + `","RootFS":{}}`
	readArtifact[*fact.Images](t, strings.Repeat(one, 1000), "image")
	if _, err := evidence.Read(strings.NewReader(strings.Repeat(one, 1001)), "", "image"); err == nil || !strings.Contains(err.Error(), "limit is 1000") {
		t.Errorf("got %v", err)
	}
}

func TestAttestedTestResultsKeepTheirFailure(t *testing.T) {
	statement := func(predicate string) string {
		return `{"_type":"https://in-toto.io/Statement/v1","predicateType":"https://in-toto.io/attestation/test-result/v0.1","predicate":` + predicate + "}\n"
	}
	passed := statement(`{"result":"PASSED","passedTests":["a"],"warnedTests":["b"]}`)
	for text, want := range map[string]fact.Counts{
		passed: {Passed: 2},
		statement(`{"result":"FAILED","passedTests":["a"]}`):          {Passed: 1, Failed: 1},
		statement(`{"passedTests":["a"]}`):                            {Passed: 1, Failed: 1},
		passed + statement(`{"result":"PASSED","failedTests":["c"]}`): {Passed: 2, Failed: 1},
	} {
		var got fact.Counts
		for _, c := range readArtifact[*fact.Attestation](t, text, "intoto").Inner.(*fact.Results).Cases {
			got.Add(c.Status)
		}
		if got != want {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}

// fuzzArtifact holds that any input is refused with a remedy, or read to the same view each time.
func fuzzArtifact(f *testing.F, format string) {
	for _, sample := range artifactSamples(f, format) {
		f.Add(sample.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := evidence.Read(bytes.NewReader(data), "", format)
		second, errAgain := evidence.Read(bytes.NewReader(data), "", format)
		if err != nil {
			if corrupt, ok := errors.AsType[*fact.Corrupt](err); !ok || corrupt.Fix == "" || !reflect.DeepEqual(err, errAgain) {
				t.Fatalf("got %#v, then %#v", err, errAgain)
			}
			return
		}
		if _, err := json.Marshal(first.Facts.View()); err != nil || errAgain != nil || !reflect.DeepEqual(first.Facts.View(), second.Facts.View()) {
			t.Fatalf("the view is unsound: %v, %v", err, errAgain)
		}
	})
}

func FuzzImage(f *testing.F)           { fuzzArtifact(f, "image") }
func FuzzSPDX(f *testing.F)            { fuzzArtifact(f, "spdx") }
func FuzzCycloneDX(f *testing.F)       { fuzzArtifact(f, "cyclonedx") }
func FuzzSARIF(f *testing.F)           { fuzzArtifact(f, "sarif") }
func FuzzVulns(f *testing.F)           { fuzzArtifact(f, "vulns") }
func FuzzInToto(f *testing.F)          { fuzzArtifact(f, "intoto") }
func FuzzVEX(f *testing.F)             { fuzzArtifact(f, "vex") }
func FuzzCoverage(f *testing.F)        { fuzzArtifact(f, "coverage") }
func FuzzChecksums(f *testing.F)       { fuzzArtifact(f, "checksums") }
func FuzzNPMAudit(f *testing.F)        { fuzzArtifact(f, "npm-audit") }
func FuzzOSVScanner(f *testing.F)      { fuzzArtifact(f, "osv-scanner") }
func FuzzGitLab(f *testing.F)          { fuzzArtifact(f, "gitlab") }
func FuzzSnyk(f *testing.F)            { fuzzArtifact(f, "snyk") }
func FuzzPipAudit(f *testing.F)        { fuzzArtifact(f, "pip-audit") }
func FuzzCargoAudit(f *testing.F)      { fuzzArtifact(f, "cargo-audit") }
func FuzzDependencyCheck(f *testing.F) { fuzzArtifact(f, "dependency-check") }
func FuzzSyft(f *testing.F)            { fuzzArtifact(f, "syft") }
func FuzzCSAF(f *testing.F)            { fuzzArtifact(f, "csaf") }
func FuzzClover(f *testing.F)          { fuzzArtifact(f, "clover") }
func FuzzOpenCover(f *testing.F)       { fuzzArtifact(f, "opencover") }

// A reader meets null, or a value of another type, anywhere in a file that a script has rewritten.
func TestNoValueMakesAReaderPanic(t *testing.T) {
	value := regexp.MustCompile(`"[^"]*"|\{[^{}]*\}|\[[^\[\]]*\]`)
	for _, format := range artifactFormats {
		for _, sample := range artifactSamples(t, format) {
			for start := range sample.data {
				if start == 0 || !strings.ContainsAny(string(sample.data[start-1:start]), ":[,") {
					continue
				}
				if at := value.FindIndex(sample.data[start:]); at != nil && at[0] == 0 {
					for _, other := range []string{"null", "[null]", "{}", `""`} {
						file, err := evidence.Read(strings.NewReader(string(sample.data[:start])+other+string(sample.data[start+at[1]:])), "", format)
						if _, refused := errors.AsType[*fact.Corrupt](err); !refused && (err != nil || file.Facts.View() == nil) {
							t.Errorf("%s/%s with %s at %d: %v", format, sample.name, other, start, err)
						}
					}
				}
			}
		}
	}
}
