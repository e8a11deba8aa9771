package capture

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
)

func TestImportKeepsEveryFileUnderAFitName(t *testing.T) {
	t.Chdir(t.TempDir())
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range []string{"a.xml", "A.xml", "a.xml", "gr\x81n.txt", "100%25.png", "end ", "output.log", `r\b.txt`, "trace.log"} {
		w, _ := archive.Create(name)
		if _, _ = io.WriteString(w, "text"); name == "trace.log" {
			_, _ = io.WriteString(w, " ghp_"+"Zq8Lm2Xw4Tb7Rv9Kd3Hs6Jn1Pc5Fy0Ga8Ue2")
		}
	}
	_ = archive.Close()
	if err := os.WriteFile("unit.zip", data.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Import(t.Context(), ImportOptions{Paths: []string{"unit.zip"}}); err != nil {
		t.Fatal(err)
	}
	chain, _ := readAttempts("evidence/unit", 1)
	var got []string
	for _, file := range chain[0].receipt.Files {
		got = append(got, file.Name)
	}
	if want := "100_25.png A~2.xml a.xml a~3.xml collected.output.log end_ gr_n.txt r/b.txt trace.log"; strings.Join(got, " ") != want {
		t.Errorf("kept %q", got)
	}
	if trace, _ := os.ReadFile(chain[0].folder + "/trace.log"); string(trace) != "text REDACTED" || len(chain[0].receipt.Leaks) != 1 {
		t.Errorf("kept %q, with leaks %+v", trace, chain[0].receipt.Leaks)
	}
}
