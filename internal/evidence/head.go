package evidence

import (
	"bytes"

	"github.com/dossier/dossier/internal/source"
)

// HeadSize is how many of a file's first bytes [MayHoldResults] needs.
const HeadSize = 16 << 10

// MayHoldResults reports, within microseconds, whether [Detect] could take a file which begins with head for
// test results, JSON or XML. It is false for an ordinary log or a picture.
func MayHoldResults(head []byte) bool {
	if hasPrefix(head, "\xff\xfe", "\xfe\xff") || source.IsGzip(head) {
		return true
	}
	if bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0 {
		return false
	}
	ending := byte('\n')
	if bytes.IndexByte(head, ending) < 0 {
		ending = '\r'
	}
	moreFollows := len(head) >= HeadSize
	for rest := bytes.TrimPrefix(head, []byte("\ufeff")); len(rest) > 0; {
		line := rest
		if end := bytes.IndexByte(rest, ending); end >= 0 {
			line = rest[:end]
		}
		rest = rest[min(len(line)+1, len(rest)):]
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
			line = line[1:]
		}
		if len(line) > 0 && line[0] == 0x1b {
			line = bytes.TrimLeft(source.StripANSI(line[:min(len(line), 48)]), " ")
		}
		if len(line) > 0 && (mayBeginResults(line) || moreFollows && isBuildChatter(line)) {
			return true
		}
	}
	return false
}

func mayBeginResults(line []byte) bool {
	switch line[0] {
	case '{', '[':
		return source.OpensJSON(bytes.TrimRight(line, "\r"))
	case '<':
		return true
	case 'o':
		return hasPrefix(line, "ok ", "ok\t", "ok\r") || len(line) == 2
	case 'b', 'B':
		return len(line) > 8 && bytes.EqualFold(line[:9], []byte("Bail out!"))
	case 'n', 'T', '1', 'r':
		return hasPrefix(line, "not ok", "TAP ", "1..", "running ")
	}
	return false
}

// isBuildChatter knows what go and cargo print, at any length, before the first test.
func isBuildChatter(line []byte) bool {
	switch line[0] {
	case 'g', 'C', 'D', 'U':
		return hasPrefix(line, "go: downloading ", "Compiling ", "Downloaded ", "Downloading ", "Updating ")
	}
	return false
}

func hasPrefix(line []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}
