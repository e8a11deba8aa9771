package filecache

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/report"
)

func stored(data []byte) (fstest.MapFS, report.File) {
	return fstest.MapFS{"f": {Data: data}}, report.File{Path: "f", Size: int64(len(data)), Digest: bag.Digest(data)}
}

func TestOnlyTheRightBytesAreKept(t *testing.T) {
	cache := New(1 << 20)
	good, file := stored([]byte("passed: 3"))
	for _, other := range []string{"passed: 4", "passed", ""} {
		if bad, _ := stored([]byte(other)); second(cache.Load(bad, file)) == nil {
			t.Errorf("%q was accepted", other)
		}
	}
	for _, files := range []fstest.MapFS{good, {}} {
		if content, err := cache.Load(files, file); err != nil || !bytes.Equal(content.Plain, good["f"].Data) {
			t.Errorf("%q, %v", content.Plain, err)
		}
	}
}

func second(_ Content, err error) error { return err }

func TestCacheStaysWithinItsLimit(t *testing.T) {
	cache := New(100_000)
	for size := 30_000; size < 200_000; size += 9_999 {
		noise := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		if _, err := cache.Load(stored(noise)); err != nil {
			t.Fatal(err)
		}
		cached := 0
		for _, content := range cache.entries.Values() {
			cached += content.weight()
		}
		if cached > 100_000 || cached+cache.room != 100_000 || size < 90_000 && cached < size {
			t.Fatalf("after %d bytes it holds %d, with room for %d", size, cached, cache.room)
		}
	}
}
