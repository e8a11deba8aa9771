// Package bag writes the manifest whose digest is a record's evidence root.
package bag

import "github.com/dossier/dossier/internal/bag"

// Entry is one line of a manifest: a Path with slashes, and its [Digest].
type Entry = bag.Entry

// Digest returns the digest of data, as "sha256:" and hex.
func Digest(data []byte) string { return bag.Digest(data) }

// Format returns the BagIt manifest of entries, which sha256sum reads too.
func Format(entries []Entry) []byte { return bag.Format(entries) }
