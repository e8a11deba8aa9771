package dsse

import "github.com/dossier/dossier/internal/dsse"

// Envelope is a payload with its signatures.
type Envelope = dsse.Envelope

// What the judge calls.
var (
	Open           = dsse.Open
	ParsePublicKey = dsse.ParsePublicKey
	NewSigner      = dsse.NewSigner
	NewStatement   = dsse.NewStatement
	NewSubject     = dsse.NewSubject
)
