// Package dossier holds what only the module's root can embed: its own source and its sample.
// To build and verify records from Go, start at package site.
package dossier

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// source is everything that can bear on a byte of a record. The patterns spell out each depth so as
// to leave out the testdata folders; a test fails when they miss a file.
//
//go:embed go.mod site/*.go
//go:embed evidence/*.go evidence/*/*.go evidence/*/*/*.go evidence/*/*/*/*.go
//go:embed internal/*/*.go internal/*/*/*.go
//go:embed report/*.go report/*/*.go
//go:embed templates/*.go templates/*.md templates/internal
var source embed.FS

//go:embed testdata/hermes
var sample embed.FS

// SourceDigest returns the SHA-256, in hex, of the code that reads, judges and renders, and of the
// versions of the libraries that it uses. Tests, the toolchain and the platform are no part of it.
func SourceDigest() string { return sourceDigest() }

var sourceDigest = sync.OnceValue(func() string { return digestOf(source) })

func digestOf(files fs.FS) string {
	hash := sha256.New()
	buffer := make([]byte, 32<<10)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !bearsOnRecords(path) {
			return err
		}
		file, err := files.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.CopyBuffer(hash, file, buffer)
		fmt.Fprintf(hash, "\x00%s\x00%d\x00", path, size)
		return err
	})
	if err != nil {
		panic(err) // embedded files cannot fail to be read
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// bearsOnRecords leaves out tests, templates whose generated code counts, and tools beside the main path.
func bearsOnRecords(path string) bool {
	for _, folder := range []string{"internal/bench/", "internal/keyless/", "internal/oci/", "internal/registry/", "internal/signtest/", "internal/sigstoretest/"} {
		if strings.HasPrefix(path, folder) {
			return false
		}
	}
	return !strings.HasSuffix(path, "_test.go") && !strings.HasSuffix(path, ".templ") && !strings.Contains(path, "/testdata/")
}

// Sample returns an input folder whose evidence is illustrative.
func Sample() fs.FS {
	folder, _ := fs.Sub(sample, "testdata/hermes") // fails only on an invalid name
	return folder
}
