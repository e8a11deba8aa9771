package policy

import (
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
)

// Illustrative SBOMs that state all that their form can. The vectors have a whole one in CycloneDX's JSON.
var wholeSBOMs = map[string]string{
	"SPDX 2": `{"spdxVersion": "SPDX-2.3", "documentNamespace": "urn:x", "documentDescribes": ["SPDXRef-a"],
"creationInfo": {"created": "2026-01-02T03:04:05Z", "creators": ["Tool: lister-1.0", "Organization: Example"], "comment": "Made at build."},
"packages": [{"SPDXID": "SPDXRef-a", "name": "a", "versionInfo": "1", "originator": "Organization: Example", "licenseDeclared": "MIT",
"checksums": [{"algorithm": "SHA1", "checksumValue": "ab"}], "externalRefs": [{"referenceType": "cpe23Type", "referenceLocator": "cpe:2.3:a"}]}],
"relationships": [{"spdxElementId": "SPDXRef-a", "relationshipType": "DEPENDS_ON", "relatedSpdxElement": "NONE"}]}`,
	"tag-value": `SPDXVersion: SPDX-2.3
DocumentNamespace: urn:x
Creator: Tool: lister-1.0
Creator: Organization: Example
Created: 2026-01-02T03:04:05Z
CreatorComment: Made at build.
PackageName: a
SPDXID: SPDXRef-a
PackageVersion: 1
PackageSupplier: NOASSERTION
PackageOriginator: Organization: Example
PackageLicenseDeclared: MIT
PackageChecksum: SHA1: ab
ExternalRef: PACKAGE-MANAGER purl pkg:npm/a@1
Relationship: SPDXRef-DOCUMENT DESCRIBES SPDXRef-a
Relationship: SPDXRef-a DEPENDS_ON NONE`,
	"SPDX 3": `{"@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld", "@graph": [
{"type": "CreationInfo", "specVersion": "3.0.1", "created": "2026-01-02T03:04:05Z", "createdBy": ["o"]}, {"type": "Tool", "name": "lister 1.0"},
{"type": "Organization", "spdxId": "o", "name": "Example", "externalIdentifier": [{"externalIdentifierType": "email", "identifier": "sbom@example.test"}]},
{"type": "software_Sbom", "spdxId": "s", "rootElement": ["a"], "software_sbomType": ["build"]},
{"type": "software_Package", "spdxId": "a", "name": "a", "software_packageVersion": "1", "software_packageUrl": "pkg:npm/a@1", "originatedBy": ["o"]},
{"type": "software_File", "spdxId": "f", "name": "a.tgz", "software_additionalPurpose": ["archive"], "verifiedUsing": [{"algorithm": "sha512", "hashValue": "SUM"}]},
{"type": "Relationship", "from": "a", "relationshipType": "hasDistributionArtifact", "to": ["f"]},
{"type": "Relationship", "from": "a", "relationshipType": "dependsOn", "to": ["NoneElement"], "completeness": "complete"},
{"type": "Relationship", "from": "a", "relationshipType": "hasDeclaredLicense", "to": ["https://spdx.org/licenses/MIT"]},
{"type": "Relationship", "from": "a", "relationshipType": "hasConcludedLicense", "to": ["https://spdx.org/licenses/MIT"]}]}`,
	"XML": `<bom xmlns="http://cyclonedx.org/schema/bom/1.6" serialNumber="urn:x" version="1"><metadata><timestamp>2026-01-02T03:04:05Z</timestamp>
<lifecycles><lifecycle><phase>build</phase></lifecycle></lifecycles><tools><tool><name>lister</name><version>1</version></tool></tools>
<manufacturer><url>https://example.test</url></manufacturer><component bom-ref="a"><name>a</name><version>1</version><purl>pkg:npm/a@1</purl>
<manufacturer><contact><email>a@example.test</email></contact></manufacturer>
<licenses><license acknowledgement="declared"><id>MIT</id></license><expression acknowledgement="concluded">MIT</expression></licenses>
<externalReferences><reference type="distribution"><hashes><hash alg="SHA-512">SUM</hash></hashes></reference></externalReferences>
<properties><property name="bsi:component:filename">a</property><property name="bsi:component:executable">executable</property>
<property name="bsi:component:archive">archive</property><property name="bsi:component:structured">structured</property></properties></component></metadata>
<dependencies><dependency ref="a"/></dependencies>
<compositions><composition><aggregate>complete</aggregate><dependencies><dependency ref="a"/></dependencies></composition></compositions></bom>`,
	"CycloneDX": `{"bomFormat": "CycloneDX", "specVersion": "1.6", "metadata": {"timestamp": "2026-01-02T03:04:05Z", "authors": [{"name": "Example"}],
"component": {"bom-ref": "a", "name": "a", "version": "1", "publisher": "Example"}},
"components": [{"bom-ref": "b", "name": "b", "version": "1", "publisher": "Example"}], "dependencies": [{"ref": "a", "dependsOn": ["b"]}]}`,
	"Syft": `{"artifacts": [], "artifactRelationships": [], "source": {}}`,
}

func TestShortfalls(t *testing.T) {
	const other = `"name": "b", "versionInfo": "1", "supplier": "Organization: Example"`
	const secondRoot = "PackageName: b\nSPDXID: SPDXRef-b\nPackageVersion: 1\nPackageSupplier: Organization: Example\nRelationship: SPDXRef-DOCUMENT DESCRIBES SPDXRef-b\n"
	for _, c := range []struct {
		form, old, with string
		profile         campaign.Profile
		want            string // the first element that is lacking
		count           int
	}{
		{"SPDX 2", "", "", "ntia", "", 0},
		{"SPDX 2", `"originator": "Organization: Example"`, `"supplier": "NOASSERTION"`, "ntia", "supplier", 1},
		{"SPDX 2", `"originator": "Organization: Example"`, `"supplier": "Organization: unknown ()"`, "ntia", "supplier", 1},
		{"SPDX 2", `"Tool: lister-1.0", "Organization: Example"`, `"Tool: NOASSERTION"`, "ntia", "author", 1},
		{"SPDX 2", `"1"`, `"n/a"`, "ntia", "version", 1},
		{"SPDX 2", `"1"`, `"unspecified"`, "ntia", "version", 1},
		{"XML", "a@example.test", "N/A", "ntia", "supplier", 1},
		{"SPDX 2", `"NONE"`, `"NOASSERTION"`, "ntia", "dependencies of the primary component", 1},
		{"SPDX 2", `"NONE"`, `"SPDXRef-unlisted"`, "ntia", "dependencies of the primary component", 1},
		{"SPDX 2", `"NONE"`, `"SPDXRef-a"`, "ntia", "dependencies of the primary component", 1},
		{"SPDX 2", `"NONE"`, `"DocumentRef-other:SPDXRef-b"`, "ntia", "", 0},
		{"SPDX 2", "DEPENDS_ON", "HAS_PREREQUISITE", "ntia", "", 0},
		{"SPDX 2", "DEPENDS_ON", "VARIANT_OF", "ntia", "dependencies of the primary component", 1},
		{"SPDX 2", `"packages": [`, `"packages": [null, {}, `, "ntia", "", 0},
		{"SPDX 2", `"packages": [`, `"packages": [{"versionInfo": "1", "supplier": "Organization: Example"}, `, "ntia", "name", 2},
		{"SPDX 2", `"packages": [`, `"packages": [{` + other + `}, `, "ntia", "unique identifier", 1},
		{"SPDX 2", `"packages": [`, `"packages": [{"SPDXID": "SPDXRef-a", ` + other + `}, `, "ntia", "unique identifier", 1},
		{"SPDX 2", `"packages": [`, `"packages": [{"SPDXID": "SPDXRef-b", ` + other + `}, `, "ntia", "", 0},
		{"tag-value", "Relationship:", secondRoot + "Relationship:", "ntia", "dependencies of the primary component", 1},
		{"tag-value", "Relationship:", secondRoot + "Relationship: SPDXRef-a PREREQUISITE_FOR SPDXRef-b\nRelationship:", "ntia", "", 0},
		{"SPDX 3", `["NoneElement"], "completeness": "complete"`, `["unlisted"]`, "ntia", "dependencies of the primary component", 1},
		{"SPDX 3", `["NoneElement"], "completeness": "complete"`, `["b"]}, {"type": "SpdxDocument", "import": [{"externalSpdxId": "b"}]`, "ntia", "", 0},
		{"CycloneDX", "", "", "ntia", "", 0},
		{"CycloneDX", `["b"]`, `["a", "unlisted"]`, "ntia", "dependencies of the primary component", 1},
		{"CycloneDX", `"components": [`, `"components": [{"name": "c", "version": "1", "publisher": "Example"}, `, "ntia", "unique identifier", 1},
		{"CycloneDX", `"components": [`, `"components": [{"bom-ref": "c", "version": "1", "publisher": "Example"}, `, "ntia", "name", 1},
		{"SPDX 2", `"1"`, `"UNKNOWN"`, "ntia", "version", 1},
		{"SPDX 2", `"1"`, `"UNKNOWN"`, "cisa", "signature", 1},
		{"SPDX 2", `, "Organization: Example"]`, "]", "cisa", "author", 2},
		{"SPDX 2", "", "", "bsi", "format version that BSI accepts", 8},
		{"tag-value", "", "", "ntia", "", 0},
		{"tag-value", "PackageOriginator: Organization: Example", "", "ntia", "supplier", 1},
		{"tag-value", "", "", "cisa", "signature", 1},
		{"SPDX 3", "", "", "ntia", "", 0},
		{"SPDX 3", "", "", "cisa", "signature", 1},
		{"SPDX 3", "", "", "bsi", "", 0},
		{"SPDX 3", "sbom@example.test", "none", "bsi", "email or URL of its creator", 2},
		{"SPDX 3", `, "completeness": "complete"`, "", "bsi", "completeness of the dependencies", 1},
		{"XML", "", "", "ntia", "", 0},
		{"XML", "", "", "cisa", "signature", 1},
		{"XML", "", "", "bsi", "", 0},
		{"XML", "</bom>", "<vulnerabilities><vulnerability/></vulnerabilities></bom>", "bsi", "separation from vulnerability data", 1},
		{"Syft", "", "", "ntia", "standard format", 1},
	} {
		text := strings.Replace(strings.Replace(wholeSBOMs[c.form], c.old, c.with, 1), "SUM", strings.Repeat("a", 128), 1)
		file, err := evidence.Read(strings.NewReader(text), "", "")
		if err != nil {
			t.Fatal(c.form, err)
		}
		if got := Shortfalls(file.Facts.(*fact.SBOM), c.profile); len(got) != c.count || c.count > 0 && got[0].Element != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
