package bag

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"io/fs"
	"sync"

	"github.com/dossier/dossier/internal/parallel"
)

// Hasher is a writer that takes the digest and size of what passes through it.
type Hasher struct {
	state hash.Hash
	size  int64
	sum   [sha256.Size]byte
}

// NewHasher returns a Hasher that has seen nothing.
func NewHasher() *Hasher { return &Hasher{state: sha256.New()} }

// Write adds p to the digest. It never fails.
func (h *Hasher) Write(p []byte) (int, error) {
	h.size += int64(len(p))
	return h.state.Write(p)
}

// Digest returns the digest so far, as "sha256:" and hex.
func (h *Hasher) Digest() string { return spell(h.state.Sum(h.sum[:0])) }

// Size returns the number of bytes so far.
func (h *Hasher) Size() int64 { return h.size }

// Reset makes h ready for another file.
func (h *Hasher) Reset() {
	h.state.Reset()
	h.size = 0
}

// Sum is what came of hashing one file.
type Sum struct {
	Digest string
	Size   int64
	Err    error // the file could not be opened or read

	marks string // the state of the hash after each whole block, for [Checked]
}

// blockSize stays within a core's cache, so that the bytes just read are hashed from there.
const blockSize = 256 << 10

type hashWorker struct {
	hasher *Hasher
	marks  []byte
	block  [blockSize]byte
}

var hashWorkers = sync.Pool{New: func() any { return &hashWorker{hasher: NewHasher()} }}

// Hash reads each file once, on all cores, and returns their sums in the order of paths. The only
// error is the context's. If watch is not nil it is called, concurrently, with each file's index;
// what it returns is written the whole file and then closed.
func Hash(ctx context.Context, files fs.FS, paths []string, watch func(i int) io.WriteCloser) ([]Sum, error) {
	sums := make([]Sum, len(paths))
	err := parallel.Each(ctx, len(paths), func(i int) error {
		worker := hashWorkers.Get().(*hashWorker)
		defer hashWorkers.Put(worker)
		seen := io.Discard
		if watch != nil {
			watcher := watch(i)
			defer watcher.Close()
			seen = watcher
		}
		err := worker.read(ctx, files, paths[i], seen)
		if sums[i].Err = err; err == nil {
			sums[i].Digest, sums[i].Size, sums[i].marks = worker.hasher.Digest(), worker.hasher.Size(), string(worker.marks)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sums, nil
}

func (w *hashWorker) read(ctx context.Context, files fs.FS, path string, seen io.Writer) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w.hasher.Reset()
	w.marks = w.marks[:0]
	for ctx.Err() == nil {
		// Not io.ReadFull: it would pass off an archive's own "unexpected EOF" as the end of the file.
		n := 0
		for n < blockSize && err == nil {
			var more int
			more, err = file.Read(w.block[n:])
			n += more
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		_, _ = seen.Write(w.block[:n])
		_, _ = w.hasher.Write(w.block[:n])
		if n == blockSize {
			w.marks = w.hasher.appendMark(w.marks)
		}
		if err != nil {
			return nil // the end of the file
		}
	}
	return ctx.Err()
}
