//go:build unix

package capture

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/receipt"
)

// madeUpToken is in two parts, so that no scanner takes this file for a leak.
const madeUpToken = "ghp_" + "Zq8Lm2Xw4Tb7Rv9Kd3Hs6Jn1Pc5Fy0Ga8Ue2"

func holds(t *testing.T, o *Outcome, secret string) bool {
	t.Helper()
	return bytes.Contains(read(t, o, receipt.FileName), []byte(secret)) ||
		slices.ContainsFunc(o.Receipt.Files, func(f receipt.File) bool { return bytes.Contains(read(t, o, f.Name), []byte(secret)) })
}

func TestSecretThatTheGateGaveAwayIsALeak(t *testing.T) {
	for _, program := range []string{"gzip", "tar"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	for script, file := range map[string]string{
		"cat ../log":                   "output.log",
		"cat ../log >&2":               "stderr.log",
		"cp ../log r":                  "r/log",
		"gzip < ../log":                "output.log",
		"tar -C .. -czf r/a.tgz log":   "r/a.tgz",
		"cat ../log; tar -C .. -c log": "output.log",
	} {
		t.Chdir(t.TempDir())
		sh(t, "mkdir -p work/r; echo using "+madeUpToken+" > log")
		t.Chdir("work")
		o := keep(t, "echo > r/other; "+script, Options{Collect: []string{"r"}})
		leftOut := slices.Contains(o.Receipt.Omitted, receipt.Omission{File: file, Why: receipt.OmittedSecret})
		if len(o.Receipt.Leaks) == 0 || o.Receipt.Leaks[0].File != file || holds(t, o, madeUpToken) || leftOut == exists(filepath.Join(o.Folder, file)) || file == "r/a.tgz" && !leftOut {
			t.Errorf("%s: %+v", script, o.Receipt)
		}
	}
}

func TestLiveOutputIsMaskedToo(t *testing.T) {
	t.Chdir(t.TempDir())
	sh(t, "echo using "+madeUpToken+" > log")
	var stdout, stderr strings.Builder
	keep(t, "cat log; head -c 20 log >&2; sleep 0.1; tail -c +21 log >&2; printf done", Options{Stdout: &stdout, Stderr: &stderr})
	if stdout.String() != "using REDACTED\ndone" || !strings.HasPrefix(stderr.String(), "using REDACTED\n") {
		t.Errorf("showed %q and %q", stdout.String(), stderr.String())
	}
}

func TestGivenSecretIsOnlyMasked(t *testing.T) {
	t.Setenv("CARD_PIN_SECRET", "482193")
	t.Setenv("DATABASE_URL", "postgres://app:Autumn-Kettle-41@db.test/orders")
	t.Setenv("FOR_THE_BOT", madeUpToken)
	for script, secret := range map[string]string{
		"set -x; : migrate --password Winter-Spoon-77 orders": "Winter-Spoon-77",
		"set -x; : migrate --password tiger orders":           "tiger",
		"set -x; : mysql -u ci -ptiger orders":                "tiger",
		"env | grep CARD_PIN":                                 "482193",
		"echo $DATABASE_URL":                                  "Autumn-Kettle-41",
		"echo $FOR_THE_BOT; echo $FOR_THE_BOT | base64":       madeUpToken,
	} {
		t.Chdir(t.TempDir())
		if o := keep(t, script, Options{}); holds(t, o, secret) || len(o.Receipt.Leaks) > 0 || len(o.Receipt.Masked) == 0 {
			t.Errorf("%s: %+v", script, o.Receipt)
		}
	}
	if o := keep(t, "echo took $((482192 + 1)) ns", Options{}); !holds(t, o, "482193") {
		t.Error("a short value is masked away from its name")
	}
}

func TestCampaignSaysWhatIsSecret(t *testing.T) {
	t.Chdir(t.TempDir())
	sh(t, "echo 'ticket-4711 "+madeUpToken+"' > log; echo '{dossier: 1, name: a, gates: [{id: unit}], secrets: {allow: [ghp_Zq8.*], patterns: [ticket-[0-9]+]}}' | sed 's/ticket-.0-9.+/\"&\"/' > campaign.yaml")
	if o := keep(t, "cat log", Options{}); holds(t, o, "ticket-4711") || !holds(t, o, madeUpToken) {
		t.Errorf("kept %q", read(t, o, receipt.OutputName))
	}
}

func TestNoDigestOfAMaskedFileIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("DEPLOY_PASSWORD", "Autumn-Kettle-41")
	original := strings.TrimPrefix(bag.Digest([]byte("Autumn-Kettle-41\n")), "sha256:")
	sh(t, "echo '"+original+"  job.log' > sums")
	o := keep(t, "echo $DEPLOY_PASSWORD > job.log; tee SHA256SUMS < sums", Options{Collect: []string{"job.log", "SHA256SUMS"}})
	if want := bag.Digest(read(t, o, "job.log")) + "  job.log\n"; holds(t, o, original) || "sha256:"+string(read(t, o, "SHA256SUMS")) != want {
		t.Errorf("the list is %q", read(t, o, "SHA256SUMS"))
	}
}

func TestLinksOutOfTheCheckout(t *testing.T) {
	outside := t.TempDir()
	repository(t)
	o := keep(t, "mkdir r; echo > real; echo > "+outside+"/f; touch .git/config; ln -s ../real r/in; ln -s "+outside+"/f r/out; ln -s ../.git/config r/git", Options{Collect: []string{"r"}})
	if names(o) != "output.log r/in" || len(o.Receipt.Omitted) != 2 || o.ExitCode != 0 {
		t.Errorf("%+v", o.Receipt)
	}
	if o := keep(t, "echo > "+outside+"/f", Options{Gate: "named", Collect: []string{"r/out"}}); names(o) != "output.log" || o.ExitCode != 1 {
		t.Errorf("a link that is named: %+v", o.Receipt)
	}
	// Bazel's test logs lie behind such a link.
	if o := keep(t, "ln -s "+outside+" logs; echo > logs/f", Options{Gate: "folder", Collect: []string{"logs/**/f"}}); names(o) != "logs/f output.log" {
		t.Errorf("a linked folder that is named: %+v", o.Receipt)
	}
}

func TestNameThatGitHubCannotUpload(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GITHUB_ACTIONS", "true")
	if o := keep(t, "echo > sha256:ab.jsonl", Options{Collect: []string{"*.jsonl"}}); names(o) != "output.log sha256_ab.jsonl" {
		t.Errorf("kept %s", names(o))
	}
}

func TestReportThatIsStillBeingWritten(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who has a file open")
	}
	t.Chdir(t.TempDir())
	open, err := os.Create("open.log")
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	o := keep(t, "echo > open.log; echo a > late.log; (sleep 0.2; echo b >> late.log) >&- 2>&- &", Options{Collect: []string{"*.log"}})
	if !slices.Equal(o.Receipt.Cut, []string{"open.log"}) || string(read(t, o, "late.log")) != "a\nb\n" {
		t.Errorf("cut %q, kept %q", o.Receipt.Cut, read(t, o, "late.log"))
	}
}

func TestAttemptsOutliveGitClean(t *testing.T) {
	repository(t)
	failed := keep(t, "echo broken; exit 1", Options{})
	o := keep(t, "echo before; git clean -qfdx; echo after", Options{Gate: "dist"})
	if o.ExitCode != 0 || string(read(t, o, receipt.OutputName)) != "before\nafter\n" || string(read(t, failed, receipt.OutputName)) != "broken\n" {
		t.Errorf("%+v", o.Receipt)
	}
	if _, err := attemptAt(t, "echo broken; exit 1", Options{}); err == nil {
		t.Error("the failure is forgotten")
	}
}

func TestRunWaitsForOneThatWritesItsFile(t *testing.T) {
	repository(t)
	started, first := make(chan bool, 1), make(chan *Outcome)
	hold, release := io.Pipe()
	go func() {
		o, _ := attemptAt(t, "echo old > out.xml; echo; read line", Options{Leg: "old", Collect: []string{"*.xml"}, Stdin: hold, Stdout: onWrite(func() { started <- true })})
		first <- o
	}()
	<-started
	if _, err := attemptAt(t, "echo > out.xml", Options{Leg: "timed", Collect: []string{"out.xml"}, Timeout: 100 * time.Millisecond}); err == nil {
		t.Error("it ran, or waited past its time")
	}
	keep(t, "echo > ignored", Options{Leg: "apart", Digest: map[string]string{"artifact.archive": "ignored"}, Timeout: time.Minute})
	second := keep(t, "echo new > out.xml", Options{Leg: "new", Collect: []string{"out.xml"}, Stderr: onWrite(func() { _ = release.Close() })})
	if old := <-first; string(read(t, old, "out.xml")) != "old\n" || string(read(t, second, "out.xml")) != "new\n" {
		t.Errorf("the first kept %q", read(t, old, "out.xml"))
	}
}

func TestPatternsThatCouldShareAFile(t *testing.T) {
	for pair, want := range map[string]bool{
		"a.xml a.xml": true, "r r/a.xml": true, "*.xml a.xml": true, "**/*.xml r": true, "r/*.xml r": true, "r/a*.xml **/*.xml": true, "r/* r/a/*.xml": true,
		"a.xml b.xml": false, "a/*.xml b/*.xml": false, "*.xml a.json": false, "*.xml *.json": false, "a-*.xml b-*.xml": false, "*.xml r": false,
	} {
		a, b, _ := strings.Cut(pair, " ")
		if p, q := parsePattern("/w", a), parsePattern("/w", b); p.overlaps(q) != want || q.overlaps(p) != want {
			t.Errorf("%s: not %v", pair, want)
		}
	}
}

func TestReaderThatStopsDoesNotHoldTheTimeout(t *testing.T) {
	t.Chdir(t.TempDir())
	unread, stuck := io.Pipe()
	defer unread.Close()
	if o := keep(t, "yes", Options{Timeout: 100 * time.Millisecond, Stdout: stuck, Stderr: stuck}); o.ExitCode != 124 {
		t.Errorf("%+v", o.Receipt)
	}
}
