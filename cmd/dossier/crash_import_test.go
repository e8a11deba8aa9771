//go:build unix

package main

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/receipt"
)

func (c *crashSite) packLogs(name string) {
	archive, err := os.Create(c.path(name))
	c.must(err)
	packer := zip.NewWriter(archive)
	c.must(packer.AddFS(os.DirFS(c.path("in/evidence/unit"))))
	c.must(packer.Close())
	c.must(archive.Close())
}

func TestCrashKillImport(t *testing.T) {
	c := newCrashSite(t)
	c.packLogs("logs.zip")
	c.killRounds(func(round int) []string {
		if round%4 == 1 { // a first import puts the whole folder in place
			c.must(os.RemoveAll(c.path("evidence")))
		}
		return []string{"import", "logs.zip", "in/evidence", "--commit", fmt.Sprintf("%040d", round)}
	}, c.wantWholeImports)
}

// wantWholeImports requires that evidence/ holds attempts with all their files, in chains, and nothing else.
func (c *crashSite) wantWholeImports() {
	folders, _ := filepath.Glob(c.path("evidence/*/*"))
	previous := map[string]string{}
	for _, folder := range folders {
		data, err := os.ReadFile(filepath.Join(folder, receipt.FileName))
		c.must(err)
		r, err := receipt.Parse(data)
		c.must(err)
		if r.Previous != previous[r.Gate] || len(r.Files) == 0 {
			c.Fatalf("%s follows %q, with %d files", folder, r.Previous, len(r.Files))
		}
		previous[r.Gate] = bag.Digest(data)
		for _, file := range r.Files {
			if content, err := os.ReadFile(filepath.Join(folder, file.Name)); err != nil || bag.Digest(content) != file.Digest {
				c.Fatalf("%s of %s is not whole: %v", file.Name, folder, err)
			}
		}
	}
}
