package unpack

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"io"
)

// localHeader stands before each member of a zip, after its signature.
type localHeader struct {
	Version, Flags, Method, Time, Date uint16
	CRC, CompressedSize, Size          uint32
	NameLength, ExtraLength            uint16
}

// salvage reads a zip that has lost its directory, as when its writer was killed. Repair tools get
// the members back from their own headers, and so a secret in one still counts.
func (k *walk) salvage(within []string, src *bufio.Reader, depth int) error {
	inflate := inflater()
	for skipPast(src, "PK\x03\x04") {
		var header localHeader
		if binary.Read(src, binary.LittleEndian, &header) != nil {
			break
		}
		label := make([]byte, int(header.NameLength)+int(header.ExtraLength))
		if _, err := io.ReadFull(src, label); err != nil {
			break
		}
		var content io.Reader
		switch sizeFollows := header.Flags&8 != 0; {
		case header.Flags&1 != 0:
			continue
		case header.Method == zip.Deflate:
			content = inflate(src)
		case header.Method == zip.Store && sizeFollows && header.CompressedSize == 0:
			content = untilMark{src}
		case header.Method == zip.Store:
			content = io.LimitReader(src, int64(header.CompressedSize))
		default:
			continue
		}
		if _, err := k.member(Member{Name: string(label[:header.NameLength]), Within: within}, content, depth); err != nil {
			return err
		}
	}
	return nil //nolint:nilerr // the caller reports the damage
}

func skipPast(src *bufio.Reader, mark string) bool {
	for {
		next, err := src.Peek(len(mark))
		if err != nil {
			return false
		}
		if string(next) == mark {
			_, _ = src.Discard(len(mark)) // they are buffered
			return true
		}
		_, _ = src.Discard(1)
	}
}

// untilMark reads a stored member up to the record that gives its size.
type untilMark struct{ *bufio.Reader }

func (u untilMark) Read(p []byte) (n int, err error) {
	const mark = "PK\x07\x08"
	for ; n < len(p); n++ {
		if next, _ := u.Peek(len(mark)); string(next) == mark {
			return n, io.EOF
		}
		if p[n], err = u.ReadByte(); err != nil {
			break
		}
	}
	return n, err
}
