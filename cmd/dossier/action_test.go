package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
)

func repositoryFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWorkflowsPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	files := []txtar.File{{Name: ".git/HEAD"}, {Name: "action.yml", Data: repositoryFile(t, "action.yml")}}
	for _, name := range []string{"github.yml", "github-import.yml"} {
		// actionlint checks an action's metadata, inputs and outputs only when a workflow uses it by path.
		before, after, uses := strings.Cut(string(repositoryFile(t, "docs/ci/"+name)), "dossier/dossier@main")
		if !uses {
			t.Fatalf("%s does not use the action", name)
		}
		files = append(files, txtar.File{Name: ".github/workflows/" + name, Data: []byte(before + "./" + strings.ReplaceAll(after, "dossier/dossier@main", "./"))})
	}
	lint := exec.Command("actionlint")
	lint.Dir = t.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: files}, lint.Dir); err != nil {
		t.Fatal(err)
	}
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// actionStep runs one of the Action's scripts in dir, as the runner would with those inputs.
func actionStep(t *testing.T, dir, name string, inputs map[string]string, env ...string) (string, error) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(repositoryFile(t, "action.yml"), &action); err != nil {
		t.Fatal(err)
	}
	for _, step := range action.Runs.Steps {
		if step.Name != name {
			continue
		}
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "RUNNER_TEMP="+filepath.Join(dir, "temp"), "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=push", "GITHUB_RUN_ID=7",
			"GITHUB_RUN_ATTEMPT=1", "GITHUB_SHA="+strings.Repeat("ab", 20), "GITHUB_STEP_SUMMARY=", "GITHUB_OUTPUT=", "ACTIONS_ID_TOKEN_REQUEST_URL=", "SIGSTORE_ID_TOKEN=")
		for variable, expression := range step.Env {
			input := strings.TrimPrefix(strings.Trim(expression, "${} "), "inputs.")
			value, given := inputs[input]
			if !given {
				value = action.Inputs[input].Default
			}
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
		cmd.Env = append(cmd.Env, env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	t.Fatalf("the action has no step %q", name)
	return "", nil
}

func TestActionImportsAndSigns(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	keys := t.TempDir()
	if out, err := exec.Command("dossier", "keygen", "-o", filepath.Join(keys, "k")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	key, _ := os.ReadFile(filepath.Join(keys, "k.key"))
	for name, c := range map[string]struct {
		inputs        map[string]string
		attempt, says string
		passes        bool
	}{
		"a key":                  {map[string]string{"key": string(key)}, "1", "imported", true},
		"an empty key":           {map[string]string{}, "1", "There is no key", false},
		"no signature asked for": {map[string]string{"unsigned": "true"}, "1", "imported", true},
		"a re-run":               {map[string]string{"key": string(key)}, "2", "earlier-failure", false},
		"a re-run with a reason": {map[string]string{"key": string(key), "retry": "The disk was full."}, "2", "The disk was full", true},
		"keyless with no token":  {map[string]string{"keyless": "true", "fulcio-url": "https://127.0.0.1:1", "rekor-url": "https://127.0.0.1:1"}, "1", "id-token", false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			report := txtar.File{Name: "temp/dossier-downloads/unit-linux/junit.xml", Data: []byte(`<testsuite><testcase name="a"/></testsuite>`)}
			if err := txtar.Write(&txtar.Archive{Files: []txtar.File{report}}, dir); err != nil {
				t.Fatal(err)
			}
			c.inputs["record"] = "record"
			if out, err := actionStep(t, dir, "Import the artifacts", c.inputs, "GITHUB_RUN_ATTEMPT="+c.attempt); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			out, err := actionStep(t, dir, "Build the record", c.inputs)
			if (err == nil) != c.passes || !strings.Contains(out, c.says) {
				t.Errorf("%v\n%s", err, out)
			}
			verify := exec.Command("dossier", "verify", filepath.Join(dir, "record"), "--key", filepath.Join(keys, "k.pub"))
			if out, err := verify.CombinedOutput(); c.passes && (err == nil) != (c.inputs["key"] != "") {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
