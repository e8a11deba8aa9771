package gate

import (
	"cmp"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

// checkSigners requires, of a gate that lists signers, that one of them vouches for each of its files.
func (j *judge) checkSigners() {
	for _, c := range j.Chains {
		for _, a := range c.Attempts {
			// The chain names a masked receipt by its original digest, so only a signature shows that it was history all along.
			counts := a.Counts() && !a.Abandoned || a.File.Digest != a.File.Original
			if len(j.Gate.Signers) > 0 && counts {
				j.checkReceiptSignature(a)
			}
		}
	}
	for _, src := range j.Live() {
		keys := j.keysFor(src)
		if len(keys) > 0 && !src.Loaded() && src.Attempt == nil {
			j.unsigned(src, keys) // a log cannot carry a signature
			continue
		}
		if src.Parsed == nil || src.Rule.Spec.IsRecord() {
			continue
		}
		attestation, _ := src.Parsed.Facts.(*fact.Attestation)
		if attestation != nil {
			j.checkAttestation(src, attestation, keys)
		}
		vouchedByReceipt := src.Attempt != nil && src.Rule.Spec.Key == nil
		switch {
		case len(keys) == 0 || j.shown[src].Signer != "" || vouchedByReceipt:
		case j.shown[src].Signature == "invalid":
			j.notes.Find(finding.SignatureInvalid, src.Place(0), "%s is not validly signed by %s", src.Name, words.List(keys.Names(), 5))
		default:
			j.unsigned(src, keys)
		}
	}
}

func (j *judge) keysFor(src *read.Source) rules.Keyring {
	if key := src.Rule.Spec.Key; key != nil {
		return rules.Keyring{{Name: "the campaign's key for " + src.Rule.Name, Value: key}}
	}
	return j.Gate.Signers
}

func (j *judge) unsigned(src *read.Source, keys rules.Keyring) {
	j.notes.Find(finding.SignatureMissing, src.Place(0), "%s accepts %s only from %s, and no signature covers it", j.Label(), src.Name, words.List(keys.Names(), 5))
}

func (j *judge) checkAttestation(src *read.Source, attestation *fact.Attestation, keys rules.Keyring) {
	switch {
	case !attestation.Signed:
		j.shown[src].Signature = "unsigned"
	case len(keys) == 0:
		j.shown[src].Signature = "unchecked"
		j.notes.Gap(finding.GapSignatureUnchecked, "%s: the signature on %s was not checked, since the campaign gives no key for it.", j.Label(), src.Name)
	default:
		j.shown[src].Signature = "invalid"
		if j.shown[src].Signer = j.signerOfAll(attestation, keys); j.shown[src].Signer != "" {
			j.shown[src].Signature = "verified"
		}
	}
}

// signerOfAll returns who signed a file's first statement, if one of keys signed each. Checks can read any of them.
func (j *judge) signerOfAll(attestation *fact.Attestation, keys rules.Keyring) (first string) {
	each := attestation.Each
	if len(each) == 0 {
		each = []*fact.Attestation{attestation}
	}
	for _, statement := range each {
		name, _ := j.Rules.SignerOf(statement.Envelope, keys)
		if name == "" {
			return ""
		}
		first = cmp.Or(first, name)
	}
	return first
}

func (j *judge) checkReceiptSignature(a *attempts.Attempt) {
	accepted := words.List(j.Gate.Signers.Names(), 5)
	signature := j.Index.Find(a.File.Folder + "/" + receipt.SignatureName)
	if signature == nil {
		j.notes.Find(finding.SignatureMissing, a.File.Place(0), "%s accepts receipts only from %s, and %s is not signed", j.Label(), accepted, a.File.Folder).
			Following(a.Receipt.Finished == nil)
		return
	}
	bundle := j.Index.Bytes(signature)
	if envelope, err := dsse.Open(bundle); err == nil {
		statement, err := envelope.Statement()
		// The digest is of the file as it stands: a masking log that the builder wrote proves nothing to a signer.
		if err == nil && rules.States(statement, receipt.PredicateType, receipt.FileName, a.File.Digest) {
			j.out.Signers[a], _ = j.Rules.SignerOf(bundle, j.Gate.Signers)
		}
	}
	if j.out.Signers[a] == "" {
		j.notes.Find(finding.SignatureInvalid, signature.Place(0), "the receipt in %s is not validly signed by %s", a.File.Folder, accepted)
		return
	}
	for _, src := range j.Sources() {
		if src.Attempt == a && src.Digest != src.Original && src.Loaded() {
			j.notes.Find(finding.SignatureInvalid, src.Place(0), "%s was masked after %s signed its receipt, so the signature does not cover what is judged", src.Name, j.out.Signers[a]).
				Hint("keep the secret out of the file and run the gate again")
		}
	}
}
