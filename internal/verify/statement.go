package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/strictjson"
	"github.com/dossier/dossier/report"
)

const recordPredicateType = "urn:dossier:record:v1"

// Where a record keeps its bundles.
const (
	ReviewDir    = "reviews/"
	SignatureDir = "signatures/"
	BundleSuffix = ".sigstore.json"
)

// recordPredicate repeats what a policy engine needs from record.json.
type recordPredicate struct {
	Name         string        `json:"name"`
	Result       report.Result `json:"result"`
	Built        string        `json:"built"`
	Illustrative bool          `json:"illustrative"`
}

// recordStatement is the one statement that a signature on a record may hold.
func recordStatement(record *report.Record, recordDigest string) (*dsse.Statement, error) {
	subjects := append([]dsse.Subject{
		dsse.NewSubject(bag.ManifestName, record.EvidenceRoot),
		dsse.NewSubject(bag.TagManifestName, recordDigest),
	}, ArtifactSubjects(record)...)
	predicate := recordPredicate{record.Name, record.Result, record.Built.UTC().Format(time.RFC3339), record.Illustrative}
	return dsse.NewStatement(recordPredicateType, predicate, subjects...)
}

// ArtifactSubjects returns the artifact's digests, in the order of record.json and each once.
func ArtifactSubjects(record *report.Record) []dsse.Subject {
	var subjects []dsse.Subject
	for _, value := range record.ArtifactDigests() {
		if subject := dsse.NewSubject(value.Name, value.Value); !HasSubject(subjects, subject) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// SignRecord returns a signature on the record with that digest, and its path in the record.
func SignRecord(ctx context.Context, signer dsse.Signer, record *report.Record, recordDigest string) (path string, bundle []byte, err error) {
	statement, err := recordStatement(record, recordDigest)
	if err != nil {
		return "", nil, err
	}
	if bundle, err = signer.Sign(ctx, statement); err != nil {
		return "", nil, err
	}
	return SignatureDir + strings.TrimPrefix(ShortDigest(signer.ID()), "sha256:") + BundleSuffix, bundle, nil
}

// statementFault says how the statement in an envelope differs from the one wanted, or returns "".
func statementFault(envelope *dsse.Envelope, want *dsse.Statement) string {
	var got dsse.Statement
	if envelope.PayloadType != dsse.PayloadType {
		return "its payload is not an in-toto statement"
	}
	if err := strictjson.Unmarshal(envelope.Payload, &got); err != nil {
		return fmt.Sprintf("its statement is malformed: %v", err)
	}
	if got.Type != dsse.StatementType || got.PredicateType != recordPredicateType {
		return fmt.Sprintf("it is not a signature on a record: it holds a %q of type %q", got.Type, got.PredicateType)
	}
	for _, wanted := range want.Subject {
		if !HasSubject(got.Subject, wanted) {
			return fmt.Sprintf("it is a signature on another record, or on this one before it changed: it does not cover this %s", wanted.Name)
		}
	}
	if len(got.Subject) != len(want.Subject) {
		return "it has a subject that the record does not"
	}
	var said, recorded recordPredicate
	if strictjson.Unmarshal(got.Predicate, &said) != nil || strictjson.Unmarshal(want.Predicate, &recorded) != nil || said != recorded {
		return "its predicate disagrees with record.json"
	}
	return ""
}

// HasSubject reports whether one of subjects has wanted's name and digests.
func HasSubject(subjects []dsse.Subject, wanted dsse.Subject) bool {
	return slices.ContainsFunc(subjects, func(s dsse.Subject) bool { return s.Name == wanted.Name && maps.Equal(s.Digest, wanted.Digest) })
}
