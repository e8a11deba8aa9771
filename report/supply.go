package report

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report/campaign"
)

// applyPolicies makes checks of the gate's vulnerability and licence rules.
func (u *unit) applyPolicies() {
	if rule := u.spec.Vulnerabilities; rule != nil {
		u.decideVulnerabilities(rule)
		if rule.MaxAge > 0 {
			u.checkScanAge(rule)
		}
	}
	if rule := u.spec.Licenses; rule != nil {
		u.decideLicenses(rule)
	}
	for _, src := range u.live() {
		if scan, ok := src.reading.facts().(*fact.Scan); ok && !src.slot.read {
			u.gap("%s: no check reads the scan %s, which has %s.", u.label(), src.name, words.Count(len(scan.Findings), "finding"))
		}
	}
}

// holding returns the unit's files that hold facts of type F.
func holding[F fact.Facts](u *unit) []*source {
	return slices.DeleteFunc(u.live(), func(src *source) bool { return !holds[F](src) })
}

func holds[F fact.Facts](src *source) bool {
	_, ok := src.reading.facts().(F)
	return ok
}

// supply gives a supplied check its files, and reports whether it can be evaluated.
func (u *unit) supply(check *Check, sources []*source, what string) bool {
	switch {
	case u.flawed:
		u.skipCheck(check, "a file of the gate is absent or corrupt")
		return false
	case len(sources) == 0:
		check.Outcome, check.Detail = Errored, "the gate has no "+what
		u.find(CheckError, check.Rule, "check %s could not be evaluated: %s has no %s", check.ID, u.label(), what).fix("add the %s under the gate's files", what)
		return false
	}
	for _, src := range sources {
		src.slot.read = true
		check.Reads = append(check.Reads, src.place(0))
	}
	check.Outcome = True
	return true
}

// offences collects what breaks a rule.
type offences struct {
	texts []string
	first Place
}

func (o *offences) add(src *source, line int, format string, args ...any) {
	if len(o.texts) == 0 {
		o.first = src.place(line)
	}
	o.texts = append(o.texts, src.quote(fmt.Sprintf(format, args...)))
}

func (u *unit) convict(check *Check, o offences, fix string) {
	if len(o.texts) > 0 {
		check.Detail = words.List(o.texts, 10)
		if f := u.failCheck(check, o.first); f.Fix == explanationOf(CheckFailed).Fix {
			f.fix("%s", fix)
		}
	}
}

func (u *unit) decideVulnerabilities(rule *campaign.Vulnerabilities) {
	title := fmt.Sprintf("No finding is %s or worse", rule.FailOn)
	if rule.OnlyFixable {
		title = fmt.Sprintf("No finding that has a fix is %s or worse", rule.FailOn)
	}
	check, scans := u.newCheck(campaign.VulnerabilitiesCheck, title, Place{CampaignPath, rule.Line}), holding[*fact.Scan](u)
	check.Decides = "vulnerabilities"
	if !u.supply(check, scans, "scan") {
		return
	}
	vex := u.gatherVEX()
	var found offences
	for _, src := range scans {
		scan := src.reading.facts().(*fact.Scan)
		if len(scan.Errors) > 0 {
			u.gap("%s: the scan in %s says that it is incomplete, so it may lack findings.", u.label(), src.name)
		}
		found.addVulnerable(src, scan, policy.Vulnerable(scan, rule, vex.suppress(src, scan)))
	}
	vex.reportUnused()
	u.convict(check, found, "update the packages; for a finding that does not affect this artifact, add a VEX statement to the gate's files")
	digests := sync.OnceValue(func() (all []string) {
		for _, src := range scans {
			all = append(all, u.artifactDigests(src)...)
		}
		return all
	})
	reviewReplaced(u, check, func(earlier *offences, src *source, scan *fact.Scan) {
		suppressed, _ := policy.Suppress(scan, vex.statements, digests())
		earlier.addVulnerable(src, scan, policy.Vulnerable(scan, rule, suppressed))
	})
}

func (o *offences) addVulnerable(src *source, scan *fact.Scan, indexes []int) {
	for _, i := range indexes {
		f := scan.Findings[i]
		o.add(src, f.Line, "%s (%s) in %s", f.ID, f.Severity, cmp.Or(f.Package, f.Location, src.name))
	}
}

// reviewReplaced applies the rule of a true check to the files that later attempts replaced.
func reviewReplaced[F fact.Facts](u *unit, check *Check, apply func(*offences, *source, F)) {
	if check.Outcome != True {
		return
	}
	for _, src := range u.sources() {
		if facts, ok := src.reading.facts().(F); ok && src.replaced() {
			var earlier offences
			if apply(&earlier, src, facts); len(earlier.texts) > 0 {
				u.wasFalse(check, src.attempt, earlier.first, words.List(earlier.texts, 10))
			}
		}
	}
}

func (u *unit) checkScanAge(rule *campaign.Vulnerabilities) {
	limit := time.Duration(rule.MaxAge)
	check, scans := u.newCheck(campaign.ScanAgeCheck, "No scan is older than "+age(limit), Place{CampaignPath, rule.Line}), holding[*fact.Scan](u)
	if len(scans) == 0 || !u.supply(check, scans, "scan") {
		return
	}
	var found offences
	for _, src := range scans {
		made := src.reading.facts().(*fact.Scan).Time
		if made.IsZero() && src.attempt != nil {
			made = src.attempt.receipt.Started
		}
		switch {
		case made.IsZero():
			found.add(src, 0, "%s does not say when it was made", src.name)
		case u.newest.Sub(made) > limit:
			found.add(src, 0, "%s was made at %s, %s before the record", src.name, instant(made), age(u.newest.Sub(made)))
		}
	}
	u.convict(check, found, "scan again: "+u.runCommand(" --collect FILE"))
}

func age(d time.Duration) string {
	if hours := int(d.Hours()); hours >= 48 || hours == 24 {
		return words.Count(hours/24, "day")
	} else if hours > 0 {
		return words.Count(hours, "hour")
	}
	return d.Truncate(time.Second).String()
}

func (u *unit) decideLicenses(rule *campaign.Licenses) {
	check, sboms := u.newCheck(campaign.LicensesCheck, "Every package has an accepted licence", Place{CampaignPath, rule.Line}), holding[*fact.SBOM](u)
	check.Decides = "licenses"
	if !u.supply(check, sboms, "SBOM") {
		return
	}
	addUnlicensed := func(o *offences, src *source, sbom *fact.SBOM) {
		for _, violation := range policy.Unlicensed(sbom, rule) {
			p := sbom.Packages[violation.Package]
			o.add(src, p.Line, "%s (%s)", p.Name, violation.Reason)
		}
	}
	var found offences
	for _, src := range sboms {
		sbom := src.reading.facts().(*fact.SBOM)
		if !slices.ContainsFunc(sbom.Packages, func(p fact.Package) bool { return !p.Root }) {
			u.gap("%s: %s lists no package, so the licence rule had nothing to judge.", u.label(), src.name)
		}
		addUnlicensed(&found, src, sbom)
	}
	u.convict(check, found, "replace the packages, or have the campaign's owner change `licenses`")
	reviewReplaced(u, check, addUnlicensed)
}
