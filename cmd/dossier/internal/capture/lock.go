package capture

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/dossier/dossier/internal/bag"
)

// lockChain makes attempts at one gate and leg take turns, since each names the finished receipt
// before it. The system drops the lock when its holder dies, and no file is left in the evidence.
func lockChain(ctx context.Context, dir string, waiting func()) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if err != nil { // Windows and NFS cannot lock a folder
		name := "dossier-" + strings.TrimPrefix(bag.Digest([]byte(dir)), "sha256:")[:32] + ".lock"
		lock = flock.New(filepath.Join(os.TempDir(), name))
		locked, err = lock.TryLock()
	}
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 25*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}
