package rules

import (
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/report/campaign"
)

// Keyring is the keys that a campaign accepts for something, by name.
type Keyring = campaign.Map[*campaign.PublicKey]

// SignerOf returns the name of the key that signed an envelope, or "".
func SignerOf(envelope *dsse.Envelope, keys Keyring) (name, id string) {
	for _, key := range keys {
		if envelope.Verify(key.Value.Key) == nil {
			return key.Name, key.Value.ID
		}
	}
	return "", ""
}

// States reports whether a statement has this type, and this one subject.
func States(statement *dsse.Statement, predicateType, subject, digest string) bool {
	return statement.PredicateType == predicateType && len(statement.Subject) == 1 &&
		statement.Subject[0].Name == subject && "sha256:"+statement.Subject[0].Digest["sha256"] == digest
}
