package atomicfs

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEarlySyncKeepsAnError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var early EarlySync
	// A gate may remove its own log, which is no fault of the disk.
	for _, step := range []struct {
		path  string
		size  int
		fails bool
	}{{file, 1 << 30, false}, {file + "-removed", 1 << 30, false}, {"no\x00path", 1, false}, {"no\x00path", 1 << 30, true}, {file, 1 << 30, true}} {
		early.Wrote(step.path, step.size)
		if err := early.Wait(); (err != nil) != step.fails {
			t.Errorf("%q, %d bytes: %v", step.path, step.size, err)
		}
	}
}
