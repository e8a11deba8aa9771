package certificate

import (
	"errors"
	"time"

	"github.com/dossier/dossier/internal/dsse"
)

// Root holds the certificate authorities, logs and timestamp authorities that someone trusts. It makes
// no network call. Package authority implements it.
type Root interface {
	// Certifies reports whether there is a certificate authority, without which no identity can be verified.
	Certifies() bool
	// Verify checks that holder signed the bundle while certified, and returns the earliest time at which
	// a witness saw the signature. Its errors are a library's, so no record may quote them.
	Verify(bundle []byte, holder Holder) (time.Time, error)
	// Timestamp returns the earliest time at which an authority stamped the signature, or the zero time.
	Timestamp(bundle *dsse.Bundle) time.Time
}

// ParseRoot reads Sigstore trusted roots (JSON), or one timestamp authority's certificate chain (PEM).
// A program that cannot check certificates has none, and then whatever needs one is an error.
type ParseRoot func(data []byte) (Root, error)

// ErrUnsupported is the cause when something needs a [Root] in a program that has no [ParseRoot].
var ErrUnsupported = errors.New("certificates and timestamps cannot be checked here")
