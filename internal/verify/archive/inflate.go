package archive

import (
	"bufio"
	"compress/flate"
	"errors"
	"io"
	"io/fs"
	"sync"
)

// inflater unpacks an entry, and requires that the deflate stream fills it. A program that unpacks
// from a pipe takes whatever follows the stream for the next entry.
type inflater struct {
	packed *bufio.Reader // flate reads no further than it must from this
	stream io.ReadCloser
}

var inflaters = sync.Pool{New: func() any {
	packed := bufio.NewReader(nil)
	return &inflater{packed, flate.NewReader(packed)}
}}

// inflating lends an inflater to one open entry.
type inflating struct{ lent *inflater }

func inflate(packed io.Reader) io.ReadCloser {
	lent := inflaters.Get().(*inflater)
	lent.packed.Reset(packed)
	_ = lent.stream.(flate.Resetter).Reset(lent.packed, nil) // it never fails
	return &inflating{lent}
}

func (r *inflating) Read(p []byte) (int, error) {
	if r.lent == nil {
		return 0, fs.ErrClosed
	}
	n, err := r.lent.stream.Read(p)
	if errors.Is(err, io.EOF) {
		if _, err = r.lent.packed.Peek(1); err == nil {
			err = &Fault{Reason: "other bytes follow its compressed content, and could hide an entry"}
		}
	}
	return n, err
}

func (r *inflating) Close() error {
	if r.lent != nil {
		inflaters.Put(r.lent)
		r.lent = nil
	}
	return nil
}
