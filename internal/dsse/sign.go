package dsse

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"fmt"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
)

// Signer signs statements.
type Signer interface {
	// Sign returns a Sigstore bundle that holds the statement.
	Sign(ctx context.Context, statement *Statement) (bundle []byte, err error)
	// ID is the [KeyID] of the signing key.
	ID() string
}

// NewSigner returns a signer for an ECDSA, Ed25519 or RSA private key.
func NewSigner(key crypto.PrivateKey) (Signer, error) {
	signer, err := signature.LoadSigner(key, crypto.SHA256)
	if err != nil {
		return nil, errors.New("the key is not ECDSA, Ed25519 or RSA")
	}
	return WrapSigner(context.Background(), signer)
}

// WrapSigner returns a signer for a key that is held elsewhere, such as in a key service.
func WrapSigner(ctx context.Context, signer signature.Signer) (Signer, error) {
	public, err := signer.PublicKey(options.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("getting the public key: %w", err)
	}
	if err := checkStrength(public); err != nil {
		return nil, err
	}
	return &keySigner{signer, public}, nil
}

type keySigner struct {
	signer signature.Signer
	public crypto.PublicKey
}

// Public returns the key that verifies the signatures.
func (s *keySigner) Public() crypto.PublicKey { return s.public }

func (s *keySigner) ID() string { return KeyID(s.public) }

func (s *keySigner) Sign(ctx context.Context, statement *Statement) ([]byte, error) {
	payload, err := statement.Payload()
	if err != nil {
		return nil, err
	}
	sig, err := s.signer.SignMessage(bytes.NewReader(preAuthEncoding(PayloadType, payload)), options.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("signing: %w", err)
	}
	bundle := Bundle{Envelope: Envelope{PayloadType: PayloadType, Payload: payload, Signatures: [][]byte{sig}, Hint: s.ID()}}
	// A key service may have rotated the key, or use a scheme that no verifier here knows.
	if bundle.Verify(s.public) != nil {
		return nil, errors.New("the new signature does not verify under the signer's own public key")
	}
	return bundle.Encode()
}
