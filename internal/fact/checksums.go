package fact

import "strings"

// Checksums is a list such as SHA256SUMS.
type Checksums struct {
	Entries []Checksum
}

// Checksum is one line of a list.
type Checksum struct {
	Name   string // empty when the file holds a digest alone
	Digest string
	Line   int
}

// View returns {NAME: digest}. A name that is listed with both algorithms gives its SHA-256.
func (c *Checksums) View() any {
	view := make(map[string]any, len(c.Entries))
	for _, entry := range c.Entries {
		if view[entry.Name] == nil || strings.HasPrefix(entry.Digest, "sha256:") {
			view[entry.Name] = entry.Digest
		}
	}
	return view
}
