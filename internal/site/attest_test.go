package site_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	resultspec "github.com/in-toto/attestation/go/predicates/test_result/v0"
	summaryspec "github.com/in-toto/attestation/go/predicates/vsa/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/site"
)

func attestableInput(t *testing.T) fileSet {
	return smallInput(t).replace("release.yaml", "illustrative: true\n", "")
}

func attested(t *testing.T, record fileSet, options site.AttestOptions) ([]byte, error) {
	opened, err := site.Open(t.Context(), record.write(t), signedByRelease(t))
	orFatal(t, err)
	return opened.Attest(t.Context(), signtest.NewKey(t, "gate"), options)
}

// predicateOf reads an attestation's predicate into in-toto's own type for it.
func predicateOf(t *testing.T, record fileSet, kind string, into proto.Message) {
	t.Helper()
	encoded, err := attested(t, record, site.AttestOptions{Type: kind, Now: smallBuilt})
	orFatal(t, err)
	bundle, err := dsse.ParseBundle(encoded)
	orFatal(t, err)
	statement, err := bundle.Statement()
	orFatal(t, err)
	if subjects, _ := json.Marshal(statement.Subject); string(subjects) != `[{"name":"artifact.archive","digest":{"sha256":"`+hexSum(smallArtifact)+`"}}]` {
		t.Errorf("the subjects are %s", subjects)
	}
	// in-toto's type for a summary has no name in its descriptors, which SLSA's specification allows.
	orFatal(t, protojson.UnmarshalOptions{DiscardUnknown: kind == "vsa"}.Unmarshal(statement.Predicate, into))
}

func TestAttestRestatesTheVerdict(t *testing.T) {
	failing := func() fileSet {
		return attestableInput(t).replace("evidence/unit/junit.xml", `tests="1">`, `><testcase classname="parser" name="leap"><failure/></testcase>`)
	}
	waived := failing().replace("campaign.yaml", "level:", "waivable: true\n    level:")
	waived["release.yaml"] += "waived: {unit: {parser.leap: {why: A known fault., owner: Parser team, until: 2027-03-01}}}\n"
	for _, c := range []struct {
		input        fileSet
		want, levels string
		tests        string // passed, warned, failed
	}{
		{attestableInput(t), "PASSED", "DOSSIER_PASSED DOSSIER_CONFORMANT", "[unit/parser.reads] [] []"},
		{waived, "PASSED", "DOSSIER_PASSED DOSSIER_CONFORMANT", "[unit/parser.reads] [unit/parser.leap] []"},
		{failing(), "FAILED", "FAILED", "[] [] [unit unit/parser.leap]"},
		{attestableInput(t).remove("evidence/unit/run.log"), "FAILED", "FAILED", "[] [] [unit]"},
	} {
		record := c.input.build(t)
		var summary summaryspec.VerificationSummary
		predicateOf(t, record, "vsa", &summary)
		if summary.VerificationResult != c.want || !slices.Equal(summary.VerifiedLevels, strings.Fields(c.levels)) ||
			summary.Policy.Digest["sha256"] != hexSum(c.input["campaign.yaml"]) || summary.InputAttestations[0].Digest["sha256"] != hexSum(record[tagManifest]) ||
			slices.Contains([]string{summary.Verifier.Id, summary.ResourceUri, summary.Policy.Uri}, "") || !summary.TimeVerified.AsTime().Equal(smallBuilt) {
			t.Errorf("want %s, got %v", c.want, &summary)
		}
		var result resultspec.TestResult
		predicateOf(t, record, "test-result", &result)
		if result.Result != c.want || fmt.Sprint(result.PassedTests, result.WarnedTests, result.FailedTests) != c.tests || len(result.Configuration) != 2 {
			t.Errorf("want %s and %s, got %v", c.want, c.tests, &result)
		}
	}
	if _, err := attested(t, waived.build(t), site.AttestOptions{Type: "vsa", Now: time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)}); !strings.Contains(fmt.Sprint(err), "expired") {
		t.Errorf("after the waiver's last day: %v", err)
	}
}

func TestAnExcludedGatesArtifactIsNotAdmitted(t *testing.T) {
	const other = "the archive for another platform\n"
	for member, declared := range map[string]bool{"digest": false, "{kind: digest, per_gate: true}": false, "{kind: digest, for: [arm]}": true} {
		input := attestableInput(t).replace("campaign.yaml", "identity: {", "identity: {artifact.arm: "+member+", ")
		input["campaign.yaml"] += `  - id: arm
    optional: true
    files: {process: {path: arm.json, format: json, identity: {artifact.arm: process.archive}}}
    checks: [{id: ran, expr: process.exit_code == 0}]
`
		input["evidence/arm.json"] = `{"exit_code": 1, "archive": "sha256:` + hexSum(other) + `"}`
		input["release.yaml"] += "claim: {exclude: {arm: Its tests fail.}}\n"
		if declared {
			input.replace("release.yaml", "identity: {", "identity: {artifact.arm: sha256:"+hexSum(other)+", ")
		}
		record := input.build(t)
		var summary summaryspec.VerificationSummary
		if predicateOf(t, record, "vsa", &summary); summary.VerificationResult != "PASSED" {
			t.Errorf("%s: %v", member, &summary)
		}
		for content, want := range map[string]bool{smallArtifact: true, other: false} {
			policy := signedByRelease(t)
			policy.Artifacts = []string{filepath.Join(fileSet{"in-hand": content}.write(t), "in-hand")}
			if got := verified(t, record.write(t), policy); got.Authentic != want {
				t.Errorf("%s, with %q: %+v", member, content, got)
			}
		}
	}
}

func TestCosignAcceptsAnAttestationOfTheArtifact(t *testing.T) {
	needPrograms(t, "cosign")
	bundle, err := attested(t, attestableInput(t).build(t), site.AttestOptions{Type: "vsa"})
	orFatal(t, err)
	for content, want := range map[string]bool{smallArtifact: true, "another archive\n": false} {
		cosign := exec.CommandContext(t.Context(), "cosign", "verify-blob-attestation", "--key", "gate.pub", "--bundle", "bundle.json",
			"--type", "https://slsa.dev/verification_summary/v1", "--insecure-ignore-tlog", "artifact")
		cosign.Dir = fileSet{"gate.pub": signtest.NewKey(t, "gate").PEM, "bundle.json": string(bundle), "artifact": content}.write(t)
		if out, err := cosign.CombinedOutput(); (err == nil) != want {
			t.Errorf("%q: %v\n%s", content, err, out)
		}
	}
}
