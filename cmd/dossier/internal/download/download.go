// Package download reads files, folders and archives as a CI system hands them out.
package download

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
)

// MaxFiles bounds the files of one download.
const MaxFiles = 100_000

// File is a file of a download.
type File struct {
	Name string // relative, with slashes
	Path string // where to read it; "" for a link that leads out of the download
}

// archiveEnding goes by name, since a jar, a wheel or a spreadsheet is a zip that is meant to stay one.
var archiveEnding = lazy.Regexp(`(?i)\.(zip|tar(\.(gz|xz|zst|bz2))?|t(gz|xz|zst|bz2?)|7z|rar)$`)

// IsArchive reports whether a file's name is that of an archive to unpack.
func IsArchive(name string) bool { return archiveEnding().MatchString(name) }

// Stem returns a download's name without the ending of a file.
func Stem(download string) string {
	name := filepath.Base(download)
	if info, err := os.Stat(download); err == nil && info.IsDir() {
		return name
	}
	if IsArchive(name) {
		return archiveEnding().ReplaceAllString(name, "")
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

// Entries returns the downloads in a folder.
func Entries(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if !isBystander(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// isBystander reports whether a path is one that a desktop, git or dossier left, and no job.
func isBystander(name string) bool {
	return tree.IsFileManagerFile(path.Base(name)) || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "__MACOSX" || part == ".git" || atomicfs.IsStaging(part)
	})
}

// Files lists a download. An archive is unpacked into spool, an existing folder, under names that are not its own.
func Files(download, spool string) ([]File, error) {
	files, err := outerFiles(download, spool)
	if err != nil || len(files) != 1 || files[0].Path == "" || !IsArchive(files[0].Name) || expanded(download, files[0].Path) {
		return files, err
	}
	// CI wraps what a job has packed itself. A record stays whole, as does what cannot be unpacked.
	inner, err := archiveFiles(files[0].Path, spool)
	if err != nil || len(inner) == 0 || slices.ContainsFunc(inner, func(f File) bool { return path.Base(f.Name) == "bagit.txt" }) {
		return files, nil //nolint:nilerr // it is kept as it came
	}
	return inner, nil
}

// expanded reports whether a file is much larger than the archive that it came in, so that unpacking it too would multiply the limits.
func expanded(download, file string) bool {
	outer, outerErr := os.Stat(download)
	inner, innerErr := os.Stat(file)
	return outerErr != nil || innerErr != nil || !outer.IsDir() && inner.Size() > 2*outer.Size()+1<<20
}

func outerFiles(download, spool string) ([]File, error) {
	info, err := os.Stat(download)
	switch {
	case err != nil:
		return nil, problem.New("%w", errors.Unwrap(err)).At(download, 0).Hint("name a file or folder that you downloaded")
	case info.IsDir():
		return folderFiles(download)
	case !info.Mode().IsRegular():
		return nil, problem.New("it is no plain file").At(download, 0).Hint("save it as a file, and import that")
	case IsArchive(download):
		return archiveFiles(download, spool)
	}
	return []File{{filepath.Base(download), download}}, nil
}

func folderFiles(folder string) ([]File, error) {
	root, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return nil, err
	}
	var files []File
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("reading %s: %w", folder, err)
		case isBystander(name) && entry.IsDir():
			return fs.SkipDir
		case isBystander(name) || entry.IsDir():
			return nil
		case len(files) == MaxFiles:
			return tooMany(folder)
		}
		file := File{name, filepath.Join(root, filepath.FromSlash(name))}
		if !entry.Type().IsRegular() {
			target, _ := filepath.EvalSymlinks(file.Path)
			inside, err := filepath.Rel(root, target)
			info, statErr := os.Stat(target)
			if err != nil || statErr != nil || !filepath.IsLocal(inside) || isBystander(filepath.ToSlash(inside)) {
				file.Path = ""
			} else if !info.Mode().IsRegular() {
				return nil // a pipe holds nothing, and a linked folder is met under its own name
			}
		}
		files = append(files, file)
		return nil
	})
	return files, err
}

func tooMany(download string) error {
	return problem.New("it holds more than %d files", MaxFiles).At(download, 0).Hint("import only the reports and logs in it")
}
