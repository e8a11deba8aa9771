package files

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
)

// recordFile stands for a record's folder among the evidence.
const recordFile = "record.json"

// indexWithComponents indexes the evidence so that the folder of a record that a gate names is one
// file, its record.json. Its receipts, lists and results are then none of this record's business.
func indexWithComponents(c *campaign.Campaign, listed []record.File) *Index {
	x := newIndex(listed)
	folders := map[string][]record.File{}
	for _, p := range patternsOf(c, (*campaign.File).IsRecord) {
		for _, f := range x.Match(NewPattern(p.Text+"/"+recordFile, "")) {
			folders[path.Dir(f.Path)] = nil
		}
	}
	if len(folders) == 0 {
		return x
	}
	var own []record.File
	members := map[string]*File{}
	for _, f := range listed {
		outermost := ""
		for dir := path.Dir(f.Path); dir != "."; dir = path.Dir(dir) {
			if _, ok := folders[dir]; ok {
				outermost = dir
			}
		}
		if outermost != "" {
			folders[outermost] = append(folders[outermost], f)
		}
		if name := record.Shown(f.Path); outermost == "" || f.Path == outermost+"/"+recordFile {
			own = append(own, f)
		} else {
			members[name] = &File{File: f, Name: name, Original: f.Digest}
		}
	}
	x = newIndex(own)
	x.members = members
	for folder, files := range folders {
		if len(files) > 0 {
			x.Find(record.Shown(folder) + "/" + recordFile).Members = files
		}
	}
	return x
}

// matchRecords returns the files that p names, and the folders of components.
func (x *Index) matchRecords(p Pattern) []*File {
	folders := slices.DeleteFunc(x.Match(NewPattern(p.Text+"/"+recordFile, "")), func(f *File) bool { return f.Members == nil })
	found := append(x.Match(p), folders...)
	slices.SortFunc(found, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(found)
}

// Paths returns the path of the file or, if it stands for a record's folder, of every file in there.
func (f *File) Paths() []string {
	if f.Members == nil {
		return []string{f.Path}
	}
	paths := make([]string, len(f.Members))
	for i, member := range f.Members {
		paths[i] = member.Path
	}
	return paths
}

// Nested returns the record that a file is, or stands for.
func (x *Index) Nested(f *File) record.Nested {
	if f.Members == nil {
		return record.Nested{Export: x.Bytes(f), Notices: x.notices()}
	}
	folder, paths := path.Dir(f.Path), f.Paths()
	for i := range paths {
		paths[i] = paths[i][len(folder)+1:]
	}
	files, _ := fs.Sub(x.fs, folder) // the name is a valid one
	return record.Nested{Folder: files, Paths: paths, Notices: x.notices()}
}

// notices returns the files that are named as withdrawal notices, but for those that the release sets aside.
func (x *Index) notices() (notices []record.Notice) {
	const largest = 1 << 20
	for _, f := range x.Files {
		if strings.HasSuffix(f.Name, record.NoticeSuffix) && !f.SetAside && f.Size <= largest {
			notices = append(notices, record.Notice{Name: f.Name, Content: x.Bytes(f)})
		}
	}
	return notices
}

// Components returns every record that a gate could name, under any leg and in any attempt.
func (x *Index) Components(c *campaign.Campaign) []*File {
	var found []*File
	for _, p := range patternsOf(c, (*campaign.File).IsRecord) {
		found = append(found, x.matchRecords(p)...)
	}
	return slices.DeleteFunc(found, func(f *File) bool { return f.IsReceipt() || f.IsReceiptSignature() || f.IsOutput() })
}

// Withholdable returns what a public export may lack: the restricted files, and those of components,
// whose own campaigns say which are.
func Withholdable(c *campaign.Campaign, listed []record.File) []string {
	x := indexWithComponents(c, listed)
	x.restrict(c, nil)
	for _, f := range x.Components(c) {
		x.Restricted = append(x.Restricted, f.Paths()...)
	}
	return record.SortedSet(x.Restricted)
}
