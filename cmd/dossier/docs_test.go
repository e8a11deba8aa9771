package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dossier/dossier/internal/judge/finding"
)

var repository = os.DirFS("../..")

// keepsCurrent compares a generated page of the manual with its source, and rewrites it if UPDATE_DOCS is set.
func keepsCurrent(t *testing.T, name, want string) {
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile("../../"+name, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := fs.ReadFile(repository, name); err != nil || string(got) != want {
		t.Errorf("%s is stale; run UPDATE_DOCS=1 go test ./cmd/dossier -run Docs", name)
	}
}

func TestDocsDescribeEveryFinding(t *testing.T) {
	page := `# Findings

Every finding has a code, a place, a message that shows the values, and a fix. ` + "`dossier explain CODE`" + ` prints
the entries below. A finding that only follows from another is left out. In an excluded gate, a finding that
affects only the gate is a warning. ` + "`record.json`" + ` lists at most 200 findings of one code for each gate; the pages list every case.

| Code | Meaning | Effect | Fix |
|---|---|---|---|
`
	for _, e := range finding.Explanations() {
		page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", e.Code, e.Meaning, effectOf(e), e.Fix)
	}
	keepsCurrent(t, "docs/findings.md", page)
}

// sharedFlags are described once on the page of commands, and named under each verb that has them all.
var sharedFlags = []struct {
	title    string
	register func(*cobra.Command)
}{
	{"Judging", new(judgeFlags).register},
	{"Signing", new(signerFlags).register},
	{"Anchors", new(anchorFlags).register},
	{"Anchors when signing", func(cmd *cobra.Command) { new(anchorFlags).registerBasic(cmd, "signed-by") }},
	{"Pins", new(pinFlags).register},
}

func flagsOf(register func(*cobra.Command)) *pflag.FlagSet {
	cmd := new(cobra.Command)
	cmd.Flags().SortFlags = false
	register(cmd)
	return cmd.Flags()
}

// hideShared hides the verb's shared flags, and returns a link to each group of them.
func hideShared(verb *cobra.Command) (links []string) {
	for _, group := range sharedFlags {
		var found []*pflag.Flag
		whole := true
		flagsOf(group.register).VisitAll(func(shared *pflag.Flag) {
			flag := verb.Flags().Lookup(shared.Name)
			whole = whole && flag != nil && !flag.Hidden && flag.Usage == shared.Usage
			found = append(found, flag)
		})
		if !whole {
			continue
		}
		for _, flag := range found {
			flag.Hidden = true
		}
		links = append(links, fmt.Sprintf("[%s](#%s)", strings.ToLower(group.title), anchorOf(group.title)))
	}
	return links
}

func TestDocsDescribeEveryCommand(t *testing.T) {
	var contents, verbs, shared string
	root := newRootCommand()
	for _, group := range root.Groups() {
		var links []string
		for _, verb := range root.Commands() {
			if verb.GroupID != group.ID {
				continue
			}
			if verb.Example == "" {
				t.Errorf("%s has no example", verb.Name())
			}
			links = append(links, fmt.Sprintf("[%s](#%[1]s)", verb.Name()))
			help, also := verb.UseLine()+"\n\n"+cmp.Or(verb.Long, verb.Short+"."), hideShared(verb)
			verbs += fmt.Sprintf("\n## %s\n\n```\n%s\n```\n", verb.Name(), strings.TrimSpace(help+"\n\n"+verb.Example+"\n\n"+verb.Flags().FlagUsages()))
			if len(also) > 0 {
				verbs += "Shared flags: " + strings.Join(also, ", ") + ".\n"
			}
		}
		contents += fmt.Sprintf("- %s %s\n", group.Title, strings.Join(links, ", "))
	}
	for _, group := range sharedFlags {
		shared += fmt.Sprintf("\n### %s\n\n```\n%s```\n", group.title, flagsOf(group.register).FlagUsages())
	}
	keepsCurrent(t, "docs/commands.md", "# Commands\n\nThis page is generated from each command's `--help`.\n\n"+contents+`
| Exit code | Meaning |
|---|---|
| 0 | Done. From check, build, verify and attest: the result is passed |
| 1 | Sound, but the claim is not established; from inspect, a corrupt file; from diff, a regression |
| 2 | Usage, configuration or I/O; nothing was written |
| 3 | Not authentic |

`+"`run` exits as its command did. Treat any other code as a failure. With `--json`, standard output holds one JSON document and nothing else.\n\n"+
		"`source <(dossier completion bash)` completes verbs, flags, presets, formats, and the gates and legs of the campaign in the\n"+
		"working folder. There are scripts for zsh, fish and powershell too.\n"+verbs+"\n## Shared flags\n"+shared)
}

var (
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func anchorOf(title string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func hasHeading(page, anchor string) bool {
	text, _ := fs.ReadFile(repository, page)
	return slices.ContainsFunc(heading.FindAllStringSubmatch(string(text), -1), func(h []string) bool { return anchorOf(h[1]) == anchor })
}

func TestDocsHaveNoDeadLink(t *testing.T) {
	readme, _ := fs.ReadFile(repository, "README.md")
	for _, name := range manualPages() {
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			t.Fatal(err)
		}
		if name != "README.md" && !strings.Contains(string(readme), "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range localLink.FindAllStringSubmatch(string(text), -1) {
			target := path.Join(path.Dir(name), cmp.Or(link[1], path.Base(name)))
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s, which is not there", name, target)
			} else if link[2] != "" && !hasHeading(target, link[2]) {
				t.Errorf("%s links to #%s, and %s has no such heading", name, link[2], target)
			}
		}
	}
}
