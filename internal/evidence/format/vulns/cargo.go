package vulns

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// SniffCargo takes `cargo audit --json`.
func SniffCargo(h *sniff.Head) bool {
	return h.Has("database.advisory-count") || h.Has("vulnerabilities.found", "vulnerabilities.list")
}

type cargoEntry struct {
	Advisory struct {
		ID      string   `json:"id"`
		Title   string   `json:"title"`
		Aliases []string `json:"aliases"`
		CVSS    string   `json:"cvss"`
	} `json:"advisory"`
	Versions struct {
		Patched []string `json:"patched"`
	} `json:"versions"`
	Package struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"package"`
}

// ReadCargo returns a [fact.Scan]. Its warnings of unmaintained, unsound or yanked crates are no
// vulnerabilities to cargo-audit, so they have the severity none unless their advisory is rated.
func ReadCargo(src *source.Source) (fact.Facts, error) {
	var d struct {
		Database struct {
			Count   *int   `json:"advisory-count"`
			Updated string `json:"last-updated"`
		} `json:"database"`
		Settings struct {
			Floor  string   `json:"severity"`
			Ignore []string `json:"ignore"`
		} `json:"settings"`
		Vulnerabilities struct {
			Found bool                     `json:"found"`
			Count int                      `json:"count"`
			List  []jsondoc.At[cargoEntry] `json:"list"`
		} `json:"vulnerabilities"`
		Warnings jsondoc.Later `json:"warnings"`
	}
	span, err := jsondoc.Decode(src, &d)
	switch found := &d.Vulnerabilities; {
	case err != nil:
		return nil, err
	case found.List == nil:
		return nil, notAReport("cargo audit --json")
	case d.Database.Count != nil && *d.Database.Count == 0:
		return nil, source.Corrupt(0, "let cargo audit fetch its database, and run it again", "its database holds no advisory")
	case found.Count > len(found.List) || found.Found && len(found.List) == 0:
		return nil, unlisted()
	}
	// It gives no time of its own, but is no older than its database.
	updated := artifact.Time(d.Database.Updated)
	scan := &fact.Scan{Tool: "cargo-audit", Time: updated, Database: updated}
	if d.Settings.Floor != "" {
		scan.Floor = artifact.Worst(d.Settings.Floor)
	}
	for _, id := range d.Settings.Ignore {
		scan.Ignored = append(scan.Ignored, fact.Finding{ID: id, Kind: "vulnerability", Severity: "unknown"})
	}
	for _, entry := range d.Vulnerabilities.List {
		scan.Findings = append(scan.Findings, entry.Value.finding(entry.Place(src, span)))
	}
	var warnings map[string][]jsondoc.At[cargoEntry]
	at, ok := d.Warnings.Span(span)
	if ok && src.Data[at.Start] == '{' { // a list before version 0.12
		if err := at.Decode(src, &warnings); err != nil {
			return nil, err
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(warnings)) {
		for _, entry := range warnings[kind] {
			f := entry.Value.finding(entry.Place(src, at))
			f.ID, f.Kind, f.Severity = cmp.Or(f.ID, kind), "warning", artifact.Worst("none", entry.Value.Advisory.CVSS)
			scan.Findings = append(scan.Findings, f)
		}
	}
	return ofPackages(scan)
}

func (e *cargoEntry) finding(at source.Place) fact.Finding {
	a, p := &e.Advisory, &e.Package
	return fact.Finding{
		ID: a.ID, Aliases: aliases(a.ID, a.Aliases), Kind: "vulnerability", Severity: artifact.Worst(a.CVSS), Title: artifact.Title(a.Title),
		Package: p.Name, Version: p.Version, PURL: packageURL("crates.io", p.Name, p.Version),
		FixedIn: strings.Join(e.Versions.Patched, ", "), FixUnknown: e.Versions.Patched == nil, Line: at.Line, Offset: at.Offset,
	}
}
