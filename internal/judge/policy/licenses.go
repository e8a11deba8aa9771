package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/report/campaign"
)

// Violation is a package that breaks a licence rule.
type Violation struct {
	Package int    // its index in the SBOM
	Reason  string // a clause that follows its name, such as "needs GPL-3.0-only, which is denied"
}

// CheckLicenses refuses a rule that decides nothing or names what is not one SPDX licence.
// The error is a *problem.Error with a line and no file.
func CheckLicenses(rule *campaign.Licenses) error {
	if len(rule.Allow)+len(rule.Deny) == 0 {
		return problem.New("licenses names no licence").At("", rule.Line).Hint("add a list, such as allow: [MIT, Apache-2.0]")
	}
	for _, entry := range slices.Concat(rule.Allow, rule.Deny) {
		switch parsed, ok := parseExpression(entry.Text); {
		case ok && parsed.license == "":
			return problem.New("%q joins several licences", entry.Text).At("", entry.Line).Hint("list each of them by itself")
		case !ok || !valid(parsed.license):
			return problem.New("%q is not an SPDX licence identifier", entry.Text).At("", entry.Line).
				Hint("spell it as on https://spdx.org/licenses, or write %s for a licence that is not listed there", asReference(entry.Text))
		}
	}
	for _, denied := range rule.Deny {
		if slices.ContainsFunc(rule.Allow, func(allowed campaign.Ref) bool { return strings.EqualFold(allowed.Text, denied.Text) }) {
			return problem.New("%s is both allowed and denied", denied.Text).At("", denied.Line).Hint("remove it from one of the lists")
		}
	}
	return nil
}

// Unlicensed returns the packages that cannot be used under the rule. Of licences joined by OR,
// one that is acceptable is enough.
func Unlicensed(sbom *fact.SBOM, rule *campaign.Licenses) []Violation {
	judge := licenseJudge{allow: texts(rule.Allow), deny: texts(rule.Deny), allowUnknown: rule.AllowUnknown, faults: map[string]string{}}
	var violations []Violation
	for i, p := range sbom.Packages {
		stated := p.Licenses
		if len(stated) == 0 && !p.Root && !p.Grouping {
			stated = []string{noAssertion}
		}
		for _, text := range stated {
			if reason := judge.text(text); reason != "" {
				violations = append(violations, Violation{Package: i, Reason: reason})
				break
			}
		}
	}
	return violations
}

const noAssertion = "NOASSERTION"

// licenseJudge's methods return what is wrong, or "".
type licenseJudge struct {
	allow, deny  []string
	allowUnknown bool
	faults       map[string]string // by text: an SBOM repeats a few licences many times
}

func (j *licenseJudge) text(text string) string {
	fault, known := j.faults[text]
	if !known {
		parsed, ok := parseExpression(text)
		if !ok {
			parsed = &expression{license: text}
		}
		fault = j.expression(parsed)
		if !ok && fault == "" {
			fault = j.mentionsDenied(text)
		}
		j.faults[text] = fault
	}
	return fault
}

// mentionsDenied keeps a malformed expression, such as "MIT, GPL-3.0", from passing as unknown.
func (j *licenseJudge) mentionsDenied(text string) string {
	for _, word := range licenseWord.FindAllString(text, -1) {
		if j.denied(word) {
			return "needs " + word + ", which is denied"
		}
	}
	return ""
}

func (j *licenseJudge) expression(e *expression) string {
	if e.license != "" || len(e.terms) == 0 {
		return j.license(e.license)
	}
	first := ""
	for _, term := range e.terms {
		fault := j.expression(term)
		if fault == "" && e.choice {
			return ""
		}
		if first == "" {
			first = fault
		}
	}
	return first
}

func (j *licenseJudge) license(license string) string {
	if license == "" || license == noAssertion || license == "NONE" {
		if j.allowUnknown {
			return ""
		}
		return "states no licence"
	}
	shown, name := plain.Cut(license, 120), license
	base, _, _ := strings.Cut(license, " WITH ")
	if !valid(license) {
		name = asReference(license)
		shown += " (" + plain.Cut(name, 120) + ")"
	}
	listed := func(entry string) bool { return strings.EqualFold(entry, name) }
	switch {
	case slices.ContainsFunc(j.allow, listed):
		return ""
	case j.denied(base) || slices.ContainsFunc(j.deny, listed):
		return "needs " + shown + ", which is denied"
	case len(j.allow) > 0 && !satisfies(name, j.allow...):
		return "needs " + shown + ", which is not allowed"
	case len(j.allow) == 0 && strings.Contains(name, "LicenseRef-") && !j.allowUnknown:
		// It may be a denied licence under another name.
		return "needs " + shown + ", which is not on the SPDX list"
	}
	return ""
}

// denied takes GPL-3.0, GPL-3.0-only, GPL-3.0-or-later and GPL-3.0+ for one licence.
func (j *licenseJudge) denied(license string) bool {
	return slices.ContainsFunc(j.deny, func(entry string) bool {
		orLater := strings.HasSuffix(entry, "+") || strings.HasSuffix(entry, "-or-later")
		return strings.EqualFold(stem(entry), stem(license)) || orLater && satisfies(license, entry)
	})
}

var (
	versionRange = regexp.MustCompile(`(?i)(-only|-or-later|\+)$`)
	licenseWord  = regexp.MustCompile(`[A-Za-z0-9.+-]+`)
	notInID      = regexp.MustCompile(`[^A-Za-z0-9.]+`)
)

func stem(license string) string { return versionRange.ReplaceAllString(license, "") }

// asReference is the name by which a rule lists a licence that has no SPDX identifier.
func asReference(name string) string {
	return "LicenseRef-" + strings.Trim(notInID.ReplaceAllString(strings.TrimPrefix(name, "LicenseRef-"), "-"), "-")
}

// simpleLicense is all that the library is given: it panics on some malformed text.
var simpleLicense = regexp.MustCompile(`^(DocumentRef-[A-Za-z0-9.-]+:LicenseRef-)?[A-Za-z0-9][A-Za-z0-9.-]{0,200}\+?( WITH [A-Za-z0-9][A-Za-z0-9.-]{0,200})?$`)

func valid(license string) (ok bool) {
	defer func() { _ = recover() }()
	if simpleLicense.MatchString(license) {
		ok, _ = spdxexp.ValidateLicensesWithOptions([]string{license}, spdxexp.ValidateLicensesOptions{})
	}
	return ok
}

func satisfies(license string, list ...string) bool {
	if !valid(license) {
		return false
	}
	ok, err := spdxexp.Satisfies(license, list)
	return ok && err == nil
}

func texts(refs []campaign.Ref) []string {
	list := make([]string, len(refs))
	for i, ref := range refs {
		list[i] = ref.Text
		if parsed, ok := parseExpression(ref.Text); ok && parsed.license != "" {
			list[i] = parsed.license
		}
	}
	return list
}
