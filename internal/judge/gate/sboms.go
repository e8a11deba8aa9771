package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

func (j *judge) decideLicenses(rule *campaign.Licenses) {
	check, sboms := j.newCheck(campaign.LicensesCheck, "Every package has an accepted licence", record.InCampaign(rule.Line)), read.Holding[*fact.SBOM](j.Leg)
	check.Decides = "licenses"
	if !j.supply(check, sboms, "SBOM") {
		return
	}
	var found violations
	for _, src := range sboms {
		sbom := src.Facts().(*fact.SBOM)
		if !slices.ContainsFunc(sbom.Packages, func(p fact.Package) bool { return !p.Root }) {
			j.notes.Gap(finding.GapSBOMEmpty, "%s: %s lists no package, so the licence rule had nothing to judge.", j.Label(), src.Name)
		}
		decided := found.addUnlicensed(src, sbom, rule)
		if len(decided.Unknown) > 0 {
			j.notes.Gap(finding.GapLicenseUnknown, "%s: the licence is unknown for %s of %s: %s.", j.Label(),
				words.Count(len(decided.Unknown), "package"), src.Name, src.Quote(packageNames(sbom, decided.Unknown, 20)))
		}
		for i, spared := range decided.Excepted {
			if exception := rule.Except[i]; len(spared) > 0 {
				j.notes.Disclose(finding.DisclosedLicenseExcepted, "%s: the licence rule spares %s of %s, as %s (%s): %s.", j.Label(), words.Count(len(spared), "package"), src.Name,
					exception.Name, strings.TrimSuffix(strings.TrimSpace(exception.Value), "."), src.Quote(packageNames(sbom, spared, 50)))
			}
		}
	}
	j.report(check, found, "replace the packages, or have the campaign's owner change `licenses` or list them under its `except`")
	j.reviewReplaced(check, func(earlier *violations, src *read.Source) {
		if sbom, ok := src.Facts().(*fact.SBOM); ok {
			earlier.addUnlicensed(src, sbom, rule)
		}
	})
}

func (o *violations) addUnlicensed(src *read.Source, sbom *fact.SBOM, rule *campaign.Licenses) policy.Licensing {
	decided := policy.DecideLicenses(sbom, rule)
	for _, violation := range decided.Violations {
		p := sbom.Packages[violation.Package]
		o.add(src, p.Line, "%s (%s)", p.Name, violation.Reason)
	}
	return decided
}

func packageNames(sbom *fact.SBOM, indexes []int, most int) string {
	names := make([]string, len(indexes))
	for i, index := range indexes {
		names[i] = cmp.Or(sbom.Packages[index].Name, sbom.Packages[index].PURL, "an unnamed package")
	}
	return words.List(names, most)
}

// decideProfile looks at the newest SBOMs alone: one that was made again with more fields hides nothing.
func (j *judge) decideProfile(rule *campaign.SBOM) {
	check := j.newCheck(campaign.SBOMCheck, "Each SBOM states what is asked by "+policy.Edition(rule.Profile), record.InCampaign(rule.Line))
	sboms := read.Holding[*fact.SBOM](j.Leg)
	// A profile judges no finding, so a scan inside an SBOM is still unread.
	before := maps.Clone(j.out.Read)
	if !j.supply(check, sboms, "SBOM") {
		return
	}
	var found violations
	var fixes []string
	for _, src := range sboms {
		sbom := src.Facts().(*fact.SBOM)
		if sbom.Scan != nil {
			j.out.Read[src.Rule] = before[src.Rule]
		}
		var lacking []string
		line := 0
		for _, s := range policy.Shortfalls(sbom, rule.Profile) {
			if len(s.Packages) > 0 {
				line = cmp.Or(line, sbom.Packages[s.Packages[0]].Line)
				s.Element += fmt.Sprintf(" for %d of %s (%s)", len(s.Packages), words.Count(len(sbom.Packages), "package"), packageNames(sbom, s.Packages, 5))
			}
			if lacking = append(lacking, "no "+s.Element); !src.Restricted && !slices.Contains(fixes, s.Fix) {
				fixes = append(fixes, s.Fix)
			}
		}
		if len(lacking) > 0 {
			found.add(src, line, "%s has %s", src.Name, strings.Join(lacking, "; "))
		}
	}
	j.report(check, found, "have the SBOM's generator, or a step after it, give it: "+cmp.Or(strings.Join(fixes, "; "), "the missing fields"))
}
