package rules

import (
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
)

// Keyring is the keys that a campaign accepts for something, by name.
type Keyring = campaign.Map[*campaign.PublicKey]

// SignerOf returns the name and ID of the first of keys who signed a bundle or an envelope, or "".
func (r *Rules) SignerOf(bundle []byte, keys Keyring) (name, id string) {
	envelope, err := dsse.Open(bundle)
	if err != nil {
		return "", ""
	}
	holder, _ := certificate.Claimed(envelope) // one who is not named matches nobody
	for _, entry := range keys {
		key := entry.Value
		if key.Key != nil && envelope.Verify(key.Key) == nil || campaign.CertifiedAs(key).Matches(holder) && r.certified(bundle, holder) {
			return entry.Name, key.ID
		}
	}
	return "", ""
}

// certified goes by the time that a witness gave the signature, so no clock takes part.
func (r *Rules) certified(bundle []byte, holder certificate.Holder) bool {
	if r.root == nil {
		return false
	}
	_, err := r.root.Verify(textenc.Decode(bundle), holder)
	return err == nil
}

// trust reads the campaign's trusted root, if it has one and the program can.
func (r *Rules) trust(parse certificate.ParseRoot) error {
	trusted := r.Campaign.TrustedRoot
	if trusted.Text == "" || parse == nil {
		return nil
	}
	var err error
	if r.root, err = parse([]byte(trusted.Text)); err != nil || !r.root.Certifies() {
		return problem.New("trusted_root is damaged, or has no certificate authority").At("campaign.yaml", trusted.Line).
			Hint("paste the whole of what `gh attestation trusted-root` prints")
	}
	return nil
}

// CanCheckSigners refuses rules with a trusted root that this program could not read: every keyless
// signature would count as false.
func (r *Rules) CanCheckSigners() error {
	if trusted := r.Campaign.TrustedRoot; trusted.Text != "" && r.root == nil {
		return problem.New("the campaign has keyless signers, and %w", certificate.ErrUnsupported).At("campaign.yaml", trusted.Line).
			Hint("use the dossier command, or package site")
	}
	return nil
}

// States reports whether a statement has this type, and this one subject.
func States(statement *dsse.Statement, predicateType, subject, digest string) bool {
	return statement.PredicateType == predicateType && len(statement.Subject) == 1 &&
		statement.Subject[0].Name == subject && "sha256:"+statement.Subject[0].Digest["sha256"] == digest
}
