package vulns

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffNPM takes `npm audit --json` in both versions of its report. pnpm writes the first.
// It also takes the error that npm writes in its place, which must not pass as some other document.
func SniffNPM(h *sniff.Head) bool {
	return h.Has("auditReportVersion") || h.Has("advisories") && (h.Has("actions") || h.Has("muted") || h.Has("metadata.vulnerabilities")) ||
		h.Has("error.summary") && (strings.Contains(h.Value("message"), "/-/npm/v1/security/") || h.Value("error.code") == "ENOLOCK" || h.Value("error.code") == "ENOAUDIT")
}

// npmPackage is a vulnerable package of version 2. A via that is a name only passes on another's advisory.
type npmPackage struct {
	Severity string                                     `json:"severity"`
	Via      []jsondoc.At[artifact.TextOr[npmAdvisory]] `json:"via"`
	Nodes    []string                                   `json:"nodes"`
	Fix      jsondoc.Any                                `json:"fixAvailable"`
}

type npmAdvisory struct {
	Source   jsondoc.Text `json:"source"`
	Title    string       `json:"title"`
	URL      string       `json:"url"`
	Severity string       `json:"severity"`

	// Version 1 alone has these.
	GHSA     string   `json:"github_advisory_id"`
	CVEs     []string `json:"cves"`
	Module   string   `json:"module_name"`
	Patched  string   `json:"patched_versions"`
	Findings []struct {
		Version string `json:"version"`
	} `json:"findings"`
}

// ReadNPM returns a [fact.Scan] with a finding for each advisory on each package.
func ReadNPM(src *source.Source) (fact.Facts, error) {
	var d struct {
		Version    jsondoc.Text                       `json:"auditReportVersion"`
		Packages   map[string]jsondoc.At[npmPackage]  `json:"vulnerabilities"`
		Advisories map[string]jsondoc.At[npmAdvisory] `json:"advisories"`
		Muted      []jsondoc.At[npmAdvisory]          `json:"muted"`
		Message    jsondoc.Text                       `json:"message"`
		Error      artifact.TextOr[struct {
			Summary string `json:"summary"`
		}] `json:"error"`
		Metadata struct {
			Counts map[string]int `json:"vulnerabilities"`
		} `json:"metadata"`
	}
	span, err := jsondoc.Decode(src, &d)
	switch {
	case err != nil:
		return nil, err
	case d.Message != "" || d.Error.Object.Summary != "":
		return nil, source.Corrupt(0, fixRun, "npm could not audit: %s", source.Quote(cmp.Or(d.Error.Object.Summary, string(d.Message))))
	case d.Version != "" && d.Version != "2":
		return nil, source.Corrupt(0, "convert the report to SARIF", "its auditReportVersion is %s, and dossier reads 2", source.Quote(string(d.Version)))
	case d.Packages == nil && d.Advisories == nil:
		return nil, notAReport("npm audit --json")
	}
	scan := &fact.Scan{Tool: "npm audit"}
	for _, name := range slices.Sorted(maps.Keys(d.Packages)) {
		p := d.Packages[name].Value
		for i := range p.Via {
			if via := &p.Via[i].Value; via.Text == "" {
				f := via.Object.finding(name, "", p.Via[i].Place(src, span))
				f.FixUnknown, f.Location = p.Fix.Value != false, strings.Join(p.Nodes, ", ")
				scan.Findings = append(scan.Findings, f)
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(d.Advisories)) {
		at := d.Advisories[number]
		a := &at.Value
		a.Source = jsondoc.Text(number)
		var versions artifact.Set
		for _, found := range a.Findings {
			versions.Add(found.Version)
		}
		if versions.List == nil {
			versions.List = []string{""}
		}
		for _, version := range versions.List {
			scan.Findings = append(scan.Findings, a.finding(a.Module, version, at.Place(src, span)))
		}
	}
	for i := range d.Muted {
		scan.Ignored = append(scan.Ignored, d.Muted[i].Value.finding(d.Muted[i].Value.Module, "", d.Muted[i].Place(src, span)))
	}
	// pnpm goes on counting what --audit-level and its list of ignored advisories leave out.
	for _, word := range []string{"critical", "high", "moderate", "low"} {
		severity := artifact.Worst(word)
		if d.Metadata.Counts[word] > 0 && !slices.ContainsFunc(scan.Findings, func(f fact.Finding) bool { return artifact.Worst(f.Severity, severity) == f.Severity }) {
			if d.Packages != nil {
				return nil, unlisted()
			}
			scan.Findings = append(scan.Findings, fact.Finding{
				ID: "(not listed)", Kind: "vulnerability", Severity: severity, FixUnknown: true, Title: "The summary counts findings that the report does not list",
			})
		}
	}
	return ofPackages(scan)
}

func (a *npmAdvisory) finding(name, version string, at source.Place) fact.Finding {
	id := a.GHSA
	if last := path.Base(a.URL); id == "" && strings.HasPrefix(last, "GHSA-") {
		id = last
	} else if id == "" && a.Source != "" {
		id = "npm-" + string(a.Source)
	}
	f := fact.Finding{
		ID: id, Aliases: aliases(id, a.CVEs), Kind: "vulnerability", Severity: artifact.Worst(a.Severity), Title: artifact.Title(a.Title),
		Package: name, Version: version, PURL: packageURL("npm", name, version), FixUnknown: a.Patched == "", Line: at.Line, Offset: at.Offset,
	}
	if a.Patched != "<0.0.0" { // its way to say none
		f.FixedIn = a.Patched
	}
	return f
}
