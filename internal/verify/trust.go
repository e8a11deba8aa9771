package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/verify/quorum"
)

const (
	fixMoreSignatures = "ask a signer who counts to run `dossier sign`"
	fixRevoked        = "do not rely on this copy, which whoever has that key could have made; get the record from its publisher"
)

func (v *verifier) checkTrust(file *quorum.File) {
	candidates := make([]quorum.Signature, len(v.signatures))
	for i, s := range v.signatures {
		candidates[i] = s.Signature
	}
	matches, unmet := file.Evaluate(candidates, v.policy.Now)
	fix := fixMoreSignatures
	for i, s := range v.signatures {
		reason := file.Revoked(s.claimed.KeyID, s.Bundle)
		switch {
		case reason == "":
			continue
		case len(unmet) > 0:
			fix = fixRevoked
			v.refuse(classTrust, s.Path, fix, "%s says that its key %s %s", file, ShortDigest(s.claimed.KeyID), reason)
		default:
			v.notShown("Anything by %s: its key %s %s", s.Path, ShortDigest(s.claimed.KeyID), strings.TrimSuffix(reason, ".")+".")
		}
		v.signatures[i].checked = true
	}
	for _, requirement := range unmet {
		v.refuse(classTrust, "", fix, "%s is not satisfied: %s", file, requirement)
	}
	for _, match := range matches {
		at := slices.IndexFunc(v.signatures, func(s signature) bool { return s.Path == match.Path })
		v.signatures[at].checked = true
		switch {
		case match.Refusal == "":
			v.addSigner(Signer{Name: match.Name, KeyID: match.KeyID, Identity: match.Identity, Issuer: match.Issuer, Repository: match.Repository, Roles: match.Roles, File: match.Path}, match.Timestamp)
		case file.Revoked(match.KeyID, v.signatures[at].Bundle) != "": // said above
		case len(unmet) > 0:
			v.refuse(classTrust, match.Path, fix, "it does not count for %s: %s", match.Name, match.Refusal)
		default:
			v.notShown("That %s signed: %s does not count, because %s.", match.Name, match.Path, match.Refusal)
		}
	}
	for _, key := range v.policy.Keys {
		id := dsse.KeyID(key)
		inTime := slices.ContainsFunc(v.signatures, func(s signature) bool { return s.claimed.KeyID == id && file.Revoked(id, s.Bundle) == "" })
		if reason := file.Revoked(id, nil); reason != "" && !inTime {
			v.refuse(classTrust, "", fixRevoked, "%s says that the key %s %s", file, ShortDigest(id), reason)
		}
	}
	v.shown("The signatures satisfy %s.", file)
}

// checkReviewers holds the keys that the verdict relies on against each trust file.
func (v *verifier) checkReviewers() error {
	for _, file := range v.policy.Trust {
		counted := 0
		for _, review := range v.verdict().Reviews {
			if review.Counted {
				counted++
				v.checkReviewer(file, review)
			}
		}
		v.checkRecorders(file)
		switch {
		case !file.IndependentReview():
		case counted == 0:
			v.notShown("An independent review: the record has no review that counts.")
		default:
			v.shown("No reviewer is a signer.")
		}
	}
	return nil
}

func (v *verifier) checkReviewer(file *quorum.File, review record.Review) {
	var encoded []byte
	if i := slices.IndexFunc(v.reviews, func(r record.ReviewFile) bool { return r.Path == review.File }); i >= 0 {
		encoded = v.reviews[i].Bundle
	}
	bundle, _ := dsse.ParseBundle(encoded) // if it is not one, it has no timestamp
	reviewer := certificate.Holder{KeyID: review.KeyID}
	if envelope, err := dsse.Open(encoded); err == nil && !strings.HasPrefix(review.KeyID, "sha256:") { // a keyless reviewer
		reviewer, _ = certificate.Claimed(envelope)
	}
	if reason := file.Revoked(reviewer.KeyID, bundle); reason != "" {
		v.refuse(classTrust, review.File, "ask for a record with a new review", "%s says that the key of the reviewer %s %s", file, review.Reviewer, reason)
	}
	if !file.IndependentReview() {
		return
	}
	name := file.NameOf(reviewer)
	for _, signer := range v.Signers {
		sameIdentity := signer.Identity != "" && signer.Identity == reviewer.Identity && signer.Issuer == reviewer.Issuer
		if signer.KeyID == reviewer.KeyID || sameIdentity || signer.Name != "" && (signer.Name == name || signer.Name == review.Reviewer) {
			v.refuse(classTrust, review.File, "ask for a review by someone who does not sign the record", "the reviewer %s is also the signer %s, and %s forbids that", review.Reviewer, signer, file)
		}
	}
}

// checkRecorders refuses a gate that accepted a receipt, an attestation or a component from a revoked key. With
// files withheld it goes by record.json, or dropping one would lift the revocation.
func (v *verifier) checkRecorders(file *quorum.File) {
	rules, err := v.campaign()
	if err != nil {
		return // then there is no verdict, and the result is at best blocked
	}
	componentSigners := map[string]string{}
	for _, component := range v.verdict().Components {
		componentSigners[component.File] = component.Signer
	}
	for _, gate := range v.verdict().Gates {
		spec := rules.Gate(gate.ID)
		if spec == nil {
			continue
		}
		check := func(path string, key *campaign.PublicKey, signer string) {
			if key == nil {
				key, _ = spec.Signers.Get(signer)
			}
			if key == nil || signer == "" {
				return
			}
			if reason := file.Revoked(key.ID, nil); reason != "" {
				v.refuse(classTrust, path, "ask for a record whose gate "+gate.ID+" was run again", "%s says that the key that signed it (%s) %s", file, signer, reason)
			}
		}
		for _, attempt := range gate.Attempts {
			if attempt.Result != record.Historical {
				check(attempt.File, nil, attempt.Signer)
			}
		}
		for _, attestation := range gate.Files {
			if declared, ok := spec.Files.Get(attestation.Name); ok {
				check(attestation.Path, declared.Key, cmp.Or(attestation.Signer, componentSigners[attestation.Path]))
			}
		}
	}
}
