package page

import (
	"fmt"
	"slices"

	"github.com/dossier/dossier/internal/current"
	"github.com/dossier/dossier/internal/hosting/records"
)

// The charts show this many releases; the table under them lists every record.
const chartedReleases = 24

// timeline is a product's releases, the latest first, with the record that now speaks for each.
type timeline []*records.Row

// timelineOf takes a product's rows, newest first. It orders them by version if each has one with an order, so that a
// fix to an old line does not look like the latest release.
func timelineOf(rows []*records.Row) (s timeline) {
	versions, ordered := map[string]*current.Version{}, true
	for _, row := range rows {
		release := releaseOf(row)
		if _, seen := versions[release]; !seen && row.State != records.Superseded {
			versions[release], s = current.ParseVersion(row.Version), append(s, row)
			ordered = ordered && versions[release] != nil
		}
	}
	if ordered {
		slices.SortStableFunc(s, func(a, b *records.Row) int { return versions[releaseOf(b)].Compare(versions[releaseOf(a)]) })
	}
	return s
}

// charted returns the last releases, the oldest first.
func (s timeline) charted(most int) []*records.Row {
	rows := slices.Clone(s[:min(len(s), most)])
	slices.Reverse(rows)
	return rows
}

// lastGood returns the latest release that passed and still stands, unless that is the latest of all.
func (s timeline) lastGood() *records.Row {
	if i := slices.IndexFunc(s, func(row *records.Row) bool { return standingOf(row).tone == "ok" }); i > 0 {
		return s[i]
	}
	return nil
}

// measure is one thing to follow across releases.
type measure struct {
	title   string
	tone    string
	good    int64 // 1 if more is better, -1 if less is
	percent bool  // its values are tenths of a percent
	of      func(*records.Summary) (n int64, known bool)
}

func tests(c *records.Contents) int64 {
	return int64(c.Tests.Passed + c.Tests.Failed + c.Tests.Skipped)
}

func tenths(s records.Share) (int64, bool) {
	if s.Whole <= 0 {
		return 0, false
	}
	return int64(float64(s.Part) * 1000 / float64(s.Whole)), true // rounded down, so that only all is 100%
}

var measures = []measure{
	{"Tests", "info", 1, false, func(s *records.Summary) (int64, bool) { return tests(&s.Contents), tests(&s.Contents) > 0 }},
	{"Failed tests", "bad", -1, false, func(s *records.Summary) (int64, bool) { return int64(s.Contents.Tests.Failed), tests(&s.Contents) > 0 }},
	{"Skipped tests", "idle", -1, false, func(s *records.Summary) (int64, bool) { return int64(s.Contents.Tests.Skipped), tests(&s.Contents) > 0 }},
	{"Code coverage", "info", 1, true, func(s *records.Summary) (int64, bool) { return tenths(s.Contents.Code) }},
	{"Capabilities tested", "info", 1, true, func(s *records.Summary) (int64, bool) { return tenths(s.Contents.Capabilities) }},
	{"Open scan findings", "warn", -1, false, func(s *records.Summary) (int64, bool) {
		return int64(s.Contents.OpenFindings), s.Contents.Scanned && !s.Contents.Partial
	}},
	{"Accepted failures", "warn", -1, false, func(s *records.Summary) (int64, bool) { return int64(s.Waivers), s.Authentic }},
}

func (m measure) text(n int64) string {
	if m.percent {
		return fmt.Sprintf("%d.%d%%", n/10, n%10)
	}
	return fmt.Sprint(n)
}

func (m measure) textFor(row *records.Row) string {
	if n, known := m.of(row.Summary); known {
		return m.text(n)
	}
	return "no data"
}

// measured returns the measures that some release has a value for.
func measured(rows []*records.Row) []measure {
	return slices.DeleteFunc(slices.Clone(measures), func(m measure) bool {
		return !slices.ContainsFunc(rows, func(row *records.Row) bool { _, known := m.of(row.Summary); return known })
	})
}

// lastKnown returns the latest value that there is, and the release that it is of.
func (m measure) lastKnown(rows []*records.Row) (string, *records.Row) {
	for _, row := range slices.Backward(rows) {
		if n, known := m.of(row.Summary); known {
			return m.text(n), row
		}
	}
	return "", nil
}

// trend says how the last release differs from the one before.
func (m measure) trend(rows []*records.Row) (text, tone string) {
	if len(rows) < 2 {
		return "", ""
	}
	earlier := rows[len(rows)-2]
	before, was := m.of(earlier.Summary)
	after, is := m.of(rows[len(rows)-1].Summary)
	step := m.text(max(after-before, before-after))
	if m.percent {
		step = step[:len(step)-1] + " points"
	}
	switch tone = map[bool]string{true: "ok", false: "bad"}[(after-before)*m.good > 0]; {
	case !was || !is:
		return "", ""
	case after > before:
		return "up " + step + " from " + releaseOf(earlier), tone
	case after < before:
		return "down " + step + " from " + releaseOf(earlier), tone
	}
	return "as in " + releaseOf(earlier), "idle"
}

const chartWidth, chartHeight = 480, 64

// bar is one release in a chart. Bars begin at zero, and a zero is a thin line, unlike no data.
type bar struct {
	x, width, height int
	title            string
	latest           bool
}

func (m measure) bars(rows []*records.Row) (bars []bar) {
	top := int64(1)
	if m.percent {
		top = 1000
	}
	for _, row := range rows {
		n, _ := m.of(row.Summary)
		top = max(top, n)
	}
	pitch := chartWidth / len(rows)
	width := min(pitch*3/4, 48)
	for i, row := range rows {
		if n, known := m.of(row.Summary); known {
			height := 1
			if n > 0 {
				height = 4 + int(n*(chartHeight-4)/top)
			}
			bars = append(bars, bar{i*pitch + (pitch-width)/2, width, height, releaseOf(row) + ": " + m.text(n), i == len(rows)-1})
		}
	}
	return bars
}
