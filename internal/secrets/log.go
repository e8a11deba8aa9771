package secrets

import (
	"slices"
	"strings"
)

// Log is the content of data/redactions.json. Paths are relative to the record.
type Log struct {
	Redactions []Redaction `json:"redactions"`
	Unscanned  []Unscanned `json:"unscanned,omitempty"`
	// LeftOut are not in the record: they could not be masked in place, or signed what was masked.
	LeftOut []string `json:"left_out,omitempty"`
	// Rewritten held the digest of a masked file, and now hold that of its copy; or a signature of what was masked.
	Rewritten []string `json:"rewritten,omitempty"`
}

// WasMasked reports whether a digest, as in "sha256:HEX", is what masking leaves of that of a file that is left out.
func (l *Log) WasMasked(digest string) bool {
	_, sum, _ := strings.Cut(digest, ":")
	return sum != "" && strings.Trim(sum, "0") == "" || slices.ContainsFunc(l.Redactions, func(r Redaction) bool { return r.Original == digest })
}

// Redaction is one masked secret.
type Redaction struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Rule   string `json:"rule"`
	Member string `json:"member,omitempty"` // the file within an archive; then Line is its line
	// Original is the digest of the file before masking. It lets a reader test a guess, so it is written
	// only for the released artifact, which the record names by that digest anyway. Older records have it throughout.
	Original       string `json:"original,omitempty"`
	OriginalSHA512 string `json:"original_sha512,omitempty"`
}

// Unscanned is a file that the scan could not look into.
type Unscanned struct {
	File string `json:"file"`
	Kind string `json:"kind"` // such as "program" or "zip archive that is encrypted"
}
