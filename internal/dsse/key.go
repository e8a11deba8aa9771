package dsse

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/textenc"
)

const (
	keyIDPrefix = "sha256:"
	minRSABits  = 2048
)

// encoding/pem needs exact lines, which a key pasted into YAML or a CI variable has often lost.
var publicKeyBlock = lazy.Regexp(`-----BEGIN ((?:RSA )?PUBLIC KEY)-----([^-]*)-----END (?:RSA )?PUBLIC KEY-----`)

// ParsePublicKey reads one ECDSA, Ed25519 or RSA public key in PEM form, however it is indented or
// its lines are broken. The text of its errors is fixed and never quotes the input.
func ParsePublicKey(pem []byte) (crypto.PublicKey, error) {
	pem = bytes.ReplaceAll(textenc.Decode(pem), []byte(`\n`), []byte("\n"))
	blocks := publicKeyBlock().FindAllSubmatch(pem, 2)
	switch {
	case bytes.Contains(pem, []byte("PRIVATE KEY-----")):
		return nil, errors.New("this is a private key, not a public key")
	case len(blocks) == 0:
		return nil, errors.New("not a public key in PEM form (-----BEGIN PUBLIC KEY-----)")
	case len(blocks) > 1:
		return nil, errors.New("more than one public key")
	}
	var key crypto.PublicKey
	der, err := base64.StdEncoding.DecodeString(string(bytes.Join(bytes.Fields(blocks[0][2]), nil)))
	if err == nil && string(blocks[0][1]) == "RSA PUBLIC KEY" {
		key, err = x509.ParsePKCS1PublicKey(der)
	} else if err == nil {
		key, err = x509.ParsePKIXPublicKey(der)
	}
	if err != nil {
		return nil, errors.New("the public key is damaged, or is not ECDSA, Ed25519 or RSA")
	}
	if err := checkStrength(key); err != nil {
		return nil, err
	}
	return key, nil
}

func checkStrength(key crypto.PublicKey) error {
	switch key := key.(type) {
	case ed25519.PublicKey:
	case *ecdsa.PublicKey:
		if key.Params().BitSize < 256 {
			return fmt.Errorf("the curve %s is too weak", key.Params().Name)
		}
	case *rsa.PublicKey:
		if key.N.BitLen() < minRSABits {
			return fmt.Errorf("an RSA key of %d bits is too weak; %d is the least", key.N.BitLen(), minRSABits)
		}
	default:
		return errors.New("the key is not ECDSA, Ed25519 or RSA")
	}
	return nil
}

// KeyID names a key as "sha256:" and the hex digest of its DER form, so one key has one ID however
// it was spelt. It returns "" for a value that is no public key.
func KeyID(key crypto.PublicKey) string {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return ""
	}
	sum := sha256.Sum256(der)
	return keyIDPrefix + hex.EncodeToString(sum[:])
}

// verifiers returns the schemes that key may have signed with. The first is the one that dossier
// uses; key services and other tools choose the others.
func verifiers(key crypto.PublicKey) []signature.Verifier {
	if checkStrength(key) != nil {
		return nil
	}
	schemes := []signature.LoadOption{options.WithHash(crypto.SHA256)}
	switch key := key.(type) {
	case *rsa.PublicKey:
		schemes = append(schemes, options.WithRSAPSS(&rsa.PSSOptions{Hash: crypto.SHA256}))
	case *ecdsa.PublicKey:
		switch key.Params().BitSize {
		case 384:
			schemes = append(schemes, options.WithHash(crypto.SHA384))
		case 521:
			schemes = append(schemes, options.WithHash(crypto.SHA512))
		}
	}
	var list []signature.Verifier
	for _, scheme := range schemes {
		if verifier, err := signature.LoadVerifierWithOpts(key, scheme); err == nil {
			list = append(list, verifier)
		}
	}
	return list
}
