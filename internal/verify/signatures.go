package verify

import (
	"crypto"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/verify/quorum"
)

// Limits on a record's bundles.
const (
	MaxBundleBytes = 1 << 20
	MaxSignatures  = 256
)

// signature is a bundle that holds this record's statement.
type signature struct {
	quorum.Signature
	claimed certificate.Holder // who the bundle says made it
	checked bool               // an anchor names its maker
}

// readSignatures requires that everything under signatures/ is a signature on this record, whoever
// made it. No manifest covers that folder, so anything else there could have come from anyone.
func (v *verifier) readSignatures() error {
	want, err := recordStatement(v.recorded, v.RecordDigest)
	if err != nil {
		return err
	}
	known := slices.Clone(v.policy.Keys)
	for _, file := range v.policy.Trust {
		known = append(known, file.Keys()...)
	}
	count := 0
	for _, file := range v.hashed.files {
		if !strings.HasPrefix(file.Path, SignatureDir) {
			continue
		}
		if count++; count > MaxSignatures {
			v.refuse(classBundle, file.Path, fixGetAgain, "a record has at most %d signatures", MaxSignatures)
			break
		}
		if encoded, ok := v.readWhole(file.Path, MaxBundleBytes, classBundle); ok {
			v.readSignature(file.Path, encoded, want, known)
		}
	}
	return nil
}

func (v *verifier) readSignature(path string, encoded []byte, want *dsse.Statement, known []crypto.PublicKey) {
	bundle, err := dsse.ParseBundle(encoded)
	if err != nil {
		v.refuse(classBundle, path, fixGetAgain, "%v", err)
		return
	}
	if fault := statementFault(&bundle.Envelope, want); fault != "" {
		v.refuse(classStatement, path, fixGetAgain, "%s", fault)
		return
	}
	if bundle.Hint == "" && bundle.Certificate == nil { // a hint in another tool's form says nothing, so each key is tried
		if i := slices.IndexFunc(known, func(key crypto.PublicKey) bool { return bundle.Verify(key) == nil }); i >= 0 {
			bundle.Hint = dsse.KeyID(known[i])
		}
	}
	claimed := certificate.Holder{KeyID: bundle.Hint}
	if bundle.Certificate != nil {
		if claimed, err = certificate.Claimed(&bundle.Envelope); err != nil {
			v.refuse(classSignature, path, fixGetAgain, "%v", err)
			return
		}
	}
	for _, key := range known {
		id := dsse.KeyID(key)
		switch named, holds := claimed.KeyID == id, bundle.Verify(key) == nil; {
		case named && !holds:
			v.refuse(classSignature, path, fixGetAgain, "it names the key %s, which did not make it", ShortDigest(id))
			return
		case holds && !named:
			v.refuse(classSignature, path, fixGetAgain, "the key %s made it, and it names another", ShortDigest(id))
			return
		}
	}
	v.signatures = append(v.signatures, signature{Signature: quorum.Signature{Path: path, Encoded: encoded, Bundle: bundle}, claimed: claimed})
}

func (v *verifier) checkAnchors() error {
	v.checkDigests(v.policy.Records, v.RecordDigest, bag.TagManifestName, "record digest")
	v.checkDigests(v.policy.Roots, v.EvidenceRoot, bag.ManifestName, "evidence root")
	for _, key := range v.policy.Keys {
		v.checkKey(dsse.KeyID(key))
	}
	for _, file := range v.policy.Trust {
		v.checkTrust(file)
	}
	for _, signer := range v.Signers {
		v.shown("%s", signer.sentence())
	}
	for _, s := range v.signatures {
		stamped := slices.ContainsFunc(v.Signers, func(signer Signer) bool { return signer.KeyID == s.claimed.KeyID && signer.Timestamp != nil })
		if !s.checked {
			claimant := Signer{KeyID: s.claimed.KeyID, Identity: s.claimed.Identity}
			v.notShown("Who made %s: it was not checked, because no anchor names its signer (it says %s).", s.Path, claimant)
		} else if len(s.Bundle.Timestamps) > 0 && !stamped {
			v.notShown("When %s was made: no authority that you trust bears out its timestamp.", s.Path)
		}
	}
	switch {
	case v.policy.Unanchored:
		v.notShown("UNANCHORED: who made this record, or that it is the one you were promised. Anyone can make a record that passes this check.")
	case v.policy.anchorsWholeRecord():
	case v.sameGenerator():
		v.notShown("The time of the build and the reviews: they are unanchored, since an evidence root covers only data/.")
	default:
		v.notShown("The time of the build, the reviews, record.json and the pages: they are unanchored, since an evidence root covers only data/.")
	}
	return nil
}

func (v *verifier) checkDigests(given []string, actual, file, name string) {
	for _, digest := range given {
		if digest = spellDigest(digest); digest != actual {
			v.refuse(classAnchor, file, "check that you have the right record and digest", "the %s is %s, not %s", name, actual, digest)
		}
	}
	if len(given) > 0 {
		v.shown("The %s is the one given, %s.", name, actual)
	}
}

// checkKey relies on readSignature, which has verified every signature that names a given key.
func (v *verifier) checkKey(id string) {
	signed, stamped := false, false
	for i, s := range v.signatures {
		if s.claimed.KeyID == id {
			var when time.Time
			if v.policy.Timestamps != nil {
				when = v.policy.Timestamps.Timestamp(s.Bundle)
			}
			signed, stamped, v.signatures[i].checked = true, stamped || !when.IsZero(), true
			v.addSigner(Signer{KeyID: id, File: s.Path}, when)
		}
	}
	switch {
	case len(v.signatures) == 0:
		v.refuse(classAnchor, "", "ask its maker to run `dossier sign`, or verify it with --record", "the record is not signed: %s holds no signature", SignatureDir)
	case !signed:
		v.refuse(classAnchor, "", "check that the key is the signer's public key", "the key %s has not signed this record", ShortDigest(id))
	case v.policy.Timestamps != nil && !stamped:
		v.refuse(classAnchor, "", "ask its maker to sign with --timestamp-url", "the signature of the key %s has no timestamp from the given authority", ShortDigest(id))
	}
}

func (v *verifier) addSigner(signer Signer, stamped time.Time) {
	i := slices.IndexFunc(v.Signers, func(s Signer) bool { return s.KeyID == signer.KeyID })
	if i < 0 {
		i, v.Signers = len(v.Signers), append(v.Signers, signer)
	}
	known := &v.Signers[i]
	if known.Name == "" {
		known.Name, known.Roles, known.Identity, known.Issuer = signer.Name, signer.Roles, signer.Identity, signer.Issuer
		known.Repository = signer.Repository
	}
	if !stamped.IsZero() && (known.Timestamp == nil || stamped.Before(*known.Timestamp)) {
		known.Timestamp, known.File = &stamped, signer.File
	}
}

func (s Signer) sentence() string {
	var details []string
	if s.Identity != "" {
		details = append(details, s.Identity+" according to "+s.Issuer)
	} else if s.Name != "" {
		details = append(details, "key "+ShortDigest(s.KeyID))
	}
	if s.Repository != "" {
		details = append(details, "for "+s.Repository)
	}
	if len(s.Roles) > 0 {
		details = append(details, "as "+strings.Join(s.Roles, ", "))
	}
	if s.Timestamp != nil {
		details = append(details, "no later than "+s.Timestamp.Format(time.RFC3339))
	}
	return strings.Join(append([]string{"Signed by " + s.String()}, details...), ", ") + " (" + s.File + ")."
}

// CheckRoot refuses, with a [*NotAuthenticError], an evidence root that is not each of those given.
func CheckRoot(name string, given []string, root string) error {
	v := &verifier{Verification: newVerification()}
	if v.checkDigests(given, root, bag.ManifestName, "evidence root"); len(v.Problems) > 0 {
		return &NotAuthenticError{name, v.Verification}
	}
	return nil
}
