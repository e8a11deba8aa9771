// Package trust reads trust files, for a site.Policy. docs/verify.md describes them.
package trust

import (
	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/internal/verify/quorum"
)

// File says whose signatures count, and how many are needed.
type File = quorum.File

// Load reads a trust file. The paths in it are relative to its folder.
func Load(path string) (*File, error) {
	return quorum.Loader{ParseRoot: authority.ParseRoot}.Load(path)
}
