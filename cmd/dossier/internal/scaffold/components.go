package scaffold

import (
	"archive/zip"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
)

// isRecord reports whether a name in the evidence is a record's folder or an export.
func isRecord(files fs.FS, name string, folder bool) bool {
	if folder {
		_, noManifest := fs.Stat(files, name+"/"+bag.TagManifestName)
		_, noVerdict := fs.Stat(files, name+"/record.json")
		return noManifest == nil && noVerdict == nil
	}
	if !strings.EqualFold(path.Ext(name), ".zip") {
		return false
	}
	file, err := files.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	content, seeks := file.(io.ReaderAt)
	info, err := file.Stat()
	if !seeks || err != nil {
		return false
	}
	archive, err := zip.NewReader(content, info.Size())
	if err != nil {
		return false
	}
	top, _ := fs.ReadDir(archive, ".")
	return len(top) == 1 && isRecord(archive, top[0].Name(), true)
}

// findRecords takes the records out of a folder's items, each as one.
func (f *folder) findRecords(files fs.FS) {
	inRecord := func(it *item) bool {
		return slices.ContainsFunc(f.records, func(r *item) bool { return strings.HasPrefix(it.stored+"/", r.stored+"/") })
	}
	// The outer ones come first, since a product's record holds others.
	byDepth := slices.SortedStableFunc(slices.Values(f.items), func(a, b *item) int { return strings.Count(a.stored, "/") - strings.Count(b.stored, "/") })
	for _, it := range byDepth {
		found, isFolder := it, path.Base(it.stored) == bag.TagManifestName
		if isFolder {
			found = &item{stored: path.Dir(it.stored), path: path.Dir(it.path)}
		}
		if isRecord(files, found.stored, isFolder) && !inRecord(found) {
			f.records = append(f.records, found)
		}
	}
	f.items = slices.DeleteFunc(f.items, inRecord)
}

// addComponents makes a gate of each record. One that an attempt collected is that gate's.
func (in *inference) addComponents(g *gate, f *folder) {
	for _, it := range f.records {
		owner := g
		if it.path == it.stored {
			owner = &gate{id: in.gateID(strings.TrimSuffix(path.Base(it.path), ".zip"))}
			in.gates = append(in.gates, owner)
		}
		owner.add(&file{name: "record", path: it.path, format: campaign.RecordFormat, comment: "give it its publisher's public key as `key`, or the claim says that nobody checked who signed it"})
	}
}
