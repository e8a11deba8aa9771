package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// applyPolicies makes checks of the gate's vulnerability and licence rules.
func (j *judge) applyPolicies() {
	if rule := j.Gate.Vulnerabilities; rule != nil {
		j.decideVulnerabilities(rule)
		if rule.MaxAge > 0 {
			j.checkScanAge(rule)
		}
	}
	if rule := j.Gate.Licenses; rule != nil {
		j.decideLicenses(rule)
	}
	for _, src := range j.Live() {
		if scan, ok := src.Facts().(*fact.Scan); ok && !j.out.Read[src.Rule] {
			j.notes.Gap(finding.GapScanUnread, "%s: no check reads the scan %s, which has %s.", j.Label(), src.Name, words.Count(len(scan.Findings), "finding"))
		}
	}
}

// supply gives a supplied check its files, and reports whether it can be evaluated.
func (j *judge) supply(check *record.Check, sources []*read.Source, what string) bool {
	switch {
	case j.lacksInput:
		j.skipCheck(check, "a file of the gate is absent or corrupt")
		return false
	case len(sources) == 0:
		check.Outcome, check.Detail = record.Errored, "the gate has no "+what
		j.notes.Find(finding.CheckError, check.Rule, "check %s could not be evaluated: %s has no %s", check.ID, j.Label(), what).Hint("add the %s under the gate's files", what)
		return false
	}
	for _, src := range sources {
		j.out.Read[src.Rule] = true
		check.Reads = append(check.Reads, src.Place(0))
	}
	check.Outcome = record.True
	return true
}

// violations collects what breaks a rule.
type violations struct {
	texts []string
	first record.Place
}

func (o *violations) add(src *read.Source, line int, format string, args ...any) {
	if len(o.texts) == 0 {
		o.first = src.Place(line)
	}
	o.texts = append(o.texts, src.Quote(fmt.Sprintf(format, args...)))
}

func (j *judge) report(check *record.Check, o violations, fix string) {
	if len(o.texts) > 0 {
		check.Detail = words.List(o.texts, 10)
		if f := j.failCheck(check, o.first); f.Fix == finding.Explain(finding.CheckFailed).Fix {
			f.Hint("%s", fix)
		}
	}
}

func (j *judge) decideVulnerabilities(rule *campaign.Vulnerabilities) {
	title := fmt.Sprintf("No finding is %s or worse", rule.FailOn)
	if rule.OnlyFixable {
		title = fmt.Sprintf("No finding that has a fix is %s or worse", rule.FailOn)
	}
	check, scans := j.newCheck(campaign.VulnerabilitiesCheck, title, record.InCampaign(rule.Line)), read.Holding[*fact.Scan](j.Leg)
	check.Decides = "vulnerabilities"
	if !j.supply(check, scans, "scan") {
		return
	}
	vex := j.gatherVEX()
	var found violations
	for _, src := range scans {
		scan := src.Facts().(*fact.Scan)
		if len(scan.Errors) > 0 {
			j.notes.Gap(finding.GapScanIncomplete, "%s: the scan in %s says that it is incomplete, so it may lack findings.", j.Label(), src.Name)
		}
		found.addVulnerable(src, scan, policy.Vulnerable(scan, rule, vex.suppress(src, scan)))
	}
	vex.reportUnused()
	j.report(check, found, "update the packages; for a finding that does not affect this artifact, add a VEX statement to the gate's files")
	digests := sync.OnceValue(func() (all []string) {
		for _, src := range scans {
			all = append(all, j.artifactDigests(src)...)
		}
		return all
	})
	reviewReplaced(j, check, func(earlier *violations, src *read.Source, scan *fact.Scan) {
		suppressed, _ := policy.Suppress(scan, vex.statements, digests())
		earlier.addVulnerable(src, scan, policy.Vulnerable(scan, rule, suppressed))
	})
}

func (o *violations) addVulnerable(src *read.Source, scan *fact.Scan, indexes []int) {
	for _, i := range indexes {
		f := scan.Findings[i]
		o.add(src, f.Line, "%s (%s) in %s", f.ID, f.Severity, cmp.Or(f.Package, f.Location, src.Name))
	}
}

// reviewReplaced applies the rule of a true check to the files that later attempts replaced.
func reviewReplaced[F fact.Facts](j *judge, check *record.Check, apply func(*violations, *read.Source, F)) {
	if check.Outcome != record.True {
		return
	}
	for _, src := range j.Sources() {
		if facts, ok := src.Facts().(F); ok && src.Replaced() {
			var earlier violations
			if apply(&earlier, src, facts); len(earlier.texts) > 0 {
				j.wasFalse(check, src.Attempt, earlier.first, words.List(earlier.texts, 10))
			}
		}
	}
}

func (j *judge) checkScanAge(rule *campaign.Vulnerabilities) {
	limit := time.Duration(rule.MaxAge)
	check, scans := j.newCheck(campaign.ScanAgeCheck, "No scan is older than "+age(limit), record.InCampaign(rule.Line)), read.Holding[*fact.Scan](j.Leg)
	if len(scans) == 0 || !j.supply(check, scans, "scan") {
		return
	}
	var found violations
	for _, src := range scans {
		made := src.Facts().(*fact.Scan).Time
		if made.IsZero() && src.Attempt != nil {
			made = src.Attempt.Receipt.Started
		}
		switch {
		case made.IsZero():
			found.add(src, 0, "%s does not say when it was made", src.Name)
		case j.Identity.Newest.Sub(made) > limit:
			found.add(src, 0, "%s was made at %s, %s before the record", src.Name, words.Instant(made), age(j.Identity.Newest.Sub(made)))
		}
	}
	j.report(check, found, "scan again: "+j.RunCommand(" --collect FILE"))
}

func age(d time.Duration) string {
	if hours := int(d.Hours()); hours >= 48 || hours == 24 {
		return words.Count(hours/24, "day")
	} else if hours > 0 {
		return words.Count(hours, "hour")
	}
	return d.Truncate(time.Second).String()
}

func (j *judge) decideLicenses(rule *campaign.Licenses) {
	check, sboms := j.newCheck(campaign.LicensesCheck, "Every package has an accepted licence", record.InCampaign(rule.Line)), read.Holding[*fact.SBOM](j.Leg)
	check.Decides = "licenses"
	if !j.supply(check, sboms, "SBOM") {
		return
	}
	addUnlicensed := func(o *violations, src *read.Source, sbom *fact.SBOM) {
		for _, violation := range policy.Unlicensed(sbom, rule) {
			p := sbom.Packages[violation.Package]
			o.add(src, p.Line, "%s (%s)", p.Name, violation.Reason)
		}
	}
	var found violations
	for _, src := range sboms {
		sbom := src.Facts().(*fact.SBOM)
		if !slices.ContainsFunc(sbom.Packages, func(p fact.Package) bool { return !p.Root }) {
			j.notes.Gap(finding.GapSBOMEmpty, "%s: %s lists no package, so the licence rule had nothing to judge.", j.Label(), src.Name)
		}
		addUnlicensed(&found, src, sbom)
	}
	j.report(check, found, "replace the packages, or have the campaign's owner change `licenses`")
	reviewReplaced(j, check, addUnlicensed)
}
