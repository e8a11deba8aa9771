// Package placement keeps one record from being written into another.
package placement

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/tree"
)

// OutsideRecords refuses a target that lies inside a record.
func OutsideRecords(target string) error {
	resolved, _ := tree.Resolve(target)
	for above := filepath.Dir(resolved); above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, bag.TagManifestName)); err == nil && HasRecordJSON(above) {
			return problem.New("it lies inside a record, which an added file would spoil").At(target, 0).Hint("name a folder outside %s with -o", above)
		}
	}
	return nil
}

// HasRecordJSON reports whether a folder has a record.json that dossier wrote.
func HasRecordJSON(dir string) bool {
	file, err := tree.FS(dir).Open("record.json")
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 4096))
	return bytes.Contains(head, []byte(`"dossier.record/`))
}
