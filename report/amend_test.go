package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/rules"
)

const amendedImage = "sha256:abababababababababababababababababababababababababababababababab"

// rescan is a Grype report on an image, made on a day of November, with a critical finding for each ID.
func rescan(image string, day int, ids ...string) string {
	var matches []string
	for _, id := range ids {
		matches = append(matches, fmt.Sprintf(`{"vulnerability": {"id": %q, "severity": "Critical"}, "artifact": {"name": "zlib", "version": "1"}}`, id))
	}
	return fmt.Sprintf(`{"matches": [%s], "source": {"type": "image", "target": {"manifestDigest": %q}}, "descriptor": {"name": "grype", "version": "0.%d.0", "timestamp": "2026-11-%02dT00:00:00Z"}}`,
		strings.Join(matches, ", "), image, day, day)
}

// scanned is a release whose scan of the tenth has these findings.
func scanned(release string, ids ...string) *project {
	return &project{files: map[string]string{
		campaignYAML: "dossier: 1\nname: w\nidentity: {artifact.image: digest}\ngates:\n  - id: g\n    waivable: true\n" +
			"    files: {scan: {path: '**/scan.json'}, tests: {path: '**/*.xml'}}\n    vulnerabilities: {fail_on: high}\n",
		releaseYAML: "identity: {artifact.image: '" + amendedImage + "'}\n" + release, "scan.json": rescan(amendedImage, 10, ids...), "t.xml": junit("a"),
	}}
}

// amend adds an amendment with these renewals and files, given as name, content, name, content.
func (p *project) amend(renewed string, files ...string) *project {
	in := p.input()
	var entries []bag.Entry
	for _, f := range in.Files {
		entries = append(entries, bag.Entry{Path: f.Path, Digest: f.Digest})
	}
	n := rules.CountAmendments(in.Files) + 1
	p.files[fmt.Sprintf("amendments/%d.json", n)] = fmt.Sprintf(`{"amends": %q, "result": "passed", "built": "2026-11-11T00:00:00Z", "why": "News.", "renewed": [%s], "redactions": []}`,
		bag.Digest(bag.Format(entries)), renewed)
	for i := 0; i < len(files); i += 2 {
		p.files[fmt.Sprintf("amendment-%d/%s", n, files[i])] = files[i+1]
	}
	return p
}

func TestAmendments(t *testing.T) {
	const (
		vex = `{"@context": "https://openvex.dev/ns/v0.2.0", "@id": "x", "author": "a", "version": 1, "timestamp": "2026-11-20T00:00:00Z", "statements": [{"vulnerability": {"name": "CVE-2026-1"},
			"products": [{"@id": "pkg:oci/w@` + amendedImage + `"}], "status": "not_affected", "justification": "component_not_present"}]}`
		renewal = `{"gate": "g", "name": "vulnerabilities", "why": "Late.", "owner": "Team", "until": "2027-06-01T23:59:59Z"}`
	)
	waived := func(until string) string {
		return "waived: {g: {vulnerabilities: {why: Known., owner: Team, until: " + until + "}}}\n"
	}
	clean, critical := rescan(amendedImage, 20), rescan(amendedImage, 20, "CVE-2026-1")
	other := strings.Replace(amendedImage, "ab", "cd", 1)
	run(t, []scenario{
		{"a new finding", scanned("").amend("", "new.json", critical), verdict{result: failed, errors: "check-failed", says: "The result before was passed"}},
		{"no new finding", scanned("").amend("", "new.json", clean), verdict{result: passed, says: "in place of scan.json"}},
		{"VEX clears it", scanned("").amend("", "new.json", critical).amend("", "vex.json", vex), verdict{result: passed}},
		{"a later scan clears it", scanned("", "CVE-2026-1").amend("", "new.json", clean), verdict{result: passed}},
		{"an older scan does not", scanned("", "CVE-2026-1").amend("", "scan.json", rescan(amendedImage, 9)), verdict{result: failed, errors: "check-failed"}},
		{"nor one told to ignore it", scanned("", "CVE-2026-1").amend("", "new.json", strings.Replace(critical, `"matches": `, `"matches": [], "ignoredMatches": `, 1)), verdict{result: failed, errors: "check-failed"}},
		{"nor another tools", scanned("", "CVE-2026-1").amend("", "new.json", `{"SchemaVersion": 2, "CreatedAt": "2026-11-20T00:00:00Z", "ArtifactName": "w", "ArtifactType": "container_image",
			"Metadata": {"ImageID": "`+amendedImage+`"}, "Results": [{"Target": "w", "Class": "os-pkgs"}]}`), verdict{result: failed, errors: "check-failed"}},
		{"a scan that names nothing", scanned("").amend("", "new.json", rescan("", 20)), verdict{result: failed, errors: "amendment-invalid"}},
		{"an attested scan", scanned("").amend("", "new.json", `{"_type": "https://in-toto.io/Statement/v1", "subject": [{"digest": {"sha256": "`+amendedImage[7:]+`"}}],
			"predicateType": "https://in-toto.io/attestation/vulns/v0.2", "predicate": {"scanner": {"uri": "pkg:generic/scanner", "result": [{"id": "CVE-2026-1", "severity": [{"method": "nvd", "score": "CRITICAL"}]}]}}}`),
			verdict{result: failed, errors: "check-failed"}},
		{"test results", scanned("").amend("", "t.xml", junit("a", "b")), verdict{result: failed, errors: "amendment-invalid"}},
		{"a renewed waiver", scanned(waived("2026-11-15"), "CVE-2026-1").amend(renewal), verdict{result: passed, says: "until 2027-06-01"}},
		{"a waiver from before the scan", scanned(waived("2027-06-01"), "CVE-2026-1").amend("", "new.json", rescan(amendedImage, 20, "CVE-2026-2")), verdict{result: failed, errors: "check-failed", says: "has not been renewed"}},
		{"a waiver renewed with the scan", scanned(waived("2027-06-01"), "CVE-2026-1").amend(renewal, "new.json", critical), verdict{result: passed}},
		{"a claim that has ended", scanned("claim: {valid_until: 2026-11-15}\n").amend("", "new.json", critical), verdict{result: failed, errors: "check-failed"}},
	})
	edited := scanned("").amend("", "new.json", clean)
	edited.files["t.xml"] = junit("b")
	for name, p := range map[string]*project{"another change": edited, "a new waiver": scanned("", "CVE-2026-1").amend(renewal)} {
		if _, err := judge.Judge(p.input()); err == nil {
			t.Errorf("%s was judged", name)
		}
	}
	if record, err := judge.Judge(scanned("", "CVE-2026-1").amend("", "new.json", rescan(other, 20)).input()); err != nil || record.Result != failed {
		t.Errorf("with a scan of another image: %v", err)
	}
}
