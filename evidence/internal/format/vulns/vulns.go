// Package vulns reads the JSON reports of Trivy, Grype and govulncheck.
package vulns

import (
	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/evidence/internal/artifact"
	"github.com/dossier/dossier/evidence/internal/sniff"
	"github.com/dossier/dossier/evidence/internal/statement"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes the three scanners' reports.
func Sniff(h *sniff.Head) bool {
	return h.Has("SchemaVersion", "ArtifactType") || h.Has("SchemaVersion", "ArtifactName") || h.Has("[].Target", "[].Vulnerabilities") ||
		h.Has("matches.[].vulnerability") || h.Has("matches") && (h.Value("descriptor.name") == "grype" || h.Has("ignoredMatches")) ||
		h.Has("config.protocol_version", "config.scanner_name") || h.Has("[].config.protocol_version", "[].config.scanner_name") || isTrivyCluster(h)
}

// Read returns a [fact.Scan] from a bare report or an attestation of one.
func Read(src *source.Source) (fact.Facts, error) { return statement.Read(src, Parse, statement.Scan) }

const fixScan = "save the output of `trivy --format json`, `grype --output json` or `govulncheck -format json`"

// Parse returns a [fact.Scan] from a bare report, or from cosign's predicate around one.
func Parse(src *source.Source) (fact.Facts, error) {
	if isGovulncheck(src) {
		return parseGovulncheck(src)
	}
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	scan, err := parseReport(src, span)
	if err != nil {
		return nil, err
	}
	for _, finding := range scan.Findings {
		if finding.ID == "" {
			return nil, source.Corrupt(finding.Line, fixScan, "a finding has no identifier")
		}
	}
	return scan, nil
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
		return parseCosign(src, span)
	case src.Data[span.Start] == '[':
		return parseOldTrivy(src, span)
	}
	return nil, artifact.Unrecognised(src, span, fixScan, "it is not the report of a scan")
}

func parseCosign(src *source.Source, span jsondoc.Span) (*fact.Scan, error) {
	var d struct {
		Scanner struct {
			Result jsondoc.Later `json:"result"`
		} `json:"scanner"`
		Metadata struct {
			Finished string `json:"scanFinishedOn"`
		} `json:"metadata"`
	}
	if err := span.Decode(src, &d); err != nil {
		return nil, err
	}
	result, ok := d.Scanner.Result.Span(span)
	if !ok {
		return nil, source.Corrupt(src.Line(span.Start), fixScan, "it holds no result of the scanner")
	}
	scan, err := parseReport(src, result)
	if err == nil && scan.Time.IsZero() {
		scan.Time = artifact.Time(d.Metadata.Finished)
	}
	return scan, err
}
