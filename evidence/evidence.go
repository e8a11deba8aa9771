// Package evidence reads what test runners, scanners and image tools write, and returns [fact.Facts].
//
// A file may be compressed with gzip, be in UTF-16, or have a tool's banner above its document. One that
// is empty, cut short, ambiguous or past a limit is refused. Nothing that a reader does not recognise is
// ever reported as passed. See docs/evidence.md for the formats and their rules.
package evidence

import (
	"io"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/evidence"
)

// File is what was read from one file.
type File struct {
	Format string
	Facts  fact.Facts
}

// Read parses r. If format is "" it is detected from the content, with name as a hint, but never as text.
//
// A reader that tells its size, by a Stat, Len or Size method, is read with less memory than one that does not.
func Read(r io.Reader, name, format string) (*File, error) {
	file, err := evidence.Read(r, name, format)
	if err != nil {
		return nil, err
	}
	return &File{file.Format, file.Facts}, nil
}
