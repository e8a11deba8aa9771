//go:build unix

package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/receipt"
)

func sh(t *testing.T, script string) {
	t.Helper()
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// repository makes the working folder a clean checkout.
func repository(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	sh(t, "git init -q; git config user.name t; git config user.email t@example.test; echo 1 > source.txt; echo ignored > .gitignore; git add .; git commit -qm first")
}

func attemptAt(t *testing.T, script string, o Options) (*Outcome, error) {
	if o.Gate == "" {
		o.Gate = "unit"
	}
	o.Command = []string{"sh", "-c", script}
	return Run(t.Context(), o)
}

// keep runs a script and checks that what is on disk is what the outcome says.
func keep(t *testing.T, script string, o Options) *Outcome {
	t.Helper()
	outcome, err := attemptAt(t, script, o)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	r, err := receipt.Parse(read(t, outcome, receipt.FileName))
	if err != nil || r.Passed() != (outcome.ExitCode == 0 && r.Blocked == "") {
		t.Fatalf("exit code %d with receipt %+v, %v", outcome.ExitCode, r, err)
	}
	for _, file := range r.Files {
		if bag.Digest(read(t, outcome, file.Name)) != file.Digest {
			t.Errorf("%s does not have its digest", file.Name)
		}
	}
	return outcome
}

func read(t *testing.T, outcome *Outcome, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(outcome.Folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func names(outcome *Outcome) string {
	var all []string
	for _, file := range outcome.Receipt.Files {
		all = append(all, file.Name)
	}
	return strings.Join(all, " ")
}

func TestAttemptIsPrivateAndKeepsItsOutputsApart(t *testing.T) {
	t.Chdir(t.TempDir())
	var shown bytes.Buffer
	outcome := keep(t, "printf out; printf err >&2; mkdir r; echo > r/a.xml; exit 3", Options{Leg: "a", Collect: []string{"r"}, Stdout: &shown})
	if outcome.ExitCode != 3 || names(outcome) != "output.log r/a.xml stderr.log" || string(read(t, outcome, "output.log")) != "out" || shown.String() != "out" {
		t.Errorf("exit %d, files %s, shown %q", outcome.ExitCode, names(outcome), &shown)
	}
	err := filepath.Walk("evidence", func(name string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestFreshness(t *testing.T) {
	for _, c := range []struct{ before, script, collect, problem string }{
		{"", "echo a > out.xml", "out.xml", ""},
		{"echo a > out.xml", "echo a > out.xml", "out.xml", ""},
		{"touch -t 203701010000 out.xml", "echo a > out.xml", "out.xml", ""},
		{"", "echo a > 'out[1].xml'", "out[1].xml", ""},
		{"", "echo a > real; ln -s real out.xml", "out.xml", ""},
		{"", "true", "out.xml", "absent"},
		{"", "true", "**/*.xml", "absent"},
		{"", "mkfifo out.xml", "out.xml", "absent"},
		{"echo a > out.xml", "true", "out.xml", "stale"},
		{"echo a > out.xml", "chmod 600 out.xml", "out.xml", "stale"},
		{"touch -t 203701010000 out.xml", "true", "out.xml", "stale"},
		{"touch -t 202001010000 old", "cp -p old out.xml", "out.xml", "stale"},
		{"echo a > old.xml", "echo a > new.xml", "*.xml", "old.xml is stale"},
	} {
		t.Chdir(t.TempDir())
		sh(t, c.before)
		outcome := keep(t, c.script, Options{Collect: []string{c.collect}})
		if got := strings.Join(outcome.Receipt.Problems, ";"); !strings.Contains(got, c.problem) || (got == "") != (c.problem == "") {
			t.Errorf("%+v: problems are %q", c, got)
		}
	}
}

func TestWholeSecondStampsAreNotStale(t *testing.T) {
	t.Chdir(t.TempDir())
	started := time.Now()
	sh(t, "touch out.xml")
	if err := os.Chtimes("out.xml", time.Time{}, started.Truncate(2*time.Second)); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat("out.xml")
	if stale(nil, info, started) || !stale(nil, info, started.Add(3*time.Second)) {
		t.Error("a stamp in even seconds is misjudged")
	}
}

func TestCollectedNames(t *testing.T) {
	t.Chdir(t.TempDir())
	outside := t.TempDir()
	keep(t, "echo > a.json", Options{Gate: "other", Collect: []string{"a.json"}})
	script := fmt.Sprintf("mkdir d %[1]s/e; for f in a.json output.log receipt.json d/receipt.json %[1]s/e/b; do echo > $f; done", outside)
	outcome := keep(t, script, Options{Collect: []string{"**/*.json", "./output.log", "a.json", outside}})
	if want := "a.json collected.output.log collected.receipt.json d/collected.receipt.json e/b output.log"; names(outcome) != want {
		t.Errorf("got %s, problems %q", names(outcome), outcome.Receipt.Problems)
	}
}

func TestConcurrentAttemptsFormOneChainForEachGate(t *testing.T) {
	repository(t)
	var runs sync.WaitGroup
	for i := range 12 {
		gate := "g" + strconv.Itoa(i%3)
		runs.Go(func() {
			outcome, err := attemptAt(t, "echo > "+gate+".xml", Options{Gate: gate, Collect: []string{gate + ".xml"}})
			if err != nil || outcome.ExitCode != 0 || len(outcome.Changed) > 0 {
				t.Errorf("%+v, %v", outcome, err)
			}
		})
	}
	runs.Wait()
	for _, gate := range []string{"g0", "g1", "g2"} {
		chain, _ := readAttempts("evidence/"+gate, 1)
		previous := ""
		for i, a := range chain {
			if a.receipt.Attempt != i+1 || a.receipt.Previous != previous {
				t.Errorf("%s is not attempt %d after %q", a.folder, i+1, previous)
			}
			previous = a.digest
		}
		if len(chain) != 4 {
			t.Errorf("%s has %d attempts", gate, len(chain))
		}
	}
}

func TestAttemptFollowsTheNewestOfMergedChains(t *testing.T) {
	t.Chdir(t.TempDir())
	sh(t, "mkdir a b")
	keep(t, "true", Options{Dir: "a"})
	keep(t, "true", Options{Dir: "a"})
	newest := keep(t, "true", Options{Dir: "b"})
	sh(t, "cp -R a/evidence b/evidence .")
	if r := keep(t, "true", Options{}).Receipt; r.Attempt != 2 || r.Previous != bag.Digest(read(t, newest, receipt.FileName)) {
		t.Errorf("attempt %d follows %s", r.Attempt, r.Previous)
	}
}

func TestUnchangedRetry(t *testing.T) {
	for _, c := range []struct {
		between string
		options Options
		refused bool
	}{
		{"", Options{}, true},
		{"git commit -q --allow-empty -m again; touch source.txt ignored campaign.yaml", Options{}, true},
		{"touch campaign.yaml; git add -A; git commit -qm evidence", Options{}, true},
		{"touch campaign.yaml new.go; git add -A; git commit -qm code", Options{}, false},
		{"", Options{Observe: map[string]string{"run.id": "2"}}, true},
		{"", Options{Retry: "The disk was full."}, false},
		{"", Options{Leg: "other"}, false},
		{"echo 2 > source.txt", Options{}, false},
		{"echo 2 > app.tar", Options{}, false},
	} {
		repository(t)
		sh(t, "echo 1 > app.tar")
		c.options.Digest = map[string]string{"artifact.archive": "app.tar"}
		keep(t, "exit 1", Options{Digest: c.options.Digest})
		keep(t, "exit 2", Options{Digest: c.options.Digest}) // another command in between is no way round
		sh(t, c.between)
		if _, err := attemptAt(t, "exit 1", c.options); (err != nil) != c.refused {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestRefusalLeavesNothing(t *testing.T) {
	repository(t)
	for _, o := range []Options{
		{Gate: "../up", Command: []string{"true"}},
		{Gate: "g", Leg: "..", Command: []string{"true"}},
		{Gate: "g"},
		{Gate: "g", Command: []string{"no-such-program-here"}},
		{Gate: "g", Blocked: "flaky", Reason: "r"},
		{Gate: "g", Blocked: "credentials"},
		{Gate: "g", Command: []string{"true"}, Observe: map[string]string{"source.dirty": "true"}},
		{Gate: "g", Command: []string{"true"}, Observe: map[string]string{"run.id": ""}},
		{Gate: "g", Command: []string{"true"}, Note: &receipt.Note{Surface: "s"}},
		{Gate: "g", Command: []string{"true"}, Mutates: []string{"db"}},
	} {
		if outcome, err := Run(t.Context(), o); outcome != nil || err == nil || exists("evidence") {
			t.Errorf("%+v: %v, %v", o, outcome, err)
		}
	}
}

func TestEndings(t *testing.T) {
	t.Chdir(t.TempDir())
	if o := keep(t, "exit 5", Options{Gate: "a", OKExit: []int{5}}); o.ExitCode != 0 || *o.Receipt.ExitCode != 5 {
		t.Errorf("accepted exit code: %+v", o)
	}
	if o := keep(t, "exit 6", Options{Gate: "a", OKExit: []int{5}}); o.ExitCode != 6 {
		t.Errorf("another exit code: %+v", o)
	}
	if o := keep(t, "kill -KILL $$", Options{Gate: "b"}); o.ExitCode != 137 || o.Receipt.Signal != "SIGKILL" || o.Receipt.ExitCode != nil {
		t.Errorf("killed: %+v", o.Receipt)
	}
	// The script signals dossier, which passes it on; exiting 0 on it must not count as a pass.
	if o := keep(t, "trap 'exit 0' TERM; kill -TERM $PPID; while :; do sleep 0.05; done", Options{Gate: "c"}); o.ExitCode != 1 || *o.Receipt.ExitCode != 0 {
		t.Errorf("interrupted: %+v", o.Receipt)
	}
	if o := keep(t, "true", Options{Gate: "d", Digest: map[string]string{"artifact.zip": "none.zip"}}); o.ExitCode != 1 {
		t.Errorf("nothing to digest: %+v", o.Receipt)
	}
	if o := keep(t, "printf x > a.zip", Options{Gate: "e", Digest: map[string]string{"artifact.zip": "*.zip"}}); o.Receipt.Identity["artifact.zip"] != bag.Digest([]byte("x")) {
		t.Errorf("digest: %+v", o.Receipt)
	}
}

func TestTimeoutStopsChildren(t *testing.T) {
	t.Chdir(t.TempDir())
	sh(t, "mkfifo open")
	open, err := os.OpenFile("open", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	o := keep(t, "sleep 600 > open 2>&1 & wait", Options{Timeout: 300 * time.Millisecond})
	if o.ExitCode != 124 || !o.Receipt.TimedOut {
		t.Errorf("%+v", o.Receipt)
	}
	if _, err := syscall.Read(int(open.Fd()), make([]byte, 1)); errors.Is(err, syscall.EAGAIN) {
		t.Error("the child still holds the pipe")
	}
}

func TestCancelledRunIsKeptAsFailed(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	o, err := Run(ctx, Options{Gate: "g", Command: []string{"sh", "-c", "echo; exec sleep 600"}, Stdout: onWrite(cancel)})
	if err != nil || o.Receipt.Signal != "SIGTERM" {
		t.Errorf("%+v, %v", o, err)
	}
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestBackgroundProcessDoesNotHoldTheRun(t *testing.T) {
	t.Chdir(t.TempDir())
	o := keep(t, "sleep 600 2>&- & echo $!", Options{})
	pid, err := strconv.Atoi(strings.TrimSpace(string(read(t, o, receipt.OutputName))))
	if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil || o.ExitCode != 0 || !slices.Equal(o.Receipt.Cut, []string{receipt.OutputName}) {
		t.Errorf("pid %d (%v), exit %d, cut %q", pid, err, o.ExitCode, o.Receipt.Cut)
	}
}

func TestWhatMakesTheSourceDirty(t *testing.T) {
	const record = "mkdir -p out/data; touch out/record.json out/tagmanifest-sha256.txt out/data/a"
	const keys = "echo 'PRIVATE KEY-----' > k.key; echo 'PUBLIC KEY-----' > k.pub"
	for script, want := range map[string]string{
		"touch ignored campaign.yaml release.yaml evidence/note; echo b > r/a.xml": "",
		record + "; " + keys:            "",
		"touch new.go":                  "new.go",
		"touch r/b.xml":                 "r/b.xml", // the wildcard excuses only what it collected
		"touch k.key":                   "k.key",
		"mkdir d; touch d/release.yaml": "d/release.yaml",
		"rm source.txt":                 "source.txt",
		"chmod +x source.txt":           "source.txt",
		"git mv source.txt s.txt":       "s.txt source.txt",
		"git init -q inner":             "inner",
		"git update-index --assume-unchanged source.txt":                                   "",
		"git update-index --assume-unchanged source.txt; echo 2 > source.txt":              "source.txt",
		"git update-index --skip-worktree source.txt; echo 2 > source.txt":                 "source.txt",
		"git update-index --skip-worktree source.txt; rm source.txt":                       "source.txt",
		"mkdir -p b/evidence; echo 'dossier: 1' > b/campaign.yaml; touch b/evidence/a.xml": "",
		"mkdir -p b/evidence; touch b/evidence/a.xml":                                      "b/evidence/a.xml",
		"git add r; git commit -qm report; echo b > r/a.xml":                               "r/a.xml",
	} {
		repository(t)
		keep(t, "mkdir r; echo a > r/a.xml", Options{Gate: "other", Collect: []string{"r/*.xml"}})
		sh(t, script)
		o := keep(t, "true", Options{})
		identity := o.Receipt.Identity
		if got := strings.Join(o.Changed, " "); got != want || identity["source.dirty"] != strconv.FormatBool(want != "") || (identity["source.snapshot"] == "") != (want == "") {
			t.Errorf("%s: changed %q, identity %v", script, got, identity)
		}
	}
}

func TestSnapshotGoesByContent(t *testing.T) {
	repository(t)
	var snapshots []string
	for _, script := range []string{"echo 2 > source.txt; touch new", "git add source.txt new; touch new", "echo 3 > new"} {
		sh(t, script)
		snapshots = append(snapshots, keep(t, "true", Options{}).Receipt.Identity["source.snapshot"])
	}
	if len(slices.Compact(slices.Clone(snapshots))) != 2 || snapshots[0] != snapshots[1] {
		t.Errorf("snapshots are %q", snapshots)
	}
}

func TestBrokenRepositoryIsNotTakenForNone(t *testing.T) {
	repository(t)
	sh(t, "echo garbage > .git/index")
	if _, err := attemptAt(t, "true", Options{}); err == nil {
		t.Error("it ran with no source identity")
	}
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	t.Chdir(t.TempDir())
	const secret = `plain&"words"-only`
	t.Setenv("DEPLOY_PASSWORD", secret)
	t.Setenv("DB_PASSWORD", "failure")
	var shown bytes.Buffer
	o := keep(t, `printf 'a plain&"wor'; sleep 0.05; printf 'ds"-only z pla'; echo "$DEPLOY_PASSWORD" >&2
		echo '<failure m="plain&amp;&quot;words&quot;-only"/>' > out.xml; : '`+secret+`'`,
		Options{Collect: []string{"out.xml"}, Stdout: &shown, Retry: secret, Observe: map[string]string{"run.id": secret}})
	for name, want := range map[string]string{"output.log": "a REDACTED z pla", "stderr.log": "REDACTED\n", "out.xml": "<failure m=\"REDACTED\"/>\n"} {
		if got := string(read(t, o, name)); got != want {
			t.Errorf("%s is %q", name, got)
		}
	}
	if shown.String() != "a REDACTED z pla" || bytes.Contains(read(t, o, receipt.FileName), []byte(`\"words\"`)) || !slices.Equal(o.Receipt.Masked, []string{"DEPLOY_PASSWORD"}) {
		t.Errorf("shown %q, receipt %+v", &shown, o.Receipt)
	}
}
