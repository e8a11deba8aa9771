package artifact

import (
	"slices"
	"strconv"
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"
)

// Severity returns a scanner's word in the spelling of facts.
func Severity(word string) string {
	switch word = strings.ToLower(strings.TrimSpace(word)); word {
	case "critical", "high", "medium", "low", "none":
		return word
	case "important":
		return "high"
	case "moderate":
		return "medium"
	case "negligible":
		return "low"
	}
	return "unknown"
}

var severities = []string{"unknown", "none", "low", "medium", "high", "critical"}

// Worst returns the worst of a finding's ratings, each a word, a CVSS score or a CVSS vector.
// It is unknown if none can be read.
func Worst(ratings ...string) string {
	worst := 0
	for _, rating := range ratings {
		worst = max(worst, slices.Index(severities, rate(strings.TrimSpace(rating))))
	}
	return severities[worst]
}

func rate(rating string) string {
	if strings.EqualFold(rating, "info") || strings.EqualFold(rating, "informational") {
		return "none"
	}
	if strings.Contains(rating, "AV:") {
		return Band(baseScore(rating))
	}
	if score, err := strconv.ParseFloat(rating, 64); err == nil {
		return Band(score)
	}
	return Severity(rating)
}

// Band returns the severity of a CVSS score. Tools write 0 for a score that they lack, so that is unknown.
func Band(score float64) string {
	switch {
	case score >= 9:
		return "critical"
	case score >= 7:
		return "high"
	case score >= 4:
		return "medium"
	case score > 0:
		return "low"
	}
	return "unknown"
}

func baseScore(vector string) float64 {
	vector = strings.Trim(vector, "()")
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score()
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	// CycloneDX may leave the prefix out.
	if v, err := cvss31.ParseVector("CVSS:3.1/" + strings.TrimPrefix(vector, "CVSS:3.1/")); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss20.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	return 0
}
