// Package project finds the folder that `dossier run` works in, and what its campaign makes of an attempt.
package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

const (
	campaignFile = "campaign.yaml"
	evidenceDir  = "evidence"
)

// Dir returns the nearest folder that has a campaign or attempts, from the working folder up
// to the top of its checkout, as a relative path. It is "." if there is none.
func Dir() string {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil || !checkout.InRepository(dir) {
		return "."
	}
	for up := "."; ; up, dir = filepath.Join(up, ".."), filepath.Dir(dir) {
		has := func(pattern string) bool {
			found, _ := fs.Glob(os.DirFS(dir), pattern)
			return len(found) > 0
		}
		switch {
		case has(campaignFile) || has(evidenceDir+"/*/*/"+receipt.FileName) || has(evidenceDir+"/*/*/*/"+receipt.FileName):
			return up
		case has(".git") || dir == filepath.Dir(dir):
			return "."
		}
	}
}

// Project is a folder and the rules in it. A file that is absent or cannot be read counts as empty: `check` reports it.
type Project struct {
	Dir      string
	Campaign *campaign.Campaign
	release  *campaign.Release
}

// Open reads the project in dir.
func Open(dir string) *Project {
	p := &Project{Dir: dir, Campaign: new(campaign.Campaign), release: new(campaign.Release)}
	data, _ := os.ReadFile(filepath.Join(dir, campaignFile))
	c, err := campaign.Parse(data)
	if err != nil {
		return p
	}
	p.Campaign = c
	data, _ = os.ReadFile(filepath.Join(dir, "release.yaml"))
	if release, err := campaign.ParseRelease(data, p.Campaign); err == nil {
		p.release = release
	}
	return p
}

// Declares reports whether a gate or `retained` names a path under evidence/.
func (p *Project) Declares(name string) bool {
	patterns := p.release.Retained.Names()
	for _, gate := range p.Campaign.Gates {
		for _, file := range gate.Files {
			patterns = append(patterns, strings.ReplaceAll(file.Value.Path.Text, "{leg}", "*"))
		}
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || strings.HasPrefix(name+"/", strings.TrimSuffix(pattern, "/")+"/")
	})
}

// Unjudged says why the campaign would not count an attempt, or "".
func (p *Project) Unjudged(r *receipt.Receipt) string {
	var gate *campaign.Gate
	var ids, legs []string
	for _, g := range p.Campaign.Gates {
		ids = append(ids, g.ID)
		if g.ID == r.Gate {
			gate = g
			for _, ref := range g.Legs {
				legs = append(legs, ref.Text)
			}
		}
	}
	switch {
	case len(ids) == 0:
		return ""
	case gate == nil:
		return fmt.Sprintf("campaign.yaml has no gate %s (it has %s); run `dossier init --update` to have it judged", r.Gate, words.List(ids, 5))
	case len(legs) > 0 && !slices.Contains(legs, r.Leg):
		return fmt.Sprintf("this attempt counts for no leg of %s; pass --leg with one of %s, or add a new leg with `dossier init --update`", r.Gate, strings.Join(legs, ", "))
	case len(legs) == 0 && r.Leg != "":
		return fmt.Sprintf("gate %s has no legs in campaign.yaml; add `legs: [%s]` to it", r.Gate, r.Leg)
	case !r.Passed():
		return ""
	}
	return uncollected(os.DirFS(filepath.Join(p.Dir, evidenceDir)), gate, r)
}

// uncollected names a file that the gate requires of its own folder, and that nothing there supplies.
func uncollected(files fs.FS, gate *campaign.Gate, r *receipt.Receipt) string {
	chain := path.Join(r.Gate, r.Leg)
	for _, entry := range gate.Files {
		name, own := strings.CutPrefix(strings.ReplaceAll(entry.Value.Path.Text, "{leg}", r.Leg), chain+"/")
		if !own || entry.Value.Optional {
			continue
		}
		loose, _ := doublestar.Glob(files, chain+"/"+name)
		kept, _ := doublestar.Glob(files, chain+"/*/"+name)
		if len(loose)+len(kept) == 0 {
			return fmt.Sprintf("gate %s also needs %s; have the command write it and pass --collect %[2]s, or change that path in campaign.yaml", r.Gate, name)
		}
	}
	return ""
}
