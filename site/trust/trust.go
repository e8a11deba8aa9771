// Package trust reads what a verifier trusts besides single keys, for a site.Policy: trust files,
// and the authorities behind keyless signatures and timestamps. docs/verify.md describes them.
package trust

import (
	"time"

	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/site/internal/quorum"
)

// File says whose signatures count, and how many are needed.
type File quorum.File

// Load reads a trust file. The paths in it are relative to its folder.
func Load(path string) (*File, error) {
	file, err := quorum.Load(path)
	return (*File)(file), err
}

// ForIdentity returns a File whose one signer has no key: it is identity, as the OpenID Connect
// provider issuer vouches for it and an authority of root certifies it.
func ForIdentity(root *Root, identity, issuer string) (*File, error) {
	file, err := quorum.ForIdentity((*authority.Root)(root), identity, issuer)
	return (*File)(file), err
}

// Bounds returns the times at which a signer's validity begins or ends. A program that keeps a
// verification for long should repeat it at each.
func (f *File) Bounds() []time.Time { return (*quorum.File)(f).Bounds() }

// Root holds the certificate authorities, logs and timestamp authorities that a verifier trusts.
type Root authority.Root

// LoadRoot reads a Sigstore trusted root (JSON), or one timestamp authority's certificate chain (PEM).
func LoadRoot(path string) (*Root, error) {
	root, err := quorum.LoadRoot(path)
	return (*Root)(root), err
}
