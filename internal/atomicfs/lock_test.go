package atomicfs

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
)

func TestLockFolder(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	// One that cannot be opened stands for a folder that the system cannot lock.
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		free := func() { t.Errorf("waited for %s, which nobody has locked", dir) }
		unlock, err := LockFolder(t.Context(), dir, free)
		must(t, err)
		ctx, giveUp := context.WithCancel(t.Context())
		if _, err := LockFolder(ctx, dir, giveUp); !errors.Is(err, context.Canceled) {
			t.Errorf("a second lock on %s: %v", dir, err)
		}
		unlock()
		unlock, err = LockFolder(t.Context(), dir, free)
		must(t, err)
		unlock()
	}
}
