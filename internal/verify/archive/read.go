// Package archive writes a record as one zip file, and reads one in place.
//
// It refuses an archive that another program would unpack into anything but the files that were
// read here, since people verify an archive and then look at what they unpack from it.
package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
)

// An archive may unpack to freeBytes and maxRatio times its own size.
const (
	freeBytes = 64 << 20
	maxRatio  = 200
)

// Fault is why an archive is refused.
type Fault struct {
	Name   string // the entry at fault, if one is
	Reason string
}

func (f *Fault) Error() string { return f.Reason }

// Reader is the regular files of an archive, relative to the record's folder in it.
type Reader struct {
	Paths []string // sorted
	files map[string]*zip.File
}

// Read lists an archive. Its error is a [*Fault], unless r fails.
func Read(r io.ReaderAt, size int64) (*Reader, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, classify(err)
	}
	archive.RegisterDecompressor(zip.Deflate, inflate)
	var names, folders []string
	entries, room, dot := map[string]*zip.File{}, uint64(freeBytes+maxRatio*size), dotPrefix(archive.File)
	for _, file := range archive.File {
		if file.UncompressedSize64 > room {
			return nil, &Fault{file.Name, fmt.Sprintf("the archive unpacks to more than %d times its size", maxRatio)}
		}
		room -= file.UncompressedSize64
		name := file.Name[len(dot):]
		if entries[name] != nil {
			return nil, &Fault{file.Name, "the name is repeated"}
		}
		if err := checkEntry(file, name); err != nil {
			return nil, err
		}
		entries[name] = file
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			folders = append(folders, folder)
		} else if name != "" {
			names = append(names, name)
		}
	}
	if err, ok := errors.AsType[*bag.NameError](bag.CheckNames(names, folders...)); ok {
		return nil, &Fault{err.Path, "the name " + err.Reason}
	}
	if err := checkLayout(r, size, archive.File); err != nil {
		return nil, classify(err)
	}

	top := topFolder(names)
	reader := &Reader{files: make(map[string]*zip.File, len(names))}
	for _, name := range slices.Sorted(slices.Values(names)) {
		relative, inside := strings.CutPrefix(name, top)
		if !inside {
			return nil, &Fault{name, "it lies outside " + top + ", and an archive holds one record and nothing else"}
		}
		reader.Paths = append(reader.Paths, relative)
		reader.files[relative] = entries[name]
	}
	return reader, nil
}

// dotPrefix returns "./" if every name starts so, as when bsdtar packs the current folder.
func dotPrefix(files []*zip.File) string {
	if slices.ContainsFunc(files, func(file *zip.File) bool { return !strings.HasPrefix(file.Name, "./") }) {
		return ""
	}
	return "./"
}

// checkEntry takes the entry's name without any dotPrefix.
func checkEntry(file *zip.File, name string) error {
	const encrypted = 1
	folder := strings.HasSuffix(file.Name, "/")
	if err, ok := errors.AsType[*bag.NameError](bag.CheckName(strings.TrimSuffix(name, "/"))); ok && (name != "" || !folder) {
		return &Fault{file.Name, "the name " + err.Reason}
	}
	switch {
	case len(name) > 1 && name[1] == ':':
		return &Fault{file.Name, "the name starts with a drive letter"}
	case strings.Contains(strings.SplitN(name, "/", 2)[0], `\`):
		return &Fault{file.Name, "the name has a backslash where zip asks for a slash"}
	case folder && (file.UncompressedSize64 > 0 || file.Mode().Type() != fs.ModeDir), !folder && !file.Mode().IsRegular():
		return &Fault{file.Name, "it is neither a regular file nor a folder"}
	case folder && file.CompressedSize64 >= localHeaderSize: // an empty deflate stream takes a few bytes
		return &Fault{file.Name, "it is a folder with content, which could hide an entry"}
	case file.Flags&encrypted != 0, file.Method != zip.Store && file.Method != zip.Deflate:
		return &Fault{file.Name, "it is encrypted, or compressed by a method other than deflate"}
	case renames(file.Extra, file.Name):
		return &Fault{file.Name, "it has a second name, which some programs would unpack it under"}
	}
	return nil
}

// topFolder returns the record's folder, with its slash, or "": that of the outermost tag manifest.
// Evidence may hold another. If there is none, it is the deepest folder that holds all the names.
func topFolder(names []string) string {
	if len(names) == 0 {
		return ""
	}
	common, _ := path.Split(names[0])
	var marked []string
	for _, name := range names {
		for !strings.HasPrefix(name, common) {
			common, _ = path.Split(strings.TrimSuffix(common, "/"))
		}
		if folder, base := path.Split(name); base == bag.TagManifestName {
			marked = append(marked, folder)
		}
	}
	if len(marked) == 0 {
		return common
	}
	return slices.MinFunc(marked, func(a, b string) int { return len(a) - len(b) })
}

// classify tells the disk's errors from the archive's own.
func classify(err error) error {
	_, fromDisk := errors.AsType[*fs.PathError](err)
	if _, known := errors.AsType[*Fault](err); known || fromDisk {
		return err
	}
	return &Fault{Reason: "the archive is damaged or cut short"}
}

// Open implements [fs.FS]. Reading an entry that is damaged gives a [*Fault].
func (r *Reader) Open(name string) (fs.File, error) {
	file, ok := r.files[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	content, err := file.Open()
	if err != nil {
		return nil, classify(err)
	}
	return &entry{content, file}, nil
}

type entry struct {
	io.ReadCloser
	file *zip.File
}

func (e *entry) Stat() (fs.FileInfo, error) { return e.file.FileInfo(), nil }

func (e *entry) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = classify(err)
	}
	return n, err
}
