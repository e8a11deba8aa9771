package diff

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/report"
)

// factsOf yields what each gate's files hold of one type, bare or attested.
func factsOf[F fact.Facts](r *report.Record) iter.Seq2[key, F] {
	return func(yield func(key, F) bool) {
		for _, gate := range r.Gates {
			for _, file := range gate.Files {
				facts := file.Facts
				if attestation, ok := facts.(*fact.Attestation); ok {
					facts = attestation.Inner
				}
				wanted, ok := facts.(F)
				if scan := fact.ScanOf(facts); !ok && scan != nil {
					wanted, ok = fact.Facts(scan).(F)
				}
				if ok && !yield(key{gate: gate.ID, leg: file.Leg}, wanted) {
					return
				}
			}
		}
	}
}

// packages leaves out the root, whose version changes with every release.
func packages(r *report.Record) *listing {
	var l listing
	for k, sbom := range factsOf[*fact.SBOM](r) {
		for _, p := range sbom.Packages {
			if p.Root {
				continue
			}
			value := cmp.Or(p.Version, "no version")
			if len(p.Licenses) > 0 {
				value += " (" + strings.Join(slices.Sorted(slices.Values(p.Licenses)), " AND ") + ")"
			}
			k.name = packageName(p)
			l.add(k, value)
		}
	}
	return &l
}

// packageName adds the namespace that CycloneDX keeps apart, so that @a/core and @b/core are two packages.
func packageName(p fact.Package) string {
	if strings.HasPrefix(p.PURL, "pkg:npm/") || strings.HasPrefix(p.PURL, "pkg:maven/") || strings.HasPrefix(p.PURL, "pkg:composer/") {
		if purl, err := packageurl.FromString(p.PURL); err == nil && purl.Namespace != "" {
			return purl.Namespace + "/" + purl.Name
		}
	}
	return cmp.Or(p.Name, p.PURL)
}

func findings(r *report.Record) *listing {
	var l listing
	for k, scan := range factsOf[*fact.Scan](r) {
		for _, f := range scan.Findings {
			// Lines move, so an analyser's finding is known by its file alone.
			file := strings.TrimSuffix(strings.TrimRight(f.Location, "0123456789"), ":")
			k.name = findingName(f.ID, cmp.Or(f.Package, file))
			l.add(k, f.Severity)
		}
	}
	return &l
}

func findingName(id, place string) string {
	if place == "" {
		return id
	}
	return id + " in " + place
}

// codeCoverage adds up the reports that a gate has under one name.
func codeCoverage(r *report.Record) *listing {
	var order []key
	sums := map[key]fact.Coverage{}
	for _, gate := range r.Gates {
		for _, file := range gate.Files {
			if c, ok := file.Facts.(*fact.Coverage); ok && c.Total > 0 {
				k := key{gate.ID, file.Leg, c.Unit + " covered (" + file.Name + ")"}
				if sums[k].Total == 0 {
					order = append(order, k)
				}
				sums[k] = fact.Coverage{Covered: sums[k].Covered + c.Covered, Total: sums[k].Total + c.Total}
			}
		}
	}
	var l listing
	for _, k := range order {
		sum := sums[k]
		l.add(k, fmt.Sprintf("%g%% (%d of %d)", float64(sum.Covered*1000/sum.Total)/10, sum.Covered, sum.Total))
	}
	return &l
}
