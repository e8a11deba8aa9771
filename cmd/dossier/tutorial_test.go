package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// tutorialCommands returns the commands of docs/tutorial.md that a user of the language types.
func tutorialCommands(t *testing.T, language string) (commands []string) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```sh\n(.*?)\n```")
	for section := range strings.SplitSeq(string(page), "\n##") {
		if strings.HasPrefix(section, "#") && !strings.HasPrefix(section, "# "+language+"\n") {
			continue
		}
		for _, match := range block.FindAllStringSubmatch(section, -1) {
			commands = append(commands, strings.Split(match[1], "\n")...)
		}
	}
	return commands
}

func TestTutorial(t *testing.T) {
	for language, probe := range map[string]string{"Go": "go version", "Python": "python3 -c 'import pytest'", "Node": "node --test-reporter=junit -e 'require(\"node:test/reporters\").junit.name'"} {
		t.Run(language, func(t *testing.T) {
			dir := t.TempDir()
			shell := func(command string) ([]byte, error) {
				cmd := exec.Command("sh", "-c", command)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_ACTIONS=", "GIT_CONFIG_GLOBAL="+os.DevNull)
				return cmd.CombinedOutput()
			}
			if _, err := shell("git version && " + probe); err != nil {
				t.Skipf("this needs sh, git and `%s`", probe)
			}
			project, err := txtar.ParseFile(filepath.Join("testdata", "tutorial", strings.ToLower(language)+".txt"))
			if err == nil {
				err = txtar.Write(project, dir)
			}
			if err != nil {
				t.Fatal(err)
			}
			commands := tutorialCommands(t, language)
			if len(commands) > 5 || !strings.HasPrefix(commands[len(commands)-1], "dossier verify") {
				t.Fatalf("the tutorial is %q", commands)
			}
			const commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm first"
			// The second run shows that the walk has left nothing that makes the source dirty.
			for _, command := range append(append([]string{commit}, commands...), commands[0], "grep 'count: 2' campaign.yaml", "dossier check") {
				if out, err := shell(command); err != nil {
					t.Fatalf("%s: %v\n%s", command, err, out)
				}
			}
		})
	}
}
