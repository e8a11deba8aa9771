package tree

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteNew makes a file, and the folders above it. It never replaces one, as it would if two names
// differed only in letter case on a disk that ignores that.
func WriteNew(path string, fill func(io.Writer) error) error {
	file, err := Create(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			file, err = Create(path)
		}
	}
	if err != nil {
		return err
	}
	return cmp.Or(fill(file), file.Close())
}
