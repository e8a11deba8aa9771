// Package framework is a stage of the judge: it says which evidence bears on each control of a
// framework. It changes no result.
package framework

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/gate"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
)

//go:embed *.yaml
var builtIn embed.FS

// Fill gives each control of the campaign's frameworks its state. Its error is a fault in a
// framework's file, or in what the release ties to a control.
func Fill(out *record.Record, known gate.Known, outcomes []*gate.Outcome) error {
	out.GraveFinding = slices.ContainsFunc(outcomes, leavesGraveFinding)
	shown := gather(out, known, outcomes)
	out.EvidenceKinds = slices.Sorted(maps.Keys(shown))
	var ids []string
	for _, ref := range known.Rules.Campaign.Frameworks {
		spec, file, err := load(ref, known.Index)
		if err != nil {
			return err
		}
		if slices.Contains(ids, spec.ID) {
			return problem.New("the framework %s is listed twice", spec.ID).At("campaign.yaml", ref.Line).Hint("remove one, or give your own framework another id")
		}
		filled := record.Framework{ID: spec.ID, Title: spec.Title, Edition: spec.Edition, File: file}
		for _, control := range spec.Controls {
			filled.Controls = append(filled.Controls, shown.on(control))
		}
		tied, _ := known.Rules.Release.Controls.Get(spec.ID)
		if err := addStated(&filled, tied, known.Index); err != nil {
			return err
		}
		out.Frameworks, ids = append(out.Frameworks, filled), append(ids, spec.ID)
	}
	for _, tied := range known.Rules.Release.Controls {
		if !slices.Contains(ids, tied.Name) {
			return problem.New("%q is not a framework of the campaign", tied.Name).At("release.yaml", tied.Line).Hint("list it under `frameworks` in campaign.yaml")
		}
	}
	return nil
}

// load also returns the path of a framework that is the campaign's own.
func load(ref campaign.Ref, index *files.Index) (*campaign.Framework, string, error) {
	if data, err := builtIn.ReadFile(strings.ToLower(ref.Text) + ".yaml"); err == nil {
		spec, err := campaign.ParseFramework(data, ref.Text)
		return spec, "", err
	}
	refuse := func(format, fix string) error {
		return problem.New(format, ref.Text).At("campaign.yaml", ref.Line).Hint("%s", fix)
	}
	const largest = 4 << 20
	f := index.Find(ref.Text)
	switch {
	case f == nil:
		return nil, "", refuse("%q is neither a framework that dossier knows nor a file in evidence/", "write ssdf, cra, or the path of your own framework's YAML file")
	case f.Restricted:
		return nil, "", refuse("the framework %s is restricted, and the record would quote it", "move it out of the restricted path")
	case f.Size > largest:
		return nil, "", refuse("the framework %s is larger than 4 MiB", "split it into several")
	}
	data := index.Bytes(f)
	if err := index.Err(); err != nil {
		return nil, "", err
	}
	spec, err := campaign.ParseFramework(data, "evidence/"+f.Name)
	if err != nil {
		return nil, "", err
	}
	// A reader takes these names to mean dossier's own strict mapping.
	if _, err := builtIn.ReadFile(strings.ToLower(spec.ID) + ".yaml"); err == nil {
		return nil, "", refuse("%s has the id of a framework that dossier supplies", "give it an id of its own")
	}
	return spec, f.Path, nil
}

// addStated adds a person's word. It never takes the place of what passed gates show.
func addStated(out *record.Framework, tied campaign.Map[*campaign.Stated], index *files.Index) error {
	var ids []string
	at := map[string]*record.Control{}
	for i := range out.Controls {
		ids, at[out.Controls[i].ID] = append(ids, out.Controls[i].ID), &out.Controls[i]
	}
	for _, tie := range tied {
		control := at[tie.Name]
		if control == nil {
			return problem.New("%q is not a control of %s", tie.Name, out.ID).At("release.yaml", tie.Line).Hint("%s", words.Suggest(tie.Name, ids))
		}
		var paths []string
		for _, path := range tie.Value.Evidence {
			matches := slices.Concat(index.Match(files.NewPattern(path.Text, "")), index.Under(path.Text+"/"))
			matches = slices.DeleteFunc(matches, func(f *files.File) bool { return f.Size == 0 || files.IsSystemFile(f.Name) })
			if len(matches) == 0 {
				return problem.New("no file in evidence/ that has any content matches %s", path.Text).At("release.yaml", path.Line).
					Hint("correct the path, which is relative to evidence/, or copy the file there")
			}
			for _, f := range matches {
				paths = append(paths, f.Path)
			}
		}
		control.Stated = &record.StatedEvidence{Evidence: record.SortedSet(paths), Why: string(tie.Value.Why)}
		if control.State != record.Supported {
			control.State, control.Evidence = record.Stated, control.Stated.Evidence
		}
	}
	return nil
}
