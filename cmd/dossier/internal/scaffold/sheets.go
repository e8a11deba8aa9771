package scaffold

import (
	"io/fs"
	"path"
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
)

var listName = lazy.Regexp(`(?i)requirement|(^|[^a-z])(reqs?|srs)([^a-z]|$)`)

// findSheets tells sign-off sheets and lists of requirements from other tables, which detection does not.
// It takes the first list out of the folders, since that belongs to no gate.
func (d *draft) findSheets(files fs.FS, folders []*folder) {
	readAs := func(it *item, format string) fact.Facts {
		facts, _ := it.readAs(files, format) // it is read again as what it was detected to be
		return facts
	}
	signed := func(c fact.Case) bool {
		return slices.ContainsFunc(c.Properties, func(p fact.Property) bool { return p.Name == "tester" })
	}
	for _, f := range folders {
		f.items = slices.DeleteFunc(f.items, func(it *item) bool {
			if it.format != "csv" && it.format != "markdown" {
				return false
			}
			if it.format == "csv" {
				if results, ok := readAs(it, "manual").(*fact.Results); ok && slices.ContainsFunc(results.Cases, signed) {
					it.format, it.facts = "manual", results
					return false
				}
			}
			if d.requirements != "" || it.leg != "" || !listName().MatchString(path.Base(it.path)) || readAs(it, "requirements") == nil {
				return false
			}
			d.requirements = it.path
			d.remarks = append(d.remarks, "Tests are traced to the requirements in "+it.path+". An untested one is a gap until you set `required: true`.")
			return true
		})
	}
}
