package payload

import (
	"archive/zip"
	"encoding/json"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/report"
)

const maxInnerVerdict = 1 << 30

// CheckInnerRecords refuses a record among the evidence whose restricted files this one would publish.
// The judge knows only those of the records that a gate names.
func (in *Input) CheckInnerRecords() error {
	var withheld []string
	covered := func(name string) bool {
		if withheld == nil {
			withheld = files.Withholdable(in.rules, in.paths())
		}
		_, found := slices.BinarySearch(withheld, name)
		return found
	}
	for _, it := range in.items {
		name, open := it.source, false
		switch {
		case path.Base(name) == bag.TagManifestName:
			name = path.Dir(name)
			open = slices.ContainsFunc(restrictedIn(in.source, name), func(own string) bool { return !covered(path.Join(path.Dir(it.path), own)) })
		case strings.EqualFold(path.Ext(name), ".zip"):
			open = exportHasRestricted(filepath.Join(in.evidence, name)) && !covered(it.path)
		}
		if open {
			return problem.New("it is a record with restricted files, and no gate names it, so a public export would publish them").At(in.shown(name), 0).
				Hint("put its `dossier export --public` in its place, or name it in a gate with `format: record`")
		}
	}
	return nil
}

func (in *Input) paths() []report.File {
	listed := make([]report.File, len(in.items))
	for i := range in.items {
		listed[i].Path = in.items[i].path
	}
	return listed
}

func exportHasRestricted(file string) bool {
	export, err := zip.OpenReader(file)
	if err != nil {
		return false
	}
	defer export.Close()
	return slices.ContainsFunc(export.File, func(member *zip.File) bool {
		return path.Base(member.Name) == bag.TagManifestName && len(restrictedIn(export, path.Dir(member.Name))) > 0
	})
}

// restrictedIn returns the restricted files that the record in dir has, and none if it is no record.
func restrictedIn(within fs.FS, dir string) []string {
	file, err := within.Open(path.Join(dir, "record.json"))
	if err != nil {
		return nil
	}
	defer file.Close()
	var verdict struct {
		Restricted []string `json:"restricted"`
	}
	_ = json.NewDecoder(io.LimitReader(file, maxInnerVerdict)).Decode(&verdict)
	return slices.DeleteFunc(verdict.Restricted, func(own string) bool {
		_, err := fs.Stat(within, path.Join(dir, own))
		return err != nil
	})
}
