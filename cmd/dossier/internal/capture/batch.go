package capture

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/cmd/dossier/internal/download"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// batch is the downloads that become one attempt.
type batch struct {
	slot
	names []string
	files []download.File
}

type slot struct {
	download.Place
	try    int    // of the CI run, if the download's name says
	folder string // downloads of one name in two folders are two tries as well
}

// found is a download and its files.
type found struct {
	path  string
	files []download.File
}

// readDownloads unpacks what was named, and sorts it into attempts.
func (im *importer) readDownloads(ctx context.Context, spool string) ([]*batch, error) {
	paths, err := im.listDownloads()
	if err != nil {
		return nil, err
	}
	var all []found
	var stems []string
	for _, p := range paths {
		files, err := im.filesOf(p, spool)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		if len(files) > 0 {
			all, stems = append(all, found{p, files}), append(stems, im.secrets.text(download.Stem(p)))
		}
	}
	if len(all) == 0 {
		return nil, problem.New("there is no file to import in %s", strings.Join(im.Paths, ", ")).Hint("see that the jobs upload their reports, and that the download step found them")
	}
	slots, sharing := make([]slot, len(all)), map[slot]int{}
	for i := range stems {
		stems[i], slots[i].try = download.CutTry(stems[i])
	}
	for i, place := range download.Places(stems, im.project.Campaign.Gates) {
		if slots[i].Place = place; im.Gate != "" || im.Leg != "" {
			slots[i].Place = download.Place{Gate: cmp.Or(im.Gate, download.Slug(stems[i])), Leg: im.Leg}
		}
		if im.Gate == "" {
			slots[i].folder = filepath.Dir(all[i].path)
		}
		sharing[slots[i]]++
	}
	var batches []*batch
	bySlot := map[slot]*batch{}
	for i, d := range all {
		b := bySlot[slots[i]]
		if b == nil {
			b = &batch{slot: slots[i]}
			bySlot[b.slot], batches = b, append(batches, b)
		}
		b.names = append(b.names, filepath.Base(d.path))
		for _, file := range d.files {
			if sharing[b.slot] > 1 && file.Path != d.path { // each folder or archive keeps its files apart
				file.Name = stems[i] + "/" + file.Name
			}
			b.files = append(b.files, file)
		}
	}
	slices.SortStableFunc(batches, func(a, b *batch) int { return a.try - b.try })
	return batches, nil
}

// listDownloads takes a folder for its entries, unless --gate names it as one job's files.
func (im *importer) listDownloads() ([]string, error) {
	var paths []string
	for _, typed := range im.Paths {
		p, err := realFolder(typed)
		if err != nil {
			return nil, problem.New("it cannot be found").At(typed, 0).Hint("name a file or folder that you downloaded")
		}
		_, holdsEvidence := within(p, im.evidence)
		if _, inEvidence := within(im.evidence, p); holdsEvidence || inEvidence {
			return nil, problem.New("it would import evidence/ into itself").At(typed, 0).Hint("put the downloads in a folder of their own, and name that")
		}
		entries := []string{filepath.Clean(typed)}
		if info, err := os.Stat(p); err == nil && info.IsDir() {
			inside, err := download.Entries(p)
			if err != nil {
				return nil, err
			}
			if im.Gate == "" && !isRecord(p) || slices.ContainsFunc(inside, download.IsArchive) {
				entries = slices.DeleteFunc(inside, func(entry string) bool {
					if !liesIn(entry, p) {
						im.notify("%s is left out, since it is a link that leads elsewhere; to import it, name it", entry)
						return true
					}
					return false
				})
			}
		}
		for _, entry := range entries {
			if !slices.Contains(paths, entry) {
				paths = append(paths, entry)
			}
		}
	}
	return paths, nil
}

func (im *importer) filesOf(p, spool string) ([]download.File, error) {
	if im.Gate != "" && download.IsArchive(p) && writtenByDossier(p) { // a component's record is read as a whole
		return []download.File{{Name: filepath.Base(p), Path: p}}, nil
	}
	files, err := download.Files(p, spool)
	if err != nil {
		return nil, err
	}
	holds := func(fits func(name string) bool) bool {
		return slices.ContainsFunc(files, func(file download.File) bool { return fits(file.Name) })
	}
	switch {
	case len(files) == 0:
		im.notify("%s is empty, so it is not imported", filepath.Base(p))
	case holds(func(name string) bool { return path.Base(name) == bag.TagManifestName }) && holds(func(name string) bool { return path.Base(name) == "record.json" }):
		// A run that is repeated downloads the record of its earlier try. Anything beside it is evidence still.
		for _, file := range slices.Clone(files) {
			if dir, base := path.Split(file.Name); base == bag.TagManifestName {
				files = slices.DeleteFunc(files, func(file download.File) bool { return strings.HasPrefix(file.Name, dir) })
			}
		}
		im.notify("the record in %s is not imported; to judge it as a component, export it as a zip and import that with --gate", filepath.Base(p))
	case holds(func(name string) bool {
		return path.Base(name) == receipt.FileName && isAttemptName(path.Base(path.Dir(name)))
	}):
		return nil, problem.New("it holds attempts that `dossier run` kept, and importing would drop their exit codes").At(p, 0).
			Hint("copy its content into evidence/ instead, and import the other downloads")
	}
	return files, nil
}
