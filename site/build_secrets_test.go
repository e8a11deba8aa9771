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
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/site"
)

func TestRecordHoldsNothingToTestAGuessWith(t *testing.T) {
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
