// Package dsse signs and checks in-toto statements, which travel in DSSE envelopes inside Sigstore
// bundles. It makes no network call.
package dsse

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const (
	// StatementType is the Type of every statement that this package signs.
	StatementType = "https://in-toto.io/Statement/v1"
	// PayloadType marks an envelope that holds a statement.
	PayloadType = "application/vnd.in-toto+json"

	legacyStatementType = "https://in-toto.io/Statement/v0.1" // cosign still writes it
)

// Statement is an in-toto statement: a predicate about some subjects.
type Statement struct {
	Type          string          `json:"_type"`
	Subject       []Subject       `json:"subject"`
	PredicateType string          `json:"predicateType"`
	Predicate     json.RawMessage `json:"predicate,omitempty"`
}

// Subject is a thing that a statement is about. Digest maps an algorithm, such as sha256, to hex.
type Subject struct {
	Name   string            `json:"name,omitempty"`
	Digest map[string]string `json:"digest"`
}

// NewStatement returns a statement whose predicate is the JSON form of predicate.
func NewStatement(predicateType string, predicate any, subjects ...Subject) (*Statement, error) {
	encoded, err := json.Marshal(predicate)
	if err != nil {
		return nil, fmt.Errorf("encoding the predicate: %w", err)
	}
	return &Statement{Type: StatementType, Subject: subjects, PredicateType: predicateType, Predicate: encoded}, nil
}

// Payload returns the bytes that are signed. An empty Type stands for [StatementType].
func (s *Statement) Payload() ([]byte, error) {
	typed := *s
	if typed.Type == "" {
		typed.Type = StatementType
	}
	return json.Marshal(&typed)
}

// Statement returns the statement in the envelope, whether or not anyone has verified it.
func (e *Envelope) Statement() (*Statement, error) {
	if e.PayloadType != PayloadType {
		return nil, fmt.Errorf("the payload is of type %q, not an in-toto statement", e.PayloadType)
	}
	var s Statement
	if json.Unmarshal(e.Payload, &s) != nil {
		return nil, errors.New("the payload is not a well-formed in-toto statement")
	}
	if s.Type != StatementType && s.Type != legacyStatementType {
		return nil, fmt.Errorf("the statement is of unknown type %q", s.Type)
	}
	return &s, nil
}

// NewSubject returns the subject with a digest that is written as ALGORITHM:HEX.
func NewSubject(name, digest string) Subject {
	algorithm, hex, _ := strings.Cut(digest, ":")
	return Subject{Name: name, Digest: map[string]string{algorithm: hex}}
}
