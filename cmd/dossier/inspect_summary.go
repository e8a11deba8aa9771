package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
)

// How much of a file a summary shows.
const (
	summaryRows  = 20
	summaryDepth = 3
	summaryWidth = 100
)

func printSummary(w io.Writer, path string, file *evidence.File) {
	fmt.Fprintf(w, "%s: %s\n", plain.Line(path), file.Format)
	if results, ok := file.Facts.(*fact.Results); ok {
		summariseCases(w, results.Cases)
		return
	}
	view := fact.Compact(file.Facts)
	if _, isObject := view.(map[string]any); !isObject {
		fmt.Fprintf(w, "  %s\n", briefly(view))
	}
	outlineView(w, view, "", 1)
	if fields, ok := view.(map[string]any); ok {
		if digests, ok := fields["subject_digests"].([]any); ok && len(digests) == 0 {
			fmt.Fprintln(w, "It names no digest of what it describes.")
		}
	}
	fmt.Fprintln(w, "Add --json for the whole view.")
}

func summariseCases(w io.Writer, cases []fact.Case) {
	var counts fact.Counts
	for _, c := range cases {
		counts.Add(c.Status)
	}
	fmt.Fprintf(w, "%d passed, %d failed, %d skipped\n", counts.Passed, counts.Failed, counts.Skipped)
	for _, status := range []fact.Status{fact.Failed, fact.Skipped, fact.Passed} {
		limit, listed := summaryRows, 0
		if status == fact.Passed {
			limit = 5 // enough to show how the cases are named
		}
		for _, c := range cases {
			if c.Status != status {
				continue
			}
			if listed++; listed <= limit {
				printInspectedCase(w, c)
			}
		}
		if listed > limit {
			fmt.Fprintf(w, "  %-7s  … and %d more\n", status, listed-limit)
		}
	}
	if counts.Passed+counts.Failed == 0 {
		fmt.Fprintln(w, "No case ran, so this file cannot pass a gate.")
	}
}

func printInspectedCase(w io.Writer, c fact.Case) {
	notes := fmt.Sprintf("line %d", c.Line)
	if c.Retried {
		notes += ", then retried"
	}
	if c.Cached {
		notes += ", cached"
	}
	fmt.Fprintf(w, "  %-7s  %s (%s)\n", c.Status, plain.Line(plain.Cut(c.Name, 2*summaryWidth)), notes)
	if c.Message != "" {
		fmt.Fprintf(w, "           %s\n", plain.Line(c.Message))
	}
}

// outlineView prints parts of a view under the paths by which an expression reaches them.
// Of a list it shows the first element.
func outlineView(w io.Writer, value any, path string, depth int) {
	if depth > summaryDepth {
		return
	}
	switch value := fact.Resolve(value).(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(value))
		for _, key := range keys[:min(len(keys), summaryRows)] {
			inner := strings.TrimPrefix(path+"."+key, ".")
			if strings.ContainsAny(key, ". -/:") {
				inner = fmt.Sprintf("%s['%s']", path, key)
			}
			fmt.Fprintf(w, "  %s: %s\n", plain.Line(plain.Cut(inner, summaryWidth)), briefly(value[key]))
			outlineView(w, value[key], inner, depth+1)
		}
		if len(keys) > summaryRows {
			fmt.Fprintf(w, "  … and %s\n", words.Count(len(keys)-summaryRows, "more key"))
		}
	case []any:
		if len(value) > 0 {
			outlineView(w, value[0], path+"[0]", depth+1)
		}
	}
}

func briefly(value any) string {
	switch value := fact.Resolve(value).(type) {
	case nil:
		return "null"
	case string:
		return `"` + plain.Line(plain.Cut(value, summaryWidth)) + `"`
	case map[string]any:
		return words.Count(len(value), "key")
	case []any:
		count := "a list of " + words.Count(len(value), "item")
		if len(value) == 0 {
			return "an empty list"
		}
		if first, ok := value[0].(string); ok {
			return count + ", first " + briefly(first)
		}
		return count
	}
	return fmt.Sprint(value)
}
