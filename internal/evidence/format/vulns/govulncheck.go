package vulns

import (
	"net/url"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

type goMessage struct {
	Config   *goConfig `json:"config"`
	Progress struct {
		Message string `json:"message"`
	} `json:"progress"`
	OSV     *goAdvisory `json:"osv"`
	Finding *goFinding  `json:"finding"`
	Old     *struct{}   `json:"vulnerability"`
}

type goConfig struct {
	Protocol string `json:"protocol_version"`
	Name     string `json:"scanner_name"`
	Version  string `json:"scanner_version"`
	Modified string `json:"db_last_modified"`
	Level    string `json:"scan_level"`
	Mode     string `json:"scan_mode"`
}

type goAdvisory struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases"`
	Summary string   `json:"summary"`
}

type goFinding struct {
	OSV     string `json:"osv"`
	FixedIn string `json:"fixed_version"`
	Trace   []struct {
		Module   string `json:"module"`
		Version  string `json:"version"`
		Package  string `json:"package"`
		Function string `json:"function"`
	} `json:"trace"`
}

// goScan folds govulncheck's stream, which reports a vulnerability again at each level of detail.
type goScan struct {
	config     *goConfig
	checked    bool // the scan got past fetching the database
	narrates   bool // it announces each step, as from version 1.1, so an advisory alone shows nothing
	advisories map[string]*goAdvisory
	positions  map[[2]string]int // of findings, by advisory and module
	findings   []fact.Finding
}

// isGovulncheck goes by the first key of the stream, which `jq --slurp` may have made a list.
func isGovulncheck(src *source.Source) bool {
	syntax, start := source.Document(src.Data)
	if syntax != source.JSON {
		return false
	}
	for key := range jsondoc.Members(src.Data, artifact.First(src, start)) {
		return key == "config"
	}
	return false
}

func parseGovulncheck(src *source.Source) (fact.Facts, error) {
	s := goScan{advisories: map[string]*goAdvisory{}, positions: map[[2]string]int{}}
	spans, err := artifact.Documents(src)
	if err != nil {
		return nil, err
	}
	for _, span := range spans {
		var m goMessage
		if err := span.Decode(src, &m); err != nil {
			return nil, err
		}
		if err := s.take(&m, src.Line(span.Start)); err != nil {
			return nil, err
		}
	}
	// The stream has no closing message, and one that could not reach the database looks clean.
	if !s.checked {
		return nil, source.Corrupt(src.LastLine(), "see what govulncheck printed on standard error, and run it again", "the scan stopped before it checked anything")
	}
	for i := range s.findings {
		if advisory := s.advisories[s.findings[i].ID]; advisory != nil {
			s.findings[i].Aliases, s.findings[i].Title = advisory.Aliases, artifact.Title(advisory.Summary)
		}
	}
	// It gives no time of its own, but is no older than its database.
	updated := artifact.Time(s.config.Modified)
	return &fact.Scan{Tool: strings.TrimSpace(s.config.Name + " " + s.config.Version), Examines: fact.Packages, Time: updated, Database: updated, Findings: s.findings}, nil
}

func (s *goScan) take(m *goMessage, line int) error {
	switch {
	case m.Config != nil && s.config != nil:
		return source.Corrupt(line, source.FixOneEach, "a second scan follows the first")
	case m.Config != nil && strings.HasPrefix(m.Config.Protocol, "v1.") && m.Config.Mode != "query":
		s.config = m.Config
	case s.config == nil || m.Old != nil:
		return source.Corrupt(line, fixScan, "it is not a scan by govulncheck 1.0 or later")
	case m.OSV != nil:
		s.advisories[m.OSV.ID], s.checked = m.OSV, s.checked || !s.narrates
	case m.Finding != nil:
		if m.Finding.OSV == "" || len(m.Finding.Trace) == 0 {
			return source.Corrupt(line, fixScan, "a finding has no identifier or no trace")
		}
		s.add(m.Finding, line)
	case strings.HasPrefix(m.Progress.Message, "Fetching vulnerabilities"):
		s.narrates = true
	case strings.HasPrefix(m.Progress.Message, "Checking the"):
		s.checked = true
	}
	return nil
}

// add rates a finding, since the Go database does not. One that is as precise as the scan was asked
// to be, such as a function that is called, has the severity unknown; one that is not reached is low.
func (s *goScan) add(f *goFinding, line int) {
	s.checked = true
	frame := f.Trace[0]
	key := [2]string{f.OSV, frame.Module}
	at, seen := s.positions[key]
	if !seen {
		at, s.positions[key] = len(s.findings), len(s.findings)
		purl := "pkg:golang/" + frame.Module
		if frame.Version != "" {
			purl += "@" + url.PathEscape(frame.Version)
		}
		s.findings = append(s.findings, fact.Finding{
			ID: f.OSV, Kind: "vulnerability", Severity: "low", Package: frame.Module, Version: frame.Version, PURL: purl, FixedIn: f.FixedIn, Line: line,
		})
	}
	reached := frame.Function != "" || s.config.Level == "module" || s.config.Level == "package" && frame.Package != ""
	if finding := &s.findings[at]; reached && finding.Severity == "low" {
		finding.Severity, finding.Line = "unknown", line
		finding.Location = strings.TrimSuffix(frame.Package+"."+frame.Function, ".")
	}
}
