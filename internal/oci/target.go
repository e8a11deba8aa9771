package oci

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
)

func isExport(target string) bool { return strings.EqualFold(filepath.Ext(target), ".zip") }

// checkVacant spares a download that could not be written. The write itself looks again, and closer.
func checkVacant(target string, force bool) error {
	if isExport(target) {
		return exportAt(target, force).Check()
	}
	if err := placement.Apart(target); err != nil {
		return err
	}
	if _, err := os.Lstat(target); err != nil || force {
		return nil //nolint:nilerr // absent, or out of reach, which the first write reports
	}
	if entries, err := os.ReadDir(target); err == nil && len(entries) == 0 {
		return nil
	}
	return problem.New("it already exists").At(target, 0).Hint("choose another name with -o, or pass --force to replace a record")
}

// nearestFolder returns the closest folder above target that exists, so that a refusal makes none.
func nearestFolder(target string) string {
	if absolute, err := filepath.Abs(target); err == nil {
		target = absolute
	}
	for dir := filepath.Dir(target); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return dir
		}
	}
}

func write(ctx context.Context, record *site.Record, target string, force bool) error {
	if !isExport(target) {
		return record.Save(ctx, target, force)
	}
	return exportAt(target, force).Write(func(w io.Writer) error { return record.Export(w, site.ExportOptions{}) })
}

func exportAt(target string, force bool) placement.File {
	return placement.File{Path: target, Kind: placement.Export, Replace: force}
}
