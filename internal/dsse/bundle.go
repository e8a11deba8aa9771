package dsse

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dossier/dossier/internal/strictjson"
)

const mediaType = "application/vnd.dev.sigstore.bundle.v0.3+json"

// The specification has clients accept these too. Before 0.3, a bundle held a certificate's whole chain.
var olderMediaTypes = []string{
	"application/vnd.dev.sigstore.bundle+json;version=0.3",
	"application/vnd.dev.sigstore.bundle+json;version=0.2",
	"application/vnd.dev.sigstore.bundle+json;version=0.1",
}

const maxHintBytes = 256

// Bundle is a Sigstore bundle with one signature, by a key or by the holder of a certificate.
type Bundle struct {
	Envelope
	Timestamps [][]byte // RFC 3161 responses over the signature

	logEntries []json.RawMessage
}

type wireBundle struct {
	MediaType string `json:"mediaType"`
	Material  struct {
		PublicKey   *keyHint          `json:"publicKey,omitempty"`
		Certificate *wireCertificate  `json:"certificate,omitempty"`
		Chain       *wireChain        `json:"x509CertificateChain,omitempty"`
		LogEntries  []json.RawMessage `json:"tlogEntries,omitzero"`
		Time        *wireTimestamps   `json:"timestampVerificationData,omitempty"`
	} `json:"verificationMaterial"`
	Envelope struct {
		Payload     []byte          `json:"payload"`
		PayloadType string          `json:"payloadType"`
		Signatures  []wireSignature `json:"signatures"`
	} `json:"dsseEnvelope"`
}

type wireCertificate struct {
	DER []byte `json:"rawBytes"`
}

type wireChain struct {
	Certificates []wireCertificate `json:"certificates"` // the signer's first
}

type wireTimestamps struct {
	List []wireTimestamp `json:"rfc3161Timestamps,omitzero"`
}

type wireTimestamp struct {
	Response []byte `json:"signedTimestamp"`
}

type wireSignature struct {
	Sig   []byte  `json:"sig"`
	KeyID *string `json:"keyid,omitempty"`
}

// keyHint names a key as cosign does: the base64 of the SHA-256 of its DER form.
type keyHint struct {
	Hint string `json:"hint"`
}

func (h keyHint) keyID() string {
	sum, err := base64.StdEncoding.DecodeString(h.Hint)
	if err != nil || len(sum) != sha256.Size || base64.StdEncoding.EncodeToString(sum) != h.Hint {
		return ""
	}
	return keyIDPrefix + hex.EncodeToString(sum)
}

// ParseBundle reads a bundle strictly. Unlike [Open], it refuses what two readers could take
// differently and what could carry unsigned text: unknown, repeated or misspelt fields, a second
// signature, and any base64 but the standard padded kind.
func ParseBundle(data []byte) (*Bundle, error) {
	var wire wireBundle
	if err := strictjson.Unmarshal(data, &wire); err != nil {
		return nil, fmt.Errorf("not a Sigstore bundle: %w", err)
	}
	material, signatures := wire.Material, wire.Envelope.Signatures
	if material.Chain != nil {
		if material.Certificate != nil || len(material.Chain.Certificates) == 0 {
			return nil, errors.New("the bundle does not name exactly one key or certificate")
		}
		material.Certificate = &material.Chain.Certificates[0]
	}
	// cosign leaves keyid empty. sigstore-js follows the specification: it repeats the hint, whose form is free.
	var keyID string
	if len(signatures) == 1 && signatures[0].KeyID != nil {
		keyID = *signatures[0].KeyID
	}
	switch {
	case wire.MediaType != mediaType && !slices.Contains(olderMediaTypes, wire.MediaType):
		return nil, fmt.Errorf("the media type is not %s", mediaType)
	case len(signatures) != 1 || len(signatures[0].Sig) == 0:
		return nil, errors.New("the bundle does not hold exactly one signature")
	case keyID != "" && (material.PublicKey == nil || keyID != material.PublicKey.Hint || len(keyID) > maxHintBytes):
		return nil, errors.New("the signature's keyid is neither empty nor the key's hint")
	case (material.PublicKey == nil) == (material.Certificate == nil):
		return nil, errors.New("the bundle does not name exactly one key or certificate")
	case material.PublicKey != nil && keyID == "" && material.PublicKey.keyID() == "":
		return nil, errors.New("the key hint is not the base64 of a SHA-256 digest")
	case material.Certificate != nil && len(material.Certificate.DER) == 0:
		return nil, errors.New("the certificate is empty")
	}
	b := &Bundle{
		Envelope:   Envelope{PayloadType: wire.Envelope.PayloadType, Payload: wire.Envelope.Payload, Signatures: [][]byte{signatures[0].Sig}},
		logEntries: material.LogEntries,
	}
	if material.PublicKey != nil {
		b.Hint = material.PublicKey.keyID()
	} else {
		b.Certificate = material.Certificate.DER
	}
	if material.Time != nil {
		for _, stamp := range material.Time.List {
			b.Timestamps = append(b.Timestamps, stamp.Response)
		}
	}
	return b, nil
}

// Encode returns the bundle as JSON. It holds no white space, not even a last line feed, so that
// no byte of it can change without changing what it means.
func (b *Bundle) Encode() ([]byte, error) {
	wire := wireBundle{MediaType: mediaType}
	wire.Material.LogEntries = b.logEntries
	if b.Certificate != nil {
		wire.Material.Certificate = &wireCertificate{b.Certificate}
	} else {
		sum, err := hex.DecodeString(b.Hint[min(len(keyIDPrefix), len(b.Hint)):])
		if err != nil || len(sum) != sha256.Size {
			return nil, fmt.Errorf("%q is not a key ID", b.Hint)
		}
		wire.Material.PublicKey = &keyHint{base64.StdEncoding.EncodeToString(sum)}
	}
	if len(b.Timestamps) > 0 {
		wire.Material.Time = &wireTimestamps{}
		for _, response := range b.Timestamps {
			wire.Material.Time.List = append(wire.Material.Time.List, wireTimestamp{response})
		}
	}
	wire.Envelope.Payload, wire.Envelope.PayloadType = b.Payload, b.PayloadType
	for _, sig := range b.Signatures {
		wire.Envelope.Signatures = append(wire.Envelope.Signatures, wireSignature{Sig: sig})
	}
	return json.Marshal(&wire)
}
