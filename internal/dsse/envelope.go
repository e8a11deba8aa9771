package dsse

import (
	"bytes"
	"crypto"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dossier/dossier/internal/textenc"
)

// Envelope is a payload with its signatures. Nothing in it has been checked.
// The text of every error about an envelope is fixed, so a record may quote it.
type Envelope struct {
	PayloadType string
	Payload     []byte
	Signatures  [][]byte
	// Hint is the [KeyID] of the key that a bundle says it was signed with, or "". It is not signed.
	Hint string
	// Certificate is the signer's, in DER form, if a bundle has one in place of a hint.
	Certificate []byte
}

var errSignature = errors.New("the signature is not by this key")

type looseEnvelope struct {
	PayloadType string  `json:"payloadType"`
	Payload     *string `json:"payload"`
	Signatures  []struct {
		Sig string `json:"sig"`
	} `json:"signatures"`
}

type looseCertificate struct {
	DER string `json:"rawBytes"`
}

// Open reads a Sigstore bundle or a bare DSSE envelope, as any tool may have written it.
func Open(data []byte) (*Envelope, error) {
	var document struct {
		looseEnvelope
		Wrapped  *looseEnvelope `json:"dsseEnvelope"`
		Material struct {
			PublicKey   keyHint                                   `json:"publicKey"`
			Certificate looseCertificate                          `json:"certificate"`
			Chain       struct{ Certificates []looseCertificate } `json:"x509CertificateChain"`
		} `json:"verificationMaterial"`
	}
	if json.Unmarshal(textenc.Decode(data), &document) != nil {
		return nil, errors.New("not a well-formed Sigstore bundle or DSSE envelope")
	}
	loose := &document.looseEnvelope
	if document.Wrapped != nil {
		if loose.Payload != nil {
			return nil, errors.New("both a Sigstore bundle and a DSSE envelope")
		}
		loose = document.Wrapped
	}
	if loose.Payload == nil || loose.PayloadType == "" {
		return nil, errors.New("no DSSE envelope with a payload and its type")
	}
	payload, ok := decodeBase64(*loose.Payload)
	if !ok {
		return nil, errors.New("the payload is not base64")
	}
	envelope := &Envelope{PayloadType: loose.PayloadType, Payload: payload, Hint: document.Material.PublicKey.keyID()}
	leaf := append(document.Material.Chain.Certificates, document.Material.Certificate)[0]
	if der, ok := decodeBase64(leaf.DER); ok && len(der) > 0 {
		envelope.Certificate = der
	}
	for _, signature := range loose.Signatures {
		sig, ok := decodeBase64(signature.Sig)
		if !ok {
			return nil, errors.New("a signature is not base64")
		}
		envelope.Signatures = append(envelope.Signatures, sig)
	}
	return envelope, nil
}

// decodeBase64 reads either alphabet, as DSSE requires, with or without padding.
func decodeBase64(text string) ([]byte, bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	data, err := encoding.DecodeString(strings.TrimRight(text, "=\r\n"))
	return data, err == nil
}

// Verify returns nil only if key made one of the signatures.
func (e *Envelope) Verify(key crypto.PublicKey) error {
	message := preAuthEncoding(e.PayloadType, e.Payload)
	for _, verifier := range verifiers(key) {
		for _, sig := range e.Signatures {
			if verifier.VerifySignature(bytes.NewReader(sig), bytes.NewReader(message)) == nil {
				return nil
			}
		}
	}
	return errSignature
}

// preAuthEncoding is what DSSE signs: it binds the payload to its type.
func preAuthEncoding(payloadType string, payload []byte) []byte {
	return append(fmt.Appendf(nil, "DSSEv1 %d %s %d ", len(payloadType), payloadType, len(payload)), payload...)
}
