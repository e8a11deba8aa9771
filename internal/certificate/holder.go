// Package certificate reads whom a Sigstore signing certificate names. Whether an authority issued it
// is asked through [Root], so that what only checks keys links no Sigstore client.
package certificate

import (
	"crypto/x509"
	"encoding/asn1"
	"errors"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/internal/dsse"
)

// Holder is the one to whom a certificate was issued.
type Holder struct {
	Identity   string // an email address or a workflow's URI
	Issuer     string // the OpenID Connect provider that vouched for it
	Repository string // the URL of the repository whose job asked for it, or ""
	KeyID      string
}

// Claimed returns whom an envelope's certificate names, if its key made the signature. Anyone can make
// such a certificate: only [Root.Verify] shows that an authority did. The text of its errors is fixed.
func Claimed(envelope *dsse.Envelope) (Holder, error) {
	leaf, err := x509.ParseCertificate(envelope.Certificate)
	if err != nil {
		return Holder{}, errors.New("the certificate is damaged")
	}
	holder := HolderOf(leaf)
	if holder.Identity == "" {
		return Holder{}, errors.New("the certificate names nobody")
	}
	if envelope.Verify(leaf.PublicKey) != nil {
		return Holder{}, errors.New("the signature is not by the certificate's key")
	}
	return holder, nil
}

// Fulcio's extensions. The first two hold bare text, and the later ones that replace them hold DER.
const (
	oldIssuerOID     = "1.3.6.1.4.1.57264.1.1"
	oldRepositoryOID = "1.3.6.1.4.1.57264.1.5"
	issuerOID        = "1.3.6.1.4.1.57264.1.8"
	repositoryOID    = "1.3.6.1.4.1.57264.1.12"
)

// HolderOf returns whom a certificate names.
func HolderOf(leaf *x509.Certificate) Holder {
	holder := Holder{KeyID: dsse.KeyID(leaf.PublicKey)}
	switch {
	case len(leaf.URIs) > 0:
		holder.Identity = leaf.URIs[0].String()
	case len(leaf.EmailAddresses) > 0:
		holder.Identity = leaf.EmailAddresses[0]
	default:
		holder.Identity, _ = cryptoutils.UnmarshalOtherNameSAN(leaf.Extensions)
	}
	values := map[string][]byte{}
	for _, extension := range leaf.Extensions {
		values[extension.Id.String()] = extension.Value
	}
	holder.Issuer = string(values[oldIssuerOID])
	if name := values[oldRepositoryOID]; len(name) > 0 {
		holder.Repository = "https://github.com/" + string(name)
	}
	// An extension that is absent leaves the value as it is.
	_, _ = asn1.Unmarshal(values[issuerOID], &holder.Issuer)
	_, _ = asn1.Unmarshal(values[repositoryOID], &holder.Repository)
	return holder
}
