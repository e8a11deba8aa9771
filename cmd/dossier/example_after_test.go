package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The script checks each answer itself. TestMain has put dossier on PATH.
func TestTheYearAfterARelease(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "crane", "cosign", "curl", "jq", "sha256sum"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not on PATH")
		}
	}
	script := exec.CommandContext(t.Context(), "bash", "../../examples/after-release/run", t.TempDir())
	script.Env = append(os.Environ(), "DOSSIER=dossier", "GITHUB_ACTIONS=")
	if out, err := script.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "by_summary admits 2.0.0\n") {
		t.Fatalf("%v\n%s", err, out)
	}
}
