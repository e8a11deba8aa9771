package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
)

// Shortfall is one element that a profile asks for and an SBOM lacks.
type Shortfall struct {
	Element  string
	Packages []int  // the indexes of those that lack it; none if the document does
	Fix      string // how to add it in this SBOM's format
}

// element is one thing that profiles ask for. Just one of document and pkg is set.
type element struct {
	name            string
	spdx, cyclonedx string // the fields that state it
	document        func(*fact.SBOM) bool
	pkg             func(*fact.Package) bool
}

func ofDocument(name, spdx, cyclonedx string, stated fact.Elements) element {
	return element{name: name, spdx: spdx, cyclonedx: cyclonedx, document: func(s *fact.SBOM) bool { return s.States.Any(stated) }}
}

func ofPackage(name, spdx, cyclonedx string, stated fact.Elements) element {
	return element{name: name, spdx: spdx, cyclonedx: cyclonedx, pkg: func(p *fact.Package) bool { return p.States.Any(stated) }}
}

var (
	timestamp    = ofDocument("timestamp", "creationInfo.created", "metadata.timestamp", fact.Timestamp)
	packageName  = element{name: "name", spdx: "name", cyclonedx: "name", pkg: func(p *fact.Package) bool { return known(p.Name) }}
	knownVersion = element{name: "version", spdx: "versionInfo", cyclonedx: "version", pkg: func(p *fact.Package) bool { return known(p.Version) }}
	topLevel     = element{
		name: "dependencies of the primary component", spdx: "a DESCRIBES relationship, and from that package DEPENDS_ON or CONTAINS to a listed one, or to NONE",
		cyclonedx: "metadata.component, and its entry in dependencies",
		document: func(s *fact.SBOM) bool {
			primary := func(p fact.Package) bool { return p.States.Any(fact.Primary) }
			silent := func(p fact.Package) bool { return primary(p) && !p.States.Any(fact.Dependencies|fact.Completeness) }
			return slices.ContainsFunc(s.Packages, primary) && !slices.ContainsFunc(s.Packages, silent)
		},
	}
)

func known(text string) bool {
	return !slices.Contains([]string{"", "NOASSERTION", "NONE", "UNKNOWN", "UNSPECIFIED", "N/A", "NULL"}, strings.ToUpper(strings.TrimSpace(text)))
}

var profiles = map[campaign.Profile]struct {
	edition  string
	elements []element
}{
	"ntia": {"NTIA's minimum elements of July 2021", []element{
		{name: "author", spdx: "creationInfo.creators", cyclonedx: "metadata.authors", document: func(s *fact.SBOM) bool { return s.States.Any(fact.Author) || known(s.Tool) }},
		timestamp, topLevel, packageName, knownVersion,
		ofPackage("supplier", "supplier", "supplier.name", fact.Supplier|fact.Producer),
		ofPackage("unique identifier", "a purl in externalRefs, or an SPDXID of its own", "purl, or a bom-ref of its own", fact.Identifier|fact.Reference),
	}},
	"cisa": {"CISA's minimum elements of July 2026", []element{
		ofDocument("author", "a Person or Organization in creationInfo.creators", "metadata.authors", fact.Author),
		ofDocument("signature", "a signed attestation around it, as `cosign attest-blob` writes", "signature, or a signed attestation around it", fact.Signature),
		ofDocument("generation context", "a phase such as build in creationInfo.comment (SPDX 3: software_sbomType)", "metadata.lifecycles", fact.Lifecycle),
		ofDocument("tool and its version", "Tool: NAME-VERSION in creationInfo.creators", "a name and version in metadata.tools", fact.ToolVersion),
		ofDocument("SBOM version", "documentNamespace", "serialNumber and version", fact.Edition),
		timestamp, topLevel, packageName,
		{name: "version", spdx: "versionInfo, which may be UNKNOWN", cyclonedx: "version, which may be UNKNOWN", pkg: func(p *fact.Package) bool { return strings.TrimSpace(p.Version) != "" }},
		ofPackage("producer", "originator", "manufacturer or authors", fact.Producer),
		ofPackage("identifier", "a purl or CPE in externalRefs", "purl or cpe", fact.Identifier),
		ofPackage("hash", "checksums", "hashes", fact.Hash),
		ofPackage("declared licence", "licenseDeclared", "licenses", fact.DeclaredLicense),
	}},
	"bsi": {"BSI TR-03183-2, version 2.1.0", []element{
		{name: "format version that BSI accepts", spdx: "SPDX 3.0.1 or later", cyclonedx: "CycloneDX 1.6 or later", document: func(s *fact.SBOM) bool {
			return atLeast(s.Spec, "CycloneDX ", 1, 6) || atLeast(s.Spec, "SPDX ", 3, 0, 1)
		}},
		ofDocument("email or URL of its creator", "an externalIdentifier of createdBy", "metadata.manufacturer.url", fact.AuthorContact),
		{
			name: "separation from vulnerability data", spdx: "its vulnerabilities in a file of their own", cyclonedx: "its vulnerabilities in a file of their own",
			document: func(s *fact.SBOM) bool { return !s.States.Any(fact.Vulnerabilities) },
		},
		timestamp, topLevel, packageName, knownVersion,
		ofPackage("email or URL of the creator", "an externalIdentifier of originatedBy", "manufacturer.url", fact.ProducerContact),
		ofPackage("dependencies", "a dependsOn relationship, to NoneElement if there are none", "an entry in dependencies, empty if there are none", fact.Dependencies),
		ofPackage("completeness of the dependencies", "that relationship's completeness", "an entry in compositions", fact.Completeness),
		{
			name: "distribution licence as an SPDX expression", spdx: "a hasConcludedLicense relationship", cyclonedx: "licenses, with the acknowledgement concluded",
			pkg: func(p *fact.Package) bool {
				return p.States.Any(fact.ConcludedLicense) && !slices.ContainsFunc(p.Licenses, isProse)
			},
		},
		ofPackage("file name", "a file linked by hasDistributionArtifact", "the property bsi:component:filename", fact.FileName),
		ofPackage("SHA-512 of the deployable file", "verifiedUsing of that file", "hashes of the distribution entry in externalReferences", fact.DeployableHash),
		ofPackage("executable, archive and structured properties", "software_additionalPurpose of that file",
			"the properties bsi:component:executable, bsi:component:archive and bsi:component:structured", fact.FileProperties),
	}},
}

func isProse(license string) bool {
	parsed, ok := parseExpression(license)
	return !ok || parsed.offers(func(term string) bool { return !valid(term) })
}

func atLeast(spec, format string, least ...int) bool {
	version, ok := strings.CutPrefix(spec, format)
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return ok && slices.Compare(numbers, least) >= 0
}

// Edition names the document that a profile follows.
func Edition(profile campaign.Profile) string { return profiles[profile].edition }

// Shortfalls returns what an SBOM lacks of a profile. It asks whether each element is stated, not whether it is true.
func Shortfalls(sbom *fact.SBOM, profile campaign.Profile) []Shortfall {
	isSPDX := strings.HasPrefix(sbom.Spec, "SPDX ")
	if !isSPDX && !strings.HasPrefix(sbom.Spec, "CycloneDX ") {
		return []Shortfall{{Element: "standard format", Fix: "SPDX or CycloneDX"}}
	}
	var lacking []Shortfall
	for _, e := range profiles[profile].elements {
		s := Shortfall{Element: e.name, Fix: e.cyclonedx}
		if isSPDX {
			s.Fix = e.spdx
		}
		for i := range sbom.Packages {
			if e.pkg != nil && !e.pkg(&sbom.Packages[i]) {
				s.Packages = append(s.Packages, i)
			}
		}
		if len(s.Packages) > 0 || e.document != nil && !e.document(sbom) {
			lacking = append(lacking, s)
		}
	}
	return lacking
}
