package bag

import (
	"encoding"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"
)

// ErrChanged is the cause when a file is no longer what was hashed.
var ErrChanged = errors.New("it changed after it was hashed")

// Checked returns a file system that yields only the bytes that [Hash] saw; paths, which must be
// sorted, and sums are that call's. Its files can seek. Each block is checked before any of it is
// handed over, so a reader that stops early is as safe as one that reads to the end.
//
// That costs the first pass nothing: SHA-256 passes through a state at the end of every block, Hash
// keeps those states, and a block is unchanged if it leads from the one before to its own.
//
// If failed is not nil it is told, concurrently, of every file that cannot be read.
func Checked(files fs.FS, paths []string, sums []Sum, failed func(*fs.PathError)) fs.FS {
	return &checkedFS{files, paths, sums, failed}
}

type checkedFS struct {
	files  fs.FS
	paths  []string
	sums   []Sum
	failed func(*fs.PathError)
}

func (c *checkedFS) Open(name string) (fs.File, error) {
	i, found := slices.BinarySearch(c.paths, name)
	if !found || c.sums[i].Err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &checkedFile{fs: c, name: name, sum: &c.sums[i]}, nil
}

var markSize = int64(len(NewHasher().appendMark(nil)))

func (h *Hasher) appendMark(marks []byte) []byte {
	marks, _ = h.state.(encoding.BinaryAppender).AppendBinary(marks) // SHA-256 never fails to
	return marks
}

type checkedFile struct {
	fs     *checkedFS
	name   string
	sum    *Sum
	offset int64

	source       fs.File // opened at the first read
	sourceOffset int64
	block        []byte // checked, and starts at blockOffset
	blockOffset  int64
}

func (f *checkedFile) Read(p []byte) (int, error) {
	if f.offset >= f.sum.Size {
		return 0, io.EOF
	}
	if f.offset < f.blockOffset || f.offset >= f.blockOffset+int64(len(f.block)) {
		if err := f.load(f.offset / blockSize); err != nil {
			f.block = f.block[:0]
			_ = f.Close()
			failure := &fs.PathError{Op: "read", Path: f.name, Err: err}
			if f.fs.failed != nil {
				f.fs.failed(failure)
			}
			return 0, failure
		}
	}
	n := copy(p, f.block[f.offset-f.blockOffset:])
	f.offset += int64(n)
	return n, nil
}

func (f *checkedFile) load(index int64) error {
	f.blockOffset = index * blockSize
	size := int(min(blockSize, f.sum.Size-f.blockOffset))
	f.block = slices.Grow(f.block[:0], size)[:size]
	err := f.moveSource(f.blockOffset)
	if err == nil {
		_, err = io.ReadFull(f.source, f.block)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	f.sourceOffset = f.blockOffset + int64(size)

	hasher := NewHasher()
	if index > 0 {
		if err := hasher.state.(encoding.BinaryUnmarshaler).UnmarshalBinary([]byte(f.mark(index - 1))); err != nil {
			return err
		}
	}
	_, _ = hasher.Write(f.block)
	if size == blockSize && string(hasher.appendMark(nil)) == f.mark(index) || size < blockSize && hasher.Digest() == f.sum.Digest {
		return nil
	}
	return ErrChanged
}

func (f *checkedFile) mark(index int64) string {
	return f.sum.marks[index*markSize:][:markSize]
}

// moveSource seeks in the source. An archive's entry cannot, so it is read again from its start.
func (f *checkedFile) moveSource(offset int64) error {
	if _, seeks := f.source.(io.Seeker); !seeks && offset < f.sourceOffset {
		_ = f.Close()
	}
	if f.source == nil {
		source, err := f.fs.files.Open(f.name)
		if err != nil {
			return err
		}
		f.source, f.sourceOffset = source, 0
	}
	if offset == f.sourceOffset {
		return nil
	}
	if seeker, ok := f.source.(io.Seeker); ok {
		_, err := seeker.Seek(offset, io.SeekStart)
		return err
	}
	_, err := io.CopyN(io.Discard, f.source, offset-f.sourceOffset)
	return err
}

func (f *checkedFile) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		offset += f.sum.Size
	}
	if offset < 0 {
		return 0, &fs.PathError{Op: "seek", Path: f.name, Err: fs.ErrInvalid}
	}
	f.offset = offset
	return offset, nil
}

func (f *checkedFile) Close() error {
	source := f.source
	if source == nil {
		return nil
	}
	f.source = nil
	return source.Close()
}

func (f *checkedFile) Stat() (fs.FileInfo, error) { return checkedInfo{f.name, f.sum.Size}, nil }

type checkedInfo struct {
	name string
	size int64
}

func (i checkedInfo) Name() string       { return path.Base(i.name) }
func (i checkedInfo) Size() int64        { return i.size }
func (i checkedInfo) Mode() fs.FileMode  { return 0o444 }
func (i checkedInfo) ModTime() time.Time { return time.Time{} }
func (i checkedInfo) IsDir() bool        { return false }
func (i checkedInfo) Sys() any           { return nil }
