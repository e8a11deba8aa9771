// Package words helps to write messages.
package words

import (
	"fmt"
	"strings"
	"time"
)

// Count writes a number with its noun: "1 case", "2 cases", "3 retries".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ry"), strings.HasSuffix(noun, "ty"):
		return fmt.Sprintf("%d %sies", n, noun[:len(noun)-1])
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List writes "a, b and c", naming at most limit items and counting the rest.
func List(items []string, limit int) string {
	switch {
	case len(items) == 0:
		return ""
	case len(items) == 1:
		return items[0]
	case len(items) > limit:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Closest returns the choice that word is most likely a slip for, or "".
func Closest(word string, choices []string) string {
	best, least := "", max(len(word)/3, 1)+1
	for _, choice := range choices {
		if len(word) > 300 || len(choice) >= len(word)+least || len(word) >= len(choice)+least {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			best, least = choice, d
		}
	}
	return best
}

// Suggest tells the user what to write in place of word.
func Suggest(word string, choices []string) string {
	if closest := Closest(word, choices); closest != "" {
		return "did you mean " + closest + "?"
	}
	if len(choices) == 0 {
		return "remove it: there is nothing that it could name"
	}
	return "use one of: " + strings.Join(choices, ", ")
}

// distance counts the insertions, deletions, changes and swaps between two words.
func distance(a, b string) int {
	var older []int
	last := make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row := make([]int, len(b)+1)
		row[0] = i + 1
		for j := range len(b) {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last = last, row
	}
	return last[len(b)]
}

// Sentence puts text on one line and ends it with a full stop.
func Sentence(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

// Day writes the date in UTC.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Instant writes a time in UTC.
func Instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
