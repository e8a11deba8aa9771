package payload

import (
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// FS shows what Copy would have written, without a copy. Before Copy, nothing in it is masked.
func (in *Input) FS() fs.FS { return virtualFS{in} }

type virtualFS struct{ *Input }

func (v virtualFS) Open(name string) (fs.File, error) {
	if content, ok := v.small[name]; ok {
		return stream{io.NopCloser(bytes.NewReader(content))}, nil
	}
	i, found := slices.BinarySearchFunc(v.items, name, func(it item, name string) int { return strings.Compare(it.path, name) })
	if !found || v.items[i].found.LeftOut {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := v.source.Open(v.items[i].source)
	if err != nil || !v.items[i].found.Changed() {
		return file, err
	}
	// Masking again keeps memory flat, however large the file.
	reader, writer := io.Pipe()
	go func() {
		defer file.Close()
		_, err := v.scanner.Copy(writer, file.(io.ReadSeeker))
		writer.CloseWithError(err)
	}()
	return stream{reader}, nil
}

// stream is a file that can only be read; the judge has its size from the manifest.
type stream struct{ io.ReadCloser }

func (stream) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
