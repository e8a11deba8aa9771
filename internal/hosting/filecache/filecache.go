// Package filecache keeps small files in memory by digest, with their compressed forms.
package filecache

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/report"
)

// MaxFile is the size of the largest file worth keeping. Every page of a record is smaller.
const MaxFile = 1 << 20

const (
	worthGzip     = 512
	entryOverhead = 256
)

var errOtherDigest = errors.New("the file differs from the signed manifest")

// Content is the bytes that have one digest. It must not be changed.
type Content struct {
	Plain   []byte
	Gzipped []byte // nil if that would save little
}

// Cache holds the files last read. It is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, Content]
	room    int
}

// New returns a cache that holds about limit bytes.
func New(limit int) *Cache {
	c := &Cache{room: limit}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone Content) { c.room += gone.weight() }) // fails only for a size below 1
	return c
}

// Load returns a file's content, from files unless it is in the cache. Records share the cache,
// so nothing enters it that does not have its digest.
func (c *Cache) Load(files fs.FS, file report.File) (Content, error) {
	if content, ok := c.get(file.Digest); ok {
		return content, nil
	}
	source, err := files.Open(file.Path)
	if err != nil {
		return Content{}, err
	}
	defer source.Close()
	data := make([]byte, file.Size)
	if _, err := io.ReadFull(source, data); err != nil {
		return Content{}, err
	}
	if bag.Digest(data) != file.Digest {
		return Content{}, errOtherDigest
	}
	content := Pack(data)
	c.put(file.Digest, content)
	return content, nil
}

func (c *Cache) get(digest string) (Content, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(digest)
}

func (c *Cache) put(digest string, content Content) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(digest)
	c.entries.Add(digest, content)
	for c.room -= content.weight(); c.room < 0; {
		c.entries.RemoveOldest()
	}
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Pack adds the compressed form to data.
func Pack(data []byte) Content {
	if len(data) < worthGzip {
		return Content{Plain: data}
	}
	var packed bytes.Buffer
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&packed)
	if _, err := w.Write(data); err != nil || w.Close() != nil || packed.Len() > len(data)*9/10 {
		return Content{Plain: data}
	}
	return Content{Plain: data, Gzipped: bytes.Clone(packed.Bytes())}
}

func (c Content) weight() int { return entryOverhead + len(c.Plain) + len(c.Gzipped) }
