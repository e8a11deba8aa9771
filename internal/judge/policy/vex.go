package policy

import (
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/evidence/fact"
)

// Suppress maps the index of each finding that VEX sets aside to the index of the statement that
// does so. applies says of each statement whether it names one of the artifact's digests.
func Suppress(scan *fact.Scan, statements []fact.VEXStatement, artifactDigests []string) (suppressed map[int]int, applies []bool) {
	applies = make([]bool, len(statements))
	byName := map[string][]int{}
	for i, s := range statements {
		applies[i] = slices.ContainsFunc(s.Products, func(digest string) bool { return digest != "" && slices.Contains(artifactDigests, digest) })
		if applies[i] {
			for _, name := range names(s.Vulnerability, s.Aliases) {
				byName[name] = append(byName[name], i)
			}
		}
	}
	suppressed = map[int]int{}
	for f := range scan.Findings {
		finding := &scan.Findings[f]
		var about []int
		for _, name := range names(finding.ID, finding.Aliases) {
			for _, i := range byName[name] {
				if coversPackage(statements[i].Subcomponents, finding) {
					about = append(about, i)
				}
			}
		}
		if i, ok := lastWord(statements, about); ok {
			suppressed[f] = i
		}
	}
	return suppressed, applies
}

func names(id string, aliases []string) []string {
	var all []string
	for _, name := range append([]string{id}, aliases...) {
		if name != "" {
			all = append(all, strings.ToUpper(name))
		}
	}
	return all
}

// lastWord returns the newest statement that clears a finding, if it is later than every one that
// does not. Where times are equal or absent the order is unknown, and the finding stands.
func lastWord(statements []fact.VEXStatement, about []int) (int, bool) {
	newest := -1
	for _, i := range about {
		if clears(&statements[i]) && (newest < 0 || statements[i].Time.After(statements[newest].Time)) {
			newest = i
		}
	}
	if newest < 0 {
		return 0, false
	}
	overridden := slices.ContainsFunc(about, func(i int) bool {
		s := &statements[i]
		return !clears(s) && (s.Time.IsZero() || !s.Time.Before(statements[newest].Time))
	})
	return newest, !overridden
}

func clears(s *fact.VEXStatement) bool { return s.Status == "not_affected" || s.Status == "fixed" }

func coversPackage(subcomponents []string, finding *fact.Finding) bool {
	return len(subcomponents) == 0 || slices.ContainsFunc(subcomponents, func(purl string) bool { return namesPackage(purl, finding) })
}

// namesPackage reports whether all that purl states is true of the finding's package.
func namesPackage(purl string, finding *fact.Finding) bool {
	want, err := packageurl.FromString(purl)
	if err != nil {
		return false
	}
	got, err := packageurl.FromString(finding.PURL)
	if err != nil {
		return namesBarePackage(want, finding)
	}
	if want.Type != got.Type || want.Namespace != got.Namespace || want.Name != got.Name || !coversVersion(want, got.Version) {
		return false
	}
	// Scanners differ in the qualifiers that they write, so only a contradiction counts.
	qualifiers := got.Qualifiers.Map()
	return !slices.ContainsFunc(want.Qualifiers, func(q packageurl.Qualifier) bool {
		value, stated := qualifiers[q.Key]
		return stated && value != q.Value
	})
}

// namesBarePackage is for scans that give a package's name and version but no package URL.
func namesBarePackage(want packageurl.PackageURL, finding *fact.Finding) bool {
	spellings := []string{want.Namespace + "/" + want.Name, want.Namespace + ":" + want.Name}
	if want.Namespace == "" || slices.Contains([]string{"apk", "deb", "rpm", "alpm"}, want.Type) {
		spellings = []string{want.Name}
	}
	return slices.Contains(spellings, finding.Package) && coversVersion(want, finding.Version)
}

func coversVersion(want packageurl.PackageURL, version string) bool {
	if want.Type == packageurl.TypeGolang {
		return want.Version == "" || strings.TrimPrefix(want.Version, "v") == strings.TrimPrefix(version, "v")
	}
	return want.Version == "" || want.Version == version
}
