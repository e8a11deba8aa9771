package secrets

// Log is the content of data/redactions.json. Paths are relative to the record.
type Log struct {
	Redactions []Redaction `json:"redactions"`
	Unscanned  []Unscanned `json:"unscanned,omitempty"`
}

// Redaction is one masked secret.
type Redaction struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Rule     string `json:"rule"`
	Original string `json:"original"` // the digest of the file before masking
	// OriginalSHA512 is for checksum lists of that kind. Older records lack it.
	OriginalSHA512 string `json:"original_sha512,omitempty"`
}

// Unscanned is a file that the scan could not look into.
type Unscanned struct {
	File string `json:"file"`
	Kind string `json:"kind"` // such as "zip archive" or "binary"
}
