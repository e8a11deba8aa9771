package keys

import (
	"crypto"
	"crypto/elliptic"
	"errors"
	"io/fs"
	"os"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
)

// Generate writes a new P-256 key pair to name.key and name.pub, never over a file, and returns the
// public key. With a password that is not nil, the private key is encrypted as cosign does it.
func Generate(name string, password []byte) (crypto.PublicKey, error) {
	private, public, err := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(), cryptoutils.StaticPasswordFunc(password))
	if err != nil {
		return nil, err
	}
	if err := create(name+".key", private, 0o600); err != nil {
		return nil, err
	}
	if err := create(name+".pub", public, 0o644); err != nil {
		return nil, errors.Join(err, os.Remove(name+".key"))
	}
	return dsse.ParsePublicKey(public)
}

func create(path string, content []byte, mode fs.FileMode) error {
	err := atomicfs.WriteNew(path, content, mode)
	if errors.Is(err, fs.ErrExist) {
		return problem.New("already exists, and a key is never replaced").At(path, 0).Hint("choose another name with -o")
	}
	if err != nil {
		return problem.New("%w", err).Hint("choose a folder that exists and that you can write to")
	}
	return nil
}
