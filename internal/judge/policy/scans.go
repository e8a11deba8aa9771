package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
)

// LeftOut returns what a scan's own settings or a comment in the source set aside, worst first, each as "ID (severity)".
// What a VEX statement clears is stated with that statement.
func LeftOut(scan *fact.Scan, suppressed map[int]int) []string {
	findings := slices.Clone(scan.Ignored)
	for i, finding := range scan.Findings {
		if _, cleared := suppressed[i]; finding.Dismissed && !cleared {
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b fact.Finding) int {
		return cmp.Or(rank(b.Severity)-rank(a.Severity), strings.Compare(a.ID, b.ID))
	})
	texts := make([]string, len(findings))
	for i, f := range findings {
		texts[i] = cmp.Or(f.ID, "an unnamed finding") + " (" + f.Severity + ")"
	}
	return slices.Compact(texts)
}

// rank puts an unknown severity above the others, as a threshold does.
func rank(severity string) int {
	return slices.Index([]string{"none", "low", "medium", "high", "critical", "unknown"}, severity)
}

// HidesBelow reports whether a scanner was told to leave out findings that would break the rule, which may be nil.
func HidesBelow(scan *fact.Scan, rule *campaign.Vulnerabilities) bool {
	threshold := "low"
	if rule != nil {
		threshold = string(rule.FailOn)
	}
	return rank(scan.Floor) > rank(threshold)
}

const staleAfter = 30 * 24 * time.Hour

// StaleBy returns the age of a scan's database when it ran, if that is over 30 days or the rule's max_age; otherwise 0.
// ran stands in where the scan gives no time of its own.
func StaleBy(scan *fact.Scan, rule *campaign.Vulnerabilities, ran time.Time) time.Duration {
	if scan.Time.After(scan.Database) {
		ran = scan.Time
	}
	limit := staleAfter
	if rule != nil && rule.MaxAge > 0 {
		limit = min(limit, time.Duration(rule.MaxAge))
	}
	if age := ran.Sub(scan.Database); !scan.Database.IsZero() && age > limit {
		return age
	}
	return 0
}
