package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"
)

// From PKWARE's APPNOTE.TXT, sections 4.3 and 4.6.9.
const (
	localMagic      = "PK\x03\x04"
	centralMagic    = "PK\x01\x02"
	descriptorMagic = "PK\x07\x08"
	endMagic        = "PK\x05\x06"
	end64Magic      = "PK\x06\x06"
	locatorMagic    = "PK\x06\x07"

	localHeaderSize   = 30
	centralHeaderSize = 46
	endSize           = 22
	end64Size         = 56
	locatorSize       = 20

	hasDescriptor    = 1 << 3
	zip64Field       = 0x0001
	unicodePathField = 0x7075
)

var le = binary.LittleEndian

// checkLayout requires that the entries lie end to end from the first byte, and that each one's own
// header agrees with the directory. archive/zip reads only the directory, and a program that unpacks
// a stream reads only the headers: so an entry could otherwise be hidden, or have two names.
func checkLayout(r io.ReaderAt, size int64, files []*zip.File) error {
	type placed struct {
		*zip.File
		data int64
	}
	entries := make([]placed, len(files))
	for i, file := range files {
		offset, err := file.DataOffset()
		if err != nil {
			return err
		}
		entries[i] = placed{file, offset}
	}
	slices.SortFunc(entries, func(a, b placed) int { return cmp.Compare(a.data, b.data) })

	var next int64
	for _, entry := range entries {
		length := entry.data - next
		if length < localHeaderSize || length > localHeaderSize+2*math.MaxUint16 || entry.CompressedSize64 > math.MaxInt64/2 {
			return &Fault{entry.Name, "it overlaps another entry, or follows bytes that belong to none"}
		}
		header := make([]byte, length)
		if _, err := r.ReadAt(header, next); err != nil {
			return err
		}
		if !headerAgrees(header, entry.File) {
			return &Fault{entry.Name, "its header disagrees with the archive's directory"}
		}
		next = entry.data + int64(entry.CompressedSize64)
		if entry.Flags&hasDescriptor != 0 {
			var descriptor [28]byte // the directory follows, so there is always this much
			if _, err := r.ReadAt(descriptor[:], next); err != nil {
				return err
			}
			next += int64(descriptorSize(descriptor[:]))
		}
	}
	return checkDirectory(r, size, files, next)
}

// checkDirectory requires that the directory starts where the entries end, and that nothing follows
// but end records that point at it. Programs differ on which directory they take if there are two.
func checkDirectory(r io.ReaderAt, size int64, files []*zip.File, start int64) error {
	fault := &Fault{Reason: "the archive holds bytes that its directory does not account for"}
	var length int64
	for _, file := range files {
		length += int64(centralHeaderSize + len(file.Name) + len(file.Extra) + len(file.Comment))
	}
	rest := size - start - length
	if rest < endSize || rest > end64Size+locatorSize+endSize+math.MaxUint16 {
		return fault
	}
	end := make([]byte, rest)
	if _, err := r.ReadAt(end, start+length); err != nil {
		return err
	}
	large := string(end[:4]) == end64Magic && rest >= end64Size+locatorSize+endSize
	if large {
		if le.Uint64(end[32:]) != uint64(len(files)) || le.Uint64(end[40:]) != uint64(length) || le.Uint64(end[48:]) != uint64(start) ||
			string(end[end64Size:][:4]) != locatorMagic || le.Uint64(end[end64Size+8:]) != uint64(start+length) {
			return fault
		}
		end = end[end64Size+locatorSize:]
	}
	states := func(field uint32, value int64) bool { return int64(field) == value || large && field == math.MaxUint32 }
	if string(end[:4]) != endMagic || !states(le.Uint32(end[12:]), length) || !states(le.Uint32(end[16:]), start) ||
		int(le.Uint16(end[20:])) != len(end)-endSize || bytes.Contains(end[endSize:], []byte(endMagic)) {
		return fault
	}
	return nil
}

func headerAgrees(header []byte, file *zip.File) bool {
	flags, method := le.Uint16(header[6:]), le.Uint16(header[8:])
	nameEnd := localHeaderSize + int(le.Uint16(header[26:]))
	return string(header[:4]) == localMagic && len(header) == nameEnd+int(le.Uint16(header[28:])) &&
		string(header[localHeaderSize:nameEnd]) == file.Name && !renames(header[nameEnd:], file.Name) &&
		flags == file.Flags && method == file.Method && sizesAgree(header, header[nameEnd:], file)
}

// sizesAgree compares the sizes in an entry's own header, which are those that unzip goes by. A
// header may leave them to a data descriptor.
func sizesAgree(header, extra []byte, file *zip.File) bool {
	var wide []byte
	for id, field := range extraFields(extra) {
		if id == zip64Field {
			if wide != nil {
				return false
			}
			wide = field
		}
	}
	agrees := func(offset int, want uint64) bool {
		size := uint64(le.Uint32(header[offset:]))
		if size == math.MaxUint32 && len(wide) >= 8 {
			size, wide = le.Uint64(wide), wide[8:]
		}
		return size == want || file.Flags&hasDescriptor != 0 && (size == 0 || size == math.MaxUint32)
	}
	return agrees(22, file.UncompressedSize64) && agrees(18, file.CompressedSize64)
}

// descriptorSize measures a data descriptor, whose magic is optional and whose two sizes have 4 or
// 8 bytes each, by what follows it.
func descriptorSize(data []byte) int {
	size := 12
	if string(data[:4]) == descriptorMagic {
		size += 4
	}
	if after := string(data[size : size+4]); after != localMagic && after != centralMagic {
		size += 8
	}
	return size
}

// renames reports whether the extra fields give the entry a name other than its own.
func renames(extra []byte, name string) bool {
	const beforeName = 5 // a version and a checksum
	for id, field := range extraFields(extra) {
		if id == unicodePathField && len(field) > beforeName && string(field[beforeName:]) != name {
			return true
		}
	}
	return false
}

// extraFields yields the ID and content of each extra field.
func extraFields(extra []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(extra) >= 4 {
			end := min(4+int(le.Uint16(extra[2:])), len(extra))
			if !yield(le.Uint16(extra), extra[4:end]) {
				return
			}
			extra = extra[end:]
		}
	}
}
