// Package quorum reads trust files, and decides whether the signatures on a record satisfy one.
// docs/verify.md describes the file.
package quorum

import (
	"crypto"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
)

// File says whose signatures count, and how many are needed.
type File struct {
	name              string
	threshold         int
	roles             map[string]int
	independentReview bool
	requireTimestamp  bool
	root              certificate.Root // may be nil
	signers           []signer
	revoked           map[string]revocation // by key ID
	revokedKeys       []crypto.PublicKey    // those that are given whole
	origin            origin
}

// signer is one key or identity. Several may share a name, and then count as one.
type signer struct {
	name        string
	roles       []string
	key         crypto.PublicKey // nil for an identity
	keyID       string
	identity    certificate.Identity
	from, until time.Time // zero for no bound
}

type revocation struct {
	since time.Time // zero for always
	why   string
}

// Signature is a bundle whose statement the caller has found to be the right one.
type Signature struct {
	Path    string
	Encoded []byte
	Bundle  *dsse.Bundle
}

// Match is a signature by someone whom the file names.
type Match struct {
	Path  string
	Name  string
	Roles []string
	certificate.Holder
	Timestamp time.Time // when a trusted witness saw it; zero if none did
	Refusal   string    // why it does not count; empty if it does
}

// String returns the file's name.
func (f *File) String() string { return f.name }

// Keys returns the signers' public keys.
func (f *File) Keys() []crypto.PublicKey {
	var keys []crypto.PublicKey
	for _, s := range f.signers {
		if s.key != nil {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// Evaluate returns the signatures that are by the file's signers, and each requirement that they
// leave unmet. A signature without a trusted timestamp is taken to have been made now: whoever has
// a key can put any date in a record.
func (f *File) Evaluate(signatures []Signature, now time.Time) (matches []Match, unmet []string) {
	counted := map[string][]string{} // the roles of each signer who counts
	owners := map[string]string{}    // by key ID and by identity, since two patterns may match one
	for _, signature := range signatures {
		for _, s := range f.signers {
			match, ok := f.match(s, signature, now)
			if !ok {
				continue
			}
			if owner, used := owners[match.KeyID]; used && owner != s.name && match.Refusal == "" {
				match.Refusal = "its key has already counted for " + owner
			}
			who := match.Issuer + " " + match.Identity + " " + match.Repository
			if owner, used := owners[who]; used && s.key == nil && owner != s.name && match.Refusal == "" {
				match.Refusal = "its identity has already counted for " + owner
			}
			if match.Refusal == "" {
				owners[match.KeyID], owners[who] = s.name, s.name
				counted[s.name] = append(counted[s.name], s.roles...)
			}
			matches = append(matches, match)
		}
	}
	if needed := max(f.threshold, 1); len(counted) < needed {
		unmet = append(unmet, fmt.Sprintf("%d of its signers must sign, and the number whose signatures count is %d", needed, len(counted)))
	}
	for _, role := range unfilled(f.roles, counted) {
		unmet = append(unmet, fmt.Sprintf("%d must sign in the role %s, each in no other role, and too few have", f.roles[role], role))
	}
	return matches, unmet
}

func (f *File) match(s signer, signature Signature, now time.Time) (Match, bool) {
	match := Match{Path: signature.Path, Name: s.name, Roles: s.roles, Holder: certificate.Holder{KeyID: s.keyID}}
	if s.key != nil {
		if signature.Bundle.Hint != s.keyID || signature.Bundle.Verify(s.key) != nil {
			return match, false
		}
		match.Timestamp = f.timestamp(signature.Bundle)
	} else {
		claimed, err := certificate.Claimed(&signature.Bundle.Envelope)
		if err != nil || !s.identity.Matches(claimed) {
			return match, false
		}
		match.Holder = claimed
		if match.Timestamp, err = f.root.Verify(signature.Encoded, claimed); err != nil {
			match.Refusal = "the trusted root does not bear out its certificate: " + err.Error()
			return match, true
		}
	}
	match.Refusal = f.refusal(s, match, now)
	return match, true
}

func (f *File) refusal(s signer, match Match, now time.Time) string {
	if reason := f.revocation(match.KeyID, match.Timestamp); reason != "" {
		return "its key " + reason
	}
	signed, evidence := match.Timestamp, "its timestamp says "+match.Timestamp.Format(time.RFC3339)
	if signed.IsZero() {
		if f.requireTimestamp {
			return "it has no timestamp from a trusted authority"
		}
		signed, evidence = now, "no trusted timestamp shows that it was made at another time than now"
	}
	switch {
	case signed.Before(s.from):
		return fmt.Sprintf("the signer is valid from %s, and %s", s.from.Format(time.RFC3339), evidence)
	case !s.until.IsZero() && signed.After(s.until):
		return fmt.Sprintf("the signer was valid until %s, and %s", s.until.Format(time.RFC3339), evidence)
	}
	return ""
}

// EverTrusted names who made a signature if the file lists them, even as revoked or no longer valid, or returns "".
func (f *File) EverTrusted(signature Signature) string {
	for _, s := range f.signers {
		if match, ok := f.match(s, signature, time.Time{}); ok && (s.key != nil || !match.Timestamp.IsZero()) {
			return s.name
		}
	}
	if slices.ContainsFunc(f.revokedKeys, func(key crypto.PublicKey) bool { return signature.Bundle.Verify(key) == nil }) {
		return "a key that is now revoked"
	}
	return ""
}

// Revoked says why a key no longer counts, as "is revoked: …", or returns "". bundle, which may be
// nil, is a signature by that key whose timestamp may show that it was made in time.
func (f *File) Revoked(keyID string, bundle *dsse.Bundle) string {
	return f.revocation(keyID, f.timestamp(bundle))
}

// RevokesByIDAlone reports whether the file revokes a key that it does not have, and so cannot tell its signatures.
func (f *File) RevokesByIDAlone(keyID string) bool {
	_, revoked := f.revoked[keyID]
	return revoked && !slices.ContainsFunc(slices.Concat(f.Keys(), f.revokedKeys), func(key crypto.PublicKey) bool { return dsse.KeyID(key) == keyID })
}

func (f *File) timestamp(bundle *dsse.Bundle) time.Time {
	if f.root == nil || bundle == nil {
		return time.Time{}
	}
	return f.root.Timestamp(bundle)
}

func (f *File) revocation(keyID string, signed time.Time) string {
	revoked, ok := f.revoked[keyID]
	if !ok || !signed.IsZero() && signed.Before(revoked.since) {
		return ""
	}
	if revoked.why == "" {
		return "is revoked"
	}
	return "is revoked: " + revoked.why
}

// Bounds returns the times at which a signer's validity begins or ends. Only at these can the same
// signatures come to a different answer.
func (f *File) Bounds() []time.Time {
	var bounds []time.Time
	for _, s := range f.signers {
		for _, bound := range []time.Time{s.from, s.until} {
			if !bound.IsZero() {
				bounds = append(bounds, bound)
			}
		}
	}
	return bounds
}

// IndependentReview reports whether the file requires that no reviewer is a signer.
func (f *File) IndependentReview() bool { return f.independentReview }

// NameOf returns the name under which the file lists a key or an identity, or "".
func (f *File) NameOf(holder certificate.Holder) string {
	for _, s := range f.signers {
		if s.key != nil && s.keyID == holder.KeyID || s.identity.Matches(holder) {
			return s.name
		}
	}
	return ""
}

// unfilled returns the roles that stay short when each signer takes at most one seat. It is a
// bipartite matching: a signer gives up a seat if another of theirs is free.
func unfilled(needed map[string]int, counted map[string][]string) (short []string) {
	names := slices.Sorted(maps.Keys(counted))
	seatOf := map[string]string{}
	var fill func(role string, tried map[string]bool) bool
	fill = func(role string, tried map[string]bool) bool {
		for _, name := range names {
			if tried[name] || !slices.Contains(counted[name], role) {
				continue
			}
			tried[name] = true
			if seat, seated := seatOf[name]; !seated || fill(seat, tried) {
				seatOf[name] = role
				return true
			}
		}
		return false
	}
	for _, role := range slices.Sorted(maps.Keys(needed)) {
		for range needed[role] {
			if !fill(role, map[string]bool{}) {
				short = append(short, role)
				break
			}
		}
	}
	return short
}
