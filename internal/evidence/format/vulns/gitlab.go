package vulns

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffGitLab takes GitLab's security reports, of any kind of scan.
func SniffGitLab(h *sniff.Head) bool {
	return h.Has("vulnerabilities", "scan.scanner") || h.Has("vulnerabilities", "scan.analyzer") || h.Has("version", "vulnerabilities", "remediations") ||
		h.Has("vulnerabilities.[].identifiers.[]", "vulnerabilities.[].location")
}

type gitlabFinding struct {
	ID          string `json:"id"`
	Category    string `json:"category"`
	Name        string `json:"name"`
	Message     string `json:"message"`
	Severity    string `json:"severity"`
	Identifiers []struct {
		Type  string       `json:"type"`
		Value jsondoc.Text `json:"value"`
	} `json:"identifiers"`
	Location struct {
		File       string       `json:"file"`
		Line       jsondoc.Text `json:"start_line"`
		Image      string       `json:"image"`
		Path       string       `json:"path"`
		Dependency struct {
			Package struct {
				Name string `json:"name"`
			} `json:"package"`
			Version jsondoc.Text `json:"version"`
		} `json:"dependency"`
	} `json:"location"`
}

var gitlabTargets = map[string]fact.Target{"dependency_scanning": fact.Packages, "container_scanning": fact.Packages, "sast": fact.Code}

// ReadGitLab returns a [fact.Scan].
func ReadGitLab(src *source.Source) (fact.Facts, error) {
	var d struct {
		Version  jsondoc.Text                `json:"version"`
		Findings []jsondoc.At[gitlabFinding] `json:"vulnerabilities"`
		Scan     struct {
			Type    string `json:"type"`
			Status  string `json:"status"`
			Ended   string `json:"end_time"`
			Scanner struct {
				Name    string       `json:"name"`
				Version jsondoc.Text `json:"version"`
			} `json:"scanner"`
			Messages []struct {
				Level string `json:"level"`
				Value string `json:"value"`
			} `json:"messages"`
			Partial *struct{} `json:"partial_scan"`
		} `json:"scan"`
	}
	span, err := jsondoc.Decode(src, &d)
	switch {
	case err != nil:
		return nil, err
	case d.Scan.Status != "" && d.Scan.Status != "success":
		return nil, source.Corrupt(0, fixRun, "the scan's status is %s", source.Quote(d.Scan.Status))
	case d.Findings == nil || d.Version == "" && d.Scan.Status == "":
		return nil, source.Corrupt(0, "keep the job's gl-*-report.json", "nothing in it shows that a scan ran")
	}
	scan := &fact.Scan{Tool: strings.TrimSpace("GitLab " + d.Scan.Scanner.Name + " " + string(d.Scan.Scanner.Version)), Time: artifact.Time(d.Scan.Ended)}
	if scan.Examines = gitlabTargets[d.Scan.Type]; d.Scan.Scanner.Name == "kics" { // it calls its scan of settings sast
		scan.Examines = 0
	}
	for _, message := range d.Scan.Messages {
		switch message.Level {
		case "fatal":
			return nil, source.Corrupt(0, fixRun, "the scanner failed: %s", source.Quote(message.Value))
		case "warn": // by the schema, a problem or a partial error
			scan.Errors = append(scan.Errors, artifact.Title(message.Value))
		}
	}
	if d.Scan.Partial != nil {
		scan.Errors = append(scan.Errors, "only a part of the project was scanned")
	}
	var subject artifact.Subject
	for i := range d.Findings {
		v := &d.Findings[i].Value
		subject.Name = cmp.Or(subject.Name, v.Location.Image)
		subject.Manifest(v.Location.Image)
		scan.Findings = append(scan.Findings, v.finding(cmp.Or(d.Scan.Type, v.Category), d.Findings[i].Place(src, span)))
	}
	scan.Subject = subject.Fact()
	return checked(scan)
}

func (v *gitlabFinding) finding(scanType string, at source.Place) fact.Finding {
	var cve string
	var names []string
	for _, identifier := range v.Identifiers {
		// A class of weakness is no name of this finding, and a statement on one must not clear it.
		switch kind := strings.ToLower(identifier.Type); {
		case kind == "cve":
			cve = cmp.Or(cve, string(identifier.Value))
		case kind == "cwe" || kind == "wasc" || strings.HasPrefix(kind, "owasp"):
			continue
		}
		names = append(names, string(identifier.Value))
	}
	place, title := &v.Location, artifact.Title(cmp.Or(v.Name, v.Message))
	f := fact.Finding{
		ID: cmp.Or(cve, cmp.Or(names...), v.ID, title), Kind: "analysis", Severity: artifact.Worst(v.Severity), Title: title,
		Package: place.Dependency.Package.Name, Version: string(place.Dependency.Version), FixUnknown: true,
		Location: strings.TrimSuffix(cmp.Or(place.File, place.Path, place.Image)+":"+string(place.Line), ":"), Line: at.Line, Offset: at.Offset,
	}
	if f.Aliases = aliases(f.ID, names); f.Package != "" {
		f.Kind = "vulnerability"
	} else if scanType == "secret_detection" {
		f.Kind = "secret"
	}
	return f
}
