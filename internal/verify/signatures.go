package verify

import (
	"crypto"
	"slices"
	"strings"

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
