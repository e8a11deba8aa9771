package main

import (
	"bytes"
	"cmp"
	"fmt"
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

// fillFolder builds every record, since the viewer lists copies of one as one.
func (b *bench) fillFolder() error {
	campaign, err := os.ReadFile(filepath.Join(sample, "campaign.yaml"))
	record := func(n int) string { return b.path("many", fmt.Sprintf("release-%05d", n)) }
	for n := 0; n < *records && err == nil; n++ {
		renamed := bytes.Replace(campaign, []byte("name: widget"), fmt.Appendf(nil, "name: product-%d", n%products), 1)
		err = cmp.Or(os.WriteFile(b.path("input", "campaign.yaml"), renamed, 0o600), b.build(record(n), n))
	}
	return err
}
