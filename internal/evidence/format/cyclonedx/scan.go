package cyclonedx

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
)

// scan returns a finding for each thing that each of the vulnerabilities affects. One whose own
// analysis clears it is dismissed.
func (b *bom) scan(sbom *fact.SBOM, vulnerabilities []entry[vulnerability]) *fact.Scan {
	scan := &fact.Scan{Subject: sbom.Subject, Tool: sbom.Tool, Examines: fact.Packages, Time: artifact.Time(b.Metadata.Timestamp)}
	for i := range vulnerabilities {
		v := &vulnerabilities[i].Value
		common := fact.Finding{
			ID: cmp.Or(v.ID, cmp.Or(v.aliases()...), "(unnamed)"), Aliases: v.aliases(), Kind: "vulnerability", Severity: v.severity(),
			Title: artifact.Title(v.Description), FixUnknown: true, Line: lineOf(b, &vulnerabilities[i]),
		}
		targets := v.Affects
		if len(targets) == 0 {
			targets = []target{{}}
		}
		for _, t := range targets {
			f, c := common, b.component(t)
			f.Package, f.Version = cmp.Or(string(c.Name), c.Ref), string(c.Version)
			if strings.HasPrefix(c.PURL, "pkg:") {
				f.PURL = c.PURL
			}
			s := fact.VEXStatement{Status: statuses[v.Analysis.State]}
			b.resolve(&s, t, nil)
			status, holds := t.find(f.Version)
			if s.OtherVersions && !s.Clears() || holds == yes && status == "unaffected" && !s.Clears() {
				continue
			}
			f.Dismissed = s.Clears() && (len(t.Versions) == 0 || holds == yes || holds == maybe && s.Subcomponents != nil)
			scan.Findings = append(scan.Findings, f)
		}
	}
	return scan
}
