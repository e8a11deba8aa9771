//go:build js

package main

import (
	"errors"
	"io"
	"sync"
	"syscall/js"
)

const (
	blockSize = 1 << 20
	maxBlocks = 32
)

// browserFile reads a chosen file in blocks, so that a large export is never in memory whole.
type browserFile struct {
	read js.Value // (start, end) gives a Uint8Array, or the text of an error
	size int64
	err  error // the first that the browser gave

	mutex  sync.Mutex
	blocks map[int64][]byte
}

func (f *browserFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at < 0 || at >= f.size {
			return n, io.EOF
		}
		block := f.block(at - at%blockSize)
		if f.err != nil {
			return n, f.err
		}
		n += copy(p[n:], block[at%blockSize:])
	}
	return n, nil
}

func (f *browserFile) block(start int64) []byte {
	if block, kept := f.blocks[start]; kept {
		return block
	}
	end := min(start+blockSize, f.size)
	answer := f.read.Invoke(start, end)
	switch {
	case answer.Type() == js.TypeString:
		f.err = errors.New(answer.String())
		return nil
	case int64(answer.Length()) != end-start:
		f.err = io.ErrUnexpectedEOF
		return nil
	case f.blocks == nil || len(f.blocks) == maxBlocks:
		f.blocks = map[int64][]byte{}
	}
	f.blocks[start] = bytesOf(answer)
	return f.blocks[start]
}
