package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

func scanOf(src *read.Source) *fact.Scan { return fact.ScanOf(src.Facts()) }

// judgeScans applies `vulnerabilities`, and with or without it states the bad news beside a scan's findings.
func (j *judge) judgeScans() {
	scans := slices.DeleteFunc(j.Live(), func(src *read.Source) bool { return scanOf(src) == nil })
	vex, rule := j.gatherVEX(), j.Gate.Vulnerabilities
	affected, open := vex.unlisted(scans)
	if rule == nil {
		open = slices.Concat(affected, open)
	} else {
		j.decideVulnerabilities(rule, scans, vex, affected)
		if rule.MaxAge > 0 {
			j.checkScanAge(rule, scans)
		}
	}
	vex.stateOpen(open)
	for _, src := range scans {
		j.stateScanGaps(src, vex.suppressed[src])
	}
}

func (j *judge) decideVulnerabilities(rule *campaign.Vulnerabilities, scans []*read.Source, vex *vexFiles, affected []int) {
	title := fmt.Sprintf("No finding is %s or worse", rule.FailOn)
	if rule.OnlyFixable {
		title = fmt.Sprintf("No finding that has a fix is %s or worse", rule.FailOn)
	}
	check := j.newCheck(campaign.VulnerabilitiesCheck, title, record.InCampaign(rule.Line))
	check.Decides = "vulnerabilities"
	if !j.supply(check, scans, "scan") {
		return
	}
	var found violations
	for _, src := range scans {
		found.addVulnerable(src, scanOf(src), rule, vex.suppress(src))
	}
	for _, i := range affected {
		stated := &fact.Scan{Findings: []fact.Finding{policy.AsFinding(&vex.statements[i])}}
		found.addVulnerable(vex.origins[i], stated, rule, nil)
	}
	vex.account()
	j.report(check, found, "update the packages; for a finding that does not affect this artifact, add a VEX statement to the gate's files")
	statements := sync.OnceValue(func() *policy.VEX { return vex.on(scans...) })
	j.reviewReplaced(check, func(earlier *violations, src *read.Source) {
		if scan := scanOf(src); scan != nil {
			earlier.addVulnerable(src, scan, rule, statements().Suppress(scan))
		}
	})
}

func (o *violations) addVulnerable(src *read.Source, scan *fact.Scan, rule *campaign.Vulnerabilities, suppressed map[int]int) {
	for _, i := range policy.Vulnerable(scan, rule, suppressed) {
		f := scan.Findings[i]
		o.add(src, f.Line, "%s (%s) in %s", f.ID, f.Severity, cmp.Or(f.Package, f.Location, src.Name))
	}
}

func (j *judge) stateScanGaps(src *read.Source, suppressed map[int]int) {
	scan, rule := scanOf(src), j.Gate.Vulnerabilities
	if !j.out.Read[src.Rule] {
		j.notes.Gap(finding.GapScanUnread, "%s: no check reads the scan %s, which has %s.", j.Label(), src.Name, words.Count(len(scan.Findings), "finding"))
	}
	if len(scan.Errors) > 0 {
		j.notes.Gap(finding.GapScanIncomplete, "%s: the scan in %s says that it is incomplete, so it may lack findings.", j.Label(), src.Name)
	}
	if left := policy.LeftOut(scan, suppressed); len(left) > 0 {
		j.notes.Gap(finding.GapScannerIgnored, "%s: the scanner was told to leave findings out of %s: %s.", j.Label(), src.Name, src.Quote(words.List(left, 50)))
	}
	if policy.HidesBelow(scan, rule) {
		j.notes.Gap(finding.GapScannerIgnored, "%s: the scanner was told to leave out of %s every finding below %s.", j.Label(), src.Name, src.Quote(scan.Floor))
	}
	ran := j.Identity.Newest
	if src.Attempt != nil {
		ran = src.Attempt.Receipt.Started
	}
	if by := policy.StaleBy(scan, rule, ran); by > 0 {
		j.notes.Gap(finding.GapScanStale, "%s: the scan in %s used an old database, so it may lack findings: %s.", j.Label(), src.Name,
			src.Quote("that of "+words.Day(scan.Database)+", "+age(by)+" old"))
	}
	if scan.EndOfLife != "" {
		j.notes.Gap(finding.GapEndOfLife, "%s: the scan in %s is of a system past its end of life, for which advisories are no longer published: %s.", j.Label(), src.Name, src.Quote(scan.EndOfLife))
	}
}

func (j *judge) checkScanAge(rule *campaign.Vulnerabilities, scans []*read.Source) {
	limit := time.Duration(rule.MaxAge)
	check := j.newCheck(campaign.ScanAgeCheck, "No scan is older than "+age(limit), record.InCampaign(rule.Line))
	if len(scans) == 0 || !j.supply(check, scans, "scan") {
		return
	}
	var found violations
	for _, src := range scans {
		made := scanOf(src).Time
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
