package statement

import (
	"strings"

	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// npmPublication is the registry's own note that it took the package in, under a key of the registry's.
const npmPublication = "https://github.com/npm/attestation/"

// isDownload tells the list of bundles that the APIs of npm and GitHub answer with.
func isDownload(keys map[string]bool) bool { return len(keys) == 1 && keys["attestations"] }

// downloaded returns the bundles of such a list, without npm's note: it says nothing of how the package
// was made, and no signer whom a campaign names could have signed it.
func downloaded(src *source.Source, list jsondoc.Span) ([]jsondoc.Span, error) {
	var document struct {
		Attestations []struct {
			Bundle jsondoc.Later `json:"bundle"`
		} `json:"attestations"`
	}
	if err := list.Decode(src, &document); err != nil {
		return nil, err
	}
	var bundles []jsondoc.Span
	for _, entry := range document.Attestations {
		bundle, present := entry.Bundle.Span(list)
		if !present || src.Data[bundle.Start] != '{' {
			return nil, source.Corrupt(src.Line(list.Start), source.FixFormat, "one of its attestations has no bundle")
		}
		statement, err := open(src, bundle)
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(statement.PredicateType, npmPublication) {
			bundles = append(bundles, bundle)
		}
	}
	return bundles, nil
}
