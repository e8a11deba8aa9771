package atomicfs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// LockFolder waits until no one else has locked dir, and calls waiting first if someone has. It leaves
// no file in the folder, and the system drops the lock when its holder dies.
func LockFolder(ctx context.Context, dir string, waiting func()) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if err != nil { // Windows and NFS cannot lock a folder
		sum := sha256.Sum256([]byte(dir))
		lock = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("dossier-%x.lock", sum[:16])))
		locked, err = lock.TryLock()
	}
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 25*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
