package report

import (
	"io/fs"

	"github.com/dossier/dossier/evidence/dsse"
	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

type keyring = campaign.Map[*campaign.PublicKey]

// signerOf returns the name of the key that signed an envelope, or "".
func signerOf(envelope *dsse.Envelope, keys keyring) (name, id string) {
	for _, key := range keys {
		if envelope.Verify(key.Value.Key) == nil {
			return key.Name, key.Value.ID
		}
	}
	return "", ""
}

// states reports whether a statement has this type, and this one subject.
func states(statement *dsse.Statement, predicateType, subject, digest string) bool {
	return statement.PredicateType == predicateType && len(statement.Subject) == 1 &&
		statement.Subject[0].Name == subject && "sha256:"+statement.Subject[0].Digest["sha256"] == digest
}

// envelope returns the signed envelope in a file, or nil.
func (j *judge) envelope(f *stored) *dsse.Envelope {
	data, err := fs.ReadFile(j.in.FS, f.Path)
	j.note(err)
	envelope, _ := dsse.Open(data)
	return envelope
}

// checkSigners requires, of a gate that lists signers, that one of them vouches for each of its files.
func (u *unit) checkSigners() {
	for _, c := range u.chains {
		for _, a := range c.attempts {
			// The chain holds a masked receipt to its original, so only a signature shows that it was history all along.
			counts := a.historical == "" && !a.abandoned() || a.file.Digest != a.file.original
			if len(u.spec.Signers) > 0 && counts {
				u.checkReceiptSignature(a)
			}
		}
	}
	for _, src := range u.live() {
		keys := u.spec.Signers
		if key := src.slot.spec.Key; key != nil {
			keys = keyring{{Name: "the campaign's key for " + src.slot.name, Value: key}}
		}
		if len(keys) > 0 && !src.reading.done && src.attempt == nil {
			u.unsigned(src, keys) // a log cannot carry a signature
			continue
		}
		if src.reading.parsed == nil {
			continue
		}
		attestation, _ := src.reading.parsed.Facts.(*fact.Attestation)
		if attestation != nil {
			u.checkAttestation(src, attestation, keys)
		}
		vouchedByReceipt := src.attempt != nil && src.slot.spec.Key == nil
		switch {
		case len(keys) == 0 || src.out.Signer != "" || vouchedByReceipt:
		case src.out.Signature == "invalid":
			u.find(SignatureInvalid, src.place(0), "%s is not validly signed by %s", src.name, words.List(keys.Names(), 5))
		default:
			u.unsigned(src, keys)
		}
	}
}

func (u *unit) unsigned(src *source, keys keyring) {
	u.find(SignatureMissing, src.place(0), "%s accepts %s only from %s, and no signature covers it", u.label(), src.name, words.List(keys.Names(), 5))
}

func (u *unit) checkAttestation(src *source, attestation *fact.Attestation, keys keyring) {
	switch {
	case !attestation.Signed:
		src.out.Signature = "unsigned"
	case len(keys) == 0:
		src.out.Signature = "unchecked"
		u.gap("%s: the signature on %s was not checked, since the campaign gives no key for it.", u.label(), src.name)
	default:
		src.out.Signature = "invalid"
		if envelope := u.envelope(src.stored); envelope != nil {
			if src.out.Signer, _ = signerOf(envelope, keys); src.out.Signer != "" {
				src.out.Signature = "verified"
			}
		}
	}
}

func (u *unit) checkReceiptSignature(a *attempt) {
	accepted := words.List(u.spec.Signers.Names(), 5)
	signature := u.store.find(a.file.folder + "/" + receipt.SignatureName)
	if signature == nil {
		u.find(SignatureMissing, a.file.place(0), "%s accepts receipts only from %s, and %s is not signed", u.label(), accepted, a.file.folder).
			following(a.receipt.Finished == nil)
		return
	}
	if envelope := u.envelope(signature); envelope != nil {
		statement, err := envelope.Statement()
		// The digest is of the file as it stands: a masking log that the builder wrote proves nothing to a signer.
		if err == nil && states(statement, receipt.PredicateType, receipt.FileName, a.file.Digest) {
			u.signers[a], _ = signerOf(envelope, u.spec.Signers)
		}
	}
	if u.signers[a] == "" {
		u.find(SignatureInvalid, signature.place(0), "the receipt in %s is not validly signed by %s", a.file.folder, accepted)
		return
	}
	for _, src := range u.sources() {
		if src.attempt == a && src.Digest != src.original && src.reading.done {
			u.find(SignatureInvalid, src.place(0), "%s was masked after %s signed its receipt, so the signature does not cover what is judged", src.name, u.signers[a]).
				fix("keep the secret out of the file and run the gate again")
		}
	}
}
