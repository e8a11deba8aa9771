package site_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/report"
)

func TestRecordHoldsNothingToTestAGuessWith(t *testing.T) {
	t.Attr("requirement", "DOS-5")
	const log = "pg://ci:hunter2@db\n"
	var trace bytes.Buffer
	archive := zip.NewWriter(&trace)
	member, _ := archive.Create("network.log")
	_, _ = io.WriteString(member, log)
	_ = archive.Close()
	sum := func(text string) string { return strings.TrimPrefix(bag.Digest([]byte(text)), "sha256:") }
	list := sum(log) + "  a.log\n" + sum(trace.String()) + "  traces/t.zip\n"
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "record")
	for name, content := range map[string]string{
		"campaign.yaml": "dossier: 1\nname: p\nsecrets: {on_find: redact}\n" +
			"gates: [{id: unit, files: {results: a.tap, chat: {path: chat.txt, format: text, restricted: true}}}]\n",
		"evidence/a.tap": "1..1\nok 1\n", "evidence/chat.txt": "private", "evidence/a.log": log, "evidence/traces/t.zip": trace.String(),
		"evidence/SHA256SUMS": list, "evidence/SHA256SUMS.sha256": sum(list) + "  SHA256SUMS\n", "evidence/SHA256SUMS.sig": "a signature",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options := site.BuildOptions{At: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)}
	built, err := site.Build(t.Context(), dir, out, options)
	if err != nil {
		t.Fatal(err)
	}
	if built.Record.Result != report.Passed {
		t.Errorf("got %s: %v", built.Record.Result, built.Record.Findings)
	}
	if checked, err := site.Check(t.Context(), dir, options); err != nil || checked.EvidenceRoot != built.Record.EvidenceRoot || checked.Result != report.Passed {
		t.Errorf("check disagrees with build: %v", err)
	}
	record := os.DirFS(out)
	err = fs.WalkDir(record, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(record, path)
		if slices.ContainsFunc([]string{"hunter2", sum(log), sum(trace.String()), sum(list)}, func(s string) bool { return bytes.Contains(content, []byte(s)) }) ||
			strings.Contains(path, "traces") || strings.HasSuffix(path, ".sig") {
			t.Errorf("%s gives it away", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if info, err := fs.Stat(record, "data/evidence/chat.txt"); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the restricted file has %v, %v", info, err)
	}
}

// The scan tells the judge which archives hold only plain logs, and must not hide one that does not.
func TestArchivesAreStillAccountedFor(t *testing.T) {
	for log, want := range map[string]report.Result{"all is well\n": report.Passed, "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\texample.test/a\t0.1s\n": report.Failed} {
		for _, logs := range [][]string{{log, "fine\n"}, {"fine\n", log}} {
			var packed bytes.Buffer
			archive := zip.NewWriter(&packed)
			for i, name := range []string{"a.log", "b.log"} {
				member, _ := archive.Create(name)
				_, _ = io.WriteString(member, logs[i])
			}
			_ = archive.Close()
			dir := t.TempDir()
			if err := os.CopyFS(dir, fstest.MapFS{
				"campaign.yaml":     {Data: []byte("dossier: 1\nname: p\ngates: [{id: unit, files: {results: a.tap}}]\n")},
				"evidence/a.tap":    {Data: []byte("1..1\nok 1\n")},
				"evidence/logs.zip": {Data: packed.Bytes()},
			}); err != nil {
				t.Fatal(err)
			}
			if record, err := site.Check(t.Context(), dir, site.BuildOptions{}); err != nil {
				t.Fatal(err)
			} else if record.Result != want {
				t.Errorf("%q: got %s, want %s", logs, record.Result, want)
			}
		}
	}
}
