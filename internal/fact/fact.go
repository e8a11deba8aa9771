// Package fact holds what dossier learns from an evidence file, whichever tool wrote it.
//
// Digests in these types are written "sha256:" or "sha512:" and lower-case hex.
package fact

import "fmt"

// Facts is the content of one file.
type Facts interface {
	// View returns what expressions see and `dossier inspect --json` prints. It is built of
	// map[string]any, []any, string, bool, int64, float64 and nil; an integer that does not fit
	// an int64 is a json.Number. A typed view always has all of its keys.
	View() any
}

// Document is a file that has no meaning beyond its structure: JSON, YAML, CSV, XML or text.
type Document struct {
	Value   any
	HasRows bool
}

// View returns the document itself.
func (d *Document) View() any {
	if d.HasRows {
		return Expand(d.Value)
	}
	return d.Value
}

func (d *Document) compact() any { return d.Value }

// Corrupt says why a file cannot be read. Reason goes into signed records, so it is in
// dossier's own words and never a library's, which may change between toolchains.
type Corrupt struct {
	Line   int // 0 when the whole file is at fault
	Reason string
	Fix    string
}

// Error returns the reason, after the line if there is one.
func (c *Corrupt) Error() string {
	if c.Line == 0 {
		return c.Reason
	}
	return fmt.Sprintf("line %d: %s", c.Line, c.Reason)
}

// Remedy returns the one thing to do next.
func (c *Corrupt) Remedy() string { return c.Fix }
