package vulns

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

type grypeMatch struct {
	Vulnerability grypeVulnerability   `json:"vulnerability"`
	Related       []grypeVulnerability `json:"relatedVulnerabilities"`
	Artifact      struct {
		Name      string `json:"name"`
		Version   string `json:"version"`
		PURL      string `json:"purl"`
		Locations []artifact.TextOr[struct {
			Path string `json:"path"`
		}] `json:"locations"`
	} `json:"artifact"`
}

type grypeVulnerability struct {
	ID          string `json:"id"`
	Severity    string `json:"severity"`
	Description string `json:"description"`
	FixedIn     string `json:"fixedInVersion"` // before 0.12
	Fix         struct {
		Versions []string `json:"versions"`
		State    string   `json:"state"`
	} `json:"fix"`
}

func parseGrype(src *source.Source, span jsondoc.Span) (*fact.Scan, error) {
	var d struct {
		Matches []jsondoc.At[grypeMatch] `json:"matches"`
		Ignored []jsondoc.At[grypeMatch] `json:"ignoredMatches"`
		Alerts  artifact.Many[struct {
			Alerts []struct {
				Type string `json:"type"`
			} `json:"alerts"`
		}] `json:"alertsByPackage"`
		Distro struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"distro"`
		Source *struct {
			Target artifact.TextOr[artifact.AnchoreSource] `json:"target"`
		} `json:"source"`
		Descriptor struct {
			Name      string `json:"name"`
			Version   string `json:"version"`
			Timestamp string `json:"timestamp"`
			DB        struct {
				Built  string `json:"built"` // before 0.88
				Status artifact.TextOr[struct {
					Built string `json:"built"`
				}] `json:"status"`
			} `json:"db"`
		} `json:"descriptor"`
	}
	if err := span.Decode(src, &d); err != nil {
		return nil, err
	}
	if d.Matches == nil || len(d.Matches) == 0 && d.Source == nil && d.Descriptor.Name == "" {
		return nil, source.Corrupt(src.Line(span.Start), fixScan, "nothing in it shows that a scan ran")
	}
	scan := &fact.Scan{Tool: strings.TrimSpace("Grype " + d.Descriptor.Version), Examines: fact.Packages, Time: artifact.Time(d.Descriptor.Timestamp)}
	scan.Database = artifact.Time(cmp.Or(d.Descriptor.DB.Status.Object.Built, d.Descriptor.DB.Built))
	if d.Source != nil {
		scan.Subject = d.Source.Target.Object.Subject(d.Source.Target.Text)
	}
	for i := range d.Matches {
		scan.Findings = append(scan.Findings, d.Matches[i].Value.finding(d.Matches[i].Place(src, span)))
	}
	for i := range d.Ignored {
		scan.Ignored = append(scan.Ignored, d.Ignored[i].Value.finding(d.Ignored[i].Place(src, span)))
	}
	for _, each := range d.Alerts {
		for _, alert := range each.Alerts {
			if alert.Type == "distro-eol" {
				scan.EndOfLife = systemName(d.Distro.Name, d.Distro.Version)
			}
		}
	}
	return scan, nil
}

func (m *grypeMatch) finding(at source.Place) fact.Finding {
	v := &m.Vulnerability
	f := fact.Finding{
		ID: v.ID, Kind: "vulnerability", Severity: artifact.Severity(v.Severity), Title: artifact.Title(v.Description),
		Package: m.Artifact.Name, Version: m.Artifact.Version, PURL: m.Artifact.PURL,
		FixedIn: cmp.Or(strings.Join(v.Fix.Versions, ", "), v.FixedIn), Line: at.Line, Offset: at.Offset,
	}
	f.FixUnknown = f.FixedIn == "" && v.Fix.State == "fixed"
	for _, related := range m.Related {
		if f.Title = cmp.Or(f.Title, artifact.Title(related.Description)); related.ID != v.ID {
			f.Aliases = append(f.Aliases, related.ID)
		}
	}
	if locations := m.Artifact.Locations; len(locations) > 0 {
		f.Location = cmp.Or(locations[0].Text, locations[0].Object.Path)
	}
	return f
}
