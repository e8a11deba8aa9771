package verify

import (
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
)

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
