package sheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/format/csv"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

var (
	requirementIDs = []string{"issue key", "work item key", "uid", "requirement id", "req id", "key", "id", "identifier", "object identifier", "work item id", "requirement no", "requirement number", "req no"}
	titles         = []string{"title", "summary", "header", "name", "requirement title", "requirement name", "req title", "req name", "object heading"}
	texts          = []string{"text", "description", "requirement text", "requirement description", "req text", "req description", "object text", "primary text", "statement", "requirement"}
)

const (
	mostRequirements = 200_000
	longestID        = 200
	longestMarkdown  = 16 << 20
)

// ReadRequirements reads a list of requirements from a table, or else from the headings of Markdown.
func ReadRequirements(src *source.Source) (fact.Facts, error) {
	var list []fact.Requirement
	var err error
	const fix = "save it as CSV with the columns ID and Title, or as Markdown with an ID such as REQ-1 in or under each heading"
	s := csv.FindSheet(src, isListHeader)
	if s != nil {
		list, err = fromRows(s)
	} else {
		list, err = fromHeadings(src)
	}
	switch {
	case err != nil:
		return nil, err
	case len(list) == 0 && s == nil:
		return nil, source.Corrupt(0, fix, "it lists no requirement: no row names a column of IDs and one of titles, and no heading has an ID")
	case len(list) == 0:
		return nil, source.Corrupt(0, fix, "it lists no requirement")
	case len(list) > mostRequirements:
		return nil, source.Corrupt(0, "list only the requirements of this product", "it lists more than 200,000 requirements, which is the limit")
	}
	lines := map[string]int{}
	for i := range list {
		r := &list[i]
		var revision string
		r.ID, revision = fact.CutRevision(r.ID)
		r.Revision = cmp.Or(r.Revision, revision)
		if len(r.ID) > longestID {
			return nil, source.Corrupt(r.Line, "put a short ID, such as REQ-1, in the column ID", "the ID is longer than %d bytes", longestID)
		} else if first, seen := lines[r.ID]; seen {
			return nil, source.Corrupt(r.Line, "give each requirement an ID of its own", "%s is also on line %d", source.Quote(r.ID), first)
		}
		lines[r.ID] = r.Line
	}
	return &fact.Requirements{List: list}, nil
}

var specificationID = lazy.Regexp(`^(s?[a-z]rs|[fu]r|spec|sys|sw|hw) id$`)

// idColumn prefers a column that is named after a specification, such as SRS ID, to one that may hold the text.
func idColumn(s *csv.Sheet) string {
	return s.Column(slices.Concat(requirementIDs, s.Columns(specificationID().MatchString), []string{"requirement", "req"})...)
}

func isListHeader(s *csv.Sheet) bool {
	id := idColumn(s)
	return id != "" && s.Column(slices.DeleteFunc(slices.Concat(titles, texts), func(name string) bool { return name == id })...) != ""
}

func fromRows(s *csv.Sheet) (list []fact.Requirement, _ error) {
	id, stem := idColumn(s), ""
	texts := slices.DeleteFunc(slices.Clone(texts), func(name string) bool { return name == id })
	for s.Next() {
		r := fact.Requirement{ID: s.Cell(id), Title: s.Cell(titles...), Text: s.Cell(texts...), Revision: s.Cell("revision", "rev"), Line: s.Line}
		switch {
		case slices.ContainsFunc(s.Cells("active", "normative"), func(cell string) bool { return strings.EqualFold(cell, "false") }):
		case strings.EqualFold(s.Cell("type", "work item type", "object type", "artifact type"), "heading"):
		case s.Filled() == 1 && strings.Contains(r.ID, " ") && strings.TrimRight(r.ID, "0123456789.") != stem: // a heading, and not REQ 2 after REQ 1
		case r.ID+r.Title+r.Text == "": // more of the row above
		case r.Text == "" && slices.Contains([]string{"total", "totals"}, strings.ToLower(r.ID+r.Title)):
		case r.ID == "":
			return nil, source.Corrupt(s.Line, "give it an ID; if it is only a heading, put it in the column of IDs and leave the others empty", "the row has no ID")
		default:
			if r.Title == "" {
				r.Title, _, _ = strings.Cut(r.Text, "\n")
			}
			if r.Title = strings.TrimSpace(r.Title); r.Text == r.Title {
				r.Text = ""
			}
			list, stem = append(list, r), strings.TrimRight(r.ID, "0123456789.")
		}
	}
	return list, s.Err()
}
