package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dossier/dossier/internal/sigstoretest"
)

// notRun has every reason for which a command in one of the manual's sh blocks is not run here.
var notRun = map[string]*regexp.Regexp{
	"it works on the checkout": regexp.MustCompile(`^(\w+=\S+ )*(go|\.ci/\w+|examples/\S+|apt-get)( |$)`),
	"it needs Docker":          regexp.MustCompile(`^docker `),
}

var (
	headingOrBlock = regexp.MustCompile("(?ms)^(##+ [^\n]*)$|^```(\\w*)\n(.*?)^```$")
	continuation   = regexp.MustCompile(`\\\n *|(\|)\n +`)
	statedExit     = regexp.MustCompile(` +# .*\bexit (\d)$`)
	argumentForm   = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	wholeLine      = regexp.MustCompile(`(?m)^[ $-]*(?:run: )?(?:\w+=\S+ )*dossier ((?:--\w|[a-z]).*)$`)
	codeSpan       = regexp.MustCompile("`dossier ([^`\n]+)`")
)

func manualPages() []string {
	pages, _ := fs.Glob(repository, "docs/*.md")
	return append(pages, "README.md", "examples/README.md")
}

func readPage(t *testing.T, name string) string {
	text, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return continuation.ReplaceAllString(string(text), "$1")
}

// commandsOf returns the commands to run. With a choice, it takes only that one of the page's subsections.
func commandsOf(t *testing.T, page, choice string) (commands []string) {
	chosen := true
	for _, match := range headingOrBlock.FindAllStringSubmatch(readPage(t, page), -1) {
		if heading := match[1]; heading != "" {
			chosen = choice == "" || !strings.HasPrefix(heading, "###") || heading == "### "+choice
		}
		if match[2] != "sh" || !chosen {
			continue
		}
	lines:
		for line := range strings.Lines(match[3]) {
			line = strings.TrimSpace(line)
			for why, pattern := range notRun {
				if pattern.MatchString(line) {
					t.Logf("%s: not run, since %s: %s", page, why, line)
					continue lines
				}
			}
			commands = append(commands, statedExit.ReplaceAllString(line, " && exit 1 || test $$? = $1"))
		}
	}
	return commands
}

// A page's sh blocks run in order, in a folder that testdata/manual/PAGE.txtar, or each PAGE@CHOICE.txtar, sets up.
// Each must exit 0, or as its comment says. Services are stand-ins on loopback.
func TestManualRuns(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not on PATH")
	}
	for _, page := range manualPages() {
		name := strings.TrimSuffix(path.Base(page), ".md")
		fixtures, _ := filepath.Glob("testdata/manual/" + name + "[.@]*txtar")
		if page == "examples/README.md" || len(fixtures) == 0 {
			if commands := commandsOf(t, page, ""); len(commands) > 0 {
				t.Errorf("nothing in testdata/manual sets up %s, for %q", page, commands)
			}
			continue
		}
		for _, fixture := range fixtures {
			title := strings.TrimSuffix(filepath.Base(fixture), ".txtar")
			t.Run(title, func(t *testing.T) {
				t.Parallel()
				_, choice, _ := strings.Cut(title, "@")
				runPage(t, fixture, commandsOf(t, page, choice))
			})
		}
	}
}

func runPage(t *testing.T, fixture string, commands []string) {
	if len(commands) == 0 {
		t.Fatal("the page has no command to run")
	}
	dir := t.TempDir()
	setUp, err := txtar.ParseFile(fixture)
	if err == nil {
		err = txtar.Write(setUp, dir)
	}
	checkout, absErr := filepath.Abs("../..")
	if err := errors.Join(err, absErr); err != nil {
		t.Fatal(err)
	}
	store := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer store.Close()
	sigstore := sigstoretest.Start(t)
	onLoopback := strings.NewReplacer(
		"registry.example.com", store.Listener.Addr().String(),
		"https://records.example.com", "$VIEWER",
		"http://127.0.0.1:8080", "$VIEWER",
		"https://tsa.example.com/api/v1/timestamp", sigstore.TimestampURL,
		"https://fulcio.sigstore.dev", sigstore.URL,
		"https://rekor.sigstore.dev", sigstore.URL,
		"https://token.actions.githubusercontent.com", sigstoretest.Issuer)
	script := fmt.Sprintf(". \"$CHECKOUT/cmd/dossier/testdata/manual/prelude.sh\"\n%s\n%s\nafterwards\n",
		onLoopback.Replace(string(setUp.Comment)), onLoopback.Replace(strings.Join(commands, "\n")))
	cmd := exec.CommandContext(t.Context(), "bash", "-euxo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CHECKOUT="+checkout, "SCRATCH="+t.TempDir(), "GITHUB_ACTIONS=", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"HTTPS_PROXY="+store.URL, // a command that looks for the network gets no further than this
		"SIGSTORE_ID_TOKEN="+sigstoretest.JobToken("example/widget", "example/widget/release.yml@refs/tags/v1"),
		"TIMESTAMP_CHAIN="+string(sigstore.TimestampChain()),
		"TRUSTED_ROOT="+string(sigstore.TrustedRoot(sigstoretest.Logs{Signatures: true})))
	out, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 77 {
		t.Skipf("a program is missing:\n%s", out)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// parse checks a command's verb and flags. One that is whole must also have the right values and arguments.
func parse(line string, whole bool) error {
	words := argumentForm.FindAllString(line, -1)
	if end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word[:1], "|>#&") }); end >= 0 {
		words = words[:end]
	}
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	verb, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	verb.InitDefaultHelpFlag()
	if whole {
		if err := verb.ParseFlags(rest); err != nil {
			return err
		}
		return verb.ValidateArgs(verb.Flags().Args())
	}
	for _, word := range rest {
		flag, isFlag := strings.CutPrefix(word, "--")
		if flag, _, _ = strings.Cut(flag, "="); word == "--" {
			break
		} else if isFlag && verb.Flags().Lookup(flag) == nil {
			return fmt.Errorf("%s has no flag %s", verb.Name(), word)
		}
	}
	return nil
}

func TestManualUsesRealVerbsAndFlags(t *testing.T) {
	for _, wrong := range []string{"verfy record", "verify record --kee a.pub"} {
		if parse(wrong, true) == nil || parse(wrong, false) == nil {
			t.Errorf("%q was accepted", wrong)
		}
	}
	check := func(name, text string, form *regexp.Regexp) {
		for _, match := range form.FindAllStringSubmatch(text, -1) {
			if err := parse(match[1], form == wholeLine); err != nil {
				t.Errorf("%s: dossier %s: %v", name, match[1], err)
			}
		}
	}
	for _, page := range append(manualPages(), "CHANGELOG.md") {
		text := readPage(t, page)
		check(page, text, codeSpan)
		for _, block := range headingOrBlock.FindAllStringSubmatch(text, -1) {
			if block[2] == "sh" {
				check(page, block[3], wholeLine)
			}
		}
	}
	workflows, _ := fs.Glob(repository, "docs/ci/*.yml")
	for _, name := range workflows {
		check(name, regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllString(readPage(t, name), "x"), wholeLine)
	}
	for _, verb := range newRootCommand().Commands() {
		check("the help of "+verb.Name(), verb.Example, wholeLine)
	}
}
