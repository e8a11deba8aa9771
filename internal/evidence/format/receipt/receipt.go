// Package receipt reads what `dossier run` keeps of an attempt.
package receipt

import (
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes a receipt of any version.
func Sniff(h *sniff.Head) bool { return strings.HasPrefix(h.Value("format"), "dossier.receipt/") }

// Read returns a [receipt.Receipt].
func Read(src *source.Source) (fact.Facts, error) {
	r, err := receipt.Parse(src.Data)
	if err != nil {
		return nil, err
	}
	return r, nil
}
