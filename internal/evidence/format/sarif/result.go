package sarif

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

type result struct {
	RuleID       jsondoc.Text  `json:"ruleId"`
	RuleIndex    *int          `json:"ruleIndex"`
	Rule         ruleReference `json:"rule"`
	Kind         string        `json:"kind"`
	Level        string        `json:"level"`
	Baseline     string        `json:"baselineState"`
	Message      message       `json:"message"`
	Properties   properties    `json:"properties"`
	Suppressions []struct {
		Status string `json:"status"`
		State  string `json:"state"` // the name in drafts, which some tools keep
	} `json:"suppressions"`
	Locations []struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine jsondoc.Text `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

type ruleReference struct {
	ID        jsondoc.Text `json:"id"`
	Index     *int         `json:"index"`
	GUID      string       `json:"guid"`
	Component struct {
		Index *int   `json:"index"`
		GUID  string `json:"guid"`
		Name  string `json:"name"`
	} `json:"toolComponent"`
}

type rule struct {
	ID         jsondoc.Text  `json:"id"`
	GUID       string        `json:"guid"`
	Short      message       `json:"shortDescription"`
	Help       message       `json:"help"`
	Default    configuration `json:"defaultConfiguration"`
	Properties properties    `json:"properties"`
}

type configuration struct {
	Level string `json:"level"`
}

type properties struct {
	Score jsondoc.Text                `json:"security-severity"`
	PURLs artifact.Many[jsondoc.Text] `json:"purls"`
}

func (r *result) reportsProblem() bool {
	return r.Kind != "pass" && r.Kind != "notApplicable" && r.Baseline != "absent"
}

func (r *result) finding(rules *rulebook, at source.Place) fact.Finding {
	ref := r.Rule
	ref.ID, ref.Index = cmp.Or(r.RuleID, ref.ID), cmp.Or(ref.Index, r.RuleIndex)
	rule := rules.find(ref)
	f := fact.Finding{
		ID: cmp.Or(string(ref.ID), string(rule.ID), ref.GUID), Kind: "analysis", Severity: r.severity(rule), Level: r.level(rule), FixUnknown: true,
		Title: artifact.Title(cmp.Or(textOf(r.Message), textOf(rule.Short))), Dismissed: len(r.Suppressions) > 0, Line: at.Line, Offset: at.Offset,
	}
	for _, s := range r.Suppressions {
		if status := cmp.Or(s.Status, s.State); status != "" && status != "accepted" {
			f.Dismissed = false
		}
	}
	if len(r.Locations) > 0 {
		place := r.Locations[0].Physical
		f.Location = strings.TrimSuffix(place.Artifact.URI+":"+string(place.Region.StartLine), ":")
	}
	// Trivy describes each result in its message. Grype has a rule for each package and describes it there.
	if !describeVulnerability(&f, textOf(r.Message), rule) && strings.Contains(strings.ToLower(rules.run.Tool.Driver.Name), "grype") {
		describeVulnerability(&f, textOf(rule.Help), rule)
	}
	return f
}

func (r *result) level(rule *rule) string {
	if r.Kind == "informational" || r.Kind == "open" || r.Kind == "review" {
		return "none"
	}
	return strings.ToLower(cmp.Or(r.Level, rule.Default.Level, "warning"))
}

// severity prefers a security score, which is banded as CVSS is, to the level.
func (r *result) severity(rule *rule) string {
	if r.Kind == "informational" {
		return "none"
	}
	stated := string(cmp.Or(r.Properties.Score, rule.Properties.Score))
	score, _ := strconv.ParseFloat(stated, 64)
	if rated := artifact.Worst(artifact.Band(score), artifact.Severity(stated)); rated != "unknown" {
		return rated
	}
	if r.Kind == "open" || r.Kind == "review" {
		return "unknown"
	}
	switch r.level(rule) {
	case "error":
		return "high"
	case "warning":
		return "medium"
	case "note":
		return "low"
	case "none":
		return "none"
	}
	return "unknown"
}

// describeVulnerability fills f from the "Name: value" lines that Trivy and Grype write, if text has them.
func describeVulnerability(f *fact.Finding, text string, rule *rule) bool {
	if !strings.Contains(text, "\nSeverity: ") {
		return false
	}
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, ":")
		if id, ok := strings.CutPrefix(line, "Vulnerability "); ok {
			name, value = "Vulnerability", id
		}
		if _, seen := fields[name]; !seen {
			fields[name] = strings.TrimSpace(value)
		}
	}
	if fields["Vulnerability"] == "" || fields["Package"] == "" {
		return false
	}
	if id := fields["Vulnerability"]; id != f.ID {
		f.ID, f.Aliases = id, artifact.Distinct([]string{f.ID})
	}
	f.Kind, f.Severity, f.Title = "vulnerability", artifact.Severity(fields["Severity"]), cmp.Or(artifact.Title(textOf(rule.Short)), f.Title)
	f.Package, f.Version = fields["Package"], cmp.Or(fields["Installed Version"], fields["Version"])
	f.FixedIn = cmp.Or(fields["Fixed Version"], fields["Fix Version"])
	f.FixUnknown = !strings.Contains(text, "\nFixed Version:") && !strings.Contains(text, "\nFix Version:")
	if len(rule.Properties.PURLs) == 1 {
		f.PURL = string(rule.Properties.PURLs[0])
	}
	return true
}
