// Package demo builds, signs and verifies a record of the built-in illustrative sample.
package demo

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/cmd/dossier/internal/starters"
	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

const keySuffix = ".demo.pub"

//go:embed sample
var sample embed.FS

// copySample writes the sample, with the campaign of the starter that it illustrates.
func copySample(dir string) error {
	const campaign = "campaign.yaml"
	folder, err := fs.Sub(sample, "sample")
	if err != nil {
		return err
	}
	return errors.Join(os.CopyFS(dir, folder), os.WriteFile(filepath.Join(dir, campaign), starters.Files("hermes-connector")[campaign], 0o644))
}

// Result is what [Run] left on disk.
type Result struct {
	Record    *report.Record
	PublicKey string // the path of the key that verifies the record; the private key is gone
	Input     string // the path of a copy of the sample, to experiment on
}

// Run writes the record at out, over that of an earlier demo but over nothing else. Beside it, it
// leaves the public key and, unless one is there already, a copy of the input.
func Run(ctx context.Context, out string) (*Result, error) {
	out = filepath.Clean(out)
	if base := filepath.Base(out); base == "." || base == ".." {
		return nil, problem.New("the demo needs a folder of its own").At(out, 0).Hint("name a new folder with -o")
	}
	earlier, isRecord := readRecord(out)
	if isRecord && !earlier.Illustrative {
		return nil, problem.New("a real record is already there").At(out, 0).Hint("name a new folder with -o")
	}
	if _, err := os.Stat(out + keySuffix); isRecord && err != nil {
		return nil, problem.New("a record is already there, and no demo left it").At(out, 0).Hint("name a new folder with -o")
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	built, err := build(ctx, out, key, isRecord)
	if err != nil {
		return nil, err
	}
	result := &Result{built.Record, out + keySuffix, out + ".demo-input"}
	if err := errors.Join(writeKey(result.PublicKey, key.Public()), writeInput(result.Input)); err != nil {
		return nil, problem.New("%w", err).Hint("name a new folder with -o, in a place that you can write to")
	}
	verified, err := site.Open(ctx, out, verify.Policy{Keys: []crypto.PublicKey{key.Public()}})
	if err != nil {
		return nil, err
	}
	return result, verified.Close()
}

func readRecord(dir string) (record struct{ Illustrative bool }, found bool) {
	content, err := os.ReadFile(filepath.Join(dir, "record.json"))
	return record, err == nil && json.Unmarshal(content, &record) == nil
}

func build(ctx context.Context, out string, key crypto.PrivateKey, force bool) (*site.Built, error) {
	signer, err := dsse.NewSigner(key)
	if err != nil {
		return nil, err
	}
	// Not the copy beside the record, which the user may have spoiled on purpose.
	input, err := os.MkdirTemp("", "dossier-demo-")
	if err != nil {
		return nil, problem.New("%w", err).Hint("set TMPDIR to a folder that you can write to")
	}
	defer func() { _ = os.RemoveAll(input) }()
	if err := copySample(input); err != nil {
		return nil, err
	}
	return site.Build(ctx, input, out, site.BuildOptions{Signer: signer, Force: force, DropSignatures: true})
}

func writeKey(path string, key crypto.PublicKey) error {
	pem, err := cryptoutils.MarshalPublicKeyToPEM(key)
	if err != nil {
		return err
	}
	return atomicfs.WriteFile(path, pem, 0o644)
}

func writeInput(path string) error {
	dir, err := atomicfs.NewDir(path, 0o777)
	if err != nil {
		return err
	}
	defer dir.Discard()
	if err = copySample(dir.Path()); err == nil {
		err = dir.Commit(nil)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
