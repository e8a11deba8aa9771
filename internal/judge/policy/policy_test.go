package policy

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/problem"
)

func TestVulnerable(t *testing.T) {
	scan := &fact.Scan{Findings: []fact.Finding{
		{Severity: "none"}, {Severity: "medium", FixedIn: "2"}, {Severity: "high"}, {Severity: "critical", FixedIn: "2"},
		{Severity: "unknown", FixedIn: "2"}, {Severity: "high", FixUnknown: true}, {Severity: "high", Dismissed: true},
	}}
	for _, c := range []struct {
		rule       campaign.Vulnerabilities
		suppressed map[int]int
		want       []int
	}{
		{campaign.Vulnerabilities{FailOn: "low"}, nil, []int{1, 2, 3, 4, 5}},
		{campaign.Vulnerabilities{FailOn: "critical"}, nil, []int{3, 4}},
		{campaign.Vulnerabilities{FailOn: "high", OnlyFixable: true}, nil, []int{3, 4, 5}},
		{campaign.Vulnerabilities{FailOn: "high"}, map[int]int{3: 0}, []int{2, 4, 5}},
	} {
		if got := Vulnerable(scan, &c.rule, c.suppressed); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.rule, got, c.want)
		}
	}
}

func TestSuppress(t *testing.T) {
	finding := fact.Finding{ID: "GHSA-aaaa", Aliases: []string{"CVE-1"}, PURL: "pkg:apk/alpine/zlib@1.2?arch=x86_64"}
	bare := fact.Finding{ID: "CVE-1", Package: "zlib", Version: "1.2"}
	say := func(status string, day int64, subcomponents ...string) fact.VEXStatement {
		s := fact.VEXStatement{Vulnerability: "cve-1", Status: status, Products: []string{"ours"}, Subcomponents: subcomponents}
		if day > 0 {
			s.Time = time.Unix(day*86400, 0)
		}
		return s
	}
	foreign, other := say("not_affected", 1), say("not_affected", 1)
	foreign.Products, other.Vulnerability = []string{"theirs"}, "CVE-2"
	type all = []fact.VEXStatement
	for name, c := range map[string]struct {
		statements all
		want       bool
	}{
		"by alias":              {all{say("not_affected", 1)}, true},
		"fixed":                 {all{say("fixed", 0)}, true},
		"under investigation":   {all{say("under_investigation", 1)}, false},
		"another product":       {all{foreign}, false},
		"another vulnerability": {all{other}, false},
		"its package":           {all{say("not_affected", 1, "pkg:apk/alpine/zlib@1.2")}, true},
		"any version":           {all{say("not_affected", 1, "pkg:apk/alpine/zlib")}, true},
		"another version":       {all{say("not_affected", 1, "pkg:apk/alpine/zlib@1.3")}, false},
		"another package":       {all{say("not_affected", 1, "pkg:apk/alpine/musl")}, false},
		"no package URL":        {all{say("not_affected", 1, "zlib")}, false},
		"overridden":            {all{say("affected", 2), say("not_affected", 1)}, false},
		"settled later":         {all{say("not_affected", 2), say("under_investigation", 1)}, true},
		"contradicted at once":  {all{say("affected", 1), say("not_affected", 1)}, false},
		"contradicted, no time": {all{say("affected", 0), say("not_affected", 1)}, false},
		"affected elsewhere":    {all{say("not_affected", 1), say("affected", 2, "pkg:apk/alpine/musl")}, true},
	} {
		v := NewVEX(c.statements, Artifact{Digests: []string{"ours"}})
		suppressed := v.Suppress(&fact.Scan{Findings: []fact.Finding{finding, bare}})
		if len(suppressed) != map[bool]int{true: 2}[c.want] || v.Exact(0) == (name == "another product") {
			t.Errorf("%s: suppressed %v, applies %v", name, suppressed, v.Exact(0))
		}
	}
}

func refs(list string) []campaign.Ref {
	var all []campaign.Ref
	for text := range strings.SplitSeq(list, ",") {
		if text != "" {
			all = append(all, campaign.Ref{Text: text, Line: 7})
		}
	}
	return all
}

func TestUnlicensed(t *testing.T) {
	for _, c := range []struct {
		license, allow, deny string
		unknown              bool
		want                 string
	}{
		{"mit", "MIT", "", false, ""},
		{"MIT OR GPL-3.0-only", "MIT", "", false, ""},
		{"MIT/Apache-2.0", "MIT", "", false, ""},
		{"MIT AND GPL-3.0-only", "MIT", "", false, "needs GPL-3.0-only, which is not allowed"},
		{"ISC OR MIT AND GPL-3.0-only", "ISC", "", false, ""},
		{"(ISC OR MIT) AND GPL-3.0-only", "ISC", "", false, "not allowed"},
		{"GPL-2.0-or-later", "GPL-3.0-only", "", false, ""},
		{"GPL-3.0-or-later", "", "GPL-3.0", false, "denied"},
		{"GPL-3.0+", "", "GPL-3.0-only", false, "denied"},
		{"GPL-3.0-only", "", "GPL-2.0-or-later", false, "denied"},
		{"LGPL-3.0-only", "", "GPL-3.0-only", false, ""},
		{"MIT OR GPL-3.0-only", "", "GPL-3.0-only", false, ""},
		{"GPL-2.0-only WITH Classpath-exception-2.0", "", "GPL-2.0-only", false, "denied"},
		{"GPL-2.0-only with Classpath-exception-2.0", "GPL-2.0-only WITH Classpath-exception-2.0", "GPL-2.0-only", false, ""},
		{"MIT, GPL-3.0", "", "GPL-3.0-only", true, "denied"},
		{"GPL-3.0 or later", "", "GPL-3.0-only", true, "denied"},
		{"GPLv3", "", "GPL-3.0-only", true, "(GPL-3.0-only), which is denied"},
		{"GPLv3", "LicenseRef-GPLv3", "GPL-3.0-only", false, ""},
		{"GPL", "", "GPL-3.0-only", true, "may be a licence that is denied"},
		{"MIT/GPLv3", "", "GPL-3.0-only", true, "denied"},
		{"Dual: GNU General Public License v3, or our own", "", "GPL-3.0-only", true, "denied"},
		{"LGPL", "", "GPL-3.0-only", true, ""},
		{"Own terms", "", "GPL-3.0-only", false, "not on the SPDX list"},
		{"Apache License 2.0 AND The MIT License", "Apache-2.0,MIT", "", false, ""},
		{"Common Development and Distribution License 1.0", "CDDL-1.0", "", false, ""},
		{"Own terms or MIT", "MIT", "", false, "not allowed"},
		{"GPLv3 or newer", "", "GPL-3.0", true, "denied"},
		{"GPL-2.0-with-classpath-exception", "", "GPL-2.0", false, "denied"},
		{"GPL-2.0-with-classpath-exception", "GPL-2.0-only WITH Classpath-exception-2.0", "GPL-2.0", false, ""},
		{"GPL-2.0-only WITH Classpath-exception-2.0", "GPL-2.0-with-classpath-exception", "", false, ""},
		{"GPL-2.0-only", "", "GPL-2.0-with-classpath-exception", false, ""},
		{"GPLv2 WITH Classpath-exception-2.0", "", "GPL-2.0", true, "denied"},
		{"Public Domain", "MIT", "", true, "(LicenseRef-Public-Domain), which is not allowed"},
		{"Public Domain", "LicenseRef-Public-Domain", "", false, ""},
		{"", "MIT", "", false, "states no licence"},
		{"MIT AND NOASSERTION", "MIT", "", true, ""},
		{strings.Repeat("(MIT OR ISC) AND ", 200) + "Zlib", "MIT", "", false, "needs Zlib"},
	} {
		sbom := &fact.SBOM{Packages: []fact.Package{{Root: true}, {}}}
		if c.license != "" {
			sbom.Packages[1].Licenses = []string{c.license}
		}
		got := DecideLicenses(sbom, &campaign.Licenses{Allow: refs(c.allow), Deny: refs(c.deny), AllowUnknown: c.unknown}).Violations
		if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || got[0].Package != 1 || !strings.Contains(got[0].Reason, c.want)) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestCheckLicenses(t *testing.T) {
	if err := CheckLicenses(&campaign.Licenses{Allow: refs("MIT,LicenseRef-Own,Apache-2.0 WITH LLVM-exception"), Deny: refs("GPL-3.0")}); err != nil {
		t.Error(err)
	}
	for _, deny := range []string{"GPL3", "ISC OR Zlib", "mit", "("} {
		var refusal *problem.Error
		if err := CheckLicenses(&campaign.Licenses{Allow: refs("MIT"), Deny: refs(deny)}); !errors.As(err, &refusal) || refusal.Line != 7 || refusal.Fix == "" {
			t.Errorf("%s: got %v", deny, err)
		}
	}
}

func FuzzLicense(f *testing.F) {
	f.Add("(MIT OR GPL-2.0+) AND DocumentRef-a:LicenseRef-b WITH LLVM-exception")
	f.Fuzz(func(t *testing.T, text string) {
		sbom := &fact.SBOM{Packages: []fact.Package{{Licenses: []string{text}}}}
		got := DecideLicenses(sbom, &campaign.Licenses{Allow: refs("Zlib"), Deny: refs("GPL-2.0-or-later")}).Violations
		if len(got) == 0 && !strings.Contains(strings.ToLower(text), "zlib") {
			t.Errorf("%q is accepted", text)
		}
	})
}
