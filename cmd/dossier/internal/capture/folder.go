package capture

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/cmd/dossier/internal/project"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/problem"
)

// openProject reads the project in dir, and refuses one whose evidence/ is part of its own source.
func openProject(ctx context.Context, dir string) (*project.Project, error) {
	dir, err := realFolder(cmp.Or(dir, "."))
	if err != nil {
		return nil, problem.New("%w", err).Hint("give --dir a folder that exists, and that holds or will hold campaign.yaml")
	}
	if err := placement.Apart(filepath.Join(dir, evidenceDir)); err != nil {
		return nil, err
	}
	p := project.Open(dir)
	if evidence := filepath.Join(dir, evidenceDir); exists(evidence) {
		if name := sourceAmong(checkout.Tracked(ctx, evidence), p); name != "" {
			return nil, problem.New("evidence/ holds source that git tracks (%s): edits there would go unseen, and it would be published in the record", name).
				Hint("make another folder for the evidence and name it, as in `mkdir qualify` and `--dir qualify`; if that file is evidence, run `dossier init` and list it under `retained` in release.yaml")
		}
	}
	return p, nil
}

var codeEndings = strings.Fields(`.go .py .rs .java .kt .scala .groovy .c .h .cc .cpp .hpp .m .cs .fs .swift .rb .php .pl .lua .r .jl
	.js .mjs .cjs .jsx .ts .tsx .vue .svelte .dart .ex .exs .erl .hs .ml .clj .zig .sh .bash .ps1 .sql .proto .tf`)

// sourceAmong returns a program's file that no attempt collected and that the project does not call evidence.
func sourceAmong(tracked []string, p *project.Project) string {
	reports := map[string]bool{} // an HTML report brings its own scripts
	for _, name := range tracked {
		if path.Ext(name) == ".html" {
			reports[path.Dir(name)] = true
		}
	}
	for _, name := range tracked {
		ending := strings.ToLower(path.Ext(name))
		isSource := slices.Contains(codeEndings, ending)
		for dir := name; isSource && dir != "."; {
			dir = path.Dir(dir)
			isSource = !isAttemptName(path.Base(dir)) && (ending != ".js" || !reports[dir])
		}
		if isSource && !p.Declares(name) {
			return name
		}
	}
	return ""
}

// checkSpelling refuses a gate or leg whose folder would differ from another by case alone, which
// no record can hold.
func checkSpelling(dir, gate, leg string) error {
	for _, name := range []string{gate, leg} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Name() != name && strings.EqualFold(entry.Name(), name) {
				return problem.New("the evidence already has %s, which differs from %s only by case", entry.Name(), name).Hint("write it as %s", entry.Name())
			}
		}
		dir = filepath.Join(dir, name)
	}
	return nil
}
