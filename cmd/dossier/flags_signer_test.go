package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/keyless"
	"github.com/dossier/dossier/internal/sigstoretest"
)

func TestKeylessAndTimestampFlags(t *testing.T) {
	services := sigstoretest.Start(t)
	input, _ := filepath.Abs("../../testdata/widget")
	t.Chdir(t.TempDir())
	for name, content := range map[string][]byte{
		"token":     []byte(sigstoretest.Token("ci@example.com") + "\r\n"),
		"root.json": services.TrustedRoot(sigstoretest.Logs{Signatures: true}),
		"tsa.pem":   services.TimestampChain(),
		"other.pem": sigstoretest.Start(t).TimestampChain(),
	} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	places := strings.NewReplacer("INPUT", input, "SERVICE", services.URL, "TSA", services.TimestampURL, "ISSUER", sigstoretest.Issuer)
	const keyless = "verify record --trusted-root root.json --certificate-oidc-issuer ISSUER --certificate-identity "
	runSteps(t, places, []commandStep{
		{"build INPUT -o record --fulcio-url SERVICE --identity-token token", "witness", 2},
		{"build INPUT -o record --fulcio-url SERVICE --rekor-url SERVICE --identity-token token", "", 0},
		{keyless + "ci@example.com", "Signed by ci@example.com", 0},
		{keyless + "other@example.com", "not satisfied", 3},
		{"keygen -o release", "", 0},
		{"sign record --key release.key", "", 0},
		{"verify record --key release.pub --timestamp-root tsa.pem", "no timestamp", 3},
		{"sign record --key release.key --timestamp-url TSA", "", 0},
		{"sign record --key release.key", "-2.sigstore.json", 0}, // the timestamp is not lost
		{"verify record --key release.pub --timestamp-root tsa.pem", "no later than", 0},
		{"verify record --key release.pub --timestamp-root other.pem", "no timestamp", 3},
		{"verify record --key release.pub", "no authority that you trust", 0},
	})
}

type commandStep struct {
	command, says string
	exit          int
}

func runSteps(t *testing.T, places *strings.Replacer, steps []commandStep) {
	t.Helper()
	for _, step := range steps {
		args := strings.Fields(step.command)
		for i := range args {
			args[i] = places.Replace(args[i])
		}
		var out bytes.Buffer
		root := newRootCommand()
		root.SetArgs(args)
		root.SetOut(&out)
		root.SetErr(&out)
		if exit := exitCode(&out, root.ExecuteContext(t.Context())); exit != step.exit || !strings.Contains(out.String(), step.says) {
			t.Fatalf("%s: exit %d, want %d and %q\n%s", step.command, exit, step.exit, step.says, &out)
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestKeylessInGitHubActions(t *testing.T) {
	services := sigstoretest.Start(t)
	input, _ := filepath.Abs("../../testdata/widget")
	t.Chdir(t.TempDir())
	const signer = "trusted_root: roots.jsonl\nsigners:\n- {name: Release, issuer: '" + sigstoretest.Issuer + "', "
	const pattern = `identity_regexp: 'https://github\.com/acme/shared/release\.yml@refs/tags/v.*'`
	writeFiles(t, map[string]string{
		// As gh prints them: the first root has a log, and its rule does not bind the second.
		"roots.jsonl": string(sigstoretest.Start(t).TrustedRoot(sigstoretest.Logs{Signatures: true})) + "\n" + string(services.TrustedRoot(sigstoretest.Logs{})) + "\n",
		"trust.yaml":  signer + pattern + ", repository: acme/widget}\n",
		"two.yaml":    "threshold: 2\n" + signer + pattern + "}\n- {name: Other, issuer: '" + sigstoretest.Issuer + "', repository: acme/widget}\n",
		"open.yaml":   signer + "}\n",
	})
	places := strings.NewReplacer("INPUT", input, "SERVICE", services.URL, "TSA", services.TimestampURL, "ISSUER", sigstoretest.Issuer)
	const keyless, anchor = " --fulcio-url SERVICE --timestamp-url TSA", " --trusted-root roots.jsonl --certificate-oidc-issuer ISSUER"
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("SIGSTORE_ID_TOKEN", "")
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_URL", services.TokenURL)
	asJob := func(bearer string, steps ...commandStep) {
		t.Helper()
		t.Setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", bearer)
		runSteps(t, places, steps)
	}
	asJob("", commandStep{"build INPUT -o v1" + keyless, "id-token: write", 2})
	asJob("expired", commandStep{"build INPUT -o v1" + keyless, "401", 2})
	asJob("acme/widget,acme/shared/release.yml@refs/tags/v1", commandStep{"build INPUT -o v1" + keyless, "", 0})
	asJob("acme/widget-fork,acme/shared/release.yml@refs/tags/v1", commandStep{"build INPUT -o fork" + keyless, "", 0})
	asJob("acme/widget,acme/shared/release.yml@refs/tags/v2", []commandStep{
		{"build INPUT -o v2" + keyless, "", 0},
		{"sign v2" + keyless, "", 0},
		{"verify v1 --trust trust.yaml", "for https://github.com/acme/widget", 0},
		{"verify v2 --trust trust.yaml", "refs/tags/v2", 0},
		{"verify fork --trust trust.yaml", "not satisfied", 3},
		{"verify v2 --trust two.yaml", "already counted", 3},
		{"verify v2 --trust open.yaml", "everyone who can sign in", 2},
		{"verify v1 --certificate-repository acme/widget" + anchor, "", 0},
		{"verify fork --certificate-repository acme/widget" + anchor, "", 3},
		{"verify v1 --certificate-identity-regexp ^https://github.com/acme/" + anchor, "", 0},
		{"verify v1 --certificate-identity-regexp acme" + anchor, "", 3},
	}...)
}

func TestKeylessReceiptsReviewsAndAttestations(t *testing.T) {
	services, impostor := sigstoretest.Start(t), sigstoretest.Start(t)
	t.Chdir(t.TempDir())
	attested := func(by *sigstoretest.Services, repository, predicateType string) string {
		signer, _ := keyless.NewSigner(keyless.Services{Fulcio: by.URL, Timestamp: by.TimestampURL}, keyless.Fixed(sigstoretest.JobToken(repository, repository+"/ci.yml@main")))
		statement, _ := dsse.NewStatement(predicateType, struct{}{}, dsse.NewSubject("widget", "sha256:"+strings.Repeat("a", 64)))
		bundle, err := signer.Sign(t.Context(), statement)
		if err != nil {
			t.Fatal(err)
		}
		return string(bundle)
	}
	const issuer = "{issuer: '" + sigstoretest.Issuer + "', "
	const rules = "dossier: 1\nname: p\ngates:\n- {id: unit, files: {results: unit/junit.xml}, signers: {ci: " + issuer + "repository: acme/widget}}}\n" +
		"- id: built\n  files: {made: {path: made.json, format: intoto, key: " + issuer + "repository: acme/widget}}}\n" +
		"  checks: [{id: type, expr: \"made.predicate_type == 'urn:example:built'\"}]\n" +
		"review: {required: 2, reviewers: {qa: " + issuer + "identity_regexp: '.*@qa.example'}, lead: " + issuer + "identity: lead@example.com}}}\n"
	ours, fork := attested(services, "acme/widget", "urn:example:built"), attested(services, "acme/fork", "urn:example:built")
	writeFiles(t, map[string]string{
		"campaign.yaml": rules, "junit.xml": `<testsuite><testcase name="t"/></testsuite>`,
		"ci": sigstoretest.JobToken("acme/widget", "acme/widget/ci.yml@main"), "qa": sigstoretest.Token("a@qa.example"), "lead": sigstoretest.Token("lead@example.com"),
		"root.json":  string(services.TrustedRoot(sigstoretest.Logs{})),
		"trust.yaml": "trusted_root: root.json\nindependent_review: true\nsigners: [" + issuer + "name: Release, identity: lead@example.com}]\n",
	})
	places := strings.NewReplacer("SERVICE", services.URL, "TSA", services.TimestampURL)
	const as = " --fulcio-url SERVICE --timestamp-url TSA --identity-token "
	runSteps(t, places, []commandStep{{"check", "campaign.yaml:", 2}})
	writeFiles(t, map[string]string{"campaign.yaml": rules + "trusted_root: root.json\n"})
	runSteps(t, places, []commandStep{{"check", "digest must cover", 2}})
	writeFiles(t, map[string]string{"campaign.yaml": rules + "trusted_root: |\n  " + strings.ReplaceAll(string(services.TrustedRoot(sigstoretest.Logs{})), "\n", "") + "\n"})
	runSteps(t, places, []commandStep{{"import junit.xml --gate unit" + as + "ci", "", 0}})
	for _, forged := range []string{fork, attested(impostor, "acme/widget", "urn:example:built"), ours + "\n" + fork + "\n"} {
		writeFiles(t, map[string]string{"evidence/made.json": forged})
		runSteps(t, places, []commandStep{{"check", "made.json is not validly signed", 1}})
	}
	published := attested(impostor, "npm/registry", "https://github.com/npm/attestation/tree/main/specs/publish/v0.1")
	for i, sound := range []string{ours + "\n" + ours + "\n", `{"attestations": [{"bundle": ` + published + `}, {"bundle": ` + ours + `}]}`} {
		writeFiles(t, map[string]string{"evidence/made.json": sound})
		runSteps(t, places, []commandStep{{"build -o draft" + strconv.Itoa(i), "review-missing", 1}})
	}
	runSteps(t, places, []commandStep{
		{"review draft1 --accept -o qa1.json" + as + "qa", "", 0},
		{"review draft1 --accept -o qa2.json" + as + "qa", "", 0},
		{"review draft1 --accept -o lead.json" + as + "lead", "", 0},
		{"check draft1 --review qa1.json --review qa2.json", "the record has 1", 1},
		{"build draft1 -o record --review qa1.json --review lead.json" + as + "lead", "", 0},
		{"verify record --unanchored --rendered", "passed", 0},
		{"verify record --trust trust.yaml", "is also the signer", 3},
	})
}
