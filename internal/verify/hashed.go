package verify

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify/archive"
	"github.com/dossier/dossier/report"
)

// hashedFiles is every file of a record as it was when hashed. All later reading goes through it.
type hashedFiles struct {
	source *Source
	sums   []bag.Sum
	files  []report.File // parallel to source.Paths and sums
	fs     fs.FS
	failed atomic.Pointer[fs.PathError]
}

// watcher notes, when its file has been hashed, whether the judge need open it.
type watcher struct {
	unread.Watcher
	file *report.File
}

var watchers = sync.Pool{New: func() any { return new(watcher) }}

func (w *watcher) Close() error {
	w.file.PlainLog, w.file = !w.MayHoldResults(), nil
	watchers.Put(w)
	return nil
}

func (v *verifier) hashFiles(ctx context.Context, source *Source) error {
	files := make([]report.File, len(source.Paths))
	sums, err := bag.Hash(ctx, source, source.Paths, func(i int) io.WriteCloser {
		w := watchers.Get().(*watcher)
		w.Reset(source.Paths[i])
		w.file = &files[i]
		return w
	})
	if err != nil {
		return err
	}
	for i, sum := range sums {
		files[i].Path, files[i].Size, files[i].Digest = source.Paths[i], sum.Size, sum.Digest
		if sum.Err != nil {
			if err := v.unreadable(source.Paths[i], sum.Err); err != nil {
				return err
			}
		}
	}
	hashed := &hashedFiles{source: source, sums: sums, files: files}
	hashed.fs = hashed.checked(func(err *fs.PathError) { hashed.failed.CompareAndSwap(nil, err) })
	v.hashed = hashed
	return nil
}

// unreadable makes a problem of a failure that is the record's, and an error of one that is the disk's.
func (v *verifier) unreadable(path string, err error) error {
	if fault, ok := errors.AsType[*archive.Fault](err); ok {
		v.refuse(classArchive, path, fixGetAgain, "%s", fault.Reason)
		return nil
	}
	if errors.Is(err, bag.ErrChanged) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, tree.ErrIrregular) {
		v.refuse(classChanged, path, "verify a copy that nothing else is writing to", "it changed while the record was being verified")
		return nil
	}
	return problem.New("%w", err).Hint("make the record's files readable, and try again")
}

func (h *hashedFiles) checked(failed func(*fs.PathError)) fs.FS {
	return bag.Checked(h.source, h.source.Paths, h.sums, failed)
}

// failure returns the first read that failed since hashing, or nil.
func (h *hashedFiles) failure() *fs.PathError {
	if h == nil {
		return nil
	}
	return h.failed.Load()
}

func (h *hashedFiles) find(path string) (report.File, bool) {
	i, found := slices.BinarySearch(h.source.Paths, path)
	if !found {
		return report.File{}, false
	}
	return h.files[i], true
}

// readWhole returns a file's content. If it cannot, it returns false and has said why.
func (v *verifier) readWhole(path string, limit int64, class Class) ([]byte, bool) {
	file, found := v.hashed.find(path)
	if !found {
		v.refuse(classMissing, path, fixGetAgain, "it is missing")
		return nil, false
	}
	if file.Size > limit {
		v.refuse(class, path, fixGetAgain, "it has %d bytes, and the limit is %d", file.Size, limit)
		return nil, false
	}
	// A failure to read is noted in v.hashed, and ends the verification after this step.
	opened, err := v.hashed.fs.Open(path)
	if err != nil {
		v.refuse(classMissing, path, fixGetAgain, "it is missing")
		return nil, false
	}
	defer opened.Close()
	content := make([]byte, file.Size)
	_, err = io.ReadFull(opened, content)
	return content, err == nil
}
