package files

import (
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
)

// markAmendments sets apart the files that amendments brought. No path of the campaign matches them.
func (x *Index) markAmendments(count int) {
	for n := 1; n <= count; n++ {
		folder := record.Shown(rules.AmendmentFolder(n))
		for _, f := range x.Under(folder) {
			f.Amendment, f.Restricted = n, strings.HasPrefix(f.Name, folder+rules.RestrictedFolder)
			x.Amending = append(x.Amending, f)
		}
	}
}
