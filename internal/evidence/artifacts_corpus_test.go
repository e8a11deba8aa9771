package evidence_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/dossier/dossier/internal/evidence"
)

// TestArtifactCorpus reads files from real tools, which are kept beside the repository.
func TestArtifactCorpus(t *testing.T) {
	const folder = "../../../shared/corpus/artifacts"
	listing, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err != nil {
		t.Skip("the corpus is absent")
	}
	var entries []struct {
		File, Format string
		Facts        map[string]any
	}
	if err := json.Unmarshal(listing, &entries); err != nil || len(entries) == 0 {
		t.Fatalf("no entries: %v", err)
	}
	for _, entry := range entries {
		t.Run(entry.File, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join(folder, entry.File))
			if err != nil {
				t.Fatal(err)
			}
			file, err := evidence.Read(bytes.NewReader(data), "", "")
			if err != nil || file.Format != entry.Format {
				t.Fatalf("got %+v, %v; want the format %s", file, err, entry.Format)
			}
			view := file.Facts.View().(map[string]any)
			for key, want := range entry.Facts {
				if !corpusFactHolds(key, view[key], want) {
					t.Errorf("%s is %.300v, want %v", key, view[key], want)
				}
			}
			if _, err := evidence.Read(bytes.NewReader(data[:len(data)*2/5]), "", entry.Format); err == nil && filepath.Ext(entry.File) != ".yaml" && entry.File != "spdx/spec-2.2.spdx" {
				t.Error("it is read although it is cut short")
			}
		})
	}
}

func corpusFactHolds(key string, got, want any) bool {
	list, _ := got.([]any)
	switch key {
	case "packages", "findings":
		bounds, ok := want.([]any)
		if !ok {
			bounds = []any{want, want}
		}
		return bounds[0].(float64) <= float64(len(list)) && float64(len(list)) <= bounds[1].(float64)
	case "manifest_digests", "subject_digests", "layers":
		return !slices.ContainsFunc(want.([]any), func(digest any) bool { return !slices.Contains(list, digest) })
	}
	return reflect.DeepEqual(got, want)
}
