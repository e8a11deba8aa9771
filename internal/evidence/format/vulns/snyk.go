package vulns

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffSnyk takes `snyk test --json` and `snyk container test --json`, of one project or a list of them.
func SniffSnyk(h *sniff.Head) bool {
	for _, in := range []string{"", "[]."} {
		if h.Has(in+"vulnerabilities", in+"ok") && (h.Has(in+"dependencyCount") || h.Has(in+"packageManager")) ||
			h.Has(in+"error", in+"path") && h.Value(in+"ok") == "false" && strings.Contains(strings.ToLower(h.Value(in+"error")), "snyk") ||
			strings.HasPrefix(h.Value(in+"vulnerabilities.[].id"), "SNYK-") && !h.Has("bomFormat") {
			return true
		}
	}
	return false
}

type snykProject struct {
	OK        *bool                     `json:"ok"`
	Error     jsondoc.Text              `json:"error"`
	Findings  []jsondoc.At[snykFinding] `json:"vulnerabilities"`
	Manager   string                    `json:"packageManager"`
	Name      string                    `json:"projectName"`
	File      string                    `json:"displayTargetFile"`
	Path      string                    `json:"path"`
	Threshold string                    `json:"severityThreshold"`
	Filtered  struct {
		Ignored []jsondoc.At[snykFinding] `json:"ignore"`
	} `json:"filtered"`
	Docker struct {
		Binaries struct {
			Issues map[string]jsondoc.At[snykFinding] `json:"issuesData"`
		} `json:"binariesVulns"`
	} `json:"docker"`
	Applications []snykProject `json:"applications"`
}

type snykFinding struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	Title       string `json:"title"`
	Severity    string `json:"severity"`
	Critical    string `json:"severityWithCritical"` // from when severity stopped at high
	Identifiers struct {
		CVE, GHSA []string
	} `json:"identifiers"`
	Name       string       `json:"name"`
	Package    string       `json:"packageName"`
	Version    jsondoc.Text `json:"version"`
	FixedIn    []string     `json:"fixedIn"`
	Nearest    string       `json:"nearestFixedInVersion"`
	Upgradable bool         `json:"isUpgradable"`
	Patchable  bool         `json:"isPatchable"`
}

// ReadSnyk returns a [fact.Scan]. Snyk repeats a finding for each path to its package; here it counts once a project.
func ReadSnyk(src *source.Source) (fact.Facts, error) {
	var projects artifact.Many[snykProject]
	span, err := jsondoc.Decode(src, &projects)
	if err != nil {
		return nil, err
	}
	if len(projects) == 0 {
		return nil, notAReport("snyk test --json")
	}
	subject := artifact.Subject{Name: projects[0].Name}
	scan := &fact.Scan{Tool: "Snyk"}
	for i := 0; i < len(projects); i++ {
		p := projects[i]
		projects = append(projects, p.Applications...)
		binaries := p.Docker.Binaries.Issues
		for _, id := range slices.Sorted(maps.Keys(binaries)) {
			p.Findings = append(p.Findings, binaries[id])
		}
		switch {
		case p.Error != "":
			return nil, source.Corrupt(0, fixRun, "Snyk could not test %s: %s", source.Quote(p.Path), source.Quote(string(p.Error)))
		case p.Findings == nil || p.OK == nil && len(p.Findings) == 0:
			return nil, notAReport("snyk test --json")
		case len(p.Findings) == 0 && len(p.Applications) == 0 && !*p.OK:
			return nil, unlisted()
		}
		if p.Threshold != "" {
			scan.Floor = artifact.Worst(scan.Floor, p.Threshold)
		}
		reference, _, _ := strings.Cut(p.Path[strings.LastIndexByte(p.Path, '@')+1:], "/") // of an image, the path is NAME@DIGEST/PROJECT
		subject.Manifest(reference)
		scan.Findings = append(scan.Findings, p.findings(p.Findings, src, span)...)
		scan.Ignored = append(scan.Ignored, p.findings(p.Filtered.Ignored, src, span)...)
	}
	scan.Subject = subject.Fact()
	return ofPackages(scan)
}

func (p *snykProject) findings(list []jsondoc.At[snykFinding], src *source.Source, span jsondoc.Span) []fact.Finding {
	var findings []fact.Finding
	seen := map[[4]string]bool{}
	for i := range list {
		v := &list[i].Value
		f := fact.Finding{
			ID: v.ID, Aliases: aliases(v.ID, v.Identifiers.CVE, v.Identifiers.GHSA), Kind: "vulnerability", Severity: artifact.Worst(v.Severity, v.Critical),
			Title: artifact.Title(v.Title), Package: cmp.Or(v.Name, v.Package), Version: string(v.Version),
			FixedIn: cmp.Or(strings.Join(v.FixedIn, ", "), v.Nearest), Location: p.File, Line: list[i].Line(src, span),
		}
		f.PURL, f.FixUnknown = packageURL(p.Manager, f.Package, f.Version), f.FixedIn == "" && (v.FixedIn == nil || v.Upgradable || v.Patchable)
		if v.Type == "license" {
			f.Kind, f.FixUnknown = "license", true
		}
		if key := [4]string{f.ID, f.Package, f.Version, f.Severity}; !seen[key] {
			seen[key], findings = true, append(findings, f)
		}
	}
	return findings
}
