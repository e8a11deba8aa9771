package capture

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
)

// entry is a path as a commit would hold it.
type entry struct{ mode, object string }

const (
	fileMode       = "100644"
	executableMode = "100755"
	linkMode       = "120000"
	submoduleMode  = "160000"
)

// content digests the source files as committing all of them would store them, so it is the same
// before and after that commit. It writes neither to the index nor to the object store.
func (s *source) content(ctx context.Context, e *excuses) (string, error) {
	entries := map[string]entry{}
	for _, file := range s.index {
		// A record that was committed by the way is still no source.
		if path := s.path(file.name); !e.covers(path, true) && !e.inRecord(filepath.Dir(path)) {
			entries[file.name] = file.entry
		}
	}
	if err := s.applyChanges(ctx, entries); err != nil {
		return "", err
	}
	digest := bag.NewHasher()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		file := entries[name]
		if path := s.path(name); file.mode == submoduleMode && isRepository(path) {
			// Its commit would change with the commit that is to make no difference, so it serves only if git cannot read the files.
			ctx := inSubmodule(ctx)
			if inner, _ := sampleSource(ctx, path, e.covers); inner != nil && inner.top == path {
				var err error
				if file.object, err = inner.content(ctx, e); err != nil {
					return "", err
				}
			}
		}
		fmt.Fprintf(digest, "%s\x00%s %s\x00", name, file.mode, file.object)
	}
	return digest.Digest(), nil
}

// applyChanges does to entries what `git add` would do to the index.
func (s *source) applyChanges(ctx context.Context, entries map[string]entry) error {
	if len(s.changed) == 0 {
		return nil
	}
	setting, _ := git(ctx, s.top, nil, "config", "--type=bool", "core.fileMode") // unset is true
	modesCount := strings.TrimSpace(setting) != "false"
	var files []string
	for _, name := range s.changed {
		path, staged := s.path(name), entries[name]
		delete(entries, name)
		info, err := os.Lstat(path)
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			object, err := git(ctx, s.top, []byte(filepath.ToSlash(target)), "hash-object", "--stdin")
			if err != nil {
				return err
			}
			entries[name] = entry{linkMode, strings.TrimSpace(object)}
		case info.IsDir() && isRepository(path):
			entries[name] = entry{submoduleMode, staged.object}
		case info.Mode().IsRegular():
			mode := fileMode
			if modesCount && info.Mode()&0o100 != 0 {
				mode = executableMode
			} else if !modesCount && (staged.mode == executableMode || staged.mode == linkMode) {
				mode = staged.mode
			}
			files, entries[name] = append(files, name), entry{mode: mode}
		}
	}
	objects, err := hashObjects(ctx, s.top, files)
	for i, object := range objects {
		entries[files[i]] = entry{entries[files[i]].mode, object}
	}
	return err
}

var pathEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// hashObjects returns the IDs that git would give the files, after line ends and filters.
func hashObjects(ctx context.Context, top string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var list []byte
	for _, name := range names {
		list = append(list, `"`+pathEscaper.Replace(name)+"\"\n"...)
	}
	out, err := git(ctx, top, list, "hash-object", "--stdin-paths")
	objects := strings.Fields(out)
	return objects[:min(len(objects), len(names))], err
}
