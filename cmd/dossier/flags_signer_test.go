package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
