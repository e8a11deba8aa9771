package archive

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"io"
	"io/fs"
	"time"
)

// Write writes the files at paths beneath the folder top. The bytes depend on nothing but the
// arguments and the compressor of the Go release.
func Write(w io.Writer, files fs.FS, top string, paths []string, modified time.Time) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	archive := zip.NewWriter(buffered)
	compressor := &boundedCompressor{}
	archive.RegisterCompressor(zip.Deflate, compressor.start)
	// Zip cannot say a time before 1980, and SOURCE_DATE_EPOCH is often 0.
	if earliest := time.Date(1980, 1, 2, 0, 0, 0, 0, time.UTC); modified.Before(earliest) {
		modified = earliest
	}
	buffer := make([]byte, 256<<10)
	for _, path := range paths {
		header := &zip.FileHeader{Name: top + "/" + path, Method: zip.Deflate, Modified: modified.UTC()}
		header.SetMode(0o644)
		if err := add(archive, header, files, path, buffer); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

func add(archive *zip.Writer, header *zip.FileHeader, files fs.FS, path string, buffer []byte) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := archive.CreateHeader(header)
	if err == nil {
		_, err = io.CopyBuffer(content, file, buffer)
	}
	return err
}

// boundedCompressor deflates, but never so well that [Read] would take the archive for a bomb: a log
// of one repeated line is an ordinary file.
type boundedCompressor struct {
	deflate *flate.Writer
	out     countingWriter
	in      int64
}

func (c *boundedCompressor) start(w io.Writer) (io.WriteCloser, error) {
	c.out.Writer = w
	if c.deflate != nil {
		c.deflate.Reset(&c.out)
		return c, nil
	}
	var err error
	c.deflate, err = flate.NewWriter(&c.out, flate.BestSpeed)
	return c, err
}

func (c *boundedCompressor) Write(p []byte) (int, error) {
	n, err := c.deflate.Write(p)
	c.in += int64(n)
	// Each flush adds an empty block, which unpacks to nothing.
	for err == nil && c.in > freeBytes+maxRatio*c.out.count {
		err = c.deflate.Flush()
	}
	return n, err
}

func (c *boundedCompressor) Close() error { return c.deflate.Close() }

type countingWriter struct {
	io.Writer
	count int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.count += int64(n)
	return n, err
}
