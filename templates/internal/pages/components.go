package pages

import (
	"io"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

// nesting says where a component's pages stand among its product's.
type nesting struct {
	product string // the name of the record one level up
	files   string // the way from the component's first page to its own files; empty if they are in an export
}

// toProduct leads from a component's first page to the top of its product.
const toProduct = "../../"

func componentFolder(index int) string { return pagesFolder + pageName("component", index) + "/" }

// writeComponents renders each component again, in a folder of its own.
func (s *site) writeComponents() error {
	for i, c := range s.Components {
		if c.Record == nil {
			continue
		}
		at := &nesting{product: s.release()}
		if own := s.recordHref(c.Folder); c.Folder != "" && own != "" {
			at.files = toProduct + own + "/"
		}
		emit := func(path string, write func(io.Writer) error) error { return s.emit(componentFolder(i)+path, write) }
		if err := writeSite(c.Record, c.FS, emit, at); err != nil {
			return err
		}
	}
	return nil
}

// componentTree has a row for each component at any depth, below the one that it is part of.
func (v *view) componentTree() *table.Table {
	type branch struct {
		record.Component
		depth int
		page  string
	}
	var branches []branch
	var walk func(components []record.Component, depth int, folder string)
	walk = func(components []record.Component, depth int, folder string) {
		for i, c := range components {
			b := branch{Component: c, depth: depth}
			if c.Record != nil && v.medium == linkedPages {
				b.page = folder + componentFolder(i) + "index.html"
			}
			branches = append(branches, b)
			walk(c.Components, depth+1, folder+componentFolder(i))
		}
	}
	walk(v.Components, 0, "")
	return table.Of(branches, []string{"Component", "Result", "Signed by", "Evidence root"}, func(row *table.Row, b branch) {
		row.Cell()
		if b.depth > 0 {
			row.Text(strings.Repeat("\u2003", b.depth-1) + "↳ ")
		}
		signer := "Not checked"
		if b.Signer != "" {
			signer = capitalised(b.Signer)
		}
		row.Link(label(b.Name+prefixed(" ", b.Version)), b.page).Word(resultWord(b.Result), resultTone(b.Result)).Cell().Text(signer).Cell().Code(b.EvidenceRoot)
	})
}

// filesUnder returns the record's files in a folder, or none for "".
func (v *view) filesUnder(folder string) []record.File {
	from, _ := slices.BinarySearchFunc(v.Files, folder+"/", byPath)
	to, _ := slices.BinarySearchFunc(v.Files, folder+"0", byPath) // the character after the slash
	return v.Files[from:to]
}
