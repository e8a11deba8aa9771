package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/problem"
)

// source is the state of a git working tree. Commit and tree are empty before the first commit.
type source struct {
	top          string
	commit, tree string
	index        []indexed
	changed      []string // relative to the top of the repository, sorted
	snapshot     string   // empty when nothing changed
}

// indexed is a file in git's index. Its flag is that of `git ls-files -v`.
type indexed struct {
	entry
	name string
	flag byte
}

func (s *source) path(name string) string { return filepath.Join(s.top, filepath.FromSlash(name)) }

func (s *source) identity() map[string]string {
	values := map[string]string{"source.dirty": strconv.FormatBool(s.snapshot != "")}
	if s.commit != "" {
		values["source.commit"], values["source.tree"] = s.commit, s.tree
	}
	if s.snapshot != "" {
		values["source.snapshot"] = s.snapshot
	}
	return values
}

// sampleSource reads the working tree around dir, or returns nil outside git. A repository that
// git cannot read is an error: taking it for no repository would drop the identity in silence.
func sampleSource(ctx context.Context, dir string, excused func(path string, tracked bool) bool) (*source, error) {
	if !InRepository(dir) {
		return nil, nil
	}
	top, err := gitTop(ctx, dir)
	if err != nil {
		return nil, err
	}
	s := &source{top: top}
	if s.index, err = readIndex(ctx, top); err != nil {
		return nil, err
	}
	changes, err := s.changedPaths(ctx)
	if err != nil {
		return nil, err
	}
	// Status has just read HEAD, so a failure here means that there is no commit yet.
	if out, err := git(ctx, top, nil, "rev-parse", "HEAD^{commit}", "HEAD^{tree}"); err == nil {
		s.commit, s.tree, _ = strings.Cut(strings.TrimSpace(out), "\n")
	}
	snapshot := bag.NewHasher()
	fmt.Fprintf(snapshot, "%s\x00", s.tree)
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		path := s.path(name)
		if excused(path, changes[name]) {
			continue
		}
		state, err := describe(ctx, path, excused)
		if err != nil {
			return nil, problem.New("cannot tell what the source is: %w", err).Hint("make the file readable, or let git ignore it")
		}
		if state == gone && !changes[name] {
			continue // another gate's scratch file, removed since git listed it
		}
		s.changed = append(s.changed, name)
		fmt.Fprintf(snapshot, "%s\x00%s\x00", name, state)
	}
	if len(s.changed) > 0 {
		s.snapshot = snapshot.Digest()
	}
	return s, nil
}

func gitTop(ctx context.Context, dir string) (string, error) {
	out, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel")
	return filepath.FromSlash(strings.TrimSuffix(out, "\n")), err
}

// InRepository reports whether a run in dir, an absolute path, would observe a git checkout.
func InRepository(dir string) bool {
	if os.Getenv("GIT_DIR") != "" {
		return true
	}
	for ; !isRepository(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

func isRepository(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil && (!info.IsDir() || exists(filepath.Join(dir, ".git", "HEAD")))
}

func readIndex(ctx context.Context, top string) ([]indexed, error) {
	out, err := git(ctx, top, nil, "ls-files", "-z", "-v", "--stage")
	var index []indexed
	for line := range strings.SplitSeq(out, "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 4 { // flag, mode, object, stage
			index = append(index, indexed{entry{fields[1], fields[2]}, name, head[0]})
		}
	}
	return index, err
}

// changedPaths maps each path that differs from HEAD to whether git tracks it.
func (s *source) changedPaths(ctx context.Context) (map[string]bool, error) {
	out, err := git(ctx, s.top, nil, "status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	changes := map[string]bool{}
	for entry := range strings.SplitSeq(out, "\x00") {
		if len(entry) > 3 {
			name := strings.TrimSuffix(entry[3:], "/")
			changes[name] = changes[name] || entry[0] != '?'
		}
	}
	hidden, err := s.hiddenChanges(ctx)
	for _, name := range hidden {
		changes[name] = true
	}
	return changes, err
}

// hiddenChanges finds the edits that assume-unchanged and skip-worktree keep out of git status.
func (s *source) hiddenChanges(ctx context.Context) ([]string, error) {
	var changed, names, staged []string
	for _, file := range s.index {
		if file.flag == 'H' || file.flag == 'M' {
			continue
		}
		info, err := os.Lstat(s.path(file.name))
		switch {
		case err != nil && file.flag == 'h': // a sparse checkout leaves skip-worktree files out by design
			changed = append(changed, file.name)
		case err == nil && info.Mode().IsRegular():
			names, staged = append(names, file.name), append(staged, file.object)
		}
	}
	objects, err := hashObjects(ctx, s.top, names)
	for i, object := range objects {
		if object != staged[i] {
			changed = append(changed, names[i])
		}
	}
	return changed, err
}

const gone = "gone"

// describe states a changed path by its content alone, so staging it or touching it changes nothing.
func describe(ctx context.Context, path string, excused func(string, bool) bool) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", err
	case err != nil:
		return gone, nil //nolint:nilerr // absent, or its folder has become a file
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return "link " + filepath.ToSlash(target), err
	case info.IsDir() && isRepository(path):
		inner, err := sampleSource(inSubmodule(ctx), path, excused)
		if err != nil {
			return "", err
		}
		return "repository " + inner.commit + " " + inner.snapshot, nil
	case !info.Mode().IsRegular():
		return "other", nil
	}
	digest, err := digestFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return gone, nil
	}
	if info.Mode()&0o100 != 0 {
		return "executable " + digest, err
	}
	return "file " + digest, err
}

type submoduleKey struct{}

// inSubmodule makes git disregard the variables that point it at the outer repository, as a hook's do.
func inSubmodule(ctx context.Context) context.Context {
	return context.WithValue(ctx, submoduleKey{}, true)
}

func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}

func git(ctx context.Context, dir string, input []byte, args ...string) (string, error) {
	// Without optional locks, sampling cannot make another gate's git command fail.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), &stderr
	if ctx.Value(submoduleKey{}) != nil {
		cmd.Env = slices.DeleteFunc(cmd.Environ(), namesRepository)
	}
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", problem.New("this is a git checkout, but git is not installed, so the source cannot be identified").Hint("install git")
	case strings.Contains(stderr.String(), "safe.directory"):
		return "", problem.New("git refuses this checkout, because another user owns it").
			Hint("if you trust it, run `git config --global --add safe.directory \"$PWD\"` at its top")
	}
	return "", problem.New("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String())).Hint("make `git status` work here, then run again")
}
