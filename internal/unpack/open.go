package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

func (k *walk) zip(m Member, src *layer, buffered io.Reader, depth int) (Reason, error) {
	at, size := io.ReaderAt(src), src.size
	if src.at == nil {
		if size > k.bufferLeft {
			return TooLarge, nil
		}
		whole := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, _ = whole.ReadFrom(io.LimitReader(buffered, k.bufferLeft+1)) // a layer only ever ends
		if at, size = bytes.NewReader(whole.Bytes()), int64(whole.Len()); size > k.bufferLeft {
			return TooLarge, nil
		}
		k.bufferLeft -= size
		defer func() { k.bufferLeft += size }()
	}
	archive, err := zip.NewReader(at, size)
	within := append(slices.Clip(m.Within), m.Name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return Damaged, k.salvage(within, bufio.NewReader(io.NewSectionReader(at, 0, size)), depth)
	}
	archive.RegisterDecompressor(zip.Deflate, inflater())
	for method, format := range map[uint16]Format{12: Bzip2, 93: Zstd, 95: Xz} {
		archive.RegisterDecompressor(method, func(r io.Reader) io.ReadCloser { return k.decompressor(format, r) })
	}
	k.label(archive.Comment)
	for _, file := range archive.File {
		k.label(file.Comment)
		inner := Member{Name: file.Name, Within: within, Mode: file.Mode(), Modified: file.Modified}
		reason, err := k.zipMember(inner, file, depth)
		if err == nil && reason != "" && src.err == nil {
			k.label(file.Name)
			err = k.unopened(inner, Zip, reason)
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

func (k *walk) zipMember(m Member, file *zip.File, depth int) (Reason, error) {
	if file.Flags&1 != 0 {
		return Encrypted, nil
	}
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return Unsupported, nil
	} else if err != nil {
		return Damaged, nil
	}
	defer content.Close()
	damaged, err := k.member(m, content, depth)
	if damaged || m.Mode.IsDir() && file.UncompressedSize64 > 0 {
		return Damaged, err
	}
	return "", err
}

// inflater uses one decompressor for all members of an archive, as most are smaller than it is.
func inflater() zip.Decompressor {
	buffered := bufio.NewReaderSize(nil, 32<<10)
	reader := flate.NewReader(buffered)
	return func(r io.Reader) io.ReadCloser {
		// The decompressor takes from a bufio.Reader no more than it needs.
		src, ok := r.(*bufio.Reader)
		if !ok {
			buffered.Reset(r)
			src = buffered
		}
		_ = reader.(flate.Resetter).Reset(src, nil) // it reads nothing yet
		return io.NopCloser(reader)
	}
}

func (k *walk) tar(m Member, src *bufio.Reader, depth int) (Reason, error) {
	within := append(slices.Clip(m.Within), m.Name)
	for archive := tar.NewReader(src); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && !skipZeros(src):
			return "", nil
		case errors.Is(err, io.EOF): // archives joined by cat
			archive = tar.NewReader(src)
			continue
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return Damaged, nil
		}
		k.label(header.Linkname, header.Uname, header.Gname)
		for _, key := range slices.Sorted(maps.Keys(header.PAXRecords)) {
			k.label(header.PAXRecords[key])
		}
		inner := Member{Name: header.Name, Within: within, Mode: header.FileInfo().Mode(), Modified: header.ModTime}
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeLink:
			inner.Mode |= fs.ModeIrregular
		}
		if damaged, err := k.member(inner, archive, depth); damaged || err != nil {
			return Damaged, err
		}
	}
}

// skipZeros reports whether anything follows the padding.
func skipZeros(src *bufio.Reader) bool {
	for {
		c, err := src.ReadByte()
		if err != nil {
			return false
		}
		if c != 0 {
			return src.UnreadByte() == nil
		}
	}
}

func (k *walk) decompress(m Member, format Format, src io.Reader, depth int) (Reason, error) {
	content := k.decompressor(format, src)
	defer content.Close()
	if failed, ok := content.(unopenable); ok {
		return reasonOf(failed.err), nil
	}
	m.Name = unpackedName(m.Name)
	inner := &layer{Reader: content, left: &k.bytesLeft}
	err := k.open(m, inner, depth)
	return reasonOf(inner.err), err
}

func (k *walk) decompressor(format Format, src io.Reader) io.ReadCloser {
	switch format {
	case Gzip:
		reader, err := gzip.NewReader(src)
		if err != nil {
			return unopenable{err}
		}
		k.label(reader.Name, reader.Comment, string(reader.Extra))
		return reader
	case Xz:
		reader, err := xz.NewReader(src, MaxWindow)
		if err != nil {
			return unopenable{err}
		}
		return io.NopCloser(reader)
	case Zstd:
		reader, err := zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow), zstd.WithDecoderMaxMemory(MaxWindow))
		if err != nil {
			return unopenable{err}
		}
		return reader.IOReadCloser()
	case Bzip2:
		return io.NopCloser(bzip2.NewReader(src))
	}
	return unopenable{errors.ErrUnsupported}
}

type unopenable struct{ err error }

func (u unopenable) Read([]byte) (int, error) { return 0, u.err }
func (unopenable) Close() error               { return nil }

func reasonOf(err error) Reason {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, xz.ErrOptions), errors.Is(err, zstd.ErrUnknownDictionary):
		return Unsupported
	case errors.Is(err, xz.ErrMemlimit), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return TooLarge
	}
	return Damaged
}
