package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/package-url/packageurl-go"

	"github.com/dossier/dossier/internal/fact"
)

// Artifact is how a VEX statement may name what is being released.
type Artifact struct {
	Digests []string // only these let a statement clear a finding
	Names   []string
	Version string
}

// fit is how surely a statement is about the artifact.
type fit int

const (
	another fit = iota
	possible
	named
	exact
)

// VEX is the statements of a gate, checked against one artifact.
type VEX struct {
	statements []fact.VEXStatement
	fits       []fit
	byName     map[string][]int // the statements that may be about the artifact, by vulnerability
	topics     map[string]*topic
}

// NewVEX sorts out which statements are about the artifact.
func NewVEX(statements []fact.VEXStatement, artifact Artifact) *VEX {
	v := &VEX{statements: statements, fits: make([]fit, len(statements)), byName: map[string][]int{}, topics: map[string]*topic{}}
	known := map[string]bool{}
	for _, name := range artifact.Names {
		name, _ = productName(name)
		known[name] = true
	}
	for i := range statements {
		if s := &statements[i]; slices.ContainsFunc(s.Products, func(digest string) bool { return slices.Contains(artifact.Digests, digest) }) {
			name, _ := productName(s.Product)
			v.fits[i], known[name] = exact, true
		}
	}
	delete(known, "")
	for i := range statements {
		s := &statements[i]
		name, version := productName(s.Product)
		switch version = cmp.Or(version, s.Version); {
		case v.fits[i] == exact:
		case s.OtherVersions || oneAlgorithm(s.Products, artifact.Digests):
			continue
		case !known[name]:
			v.fits[i] = possible
		case version == "" || artifact.Version == "" || strings.Contains(version, ":") || sameVersion(version, artifact.Version):
			v.fits[i] = named
		default:
			continue
		}
		for _, name := range names(s.Vulnerability, s.Aliases) {
			v.byName[name] = append(v.byName[name], i)
		}
	}
	return v
}

// productName returns the last part of a package URL, an image reference or a name, and any version in a package URL.
func productName(text string) (name, version string) {
	if purl, err := packageurl.FromString(text); err == nil {
		text, version = purl.Name, purl.Version
	}
	text, _, _ = strings.Cut(text, "@sha")
	name, _, _ = strings.Cut(text[strings.LastIndexByte(text, '/')+1:], ":")
	return strings.ToLower(name), version
}

// oneAlgorithm reports whether two lists have digests of one algorithm, so that a lack of agreement means something.
func oneAlgorithm(a, b []string) bool {
	return slices.ContainsFunc(a, func(digest string) bool {
		algorithm, _, _ := strings.Cut(digest, ":")
		return slices.ContainsFunc(b, func(other string) bool { return strings.HasPrefix(other, algorithm+":") })
	})
}

func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

func names(id string, aliases []string) []string {
	var all []string
	for _, name := range append([]string{id}, aliases...) {
		if name != "" {
			all = append(all, strings.ToUpper(name))
		}
	}
	return all
}

// Exact reports whether a statement names one of the artifact's digests.
func (v *VEX) Exact(statement int) bool { return v.fits[statement] == exact }

// topic is the statements on one vulnerability. A vendor's file may have thousands, one for each product.
type topic struct {
	open     []int
	exact    []int               // those that clear it for the artifact
	products map[[2]string][]int // the others that clear it, by product and version
}

// about returns the statements on a vulnerability under any of its names, also those that only a statement knows.
func (v *VEX) about(id string, aliases []string) *topic {
	own := names(id, aliases)
	key := strings.Join(own, "\x00")
	if t := v.topics[key]; t != nil {
		return t
	}
	known := map[string]bool{}
	for _, name := range own {
		for _, i := range v.byName[name] {
			for _, other := range names(v.statements[i].Vulnerability, v.statements[i].Aliases) {
				known[other] = true
			}
		}
	}
	var found []int
	for name := range known {
		found = append(found, v.byName[name]...)
	}
	slices.Sort(found)
	t := &topic{products: map[[2]string][]int{}}
	for _, i := range slices.Compact(found) {
		switch s := &v.statements[i]; {
		case !s.Clears():
			t.open = append(t.open, i)
		case v.Exact(i):
			t.exact = append(t.exact, i)
		default:
			product := [2]string{s.Product, s.Version}
			t.products[product] = append(t.products[product], i)
		}
	}
	v.topics[key] = t
	return t
}

// Suppress maps the index of each finding that is set aside to the index of the statement that does so.
// That statement must match exactly, and be later than every one that may say otherwise.
func (v *VEX) Suppress(scan *fact.Scan) map[int]int {
	suppressed := map[int]int{}
	for f := range scan.Findings {
		finding := &scan.Findings[f]
		about, own := v.about(finding.ID, finding.Aliases), names(finding.ID, finding.Aliases)
		if len(about.exact) == 0 {
			continue
		}
		var open moment
		for _, i := range about.open {
			if s := &v.statements[i]; mayCoverPackage(s.Subcomponents, finding) {
				open.include(s)
			}
		}
		for _, i := range about.exact {
			s := &v.statements[i]
			if open.before(s) && coversPackage(s.Subcomponents, finding) &&
				slices.ContainsFunc(names(s.Vulnerability, s.Aliases), func(name string) bool { return slices.Contains(own, name) }) {
				if newest, found := suppressed[f]; !found || s.Time.After(v.statements[newest].Time) {
					suppressed[f] = i
				}
			}
		}
	}
	return suppressed
}

// moment is the latest of some statements, in both the orders that they can have.
type moment struct {
	issued, updated time.Time
	some, undated   bool
}

func issued(s *fact.VEXStatement) time.Time { return cmp.Or(s.Issued, s.Time) }

func (m *moment) include(s *fact.VEXStatement) {
	m.some, m.undated = true, m.undated || s.Time.IsZero()
	if issued(s).After(m.issued) {
		m.issued = issued(s)
	}
	if s.Time.After(m.updated) {
		m.updated = s.Time
	}
}

// before reports whether s is surely later. An edit does not make an old statement the newest.
func (m *moment) before(s *fact.VEXStatement) bool {
	return !m.some || !m.undated && s.Time.After(m.updated) && !issued(s).Before(m.issued)
}

// Unlisted returns the statements of bad news that nothing later clears and no scan's findings show.
// Those in affected say that this artifact is affected; those in open say that it may be.
func (v *VEX) Unlisted(scans []*fact.Scan) (affected, open []int) {
	listed := make([]bool, len(v.statements))
	for _, scan := range scans {
		for f := range scan.Findings {
			if finding := &scan.Findings[f]; !finding.Dismissed {
				for _, i := range v.about(finding.ID, finding.Aliases).open {
					listed[i] = listed[i] || mayCoverPackage(v.statements[i].Subcomponents, finding)
				}
			}
		}
	}
	for i := range v.statements {
		switch s := &v.statements[i]; {
		case v.fits[i] == another || s.Clears() || listed[i] || v.cleared(s):
		case s.Status == "affected" && v.fits[i] >= named:
			affected = append(affected, i)
		default:
			open = append(open, i)
		}
	}
	return affected, open
}

// cleared reports whether a later statement takes back all that s says. It must name the artifact, or the same product as s.
func (v *VEX) cleared(s *fact.VEXStatement) bool {
	var stated moment
	stated.include(s)
	takesBack := func(i int) bool {
		later := &v.statements[i]
		return stated.before(later) && (len(later.Subcomponents) == 0 || len(s.Subcomponents) > 0 && !slices.ContainsFunc(s.Subcomponents, func(purl string) bool {
			return !slices.Contains(later.Subcomponents, purl) && !coversPackage(later.Subcomponents, &fact.Finding{PURL: purl})
		}))
	}
	about := v.about(s.Vulnerability, s.Aliases)
	return slices.ContainsFunc(about.exact, takesBack) || len(s.Products) == 0 && slices.ContainsFunc(about.products[[2]string{s.Product, s.Version}], takesBack)
}

// AsFinding returns a statement that the artifact is affected as a scan would list it.
func AsFinding(s *fact.VEXStatement) fact.Finding {
	return fact.Finding{
		ID: s.Vulnerability, Aliases: s.Aliases, Kind: "vulnerability", Severity: cmp.Or(s.Severity, "unknown"),
		Package: strings.Join(s.Subcomponents, ", "), FixUnknown: true, Line: s.Line,
	}
}
