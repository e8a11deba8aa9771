package verify

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
)

// withSignaturesRead is a record's folder whose signatures have been read once. No manifest covers them,
// and `sign` may replace one at any moment, which is no damage to the record.
type withSignaturesRead struct {
	fs.FS
	signatures map[string]memoryFile
}

type memoryFile struct {
	info    fs.FileInfo
	content []byte
}

func readSignaturesOnce(folder fs.FS, paths []string) fs.FS {
	read := withSignaturesRead{folder, map[string]memoryFile{}}
	for _, path := range paths {
		if !strings.HasPrefix(path, SignatureDir) || len(read.signatures) == MaxSignatures {
			continue
		}
		// What cannot be read here is left for the verification to report.
		if file, err := folder.Open(path); err == nil {
			info, statErr := file.Stat()
			content, err := io.ReadAll(io.LimitReader(file, MaxBundleBytes+1))
			if errors.Join(statErr, err, file.Close()) == nil && len(content) <= MaxBundleBytes {
				read.signatures[path] = memoryFile{info, content}
			}
		}
	}
	return read
}

func (r withSignaturesRead) Open(name string) (fs.File, error) {
	if file, ok := r.signatures[name]; ok {
		return openMemoryFile{bytes.NewReader(file.content), file.info}, nil
	}
	return r.FS.Open(name)
}

type openMemoryFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openMemoryFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openMemoryFile) Close() error               { return nil }
