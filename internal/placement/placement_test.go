package placement

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestApart(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"record/tagmanifest-sha256.txt": {}, "record/record.json": {Data: []byte(`{"format": "dossier.record/1"}`)},
		"other-bag/tagmanifest-sha256.txt": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	for target, refused := range map[string]bool{"record/new/out": true, "record": false, "other-bag/out": false} {
		if err := Apart(filepath.Join(dir, target)); (err != nil) != refused {
			t.Errorf("%s: %v", target, err)
		}
	}
}
