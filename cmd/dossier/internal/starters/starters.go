// Package starters holds complete campaigns for four kinds of release. docs/starters.md describes
// the evidence that each one reads.
package starters

import (
	"embed"
	"io/fs"
)

//go:embed */*.yaml
var files embed.FS

// Names lists the starters.
func Names() []string {
	return []string{"hermes-connector", "runtime-bridge", "operator-run", "plugin"}
}

// Files returns a starter's campaign.yaml and the files that go beside it, by name; none if there is no such starter.
func Files(name string) map[string][]byte {
	found := map[string][]byte{}
	entries, _ := fs.ReadDir(files, name)
	for _, entry := range entries {
		if data, err := files.ReadFile(name + "/" + entry.Name()); err == nil {
			found[entry.Name()] = data
		}
	}
	return found
}
