// Package when reads times in the spellings that tools write.
package when

import (
	"strconv"
	"strings"
	"time"
)

// Parse reads RFC 3339 and its usual variations, the dates of mail, HTTP and date(1), and Unix time.
// A time that names no zone is taken as UTC, and zoned is then false. It consults no zone database, so of
// zone names it knows only those of UTC.
func Parse(s string) (t time.Time, zoned, ok bool) {
	s = strings.TrimSpace(s)
	if t, ok := epoch(s); ok {
		return t, true, true
	}
	if len(s) < len("2006-01-02") || len(s) > 96 {
		return time.Time{}, false, false
	}
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.UTC(), true, true
	}
	clock, offset, zoned := cutZone(strings.ToUpper(s))
	for _, layout := range layouts {
		if t, err := time.Parse(layout, clock); err == nil {
			return t.Add(-offset), zoned, true
		}
	}
	return time.Time{}, false, false
}

// Zoned returns the time in s if it names its zone, and otherwise the zero time.
func Zoned(s string) time.Time {
	if t, zoned, _ := Parse(s); zoned {
		return t
	}
	return time.Time{}
}

// Each takes a fraction after the seconds too.
var layouts = []string{
	"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04", "2006-01-02",
	"2006/01/02 15:04:05", "2006/01/02 15:04", "2006/01/02", "20060102T150405", "20060102150405",
	"Mon, 2 Jan 2006 15:04:05", "2 Jan 2006 15:04:05", "Mon Jan 2 15:04:05 2006", "Mon Jan 2 2006 15:04:05",
}

// cutZone takes the zone out of a time in upper case.
func cutZone(s string) (clock string, offset time.Duration, zoned bool) {
	s, _, _ = strings.Cut(s, " M=") // Go's monotonic reading
	s, _, _ = strings.Cut(s, " (")  // JavaScript's name for the zone
	s, _, _ = strings.Cut(s, "[")   // Java's
	var kept []string
	numeric := false
	for word := range strings.FieldsSeq(s) {
		if numeric && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			continue // the name after the offset, as in "+0200 CEST"
		}
		if i := strings.LastIndexAny(word, "+-"); i >= 0 && (i == 0 || strings.ContainsAny(word[:i], ":T")) {
			if d, ok := parseOffset(word[i:]); ok {
				if !numeric {
					offset = d
				}
				word, zoned, numeric = word[:i], true, true
			}
		}
		for _, name := range []string{"UTC", "GMT", "Z"} {
			if rest, found := strings.CutSuffix(word, name); found && (rest == "" || rest[len(rest)-1] <= '9') {
				word, zoned = rest, true
			}
		}
		if word != "" {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " "), offset, zoned
}

func parseOffset(s string) (time.Duration, bool) {
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, s); err == nil {
			_, seconds := t.Zone()
			return time.Duration(seconds) * time.Second, true
		}
	}
	return 0, false
}

// epoch reads Unix time. Its length tells the unit: as seconds, 13 digits would be thirty thousand years away.
func epoch(s string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(s, ".")
	if whole == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return time.Time{}, false
	}
	switch len(whole) {
	case 13, 16, 19:
		whole, fraction = whole[:10], whole[10:]+fraction
	case 8:
		return time.Time{}, false // as likely a date such as 20260131
	}
	seconds, err := strconv.ParseInt(whole, 10, 64)
	nanos, fractionErr := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
	if err != nil || fractionErr != nil || len(whole) > 10 {
		return time.Time{}, false
	}
	return time.Unix(seconds, nanos).UTC(), true
}
