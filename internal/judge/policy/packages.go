package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/internal/fact"
)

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

// mayCoverPackage is false only if each subcomponent is surely another package than the finding's.
func mayCoverPackage(subcomponents []string, finding *fact.Finding) bool {
	name, version := finding.Package, finding.Version
	if got, err := packageurl.FromString(finding.PURL); err == nil {
		name, version = got.Name, cmp.Or(got.Version, version)
	}
	return len(subcomponents) == 0 || name == "" || slices.ContainsFunc(subcomponents, func(purl string) bool {
		want, err := packageurl.FromString(purl)
		return err != nil || strings.EqualFold(lastPart(want.Name), lastPart(name)) &&
			(want.Version == "" || want.Version == fact.SomeVersions || version == "" || sameVersion(want.Version, version))
	})
}

func lastPart(name string) string { return name[strings.LastIndexAny(name, "/:")+1:] }
