package vulns

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffPip takes `pip-audit --format json`, which before version 2 was a bare list.
func SniffPip(h *sniff.Head) bool {
	return h.Has("dependencies.[].name", "dependencies.[].vulns") || h.Has("dependencies.[].skip_reason") || h.Has("dependencies", "fixes") ||
		h.Has("[].name", "[].version", "[].vulns")
}

type pipDependency struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Skipped string `json:"skip_reason"`
	Vulns   []jsondoc.At[struct {
		ID          string   `json:"id"`
		Aliases     []string `json:"aliases"`
		Fixes       []string `json:"fix_versions"`
		Description string   `json:"description"`
	}] `json:"vulns"`
}

// ReadPip returns a [fact.Scan]. pip-audit states no severity.
func ReadPip(src *source.Source) (fact.Facts, error) {
	var d struct {
		Dependencies []pipDependency `json:"dependencies"`
	}
	var into any = &d
	if syntax, start := source.Document(src.Data); syntax == source.JSON && src.Data[start] == '[' {
		into = &d.Dependencies
	}
	span, err := jsondoc.Decode(src, into)
	if err != nil {
		return nil, err
	}
	if d.Dependencies == nil || len(d.Dependencies) == 0 && into != any(&d) ||
		slices.ContainsFunc(d.Dependencies, func(p pipDependency) bool { return p.Vulns == nil && p.Skipped == "" }) {
		return nil, notAReport("pip-audit --format json")
	}
	scan := &fact.Scan{Tool: "pip-audit"}
	if len(d.Dependencies) == 0 {
		scan.Errors = []string{"pip-audit lists no dependency"}
	}
	for _, p := range d.Dependencies {
		if p.Skipped != "" {
			scan.Errors = append(scan.Errors, artifact.Title(p.Name+": "+p.Skipped))
		}
		for i := range p.Vulns {
			v := &p.Vulns[i].Value
			scan.Findings = append(scan.Findings, fact.Finding{
				ID: v.ID, Aliases: aliases(v.ID, v.Aliases), Kind: "vulnerability", Severity: "unknown", Title: artifact.Title(v.Description),
				Package: p.Name, Version: p.Version, PURL: packageURL("pypi", p.Name, p.Version),
				FixedIn: strings.Join(v.Fixes, ", "), FixUnknown: v.Fixes == nil, Line: p.Vulns[i].Line(src, span),
			})
		}
	}
	return ofPackages(scan)
}
