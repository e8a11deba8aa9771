// Package policy makes the vulnerability and licence decisions that a campaign states without an expression.
package policy

import (
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
)

// Vulnerable returns the indexes of the findings that break the rule. What a scan leaves open
// counts against it: an unknown severity is above every threshold, and an unknown fix may exist.
func Vulnerable(scan *fact.Scan, rule *campaign.Vulnerabilities, suppressed map[int]int) []int {
	severities := rule.FailOn.Choices()
	tolerated := append([]string{"none"}, severities[:max(0, slices.Index(severities, string(rule.FailOn)))]...)
	var broken []int
	for i, finding := range scan.Findings {
		_, setAside := suppressed[i]
		unfixable := finding.FixedIn == "" && !finding.FixUnknown
		if setAside || finding.Dismissed || slices.Contains(tolerated, finding.Severity) || rule.OnlyFixable && unfixable {
			continue
		}
		broken = append(broken, i)
	}
	return broken
}
