package pages

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

// label is other people's text cut to the length of a heading.
func label(s string) string { return markup.Line(plain.Cut(s, 200)) }

// sentence is other people's text cut to the length of a paragraph.
func sentence(s string) string { return markup.Line(plain.Cut(s, 2000)) }

func resultWord(r record.Result) string { return label(strings.ReplaceAll(string(r), "_", " ")) }

func resultTone(r record.Result) table.Tone {
	switch r {
	case record.Passed:
		return table.OK
	case record.Blocked:
		return table.Warn
	case record.NotRun:
		return table.Idle
	case record.Historical:
		return table.Past
	}
	return table.Bad
}

func resultCell(row *table.Row, r record.Result) *table.Row {
	return row.Word(resultWord(r), resultTone(r))
}

func capitalised(s string) string {
	if s != "" && 'a' <= s[0] && s[0] <= 'z' {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}

func number[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for at := len(s) - 3; at > 0 && s[at-1] != '-'; at -= 3 {
		s = s[:at] + "," + s[at:]
	}
	return s
}

// counted is a number with a noun whose plural ends in s.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func countsText(c fact.Counts) string {
	var parts []string
	for _, part := range []struct {
		n    int
		word string
	}{{c.Failed, " failed"}, {c.Passed, " passed"}, {c.Skipped, " skipped"}} {
		if part.n > 0 {
			parts = append(parts, number(part.n)+part.word)
		}
	}
	return strings.Join(parts, ", ")
}

func total(c fact.Counts) int { return c.Passed + c.Failed + c.Skipped }

// tenths writes n tenths as a decimal. Floating point could round differently on another processor.
func tenths(n int64) string {
	return strconv.FormatInt(n/10, 10) + "." + strconv.FormatInt(n%10, 10)
}

func sizeText(bytes int64) string {
	if bytes < 1000 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	units := []string{" kB", " MB", " GB", " TB"}
	for bytes /= 100; bytes >= 10_000 && len(units) > 1; units = units[1:] {
		bytes /= 1000
	}
	return tenths(bytes) + units[0]
}

// milliseconds spares each row of a long list of tests a string.
var milliseconds = sync.OnceValue(func() (texts []string) {
	for n := range 1000 {
		texts = append(texts, strconv.Itoa(n)+" ms")
	}
	return texts
})

func durationText(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return milliseconds()[d.Milliseconds()]
	case d < time.Minute:
		return tenths(d.Milliseconds()/100) + " s"
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04:05 UTC")
}

// shortPath is a file's name as its owner knows it.
func shortPath(file string) string {
	if name, ok := strings.CutPrefix(file, record.EvidenceDir); ok {
		return name
	}
	return strings.TrimPrefix(file, "data/")
}

func gateTitle(g *record.Gate) string {
	if g.Title == "" {
		return label(g.ID)
	}
	return label(g.Title)
}

func (v *view) title() string {
	if v.Title == "" {
		return label(v.Name)
	}
	return label(v.Title)
}

// some adds the first few items to a cell, each on a line of small print, and counts the rest.
func some[T any](row *table.Row, items []T, limit int, add func(item T)) {
	for _, item := range items[:min(len(items), limit)] {
		row.Note()
		add(item)
	}
	if len(items) > limit {
		row.Note().Text("and " + number(len(items)-limit) + " more")
	}
}

// joined lists the first few words and counts the rest.
func joined(words []string) string {
	const limit = 30
	if len(words) <= limit {
		return strings.Join(words, ", ")
	}
	return strings.Join(words[:limit], ", ") + " and " + number(len(words)-limit) + " more"
}

// prefixed is s with a label before it, or nothing if s is empty.
func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

// only returns a copy of items with those to keep.
func only[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// firstThose returns a copy of items that begins with those that are urgent.
func firstThose[T any](items []T, urgent func(T) bool) []T {
	return append(only(items, urgent), only(items, func(item T) bool { return !urgent(item) })...)
}
