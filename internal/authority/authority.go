// Package authority checks, offline, what certificate and timestamp authorities have said of a signature.
package authority

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/evidence/dsse"
	"github.com/dossier/dossier/internal/textenc"
)

// Root holds the certificate authorities, logs and timestamp authorities that a verifier trusts.
type Root struct{ material root.TrustedMaterial }

// ParseRoot reads a Sigstore trusted root (JSON), or the certificate chain (PEM) of one timestamp
// authority.
func ParseRoot(data []byte) (*Root, error) {
	data = textenc.Decode(data)
	if bytes.Contains(data, []byte("-----BEGIN CERTIFICATE-----")) {
		return parseChain(data)
	}
	material, err := root.NewTrustedRootFromJSON(data)
	if err != nil {
		return nil, fmt.Errorf("neither a Sigstore trusted root nor a certificate chain in PEM form: %w", err)
	}
	return &Root{material}, nil
}

func parseChain(data []byte) (*Root, error) {
	chain, err := cryptoutils.UnmarshalCertificatesFromPEM(bytes.TrimSpace(data))
	if err != nil {
		return nil, fmt.Errorf("the certificate chain is damaged: %w", err)
	}
	stamper := &root.SigstoreTimestampingAuthority{}
	for _, link := range chain {
		switch {
		case !link.IsCA && stamper.Leaf == nil:
			stamper.Leaf = link
		case link.CheckSignatureFrom(link) != nil:
			stamper.Intermediates = append(stamper.Intermediates, link)
		case stamper.Root != nil:
			return nil, errors.New("the certificate chain has more than one root")
		default:
			stamper.Root = link
		}
	}
	if stamper.Root == nil {
		return nil, errors.New("the certificate chain has no root certificate")
	}
	return &Root{&timestampsOnly{authority: stamper}}, nil
}

type timestampsOnly struct {
	root.BaseTrustedMaterial
	authority root.TimestampingAuthority
}

func (t *timestampsOnly) TimestampingAuthorities() []root.TimestampingAuthority {
	return []root.TimestampingAuthority{t.authority}
}

// Certifies reports whether r has a certificate authority, without which no identity can be verified.
func (r *Root) Certifies() bool { return len(r.material.FulcioCertificateAuthorities()) > 0 }

// Holder is the one to whom a certificate was issued.
type Holder struct {
	Identity string // an email address or a workflow's URI
	Issuer   string // the OpenID Connect provider that vouched for it
	KeyID    string
}

// Claimed returns whom a bundle's certificate names, if its key made the signature. Anyone can make
// such a certificate: only [Root.Verify] shows that an authority did.
func Claimed(b *dsse.Bundle) (Holder, error) {
	leaf, err := x509.ParseCertificate(b.Certificate)
	if err != nil {
		return Holder{}, errors.New("the certificate is damaged")
	}
	summary, err := certificate.SummarizeCertificate(leaf)
	if err != nil {
		return Holder{}, errors.New("the certificate names nobody")
	}
	if b.Verify(leaf.PublicKey) != nil {
		return Holder{}, errors.New("the signature is not by the certificate's key")
	}
	return Holder{summary.SubjectAlternativeName, summary.Issuer, dsse.KeyID(leaf.PublicKey)}, nil
}

// Verify checks that holder signed the bundle while certified by one of r's authorities, and returns
// the earliest time at which a witness saw the signature. If r lists transparency logs or
// certificate logs, the signature or certificate must be in one.
func (r *Root) Verify(encoded []byte, holder Holder) (time.Time, error) {
	var signed bundle.Bundle
	if err := signed.UnmarshalJSON(encoded); err != nil {
		return time.Time{}, err
	}
	options := []verify.VerifierOption{verify.WithObserverTimestamps(1)}
	if len(r.material.RekorLogs()) > 0 {
		options = append(options, verify.WithTransparencyLog(1))
	}
	if len(r.material.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}
	verifier, err := verify.NewVerifier(r.material, options...)
	if err != nil {
		return time.Time{}, err
	}
	identity, err := verify.NewShortCertificateIdentity(holder.Issuer, "", holder.Identity, "")
	if err != nil {
		return time.Time{}, err
	}
	// The caller compares the whole statement with the record, which is more than a subject's digest.
	result, err := verifier.Verify(&signed, verify.NewPolicy(verify.WithoutArtifactUnsafe(), verify.WithCertificateIdentity(identity)))
	if err != nil {
		return time.Time{}, err
	}
	var earliest time.Time
	for _, witness := range result.VerifiedTimestamps {
		earliest = earlier(earliest, witness.Timestamp)
	}
	return earliest, nil
}

// Timestamp returns the earliest time at which one of r's authorities stamped the bundle's
// signature, or the zero time if none did. r may be nil.
func (r *Root) Timestamp(b *dsse.Bundle) (earliest time.Time) {
	if r == nil {
		return earliest
	}
	for _, authority := range r.material.TimestampingAuthorities() {
		for _, response := range b.Timestamps {
			if stamp, err := authority.Verify(response, b.Signatures[0]); err == nil {
				earliest = earlier(earliest, stamp.Time)
			}
		}
	}
	return earliest
}

func earlier(known, other time.Time) time.Time {
	if known.IsZero() || other.Before(known) {
		return other.UTC()
	}
	return known
}
