//go:build !amd64 || purego

package sieve

func mark(t *table, text []byte, marked *[batchSize / blockSize]marks, carry uint64) uint64 {
	return markPortably(t, text, marked, carry)
}
