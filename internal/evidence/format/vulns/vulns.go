// Package vulns reads the reports of vulnerability scanners, one file for each.
// A finding whose severity a report does not state is unknown, which is above every threshold.
package vulns

import (
	"cmp"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/statement"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes the reports of Trivy, Grype and govulncheck. The other scanners have formats of their own.
func Sniff(h *sniff.Head) bool {
	return h.Has("SchemaVersion", "ArtifactType") || h.Has("SchemaVersion", "ArtifactName") || h.Has("[].Target", "[].Vulnerabilities") ||
		h.Has("matches.[].vulnerability") || h.Has("matches") && (h.Value("descriptor.name") == "grype" || h.Has("ignoredMatches")) ||
		h.Has("config.protocol_version", "config.scanner_name") || h.Has("[].config.protocol_version", "[].config.scanner_name") || isTrivyCluster(h)
}

// Read returns a [fact.Scan] from a bare report or an attestation of one.
func Read(src *source.Source) (fact.Facts, error) { return statement.Read(src, Parse, statement.Scan) }

const (
	fixScan = "save the scanner's JSON report, such as that of `trivy --format json` or `grype --output json`"
	fixRun  = "see why the scanner did not finish, and run it again"
)

// scanners have formats of their own, and are read as vulns or in an attestation too.
var scanners = []struct {
	sniff func(*sniff.Head) bool
	read  statement.Parser
}{
	{SniffNPM, ReadNPM}, {SniffOSV, ReadOSV}, {SniffGitLab, ReadGitLab}, {SniffSnyk, ReadSnyk},
	{SniffPip, ReadPip}, {SniffCargo, ReadCargo}, {SniffDependencyCheck, ReadDependencyCheck},
}

// Parse returns a [fact.Scan] from a bare report, or from the predicate of an attested scan.
func Parse(src *source.Source) (fact.Facts, error) {
	if isGovulncheck(src) {
		return parseGovulncheck(src)
	}
	if head := sniff.New(src.Data, ""); !Sniff(head) {
		for _, scanner := range scanners {
			if scanner.sniff(head) {
				return scanner.read(src)
			}
		}
	}
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	scan, err := parseReport(src, span)
	if err != nil {
		return nil, err
	}
	return checked(scan)
}

// ofPackages is checked for a scanner that looks at nothing else.
func ofPackages(scan *fact.Scan) (fact.Facts, error) {
	scan.Examines = fact.Packages
	return checked(scan)
}

func checked(scan *fact.Scan) (fact.Facts, error) {
	for _, finding := range scan.Findings {
		if finding.ID == "" {
			return nil, source.Corrupt(finding.Line, source.FixMalformed, "a finding has no identifier")
		}
	}
	return scan, nil
}

// notAReport refuses a file that would otherwise read as clean.
func notAReport(command string) error {
	return source.Corrupt(0, "save the output of `"+command+"`", "nothing in it shows that a scan ran")
}

// unlisted refuses a report that was filtered after it was written.
func unlisted() error {
	return source.Corrupt(0, "keep the report as the scanner wrote it, and use VEX for findings that do not apply", "its summary admits findings that it does not list")
}

func systemName(name, version string) string {
	return cmp.Or(strings.TrimSpace(name+" "+version), "the operating system")
}

// packageURL names a package of an ecosystem, so that a VEX statement can. Its name may begin with a namespace.
func packageURL(ecosystem, name, version string) string {
	kind := purlTypes[strings.ToLower(ecosystem)]
	switch {
	case kind == "" || name == "":
		return ""
	case kind == packageurl.TypeMaven:
		name = strings.Replace(name, ":", "/", 1)
	case kind == packageurl.TypePyPi:
		name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	}
	slash := strings.LastIndexByte(name, '/')
	return packageurl.NewPackageURL(kind, name[:max(slash, 0)], name[slash+1:], version, nil, "").ToString()
}

// purlTypes has the words of OSV and Snyk.
var purlTypes = map[string]string{
	"npm": "npm", "yarn": "npm", "pnpm": "npm", "pypi": "pypi", "pip": "pypi", "poetry": "pypi", "crates.io": "cargo",
	"go": "golang", "golang": "golang", "gomodules": "golang", "maven": "maven", "gradle": "maven", "nuget": "nuget", "rubygems": "gem",
	"packagist": "composer", "composer": "composer", "hex": "hex", "pub": "pub",
}

// aliases returns the other names of a vulnerability.
func aliases(id string, lists ...[]string) []string {
	all := artifact.Distinct(append([][]string{{id}}, lists...)...)
	return all[min(1, len(all)):]
}

func parseReport(src *source.Source, span jsondoc.Span) (*fact.Scan, error) {
	switch keys := artifact.Keys(src, span); {
	case keys["ClusterName"]:
		return parseTrivyCluster(src, span)
	case keys["SchemaVersion"] && (keys["ArtifactName"] || keys["ArtifactType"] || keys["Results"]):
		return parseTrivy(src, span)
	case keys["matches"]:
		return parseGrype(src, span)
	case keys["scanner"]:
		return parseAttested(src, span)
	case src.Data[span.Start] == '[':
		return parseOldTrivy(src, span)
	}
	return nil, artifact.Unrecognised(src, span, fixScan, "it is not the report of a scan")
}
