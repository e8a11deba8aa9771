package verify

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify/archive"
)

const fixNameRecord = "name the folder that `dossier build` wrote, or a .zip from `dossier export`"

// Source is a record's files, before anything in them is believed.
type Source struct {
	fs.FS
	Paths   []string // of the regular files, sorted
	Archive bool     // it is an export, and not a folder

	salvaged fs.FS     // what can be read of an archive that is refused
	noRecord bool      // that archive is sound, and holds something else
	problems []Problem // found in listing the files
	file     *os.File  // an export on disk
}

// Close releases the export's file, if there is one.
func (s *Source) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// OpenSource lists the record at path, a folder or an export.
func OpenSource(path string) (*Source, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, problem.New("%w", errors.Unwrap(err)).At(path, 0).Hint(fixNameRecord)
	case info.IsDir():
		return openFolder(path)
	case info.Mode().IsRegular():
		return openArchive(path, info.Size())
	}
	return nil, problem.New("neither a folder nor a regular file").At(path, 0).Hint(fixNameRecord)
}

// recordMarks are files of which a record has at least one, however badly it is damaged.
var recordMarks = []string{bag.TagManifestName, bag.ManifestName, RecordJSONName}

func openFolder(dir string) (*Source, error) {
	if !slices.ContainsFunc(recordMarks, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return !errors.Is(err, fs.ErrNotExist)
	}) {
		return nil, problem.New("not a record: it has no %s", bag.TagManifestName).At(dir, 0).Hint(fixNameRecord)
	}
	entries, err := tree.List(dir)
	if err != nil {
		return nil, problem.New("%w", err).Hint("make the record's folders readable")
	}
	source := &Source{FS: tree.FS(dir), Paths: make([]string, 0, len(entries))}
	for _, entry := range entries {
		if entry.Type.IsRegular() {
			source.Paths = append(source.Paths, entry.Path)
		} else {
			source.problems = append(source.problems, Problem{classNotRegular, entry.Path, "it is a " + entry.Kind() + ", and a record holds only regular files", fixGetAgain})
		}
	}
	source.FS = readSignaturesOnce(source.FS, source.Paths)
	return source, nil
}

func openArchive(path string, size int64) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New("%w", err).Hint("make the file readable")
	}
	source, err := ReadArchive(path, file, size)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	source.file = file
	return source, nil
}

// ReadArchive lists an export, which is read in place.
func ReadArchive(name string, content io.ReaderAt, size int64) (*Source, error) {
	var magic [2]byte
	if _, _ = content.ReadAt(magic[:], 0); string(magic[:]) != "PK" && !strings.EqualFold(filepath.Ext(name), ".zip") {
		return nil, problem.New("not a record's folder or archive").At(name, 0).Hint(fixNameRecord)
	}
	reader, err := archive.Read(content, size)
	if fault, ok := errors.AsType[*archive.Fault](err); ok {
		fix := fixGetAgain
		if strings.HasPrefix(fault.Name, "__MACOSX/") {
			fix = "pack the record with `dossier export`: Finder adds files of its own"
		}
		salvaged, noRecord := salvage(content, size)
		return &Source{Archive: true, salvaged: salvaged, noRecord: noRecord, problems: []Problem{{classArchive, fault.Name, fault.Reason, fix}}}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Source{FS: reader, Paths: reader.Paths, Archive: true}, nil
}
