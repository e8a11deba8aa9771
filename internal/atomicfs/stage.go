// Package atomicfs writes files and folders so that a crash leaves the old one or the new one, whole.
//
// The work is done in a hidden staging folder beside the target, synced, and renamed into place.
// A staging folder is locked while its writer lives; the next write in the same folder clears any
// that a dead writer left. Its lock file is the first thing made in it and the last removed, and
// only its writer ever makes one, so that no two processes can each hold a lock on one folder.
package atomicfs

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const (
	stagePrefix = ".dossier-tmp-"
	lockName    = "lock"
	newName     = "new"
	oldName     = "old" // holds the target, under its own name, between the two renames of a swap
)

// ErrDisturbed is the cause when something other than dossier has cleared a staging folder.
var ErrDisturbed = errors.New("another program removed its temporary folder")

// IsStaging reports whether a folder's name is that of a staging folder.
func IsStaging(name string) bool { return strings.HasPrefix(name, stagePrefix) }

// InStaging reports whether a relative path with slashes lies in a staging folder.
func InStaging(path string) bool {
	folder := path[:strings.LastIndexByte(path, '/')+1]
	return IsStaging(folder) || strings.Contains(folder, "/"+stagePrefix)
}

type stage struct {
	dir  string
	lock *flock.Flock
}

// newStage makes a locked staging folder in parent, and has create make its one entry.
func newStage(parent string, create func(path string) error) (*stage, error) {
	Sweep(parent)
	// A sweep may take the folder before it is locked; then another is made.
	for range 100 {
		dir := filepath.Join(parent, stagePrefix+rand.Text()[:12])
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, &fs.PathError{Op: "write in", Path: parent, Err: cause(err)}
		}
		s := &stage{dir, flock.New(filepath.Join(dir, lockName))}
		err := s.claim()
		if err == nil {
			err = create(s.path())
		}
		if err == nil {
			return s, nil
		}
		s.remove()
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, &fs.PathError{Op: "write in", Path: parent, Err: cause(err)}
		}
	}
	return nil, &fs.PathError{Op: "write in", Path: parent, Err: ErrDisturbed}
}

// claim fails with [fs.ErrNotExist] if a sweep came first.
func (s *stage) claim() error {
	locked, err := s.lock.TryLock()
	if !locked && err == nil {
		return fs.ErrNotExist
	}
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return err
	}
	return nil // any other error means that this disk has no locks, and there no sweep takes anything
}

// checkIntact keeps what is left of a cleared folder from being taken for the whole.
func (s *stage) checkIntact() error {
	if _, err := os.Lstat(s.lock.Path()); errors.Is(err, fs.ErrNotExist) {
		return ErrDisturbed
	}
	return nil
}

func (s *stage) path() string { return filepath.Join(s.dir, newName) }

// remove does what it can; the next sweep tries again.
func (s *stage) remove() {
	if !s.restore() {
		_ = s.lock.Unlock()
		return
	}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if !isLock(entry) {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name()))
		}
	}
	s.removeLock()
	_ = s.lock.Unlock()
	s.removeLock() // Windows removes a lock file only once it is closed
}

func (s *stage) removeLock() {
	_ = os.Remove(s.lock.Path())
	_ = os.Remove(s.dir)
}

func isLock(entry fs.DirEntry) bool { return entry.Name() == lockName }

// restore puts back a target that was moved aside and never replaced.
func (s *stage) restore() (safe bool) {
	moved, _ := os.ReadDir(filepath.Join(s.dir, oldName))
	for _, entry := range moved {
		err := renameNew(filepath.Join(s.dir, oldName, entry.Name()), filepath.Join(filepath.Dir(s.dir), entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return false
		}
	}
	return true
}

// Sweep clears what dead writers left in dir. Every write does this for its own folder.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() && IsStaging(entry.Name()) {
			removeIfAbandoned(filepath.Join(dir, entry.Name()))
		}
	}
}

func removeIfAbandoned(dir string) {
	s := &stage{dir, flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))}
	switch entries, _ := os.ReadDir(dir); {
	case len(entries) == 0:
		_ = os.Remove(dir) // fails if its writer has made the lock since
	case !slices.ContainsFunc(entries, isLock):
		s.remove()
	default:
		if locked, _ := s.lock.TryLock(); locked {
			s.remove()
		}
	}
}

// HasWriter reports whether the writer of a staging folder still holds it. One that [Sweep] could not remove has none.
func HasWriter(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryLock()
	_ = lock.Unlock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}
