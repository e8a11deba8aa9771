package dossier

// sourceDigest is set by cmd/verifier as it links the page, which has no room for the source itself.
// Without that it is no digest, and so the generator of no record.
var sourceDigest = "not linked by cmd/verifier"

// SourceDigest returns the digest of the source that the page was built from.
func SourceDigest() string { return sourceDigest }
