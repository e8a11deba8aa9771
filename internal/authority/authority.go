// Package authority checks, offline, what certificate and timestamp authorities have said of a signature.
package authority

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/textenc"
)

// trusted is one or more trusted roots. Any of them may certify a signer, under its own rules for logs.
type trusted []root.TrustedMaterial

const maxRootBytes = 1 << 20

// LoadRoot reads the file at path with [ParseRoot].
func LoadRoot(path string) (certificate.Root, error) {
	data, err := smallfile.Read(path, maxRootBytes)
	if err != nil {
		return nil, problem.New("cannot read %s: %w", path, errors.Unwrap(err)).Hint("check the path")
	}
	if len(data) > maxRootBytes {
		return nil, problem.New("%s is larger than 1 MiB", path).Hint("check that it is the right file")
	}
	parsed, err := ParseRoot(data)
	if err != nil {
		return nil, problem.New("%w", err).At(path, 0).Hint("pass the service's trusted_root.json, or the timestamp authority's whole chain")
	}
	return parsed, nil
}

// ParseRoot reads the certificate chain (PEM) of one timestamp authority, or Sigstore trusted roots
// (JSON): one, or several in a row as `gh attestation trusted-root` prints them.
func ParseRoot(data []byte) (certificate.Root, error) {
	data = textenc.Decode(data)
	if bytes.Contains(data, []byte("-----BEGIN CERTIFICATE-----")) {
		return parseChain(data)
	}
	var roots trusted
	for decoder := json.NewDecoder(bytes.NewReader(data)); len(roots) == 0 || decoder.More(); {
		var document json.RawMessage
		var material *root.TrustedRoot
		err := decoder.Decode(&document)
		if err == nil {
			material, err = root.NewTrustedRootFromJSON(document)
		}
		if err != nil {
			return nil, fmt.Errorf("neither a Sigstore trusted root nor a certificate chain in PEM form: %w", err)
		}
		roots = append(roots, material)
	}
	return roots, nil
}

func parseChain(data []byte) (certificate.Root, error) {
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
	return trusted{&timestampsOnly{authority: stamper}}, nil
}

type timestampsOnly struct {
	root.BaseTrustedMaterial
	authority root.TimestampingAuthority
}

func (t *timestampsOnly) TimestampingAuthorities() []root.TimestampingAuthority {
	return []root.TimestampingAuthority{t.authority}
}

func (t trusted) Certifies() bool {
	return slices.ContainsFunc(t, func(material root.TrustedMaterial) bool { return len(material.FulcioCertificateAuthorities()) > 0 })
}

func (t trusted) Verify(encoded []byte, holder certificate.Holder) (time.Time, error) {
	var signed bundle.Bundle
	if err := signed.UnmarshalJSON(encoded); err != nil {
		return time.Time{}, err
	}
	content, err := signed.VerificationContent()
	if err != nil {
		return time.Time{}, err
	}
	// The caller read the bundle with another parser, and must have seen the certificate that is checked here.
	if leaf := content.Certificate(); leaf == nil || certificate.HolderOf(leaf) != holder {
		return time.Time{}, errors.New("the certificate is of another identity or key")
	}
	var refusals []string
	for _, material := range t {
		witnessed, err := verifyUnder(material, &signed)
		if err == nil {
			return witnessed, nil
		}
		refusals = append(refusals, err.Error())
	}
	return time.Time{}, errors.New(strings.Join(refusals, "; "))
}

// verifyUnder requires that the signature or the certificate is in a log, if material lists logs of that kind.
func verifyUnder(material root.TrustedMaterial, signed *bundle.Bundle) (earliest time.Time, err error) {
	options := []verify.VerifierOption{verify.WithObserverTimestamps(1)}
	if len(material.RekorLogs()) > 0 {
		options = append(options, verify.WithTransparencyLog(1))
	}
	if len(material.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}
	verifier, err := verify.NewVerifier(material, options...)
	if err != nil {
		return earliest, err
	}
	// The holder has been compared already, and the caller compares the whole statement.
	result, err := verifier.Verify(signed, verify.NewPolicy(verify.WithoutArtifactUnsafe(), verify.WithoutIdentitiesUnsafe()))
	if err != nil {
		return earliest, err
	}
	for _, witness := range result.VerifiedTimestamps {
		earliest = earlier(earliest, witness.Timestamp)
	}
	return earliest, nil
}

func (t trusted) Timestamp(b *dsse.Bundle) (earliest time.Time) {
	for _, material := range t {
		for _, authority := range material.TimestampingAuthorities() {
			for _, response := range b.Timestamps {
				if stamp, err := authority.Verify(response, b.Signatures[0]); err == nil {
					earliest = earlier(earliest, stamp.Time)
				}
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
