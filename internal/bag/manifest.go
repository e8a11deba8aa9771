// Package bag reads and writes the parts of a BagIt 1.0 bag (RFC 8493) that make a folder checkable.
//
// # Manifests
//
// A manifest has one line for each file: 64 lower-case hex digits of SHA-256, two spaces, the path
// with slashes and without escapes, and a line feed. Lines are sorted by the bytes of the path.
// [Parse] refuses anything else, so a set of files has exactly one manifest, and both
// `sha256sum -c` and BagIt tools read it. [CheckName] and [CheckNames] say which paths can be listed.
package bag

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// The names that BagIt fixes.
const (
	ManifestName    = "manifest-sha256.txt"
	TagManifestName = "tagmanifest-sha256.txt"
	DeclarationName = "bagit.txt"
	InfoName        = "bag-info.txt"
	PayloadDir      = "data/"
)

// Declaration is the content of bagit.txt.
const Declaration = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"

const (
	algorithm = "sha256:"
	hexLength = 2 * sha256.Size
	separator = "  "
)

// Entry is one line of a manifest.
type Entry struct {
	Path   string
	Digest string // "sha256:" and hex
}

// Digest returns the digest of data, as "sha256:" and hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return spell(sum[:])
}

func spell(sum []byte) string {
	var text [len(algorithm) + hexLength]byte
	hex.Encode(text[copy(text[:], algorithm):], sum)
	return string(text[:])
}

// Format returns the manifest of entries, whose paths must have passed [CheckNames].
func Format(entries []Entry) []byte {
	sorted := slices.Clone(entries)
	slices.SortFunc(sorted, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	size := 0
	for _, entry := range sorted {
		size += hexLength + len(separator) + len(entry.Path) + 1
	}
	manifest := make([]byte, 0, size)
	for _, entry := range sorted {
		manifest = append(manifest, strings.TrimPrefix(entry.Digest, algorithm)...)
		manifest = append(manifest, separator...)
		manifest = append(manifest, entry.Path...)
		manifest = append(manifest, '\n')
	}
	return manifest
}

// Parse reads a manifest exactly as [Format] writes it. Its error names the first line at fault.
func Parse(manifest []byte) ([]Entry, error) {
	entries := make([]Entry, 0, min(bytes.Count(manifest, []byte("\n")), len(manifest)/hexLength))
	var seen nameSet
	for line := range strings.Lines(string(manifest)) {
		entry, reason := parseLine(line)
		if reason == "" && len(entries) > 0 && entry.Path <= entries[len(entries)-1].Path {
			reason = fmt.Sprintf("%q is repeated or out of order", entry.Path)
		}
		if reason == "" {
			if err := seen.add(entry.Path); err != nil {
				reason = err.Error()
			}
		}
		if reason != "" {
			return nil, fmt.Errorf("line %d: %s", len(entries)+1, reason)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func parseLine(line string) (entry Entry, reason string) {
	line, ended := strings.CutSuffix(line, "\n")
	switch {
	case !ended:
		return entry, "it is cut short"
	case strings.HasSuffix(line, "\r"):
		return entry, "it ends in CRLF, so something has converted its line endings"
	case len(line) < hexLength || !isHex(line[:hexLength]) || !strings.HasPrefix(line[hexLength:], separator):
		return entry, "it does not start with 64 lower-case hex digits and two spaces"
	}
	return Entry{Path: line[hexLength+len(separator):], Digest: algorithm + line[:hexLength]}, ""
}

func isHex(s string) bool {
	// A table, because a branch on each random digit is mispredicted half the time.
	var all byte = 1
	for i := range len(s) {
		all &= hexDigits[s[i]]
	}
	return all == 1
}

var hexDigits = [256]byte{
	'0': 1, '1': 1, '2': 1, '3': 1, '4': 1, '5': 1, '6': 1, '7': 1,
	'8': 1, '9': 1, 'a': 1, 'b': 1, 'c': 1, 'd': 1, 'e': 1, 'f': 1,
}
