package vulns

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// parseAttested reads the predicate of an attested scan. In cosign's, the result is a scanner's own
// report; in in-toto's it is a list of findings.
func parseAttested(src *source.Source, span jsondoc.Span) (*fact.Scan, error) {
	var d struct {
		Scanner struct {
			URI     string       `json:"uri"`
			Version jsondoc.Text `json:"version"`
			DB      struct {
				Updated string `json:"lastUpdate"`
			} `json:"db"`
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
		return nil, source.Corrupt(src.Line(span.Start), "attest the scan with its result, which is an empty list if nothing was found", "it holds no result of the scanner")
	}
	parse := parseEmbedded
	if head := sniff.New(src.Data[result.Start:result.End], ""); src.Data[result.Start] == '[' && !head.Has("[].Target") && !SniffSnyk(head) {
		parse = parseAttestedFindings
	}
	scan, err := parse(src, result)
	if err != nil {
		return nil, err
	}
	scan.Tool = cmp.Or(scan.Tool, strings.TrimSpace(d.Scanner.URI+" "+string(d.Scanner.Version)))
	scan.Time = cmp.Or(scan.Time, artifact.Time(d.Metadata.Finished))
	scan.Database = cmp.Or(scan.Database, artifact.Time(d.Scanner.DB.Updated))
	return scan, nil
}

// parseEmbedded reads a scanner's report in place, so that its lines and offsets stay those of the file.
func parseEmbedded(src *source.Source, span jsondoc.Span) (*fact.Scan, error) {
	if artifact.Keys(src, span)["scanner"] {
		return nil, source.Corrupt(src.Line(span.Start), fixScan, "it is not the report of a scan")
	}
	above := src.Line(span.Start) - 1
	facts, err := Parse(src.Part(slices.Concat(bytes.Repeat([]byte("\n"), above), bytes.Repeat([]byte(" "), span.Start-above), src.Data[span.Start:span.End])))
	if err != nil {
		return nil, err
	}
	return facts.(*fact.Scan), nil
}

type attestedFinding struct {
	ID       string `json:"id"`
	Severity artifact.Many[artifact.TextOr[struct {
		Score jsondoc.Text `json:"score"`
	}]] `json:"severity"`
}

func parseAttestedFindings(src *source.Source, span jsondoc.Span) (*fact.Scan, error) {
	var results []jsondoc.At[struct {
		attestedFinding
		Nested attestedFinding `json:"vulnerability"` // as the fields of version 0.1 have it
	}]
	if err := span.Decode(src, &results); err != nil {
		return nil, err
	}
	scan := &fact.Scan{Examines: fact.Packages}
	for i := range results {
		r := &results[i].Value
		var ratings []string
		for _, severity := range slices.Concat(r.Severity, r.Nested.Severity) {
			ratings = append(ratings, severity.Text, string(severity.Object.Score))
		}
		scan.Findings = append(scan.Findings, fact.Finding{
			ID: cmp.Or(r.ID, r.Nested.ID), Kind: "vulnerability", Severity: artifact.Worst(ratings...), FixUnknown: true, Line: results[i].Line(src, span),
		})
	}
	return scan, nil
}
