package checkout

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

// Content digests the source files as committing all of them would store them, so it is the same
// before and after that commit. The files that omit names are no source, even where git tracks them.
func (s *State) Content(ctx context.Context, omit func(path string) bool) (string, error) {
	files := map[string]entry{}
	for _, file := range s.index {
		if path := s.path(file.name); !s.excused(path, true) && !omit(path) {
			files[file.name] = file.entry
		}
	}
	if err := s.applyChanges(ctx, files); err != nil {
		return "", err
	}
	digest := bag.NewHasher()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, inner := files[name], s.submodules[name]
		if inner == nil && file.mode == submoduleMode && isRepository(s.path(name)) { // not added yet
			inner, _ = Sample(inSubmodule(ctx), s.path(name), s.excused)
		}
		if inner != nil {
			// Its commit would change with the commit that is to make no difference, so its files stand for it.
			var err error
			if file.object, err = inner.Content(inSubmodule(ctx), omit); err != nil {
				return "", err
			}
		}
		fmt.Fprintf(digest, "%s\x00%s %s\x00", name, file.mode, file.object)
	}
	s.files = files
	return digest.Digest(), nil
}

// Absorb adds to the changes of s the tracked files that differ in a later state, and returns their names.
// Content must have been asked of both. It holds whatever happened between the two: an edit, a commit,
// a stash or another checkout.
func (s *State) Absorb(ctx context.Context, later *State) ([]string, error) {
	rewritten := s.rewrittenIn(later)
	for _, name := range rewritten {
		state, err := later.describe(ctx, name)
		if err != nil {
			return nil, err
		}
		s.states[name] = state
	}
	s.summarise()
	return rewritten, nil
}

func (s *State) rewrittenIn(later *State) []string {
	var names []string
	for _, file := range slices.Concat(s.index, later.index) {
		before, after := s.submodules[file.name], later.submodules[file.name]
		differs := s.files[file.name] != later.files[file.name]
		switch {
		case s.files == nil || later.files == nil: // git could not hash them
			differs = s.Commit != later.Commit || s.states[file.name] != later.states[file.name]
		case before != nil && after != nil:
			differs = len(before.rewrittenIn(after)) > 0
		case after != nil: // the command checked it out
			differs = later.states[file.name] != ""
		}
		if differs && !later.excused(s.path(file.name), true) {
			names = append(names, file.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// applyChanges does to entries what `git add` would do to the index.
func (s *State) applyChanges(ctx context.Context, entries map[string]entry) error {
	if len(s.Changed) == 0 {
		return nil
	}
	setting, _ := git(ctx, s.Top, nil, "config", "--type=bool", "core.fileMode") // unset is true
	modesCount := strings.TrimSpace(setting) != "false"
	var files []string
	for _, name := range s.Changed {
		path, staged := s.path(name), entries[name]
		delete(entries, name)
		info, err := os.Lstat(path)
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			object, err := hashLink(ctx, s.Top, path)
			if err != nil {
				return err
			}
			entries[name] = entry{linkMode, object}
		case info.IsDir() && isRepository(path):
			entries[name] = entry{submoduleMode, staged.object}
		case info.IsDir() && staged.mode == submoduleMode:
			entries[name] = entry{submoduleMode, s.states[name]}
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
	objects, err := hashObjects(ctx, s.Top, files)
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

func hashLink(ctx context.Context, top, path string) (string, error) {
	target, err := os.Readlink(path)
	if err != nil {
		return "", err
	}
	object, err := git(ctx, top, []byte(filepath.ToSlash(target)), "hash-object", "--stdin")
	return strings.TrimSpace(object), err
}
