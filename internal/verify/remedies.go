package verify

import (
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/tree"
)

const fixUseExport = "use the .zip from `dossier export`, which is read without unpacking"

// fixForAdded knows the files that get into an honest record on its way.
func (v *verifier) fixForAdded(name string) string {
	switch {
	case tree.IsFileManagerFile(path.Base(name)):
		return "delete it: a file manager wrote it"
	case atomicfs.InStaging(name):
		return fmt.Sprintf("delete %s: a `dossier sign` that was killed left it", path.Dir(name))
	}
	// Only the first problem's remedy is printed, and a search for each of many would be slow.
	for i := 0; len(v.Problems) < maxProblemsQuoted && i < len(v.Withheld); i++ {
		if strings.EqualFold(norm.NFC.String(v.Withheld[i]), norm.NFC.String(name)) {
			return "a disk or an archiver has changed the case or the accents of its name; " + fixUseExport
		}
	}
	return "move it out of the record, or " + fixGetAgain
}

func (v *verifier) fixForMissing(name string) string {
	switch {
	case v.hashed.source.Archive:
		return fixGetAgain
	case !tree.CanHold(name):
		return "this system cannot have a file of that name; " + fixUseExport
	}
	return fixGetAgain + "; to get past a .gitignore, it must be added to git with --force"
}
