//go:build js || stamped

package dossier

// sourceDigest is set by the linker, in the page for the browser and in a released command, which have
// no room for the source itself. Without that it is no digest, and so the generator of no record.
var sourceDigest = "not set by the linker"

// SourceDigest returns the digest of the source that the program was built from.
func SourceDigest() string { return sourceDigest }
