package site_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/dossier/dossier/internal/site"
)

func TestEvidenceThatChangesIsNoticed(t *testing.T) {
	for name, change := range map[string]func(evidence string) error{
		"run.log": func(evidence string) error {
			return os.WriteFile(filepath.Join(evidence, "unit", "run.log"), []byte("rewritten"), 0o600)
		},
		"late.log":  func(evidence string) error { return os.WriteFile(filepath.Join(evidence, "late.log"), nil, 0o600) },
		"junit.xml": func(evidence string) error { return os.Remove(filepath.Join(evidence, "unit", "junit.xml")) },
	} {
		for _, verb := range []string{"check", "build"} {
			dir := t.TempDir()
			in, out := filepath.Join(dir, "in"), filepath.Join(dir, "out")
			if err := os.CopyFS(in, os.DirFS("../../testdata/widget")); err != nil {
				t.Fatal(err)
			}
			var once sync.Once
			options := site.BuildOptions{Progress: func(p site.Progress) {
				if p.Total > 0 && p.Files == p.Total {
					once.Do(func() { _ = change(filepath.Join(in, "evidence")) })
				}
			}}
			var err error
			if verb == "check" {
				_, err = site.Check(t.Context(), in, options)
			} else {
				_, err = site.Build(t.Context(), in, out, options)
			}
			if err == nil || !strings.Contains(err.Error(), name+": it changed") {
				t.Errorf("%s, %s: got %v", verb, name, err)
			}
			if entries, _ := os.ReadDir(dir); len(entries) != 1 {
				t.Errorf("%s, %s: left %v", verb, name, entries)
			}
		}
	}
}
