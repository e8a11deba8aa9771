package pages

import (
	"github.com/dossier/dossier/templates/internal/table"
)

// downloads lists what a reader may want to take away.
func (s *site) downloads() *table.Table {
	type download struct{ name, href, about string }
	list := []download{{"The whole report", "REPORT.md", "Markdown"}}
	for _, sheet := range []download{{"All tests", casesCSV, ""}, {"All packages", packagesCSV, ""}, {"Capabilities", coverageCSV, ""}, {"Requirements", requirementsCSV, ""}} {
		if s.csv[sheet.href] != nil {
			list = append(list, download{sheet.name, pagesFolder + sheet.href, "Spreadsheet (CSV)"})
		}
	}
	for _, a := range s.artifacts {
		if href := s.rawHref(a.file.Path); href != "" {
			list = append(list, download{kindOf(a.file.Facts), href, shortPath(a.file.Path)})
		}
	}
	if href := s.recordHref("record.json"); href != "" {
		list = append(list, download{"The result as data", href, "JSON"})
	}
	return table.ListOf(list, "tiles", func(row *table.Row, d *download) { row.Link(d.name, d.href).Note().Text(d.about) })
}
