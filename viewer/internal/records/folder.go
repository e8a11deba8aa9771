package records

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/site"
)

const notARecord = "not a record"

// folder holds records and exports, each directly in it.
type folder struct {
	dir  string
	only string // the one file name to serve, when a record was given in place of a folder
}

func newFolder(path string) (*folder, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, problem.New("%w", err).Hint("name a record, a folder of records, or oci://HOST/REPOSITORY")
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if !info.IsDir() || IsRecord(path) {
		return &folder{dir: filepath.Dir(path), only: filepath.Base(path)}, nil
	}
	if exists(filepath.Join(path, "campaign.yaml")) && exists(filepath.Join(path, "evidence")) && !holdsRecord(path) {
		return nil, problem.New("this is a campaign, not a record").At(path, 0).Hint("run `dossier build -o OUT` there, and serve OUT")
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, problem.New("%w", err).Hint("let this user read the folder")
	}
	return &folder{dir: path}, dir.Close()
}

// IsRecord reports whether a folder is meant as a record. It needs only one sign, so that a record with files missing is listed as broken.
func IsRecord(dir string) bool {
	return slices.ContainsFunc([]string{bag.TagManifestName, bag.ManifestName, bag.DeclarationName}, func(name string) bool {
		return exists(filepath.Join(dir, name))
	})
}

func holdsRecord(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return isExport(e.Name()) || IsRecord(filepath.Join(dir, e.Name()))
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isExport(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }

func (f *folder) pace() pace {
	return pace{every: 2 * time.Second, budget: 40 * time.Millisecond, workers: max(1, runtime.GOMAXPROCS(0)/2), local: true}
}

func (f *folder) list(context.Context) ([]item, error) {
	names := []string{f.only}
	if f.only == "" {
		dir, err := os.Open(f.dir)
		if err != nil {
			return nil, err
		}
		defer dir.Close()
		if names, err = dir.Readdirnames(-1); err != nil {
			return nil, err
		}
	}
	items := make([]item, 0, len(names))
	for _, name := range names {
		if it, ok := f.itemOf(name); ok {
			items = append(items, it)
		}
	}
	return items, nil
}

// itemOf names an export without its .zip, unless that would give two things one name.
func (f *folder) itemOf(fileName string) (item, bool) {
	if f.only != "" && fileName != f.only || f.only == "" && !isListed(fileName) {
		return item{}, false
	}
	it := item{name: fileName, location: filepath.Join(f.dir, fileName)}
	info, err := os.Stat(it.location)
	if err != nil || !info.IsDir() && (!info.Mode().IsRegular() || f.only == "" && !isExport(fileName)) {
		return item{}, false
	}
	it.size, it.changed = info.Size(), info.ModTime()
	if stem, ok := strings.CutSuffix(fileName, ".zip"); ok && !info.IsDir() && isListed(stem) && (f.only != "" || !exists(filepath.Join(f.dir, stem))) {
		it.name = stem
	}
	return it, true
}

// isListed leaves out what is hidden, such as a build's staging folder, and what is more than a file name.
func isListed(name string) bool {
	return filepath.IsLocal(name) && name[0] != '.' && utf8.ValidString(name) && !strings.ContainsAny(name, `/\`)
}

func (f *folder) find(_ context.Context, name string) (item, bool) {
	if it, ok := f.itemOf(name); ok {
		return it, true
	}
	return f.itemOf(name + ".zip")
}

func (f *folder) fingerprint(_ context.Context, it item) (string, error) {
	path, err := filepath.EvalSymlinks(it.location)
	if err != nil {
		return "", err
	}
	sum := fnv.New128a()
	err = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if name == path && entry != nil && entry.IsDir() && f.only == "" && !IsRecord(path) {
			if _, err := os.ReadDir(path); err == nil {
				return ErrNoRecord
			}
		}
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err != nil { // for verification to report
			fmt.Fprintln(sum, name, err)
			return nil
		}
		fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
		return nil
	})
	if err != nil {
		return notARecord, nil //nolint:nilerr // the only error is ErrNoRecord
	}
	return string(sum.Sum(nil)), nil
}

func (f *folder) fetch(_ context.Context, it item, fingerprint string) (string, func(), error) {
	if fingerprint == notARecord {
		return "", nil, ErrNoRecord
	}
	return it.location, func() {}, nil
}

func (f *folder) takesUploads() error {
	if f.only != "" {
		return problem.New("an intake cannot add to a single record").Hint("serve the folder that holds it")
	}
	probe, err := atomicfs.NewScratch(f.dir, ".zip") // also clears what a crash left
	if err != nil {
		return problem.New("%w", err).Hint("let this user write to the folder, or leave out --intake")
	}
	return probe.Close()
}

// scratchDir is on the disk that must hold the record anyway.
func (f *folder) scratchDir() string { return f.dir }

func (f *folder) add(_ context.Context, name string, record *site.Record) error {
	file, err := atomicfs.NewFile(filepath.Join(f.dir, name+".zip"), 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := record.Export(file, site.ExportOptions{}); err != nil {
		return err
	}
	return file.CommitNew()
}
