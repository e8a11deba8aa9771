package site_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/report"
)

// sigstore-go ships a bundle that GitHub Actions signed with the public service, and that service's root.
func TestProvenanceFromThePublicService(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/sigstore/sigstore-go").Output()
	examples := filepath.Join(strings.TrimSpace(string(module)), "examples")
	bundle, noBundle := os.ReadFile(filepath.Join(examples, "bundle-provenance.json"))
	root, noRoot := os.ReadFile(filepath.Join(examples, "trusted-root-public-good.json"))
	if cmp.Or(err, noBundle, noRoot) != nil {
		t.Skip("needs the examples of sigstore-go in the module cache")
	}
	for repository, want := range map[string]report.Result{"sigstore/sigstore-js": report.Passed, "sigstore/sigstore": report.Failed} {
		record, err := site.Check(t.Context(), fileSet{
			"evidence/made.json": string(bundle),
			"campaign.yaml": "dossier: 1\nname: p\ntrusted_root: " + strconv.Quote(string(root)) + "\ngates:\n- id: built\n" +
				"  files: {made: {path: made.json, format: intoto, key: {issuer: 'https://token.actions.githubusercontent.com', repository: " + repository + "}}}\n" +
				"  checks: [{id: slsa, expr: \"made.predicate_type.contains('slsa.dev')\"}]\n",
		}.write(t), site.BuildOptions{})
		if orFatal(t, err); record.Result != want {
			t.Errorf("%s: %s, %+v", repository, record.Result, record.Findings)
		}
	}
}
