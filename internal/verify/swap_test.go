package verify_test

import (
	"io/fs"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

// swappingFS gives other content for one file from its second opening on.
type swappingFS struct {
	fs.FS
	path   string
	later  fstest.MapFS
	opened atomic.Int32
}

func (s *swappingFS) Open(name string) (fs.File, error) {
	if name == s.path && s.opened.Add(1) > 1 {
		return s.later.Open(name)
	}
	return s.FS.Open(name)
}

func TestAFileSwappedAfterHashingIsRefused(t *testing.T) {
	out := filepath.Join(t.TempDir(), "record")
	if _, err := site.Build(t.Context(), "../../testdata/widget", out, site.BuildOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"data/evidence/unit/junit.xml", "data/campaign.yaml", "record.json", "manifest-sha256.txt"} {
		source, err := verify.OpenSource(out)
		if err != nil {
			t.Fatal(err)
		}
		content, _ := fs.ReadFile(source, path)
		content[len(content)-1] = ' ' // alters no verdict, so only the digest can tell
		source.FS = &swappingFS{FS: source.FS, path: path, later: fstest.MapFS{path: {Data: content}}}
		found, err := verify.Run(t.Context(), source, verify.Policy{Unanchored: true}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if v := found.Verification; len(v.Problems) != 1 || v.Problems[0].Class != "file-changed" || v.Problems[0].File != path {
			t.Errorf("%s: problems %+v", path, v.Problems)
		}
	}
}
