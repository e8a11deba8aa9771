// Package jsonl reads a stream of JSON documents, usually one a line.
package jsonl

import (
	"bytes"
	"cmp"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes one whole document on a line with another below it. A single row is JSON unless the name
// says otherwise, and two documents in a file named as JSON stay ambiguous.
func Sniff(h *sniff.Head) bool {
	if h.Syntax != source.JSON {
		return false
	}
	if h.NameEnds(".jsonl", ".ndjson") {
		return true
	}
	_, below, _ := bytes.Cut(h.Text[h.Start:], []byte{'\n'})
	after := h.AfterJSON()
	return !h.NameEnds(".json") && len(after) > 0 && after[0] == h.Text[h.Start] && len(after) == len(bytes.TrimSpace(below))
}

// Read returns the list of rows.
func Read(src *source.Source) (fact.Facts, error) {
	var rows []any
	var starts []int
	viewer := jsondoc.NewViewer(src)
	err := jsondoc.Each(src, func(span jsondoc.Span) error {
		row, err := viewer.View(span)
		if err != nil {
			return blameRow(src, span, err)
		}
		rows, starts = append(rows, row), append(starts, span.Start)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if list, ok := onlyListOfObjects(rows); ok {
		whole := starts[0]
		rows, starts = list, nil
		for _, start := range jsondoc.Members(src.Data, whole) {
			starts = append(starts, start)
		}
	}
	return source.Located(rows, src.IsLarge(), func(path []any) int {
		if i, ok := source.Index(path, len(starts)); ok {
			return viewer.Line(starts[i], path[1:])
		}
		return 0
	}), nil
}

// onlyListOfObjects recognises rows that were gathered into one list, as by `jq --slurp`.
func onlyListOfObjects(rows []any) ([]any, bool) {
	if len(rows) != 1 {
		return nil, false
	}
	list, ok := rows[0].([]any)
	for _, element := range list {
		if _, isObject := fact.Resolve(element).(map[string]any); !isObject {
			return nil, false
		}
	}
	return list, ok
}

// blameRow names the row that was cut short, where the parser would name the one that it ran into.
func blameRow(src *source.Source, span jsondoc.Span, err error) error {
	row, below, _ := bytes.Cut(src.Data[span.Start:span.End], []byte{'\n'})
	if row = bytes.TrimSpace(row); len(row) > 1 && bytes.HasPrefix(bytes.TrimLeft(below, "\r\n"), []byte("{")) {
		return cmp.Or(jsondoc.Span{Start: span.Start, End: span.Start + len(row)}.Check(src), err)
	}
	return err
}
