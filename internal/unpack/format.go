package unpack

import (
	"bytes"
	"path"
	"strings"
)

// Format is a way to pack files. The zero value is a plain file.
type Format string

// The formats that [Walker.Walk] opens. [Sniff] names others too, which it reports as [Unsupported].
const (
	Zip   Format = "zip"
	Tar   Format = "tar"
	Gzip  Format = "gzip"
	Xz    Format = "xz"
	Zstd  Format = "zstd"
	Bzip2 Format = "bzip2"
)

// HeadSize is how much of a file [Sniff] needs.
const HeadSize = 512

var marks = []struct {
	magic  string
	format Format
}{
	{"PK\x03\x04", Zip},
	{"PK\x05\x06", Zip},
	{"PK\x07\x08PK", Zip},
	{"\x1f\x8b\x08", Gzip},
	{"\xfd7zXZ\x00", Xz},
	{"\x28\xb5\x2f\xfd", Zstd},
	{"\x50\x2a\x4d\x18", Zstd}, // a skippable frame, with which pzstd begins
	{"7z\xbc\xaf\x27\x1c", "7z"},
	{"Rar!\x1a\x07", "rar"},
	{"\x04\x22\x4d\x18", "lz4"},
	{"LZIP\x01", "lzip"},
	{"MSCF\x00\x00\x00\x00", "cab"},
	{"\xed\xab\xee\xdb", "rpm"},
}

// Sniff tells a file's format from its first bytes; its name plays no part.
func Sniff(head []byte) Format {
	has := func(offset int, magic string) bool {
		return len(head) >= offset+len(magic) && string(head[offset:offset+len(magic)]) == magic
	}
	for _, mark := range marks {
		if has(0, mark.magic) {
			return mark.format
		}
	}
	switch {
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")):
		return Bzip2
	case has(257, "ustar") && bytes.IndexByte(head[:257], 0) >= 0:
		return Tar
	}
	return ""
}

// unpackedName is what a decompressor would call its output.
func unpackedName(name string) string {
	ext := path.Ext(name)
	switch strings.ToLower(ext) {
	case ".gz", ".gzip", ".xz", ".zst", ".zstd", ".bz2":
		return strings.TrimSuffix(name, ext)
	case ".tgz", ".txz", ".tzst", ".tbz", ".tbz2":
		return strings.TrimSuffix(name, ext) + ".tar"
	}
	return name
}
