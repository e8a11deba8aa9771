package vulns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffOSV takes OSV-Scanner's JSON. A clean report shows the tool only by its settings.
func SniffOSV(h *sniff.Head) bool {
	return h.Has("results.[].source.path", "results.[].packages") || h.Has("results", "experimental_config.licenses")
}

type osvPackage struct {
	Package struct {
		Name      string `json:"name"`
		Version   string `json:"version"`
		Ecosystem string `json:"ecosystem"`
	} `json:"package"`
	Advisories []osvAdvisory `json:"vulnerabilities"`
	Groups     []struct {
		IDs     []string     `json:"ids"`
		Aliases []string     `json:"aliases"`
		Score   jsondoc.Text `json:"max_severity"`
	} `json:"groups"`
	Violations []string `json:"license_violations"`
}

type osvAdvisory struct {
	osvRatings
	ID       string   `json:"id"`
	Aliases  []string `json:"aliases"`
	Summary  string   `json:"summary"`
	Affected []struct {
		osvRatings
		Package struct {
			Name string `json:"name"`
		} `json:"package"`
		Ranges []struct {
			Events []struct {
				Fixed string `json:"fixed"`
			} `json:"events"`
		} `json:"ranges"`
	} `json:"affected"`
}

type osvRatings struct {
	Severity []struct {
		Score jsondoc.Text `json:"score"`
	} `json:"severity"`
	Database struct {
		Severity jsondoc.Text `json:"severity"`
	} `json:"database_specific"`
}

func (r *osvRatings) ratings() []string {
	all := []string{string(r.Database.Severity)}
	for _, severity := range r.Severity {
		all = append(all, string(severity.Score))
	}
	return all
}

// ReadOSV returns a [fact.Scan] with a finding for each group of advisories that are aliases of one another.
func ReadOSV(src *source.Source) (fact.Facts, error) {
	var d struct {
		Results []struct {
			Source struct {
				Path string `json:"path"`
			} `json:"source"`
			Packages []jsondoc.At[osvPackage] `json:"packages"`
		} `json:"results"`
		Image struct {
			Layers []struct {
				DiffID string `json:"diff_id"`
			} `json:"layer_metadata"`
		} `json:"image_metadata"`
	}
	span, err := jsondoc.Decode(src, &d)
	if err != nil {
		return nil, err
	}
	if keys := artifact.Keys(src, span); d.Results == nil && (!keys["results"] || !keys["experimental_config"]) {
		return nil, notAReport("osv-scanner --format json")
	}
	var subject artifact.Subject
	for _, layer := range d.Image.Layers {
		subject.Layer(layer.DiffID)
	}
	scan := &fact.Scan{Tool: "OSV-Scanner", Subject: subject.Fact()}
	for _, result := range d.Results {
		if result.Packages == nil {
			return nil, notAReport("osv-scanner --format json")
		}
		for i := range result.Packages {
			p := &result.Packages[i].Value
			common := fact.Finding{
				Kind: "vulnerability", Package: p.Package.Name, Version: p.Package.Version, PURL: packageURL(p.Package.Ecosystem, p.Package.Name, p.Package.Version),
				Location: result.Source.Path, Line: result.Packages[i].Line(src, span),
			}
			scan.Findings = append(scan.Findings, p.findings(common)...)
		}
	}
	return ofPackages(scan)
}

func (p *osvPackage) findings(common fact.Finding) []fact.Finding {
	type group struct {
		names, fixes artifact.Set
		ratings      []string
		title        string
		listsRanges  bool
	}
	var groups []*group
	byID := map[string]*group{}
	for _, stated := range p.Groups {
		g := &group{ratings: []string{string(stated.Score)}}
		g.names.Add(slices.Concat(stated.IDs, stated.Aliases)...)
		for _, id := range stated.IDs {
			byID[id] = g
		}
		groups = append(groups, g)
	}
	for i := range p.Advisories {
		a := &p.Advisories[i]
		g := byID[a.ID]
		if g == nil {
			g = &group{}
			groups = append(groups, g)
		}
		g.names.Add(append([]string{a.ID}, a.Aliases...)...)
		g.ratings, g.title = append(g.ratings, a.ratings()...), cmp.Or(g.title, a.Summary)
		for _, affected := range a.Affected {
			if !strings.EqualFold(affected.Package.Name, p.Package.Name) {
				continue
			}
			g.ratings, g.listsRanges = append(g.ratings, affected.ratings()...), true
			for _, span := range affected.Ranges {
				for _, event := range span.Events {
					g.fixes.Add(event.Fixed)
				}
			}
		}
	}
	var findings []fact.Finding
	for _, g := range groups {
		f := common
		f.ID = cmp.Or(g.names.List...)
		f.Aliases, f.Severity, f.Title = aliases(f.ID, g.names.List), artifact.Worst(g.ratings...), artifact.Title(g.title)
		// A malicious package is fixed by removing it.
		f.FixedIn, f.FixUnknown = strings.Join(g.fixes.List, ", "), !g.listsRanges || strings.HasPrefix(f.ID, "MAL-")
		findings = append(findings, f)
	}
	for _, license := range p.Violations {
		f := common
		f.ID, f.Kind, f.Severity, f.FixUnknown, f.Title = license, "license", "unknown", true, "The scanner's settings do not allow this licence"
		findings = append(findings, f)
	}
	return findings
}
