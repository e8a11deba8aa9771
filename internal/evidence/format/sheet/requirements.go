package sheet

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/dossier/dossier/internal/evidence/format/csv"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

var (
	requirementIDs = []string{"issue key", "uid", "requirement id", "req id", "key", "id", "identifier", "work item id", "requirement no", "requirement number", "req no", "requirement", "req"}
	titles         = []string{"title", "summary", "header", "name", "requirement title", "requirement name"}
	texts          = []string{"text", "description", "requirement text", "requirement description", "statement", "requirement"}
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
	if s := csv.FindSheet(src, isListHeader); s != nil {
		list, err = fromRows(s)
	} else {
		list, err = fromHeadings(src)
	}
	switch {
	case err != nil:
		return nil, err
	case len(list) == 0:
		return nil, source.Corrupt(0, "save it as CSV with the columns ID and Title, or as Markdown with an ID such as REQ-1 in or under each heading", "it lists no requirement")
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

func isListHeader(s *csv.Sheet) bool {
	id := s.Column(requirementIDs...)
	return id != "" && s.Column(slices.DeleteFunc(slices.Concat(titles, texts), func(name string) bool { return name == id })...) != ""
}

func fromRows(s *csv.Sheet) (list []fact.Requirement, _ error) {
	id := s.Column(requirementIDs...)
	texts := slices.DeleteFunc(slices.Clone(texts), func(name string) bool { return name == id })
	for s.Next() {
		r := fact.Requirement{ID: s.Cell(id), Title: s.Cell(titles...), Text: s.Cell(texts...), Revision: s.Cell("revision", "rev"), Line: s.Line}
		switch {
		case slices.ContainsFunc(s.Cells("active", "normative"), func(cell string) bool { return strings.EqualFold(cell, "false") }):
		case s.Filled() == 1 && strings.Contains(r.ID, " "), r.ID+r.Title+r.Text == "": // a heading, or more of the row above
		case r.Title+r.Text == "" && slices.Contains([]string{"total", "totals"}, strings.ToLower(r.ID)):
		case r.ID == "":
			return nil, source.Corrupt(s.Line, "give it an ID; if it is only a heading, put it in the column of IDs and leave the others empty", "the row has no ID")
		default:
			if r.Title == "" {
				r.Title, _, _ = strings.Cut(r.Text, "\n")
			}
			if r.Title = strings.TrimSpace(r.Title); r.Text == r.Title {
				r.Text = ""
			}
			list = append(list, r)
		}
	}
	return list, s.Err()
}

const idForm = `[A-Z][A-Za-z]*(?:[-_.][A-Za-z0-9]+)*?[-_]?\d+(?:[-_.]\d+)*[a-z]?(?:~\d+)?|[a-z]+~[\w.-]+~\d+`

var (
	idBelow = regexp.MustCompile("(?m)^(?:[-*] +)?(?:[*_]*(?i:u?id)[*_]*:[*_]* *`?([^\\s`\\\\]+)`?|`(" + idForm + ")`)[ \\\\]*\r?$")
	idFirst = regexp.MustCompile("^(?:[\\d.]+ +)?(?:Requirement:? +)?[\\[(*`]*(" + idForm + ")(?:[\\])*`:.,–—]+|$|\\s)[\\s:–—-]*")
	idLast  = regexp.MustCompile(" *[\\[(`](" + idForm + ")[\\])`]$")
)

// fromHeadings takes each heading that has an ID. Its text runs to the next heading.
func fromHeadings(src *source.Source) (list []fact.Requirement, _ error) {
	if len(src.Data) > longestMarkdown {
		return nil, source.Corrupt(0, "save the list as CSV, with the columns ID and Title", "it is no table with those columns, and too long for Markdown, whose limit is 16 MiB")
	}
	type heading struct{ from, to int }
	var headings []heading
	for node := goldmark.DefaultParser().Parse(text.NewReader(src.Data)).FirstChild(); node != nil; node = node.NextSibling() {
		if lines := node.Lines(); node.Kind() == ast.KindHeading && lines.Len() > 0 {
			headings = append(headings, heading{lines.At(0).Start, lines.At(lines.Len() - 1).Stop})
		}
	}
	for i, h := range headings {
		end := len(src.Data)
		if i+1 < len(headings) {
			end = bytes.LastIndexByte(src.Data[:headings[i+1].from], '\n') + 1
		}
		_, body, _ := strings.Cut(string(src.Data[h.to:max(h.to, end)]), "\n")
		r := fact.Requirement{Title: strings.TrimSpace(string(src.Data[h.from:h.to])), Line: src.Line(h.from)}
		r.Text = strings.TrimSpace(strings.TrimLeft(body, "="))
		opening, _, _ := strings.Cut(strings.ReplaceAll(r.Text, "\r", ""), "\n\n")
		if m := idBelow.FindStringSubmatch(opening); m != nil {
			r.ID, r.Text = m[1]+m[2], strings.TrimSpace(strings.Replace(r.Text, m[0], "", 1))
		} else if m := idLast.FindStringSubmatch(r.Title); m != nil {
			r.ID, r.Title = m[1], strings.TrimSuffix(r.Title, m[0])
		} else if m := idFirst.FindStringSubmatch(r.Title); m != nil {
			r.ID, r.Title = m[1], r.Title[len(m[0]):]
		} else {
			continue
		}
		if r.Title == "" {
			r.Title, _, _ = strings.Cut(r.Text, "\n")
		}
		list = append(list, r)
	}
	return list, leftOut(src, list)
}

var (
	numbered = regexp.MustCompile(`(?i)\b([a-z]+(?:[-_.][a-z]+)*)[-_ ‐‑–]?(\d+(?:[-_.]\d+)*)`)
	defining = regexp.MustCompile("(?i)^ *(?:[-*+|]|\\d+\\.)? *[*`]*(?:u?id[*: `]+(\\S+)[ \\\\]*$|([a-z][\\w.-]*\\d)[*`]* *[:|])")
)

// leftOut refuses a heading, item or table row that brings in an ID like the listed ones where none is read.
// The requirement would be missing from the matrix, and so never show as untested.
func leftOut(src *source.Source, list []fact.Requirement) error {
	listed, ownPrefix := map[string]map[string]bool{}, map[int]string{}
	for _, r := range list {
		if m := numbered.FindStringSubmatch(r.ID); m != nil {
			prefix := strings.ToUpper(m[1])
			if listed[prefix] == nil {
				listed[prefix] = map[string]bool{}
			}
			listed[prefix][m[2]], ownPrefix[r.Line] = true, prefix
		}
	}
	fenced := false
	for line := range source.Lines(src.Data) {
		text := strings.TrimSpace(string(line.Text))
		if fenced = fenced != (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")); fenced {
			continue
		}
		if m := defining.FindStringSubmatch(text); m != nil {
			text = m[1] + m[2]
		} else if !strings.HasPrefix(text, "#") {
			continue
		}
		for _, m := range numbered.FindAllStringSubmatch(text, -1) {
			if prefix := strings.ToUpper(m[1]); len(listed[prefix]) > 0 && len(prefix) > 1 && !listed[prefix][m[2]] && ownPrefix[line.Number] != prefix {
				return source.Corrupt(line.Number, "give it a heading that begins with its ID, spelled like the others", "%s looks like a requirement, and would be left out", source.Quote(m[0]))
			}
		}
	}
	return nil
}
