package verify

import (
	"io/fs"
	"strings"
	"testing/fstest"
)

// Overlay is a record's files with some in memory, which hide any of the same name.
type Overlay struct {
	fs.FS
	Added fstest.MapFS
}

// Open opens a file.
func (o Overlay) Open(name string) (fs.File, error) {
	if o.Added[name] != nil {
		return o.Added.Open(name)
	}
	return o.FS.Open(name)
}

// readSignaturesOnce keeps a folder's signatures in memory. No manifest covers them, and `sign` may
// replace one at any moment, which is no damage to the record.
func readSignaturesOnce(folder fs.FS, paths []string) fs.FS {
	read := fstest.MapFS{}
	for _, path := range paths {
		if !strings.HasPrefix(path, SignatureDir) || len(read) == MaxSignatures {
			continue
		}
		// What cannot be read here is left for the verification to report.
		if content := readUnverified(folder, path, MaxBundleBytes+1); content != nil && len(content) <= MaxBundleBytes {
			read[path] = &fstest.MapFile{Data: content}
		}
	}
	return Overlay{folder, read}
}
