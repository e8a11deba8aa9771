// Package scaffold writes a project's first campaign: from the evidence that is there, from what
// kind of repository it is, or from a starter.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/cmd/dossier/internal/schema"
	"github.com/dossier/dossier/cmd/dossier/internal/starters"
	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/problem"
)

const (
	campaignFile = "campaign.yaml"
	releaseFile  = "release.yaml"
	evidenceDir  = "evidence"
)

// Result says what [Init] did and what is left to do.
type Result struct {
	Wrote    []string // names in the project's folder
	Basis    string   // what the campaign was made from
	Gates    []string // a line for each
	Remarks  []string
	Commands []string // what produces the evidence; empty when it is there already
}

// Presets lists what [Init] accepts as a preset.
func Presets() []string { return append(presetNames(), starters.Names()...) }

// Init writes campaign.yaml in dir, which it makes if need be. With no preset it goes by the
// evidence, or else by the repository. Presets other than starters can be joined with commas.
// It never replaces a file.
func Init(dir, preset string) (*Result, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(dir, campaignFile)); err == nil {
		return nil, occupied(campaignFile)
	}
	preset = strings.ToLower(strings.TrimSpace(preset))
	if slices.Contains(starters.Names(), preset) {
		return writeFiles(dir, starters.Files(preset), &Result{
			Basis:   "the " + preset + " starter",
			Remarks: []string{"The top of campaign.yaml says how to produce its evidence."},
		})
	}
	d := &draft{name: cmp.Or(strings.Trim(filepath.Base(dir), `/\ `), "project")}
	if preset == "" {
		if err := d.fromEvidence(os.DirFS(filepath.Join(dir, evidenceDir))); err != nil {
			return nil, err
		}
	}
	basis := "the evidence"
	if len(d.gates) == 0 {
		if basis, err = d.fromPresets(dir, preset); err != nil {
			return nil, err
		}
	}
	return d.write(dir, basis)
}

func (d *draft) write(dir, basis string) (*Result, error) {
	result := &Result{Basis: basis, Remarks: d.remarks}
	for _, g := range d.gates {
		result.Gates = append(result.Gates, g.summary())
		if g.command != "" {
			result.Commands = append(result.Commands, g.command)
		}
	}
	return writeFiles(dir, map[string][]byte{campaignFile: d.yaml()}, result)
}

func writeFiles(dir string, files map[string][]byte, result *Result) (*Result, error) {
	if _, err := campaign.Parse(files[campaignFile]); err != nil {
		return nil, problem.New("no campaign could be made of what is here: %w", err).Hint("start from one with --preset")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		if name == campaignFile || name == releaseFile {
			data = fmt.Appendf(nil, "# yaml-language-server: $schema=%s\n%s", schema.URL(strings.TrimSuffix(name, ".yaml")), data)
		}
		if err := atomicfs.WriteNew(filepath.Join(dir, name), data, 0o666); err != nil {
			for _, written := range result.Wrote {
				_ = os.Remove(filepath.Join(dir, written))
			}
			if errors.Is(err, fs.ErrExist) {
				return nil, occupied(name)
			}
			return nil, err
		}
		result.Wrote = append(result.Wrote, name)
	}
	return result, nil
}

func occupied(name string) error {
	return problem.New("%s is already here, and init never replaces a file", name).Hint("edit it, or move it aside and run init again")
}
