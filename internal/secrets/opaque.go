package secrets

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const binaryData = "binary data"

// opaqueKinds are encoded or compiled. Text cannot be seen in them, and a mask would break them.
var opaqueKinds = []struct {
	offset      int
	magic, kind string
}{
	{0, "%PDF-", "PDF document"},
	{0, "\x89PNG\r\n", "picture"},
	{0, "\xff\xd8\xff", "picture"},
	{0, "GIF87a", "picture"},
	{0, "GIF89a", "picture"},
	{8, "WEBPVP8", "picture"},
	{0, "II*\x00", "picture"},
	{0, "MM\x00*", "picture"},
	{8, "AVI LIST", "video"},
	{4, "ftyp", "video or picture"},
	{0, "\x1a\x45\xdf\xa3", "video"},
	{0, "\x7fELF", "program"},
	{0, "\xcf\xfa\xed\xfe", "program"},
	{0, "\xca\xfe\xba\xbe", "program"},
	{0, "MZ\x90\x00", "program"},
	{0, "\x00asm", "program"},
}

// IsMedia reports whether a kind of unscanned data is a picture or a video, which hold no text to scan.
func IsMedia(kind string) bool {
	kind, _, _ = strings.Cut(kind, " in ")
	return kind == "picture" || kind == "video" || kind == "video or picture"
}

func opaqueKind(head []byte) string {
	for _, k := range opaqueKinds {
		// Some of these marks are letters, with which plain text could begin too.
		if hasAt(head, k.offset, k.magic) && (!utf8.Valid(head) || bytes.IndexByte(head, 0) >= 0) {
			return k.kind
		}
	}
	return ""
}

// isBinary allows the stray zero byte that a program prints into a log.
func isBinary(text []byte) bool {
	zeros := bytes.Count(text, []byte{0})
	return zeros >= 8 || zeros > 0 && !utf8.Valid(text)
}

func hasAt(text []byte, offset int, magic string) bool {
	return len(text) >= offset+len(magic) && string(text[offset:offset+len(magic)]) == magic
}
