package campaign

import (
	"crypto"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
)

// PublicKey is a signer: a key in PEM form or, with an Issuer, whoever is certified as the one described.
type PublicKey struct {
	Line       int
	PEM        string `key:"key,alone" help:"The public key, in PEM form."`
	Issuer     string `key:"issuer" help:"In place of a key: the OpenID Connect provider that vouches for the signer."`
	Identity   string `key:"identity" help:"The signer's email address or workflow URI."`
	Regexp     string `key:"identity_regexp" help:"A regular expression for that whole identity."`
	Repository string `key:"repository" help:"The repository whose job signs, as OWNER/NAME."`

	Key crypto.PublicKey // nil for a keyless signer
	ID  string           // the key's ID, or the description of a keyless signer
}

// CertifiedAs returns whom a keyless signer stands for.
func CertifiedAs(k *PublicKey) certificate.Identity {
	return certificate.Identity{Exact: k.Identity, Regexp: k.Regexp, Issuer: k.Issuer, Repository: k.Repository}
}

func (k *PublicKey) complete() *problem.Error {
	if CertifiedAs(k) == (certificate.Identity{}) {
		key, err := dsse.ParsePublicKey([]byte(k.PEM))
		if err != nil {
			return problem.New("this is not a public key").Hint("write `|` after the colon and paste the whole .pub file beneath it, indented")
		}
		k.Key, k.ID = key, dsse.KeyID(key)
		return nil
	}
	if k.PEM != "" {
		return problem.New("it has both a key and an identity").Hint("list them as two signers")
	}
	k.ID = strings.Join(strings.Fields(k.Identity+" "+k.Regexp+" "+k.Repository+" according to "+k.Issuer), " ")
	return CertifiedAs(k).Check()
}

// signerRules keep the trusted root inside the campaign. In a file of its own, whoever builds the record
// could put in another and so be any keyless signer, under the same campaign digest.
func (c *checker) signerRules() {
	const paste = "write `trusted_root: |`, and paste beneath it, indented, what `gh attestation trusted-root` prints"
	trusted := c.campaign.TrustedRoot
	if trusted.Text != "" && !strings.HasPrefix(strings.TrimSpace(trusted.Text), "{") {
		c.fail(c.ErrorAt(trusted.Line, "trusted_root is not the text of a trusted root, which the campaign's digest must cover").Hint(paste))
	}
	signers := slices.Clone(c.campaign.Review.Reviewers)
	for _, gate := range c.campaign.Gates {
		signers = append(signers, gate.Signers...)
		for _, file := range gate.Files {
			signers = append(signers, Entry[*PublicKey]{Name: file.Name, Value: file.Value.Key})
		}
	}
	for _, signer := range signers {
		if signer.Value != nil && signer.Value.Key == nil && trusted.Text == "" {
			c.fail(c.ErrorAt(signer.Value.Line, "no certificate authority is trusted to certify %s", signer.Name).Hint(paste))
		}
	}
}
