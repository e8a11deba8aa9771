package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	sample   = "testdata/widget"
	commit   = "f5fbc39e62b4f6ad7d5e8cca63c7ca065fe513cf" // the sample's
	products = 20
	distinct = 200
)

func (b *bench) run(program string, args ...string) error {
	command := exec.CommandContext(b.ctx, program, args...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

func (b *bench) prepare() error {
	log.Print("preparing")
	if *binary == "" {
		*binary = b.path("dossier")
		if err := b.run("go", "build", "-o", *binary, "./cmd/dossier"); err != nil {
			return err
		}
	}
	return cmp.Or(
		os.CopyFS(b.path("input"), os.DirFS(sample)),
		b.run(*binary, "keygen", "-o", b.path("key")),
		b.build(b.path("one", "widget"), 0))
}

func (b *bench) build(out string, hour int) error {
	at := time.Date(2026, 12, 2, hour, 0, 0, 0, time.UTC).Format(time.RFC3339)
	return b.run(*binary, "build", b.path("input"), "-o", out, "--key", b.path("key.key"), "--at", at)
}

// fillFolder builds some records and makes the rest of hard links to them. The viewer verifies each all the same.
func (b *bench) fillFolder() error {
	campaign, err := os.ReadFile(filepath.Join(sample, "campaign.yaml"))
	record := func(n int) string { return b.path("many", fmt.Sprintf("release-%05d", n)) }
	for n := 0; n < *records && err == nil; n++ {
		if n >= distinct {
			err = cmp.Or(b.ctx.Err(), linkTree(record(n%distinct), record(n)))
			continue
		}
		renamed := bytes.Replace(campaign, []byte("name: widget"), fmt.Appendf(nil, "name: product-%d", n%products), 1)
		err = cmp.Or(os.WriteFile(b.path("input", "campaign.yaml"), renamed, 0o600), b.build(record(n), n))
	}
	return err
}

func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, name), 0o700)
		}
		return os.Link(filepath.Join(from, name), filepath.Join(to, name))
	})
}
