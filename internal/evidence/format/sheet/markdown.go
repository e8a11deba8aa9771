package sheet

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

const idForm = `[A-Z][A-Za-z]*(?:[-_.][A-Za-z0-9]+)*?[-_]?\d+(?:[-_.]\d+)*[a-z]?(?:~\d+)?|[a-z]+~[\w.-]+~\d+`

var (
	idBelow   = lazy.Regexp("(?m)^(?:[-*] +)?(?:[*_]*(?i:u?id)[*_]*:[*_]* *`?([^\\s`\\\\]+)`?|`(" + idForm + ")`)[ \\\\]*\r?$")
	idFirst   = lazy.Regexp("^(?:[\\d.]+ +)?(?:Requirement:? +)?[\\[(*`]*(" + idForm + ")(?:[\\])*`:.,–—]+|$|\\s)[\\s:–—-]*")
	underline = lazy.Regexp(`^(=+|-+) *\r?(\n|$)`)
	idLast    = lazy.Regexp(" *[\\[(`](" + idForm + ")[\\])`]$")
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
		r.Text = strings.TrimSpace(underline().ReplaceAllString(body, ""))
		opening, _, _ := strings.Cut(strings.ReplaceAll(r.Text, "\r", ""), "\n\n")
		if m := idBelow().FindStringSubmatch(opening); m != nil {
			r.ID, r.Text = m[1]+m[2], strings.TrimSpace(strings.Replace(r.Text, m[0], "", 1))
		} else if m := idLast().FindStringSubmatch(r.Title); m != nil {
			r.ID, r.Title = m[1], strings.TrimSuffix(r.Title, m[0])
		} else if m := idFirst().FindStringSubmatch(r.Title); m != nil {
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
	numbered = lazy.Regexp(`(?i)\b([a-z]+(?:[-_.][a-z]+)*)[-_ ‐‑–]?(\d+(?:[-_.]\d+)*)`)
	defining = lazy.Regexp("(?i)^ *(?:[-*+|]|\\d+\\.)? *[*`]*(?:u?id[*: `]+(\\S+)[ \\\\]*$|([a-z][\\w.-]*\\d)[*`]* *[:|])")
)

// leftOut refuses a heading, item or table row that brings in an ID like the listed ones where none is read.
// The requirement would be missing from the matrix, and so never show as untested.
func leftOut(src *source.Source, list []fact.Requirement) error {
	listed, ownPrefix := map[string]map[string]bool{}, map[int]string{}
	for _, r := range list {
		if m := numbered().FindStringSubmatch(r.ID); m != nil {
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
		if m := defining().FindStringSubmatch(text); m != nil {
			text = m[1] + m[2]
		} else if !strings.HasPrefix(text, "#") {
			continue
		}
		for _, m := range numbered().FindAllStringSubmatch(text, -1) {
			if prefix := strings.ToUpper(m[1]); len(listed[prefix]) > 0 && len(prefix) > 1 && !listed[prefix][m[2]] && ownPrefix[line.Number] != prefix {
				return source.Corrupt(line.Number, "give it a heading that begins with its ID, spelled like the others", "%s looks like a requirement, and would be left out", source.Quote(m[0]))
			}
		}
	}
	return nil
}
