// Package signtest has signing keys for tests.
package signtest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"testing"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/internal/dsse"
)

// Key is a P-256 key pair for tests.
type Key struct {
	dsse.Signer
	Private *ecdsa.PrivateKey
	Public  crypto.PublicKey
	PEM     string // of the public key
}

// NewKey derives a key from a name. Anyone can do the same, so it protects nothing.
func NewKey(t testing.TB, name string) Key {
	t.Helper()
	secret := sha256.Sum256([]byte("dossier test key: " + name))
	private, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), secret[:])
	if err != nil {
		t.Fatal(err)
	}
	signer, err := dsse.NewSigner(private)
	if err != nil {
		t.Fatal(err)
	}
	pem, err := cryptoutils.MarshalPublicKeyToPEM(private.Public())
	if err != nil {
		t.Fatal(err)
	}
	return Key{signer, private, private.Public(), string(pem)}
}
