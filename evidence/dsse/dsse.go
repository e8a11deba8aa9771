// Package dsse names the keys and signers of a record's signatures.
package dsse

import (
	"crypto"

	"github.com/dossier/dossier/internal/dsse"
)

// Signer signs statements, and returns each in a Sigstore bundle. Package keys loads one.
type Signer = dsse.Signer

// Statement is the in-toto statement that a [Signer] signs.
type Statement = dsse.Statement

// KeyID names a key as "sha256:" and the hex digest of its DER form. It returns "" for a value that
// is no public key.
func KeyID(key crypto.PublicKey) string { return dsse.KeyID(key) }
