package vulns

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffDependencyCheck takes the JSON and XML reports of OWASP Dependency-Check.
func SniffDependencyCheck(h *sniff.Head) bool {
	return h.Has("scanInfo.engineVersion") || h.Has("reportSchema", "dependencies") ||
		h.RootIs("analysis") && (strings.Contains(h.Root.Attr("xmlns"), "dependency-check") || bytes.Contains(h.Text[:min(len(h.Text), source.MaxBanner)], []byte("<engineVersion>")))
}

// checkReport has the shape of the JSON form. XML is read into it too.
type checkReport struct {
	Info struct {
		Version    string                            `json:"engineVersion"`
		Sources    []checkSource                     `json:"dataSource"`
		Exceptions []artifact.TextOr[checkException] `json:"analysisExceptions"`
	} `json:"scanInfo"`
	Project struct {
		Name string `json:"name"`
		Date string `json:"reportDate"`
	} `json:"projectInfo"`
	Dependencies []checkDependency `json:"dependencies"`
}

type checkSource struct {
	Name string `json:"name"`
	Time string `json:"timestamp"`
}

type checkException struct {
	Exception struct {
		Message string `json:"message"`
	} `json:"exception"`
}

type checkDependency struct {
	File       string                     `json:"fileName"`
	Path       string                     `json:"filePath"`
	Packages   []checkPackage             `json:"packages"`
	Found      []jsondoc.At[checkFinding] `json:"vulnerabilities"`
	Suppressed []jsondoc.At[checkFinding] `json:"suppressedVulnerabilities"`
}

type checkPackage struct {
	ID string `json:"id"`
}

type checkFinding struct {
	Name        string     `json:"name"`
	Severity    string     `json:"severity"`
	Description string     `json:"description"`
	V3          checkScore `json:"cvssv3"`
	V4          checkScore `json:"cvssv4"`

	line int // in XML
}

type checkScore struct {
	Base jsondoc.Text `json:"baseScore"`
}

// ReadDependencyCheck returns a [fact.Scan].
func ReadDependencyCheck(src *source.Source) (fact.Facts, error) {
	var d checkReport
	var span jsondoc.Span
	var err error
	if syntax, _ := source.Document(src.Data); syntax == source.XML {
		err = d.readXML(src)
	} else {
		span, err = jsondoc.Decode(src, &d)
	}
	if err != nil {
		return nil, err
	}
	if d.Info.Version == "" || d.Dependencies == nil {
		return nil, notAReport("dependency-check --format JSON")
	}
	scan := &fact.Scan{Tool: "Dependency-Check " + d.Info.Version, Subject: fact.Subject{Name: d.Project.Name}, Time: artifact.Time(d.Project.Date)}
	for _, data := range d.Info.Sources {
		if t := artifact.Time(data.Time); strings.HasPrefix(data.Name, "NVD") && t.After(scan.Database) {
			scan.Database = t
		}
	}
	for _, e := range d.Info.Exceptions {
		scan.Errors = append(scan.Errors, cmp.Or(artifact.Title(e.Text+e.Object.Exception.Message), "an error with no message"))
	}
	if len(d.Dependencies) == 0 {
		scan.Errors = append(scan.Errors, "Dependency-Check lists no dependency")
	}
	for _, dependency := range d.Dependencies {
		scan.Findings = append(scan.Findings, dependency.findings(dependency.Found, src, span)...)
		scan.Ignored = append(scan.Ignored, dependency.findings(dependency.Suppressed, src, span)...)
	}
	return ofPackages(scan)
}

func (d *checkDependency) findings(list []jsondoc.At[checkFinding], src *source.Source, span jsondoc.Span) []fact.Finding {
	common := fact.Finding{Kind: "vulnerability", Package: d.File, FixUnknown: true, Location: d.Path}
	for _, p := range d.Packages {
		if purl, err := packageurl.FromString(p.ID); err == nil && common.PURL == "" {
			common.Package, common.Version, common.PURL = purl.Name, purl.Version, p.ID
		}
	}
	findings := make([]fact.Finding, len(list))
	for i := range list {
		v, f := &list[i].Value, common
		f.ID, f.Severity, f.Title = v.Name, artifact.Worst(v.Severity, string(v.V3.Base), string(v.V4.Base)), artifact.Title(v.Description)
		if f.Line = v.line; f.Line == 0 {
			f.Line = list[i].Line(src, span)
		}
		findings[i] = f
	}
	return findings
}

func (d *checkReport) readXML(src *source.Source) error {
	root, err := xmldoc.Parse(src)
	if err != nil {
		return err
	}
	info := root.Child("scanInfo")
	d.Info.Version, d.Project.Name, d.Project.Date = info.ChildText("engineVersion"), root.ChildText("projectInfo", "name"), root.ChildText("projectInfo", "reportDate")
	for _, data := range info.All("dataSource") {
		d.Info.Sources = append(d.Info.Sources, checkSource{data.ChildText("name"), data.ChildText("timestamp")})
	}
	for _, e := range info.Child("analysisExceptions").All("exception") {
		d.Info.Exceptions = append(d.Info.Exceptions, artifact.TextOr[checkException]{Text: e.ChildText("message")})
	}
	if root.Child("dependencies") != nil {
		d.Dependencies = []checkDependency{}
	}
	for _, n := range root.Child("dependencies").All("dependency") {
		dependency := checkDependency{
			File: n.ChildText("fileName"), Path: n.ChildText("filePath"),
			Found: checkFindings(n, "vulnerability"), Suppressed: checkFindings(n, "suppressedVulnerability"),
		}
		for _, p := range n.Child("identifiers").All("package") {
			dependency.Packages = append(dependency.Packages, checkPackage{p.ChildText("id")})
		}
		d.Dependencies = append(d.Dependencies, dependency)
	}
	return nil
}

func checkFindings(dependency *xmldoc.Node, element string) []jsondoc.At[checkFinding] {
	var findings []jsondoc.At[checkFinding]
	for _, n := range dependency.Child("vulnerabilities").All(element) {
		findings = append(findings, jsondoc.At[checkFinding]{Value: checkFinding{
			Name: n.ChildText("name"), Severity: n.ChildText("severity"), Description: n.ChildText("description"), line: n.Line,
			V3: checkScore{jsondoc.Text(n.ChildText("cvssV3", "baseScore"))}, V4: checkScore{jsondoc.Text(n.ChildText("cvssV4", "baseScore"))},
		}})
	}
	return findings
}
