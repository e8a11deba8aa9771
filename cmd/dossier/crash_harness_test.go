//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/site"
)

// crashSite is a folder with an input, in, and a key pair, key.
type crashSite struct {
	*testing.T
	dir string
	rng *rand.Rand

	program string
	user    *syscall.Credential // nil for the test's own
}

func newCrashSite(t *testing.T) *crashSite {
	c := &crashSite{T: t, dir: t.TempDir(), rng: rand.New(rand.NewPCG(1, 1)), program: "dossier"}
	c.must(os.CopyFS(c.path("in"), os.DirFS(filepath.Join("..", "..", "testdata", "widget"))))
	// Enough evidence that writing it, and not starting up, takes most of the time.
	for i := range 40 {
		c.write(fmt.Sprintf("in/evidence/unit/%d.log", i), strings.Repeat(fmt.Sprintf("illustrative line of log %d\n", i), 4000))
	}
	c.run("keygen", "-o", "key")
	return c
}

// rounds is few unless DOSSIER_CRASH_ROUNDS asks for a soak.
func (c *crashSite) rounds() int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("DOSSIER_CRASH_ROUNDS"), "3"))
	c.must(err)
	return n
}

func (c *crashSite) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *crashSite) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.dir, name)
}

func (c *crashSite) write(name, content string) {
	c.must(os.WriteFile(c.path(name), []byte(content), 0o644))
}

func (c *crashSite) read(name string) string {
	content, err := os.ReadFile(c.path(name))
	c.must(err)
	return string(content)
}

func (c *crashSite) exists(name string) bool {
	_, err := os.Lstat(c.path(name))
	return err == nil
}

type process struct {
	*exec.Cmd
	output bytes.Buffer
}

func (c *crashSite) command(args ...string) *process {
	p := &process{Cmd: exec.Command(c.program, args...)}
	p.Dir, p.Stdout, p.Stderr = c.dir, &p.output, &p.output
	p.Env = append(os.Environ(), "TMPDIR="+c.dir, "HOME="+c.dir)
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.user}
	return p
}

func (c *crashSite) start(p *process) *process {
	c.must(p.Start())
	c.Cleanup(p.kill)
	return p
}

// wait returns the exit code, or -1 after a signal.
func (p *process) wait() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

func (p *process) kill() {
	if p.ProcessState == nil {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL)
		p.wait()
	}
}

// run requires success, and returns how long it took.
func (c *crashSite) run(args ...string) time.Duration {
	c.Helper()
	start := time.Now()
	if p := c.start(c.command(args...)); p.wait() != 0 {
		c.Fatalf("dossier %s: %s", strings.Join(args, " "), &p.output)
	}
	return time.Since(start)
}

// pause waits for a random part of the time that a whole run takes, and now and then for longer.
func (c *crashSite) pause(whole time.Duration) {
	time.Sleep(time.Duration(c.rng.Float64() * 1.2 * float64(whole)))
}

// awaitMoment pauses in even rounds. In odd ones it waits for a write to begin in dir, since a
// signature or a receipt takes too small a part of the time to be hit by chance.
func (c *crashSite) awaitMoment(round int, whole time.Duration, dir string, earlier []string) {
	if round%2 == 0 {
		c.pause(whole)
		return
	}
	isNew := func(entry fs.DirEntry) bool {
		return atomicfs.IsStaging(entry.Name()) && !slices.Contains(earlier, filepath.Join(c.path(dir), entry.Name()))
	}
	for start := time.Now(); time.Since(start) < 2*whole; {
		if entries, _ := os.ReadDir(c.path(dir)); slices.ContainsFunc(entries, isNew) {
			c.pause(time.Millisecond)
			return
		}
	}
}

// killRounds runs a command to its end once, then again and again with a kill or, in every third
// round, SIGTERM. prepare comes before each run and check after each. A last whole run must clear
// every leftover, and no run may change the input.
func (c *crashSite) killRounds(prepare func(round int) []string, check func()) {
	input := c.fingerprint("in")
	whole := c.run(prepare(0)...)
	killed, midWrite := 0, 0
	for round := 1; round <= c.rounds(); round++ {
		p := c.command(prepare(round)...)
		before := c.leftovers()
		c.start(p)
		c.awaitMoment(round, whole, ".", before)
		if round%3 == 0 {
			c.terminate(p)
			check()
			continue
		}
		p.kill()
		if code := p.ProcessState.ExitCode(); code > 0 {
			c.Fatalf("round %d failed by itself: %s", round, &p.output)
		} else if code < 0 {
			killed++
		}
		if after := c.leftovers(); len(after) > 0 && !slices.Equal(before, after) {
			midWrite++
		}
		check()
	}
	c.run(prepare(c.rounds() + 1)...)
	check()
	c.wantNoLeftovers()
	if c.fingerprint("in") != input {
		c.Error("the input changed")
	}
	c.Logf("%d rounds: %d killed before the end, %d of them in the middle of a write", c.rounds(), killed, midWrite)
}

// terminate requires a process to end soon after SIGTERM.
func (c *crashSite) terminate(p *process) {
	c.must(p.Process.Signal(syscall.SIGTERM))
	overdue := time.AfterFunc(time.Minute, func() { _ = p.Process.Kill() })
	if p.wait(); !overdue.Stop() {
		c.Fatalf("SIGTERM did not end it: %s", &p.output)
	}
}

// serve starts a viewer with an intake, and returns the arguments that publish the record out to it.
func (c *crashSite) serve(server *process) (publish []string) {
	c.write("secret", strings.Repeat("illustrative", 4))
	server.Stdout = nil
	stdout, err := server.StdoutPipe()
	c.must(err)
	c.start(server)
	var url string
	if _, err := fmt.Fscanf(bufio.NewReader(stdout), "Serving at %s", &url); err != nil {
		server.kill()
		c.Fatalf("%v: %s", err, &server.output)
	}
	return []string{"publish", "out", url, "--secret", "file:secret"}
}

func (c *crashSite) viewer(hosted string) *process {
	return c.command("serve", hosted, "--key", "key.pub", "--listen", "127.0.0.1:0", "--intake", "widget=file:secret")
}

// wantRefusal requires exit 2 with a remedy and these words.
func (c *crashSite) wantRefusal(p *process, words ...string) {
	c.Helper()
	code, output := c.start(p).wait(), p.output.String()
	absent := func(word string) bool { return !strings.Contains(output, word) }
	if code != int(exitUsage) || absent("fix: ") || slices.ContainsFunc(words, absent) {
		c.Fatalf("%s exited %d, want 2 and %q: %.2000s", p.Args, code, words, output)
	}
}

func (c *crashSite) leftovers() (found []string) {
	_ = filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && atomicfs.IsStaging(entry.Name()) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func (c *crashSite) wantNoLeftovers() {
	c.Helper()
	if left := c.leftovers(); left != nil {
		c.Fatalf("left behind: %s", left)
	}
}

// wantWhole requires an authentic record that the key has signed, and returns its digest.
func (c *crashSite) wantWhole(name string) string {
	c.Helper()
	anchors := anchorFlags{keys: []string{c.path("key.pub")}}
	policy, err := anchors.policy()
	c.must(err)
	record, err := site.Open(c.Context(), c.path(name), policy)
	c.must(err)
	c.must(record.Close())
	return record.Verification.RecordDigest
}

// fingerprint is a digest of every name and byte under a folder.
func (c *crashSite) fingerprint(name string) string {
	var all []byte
	c.must(filepath.WalkDir(c.path(name), func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		all = fmt.Appendln(all, path, bag.Digest(content))
		return err
	}))
	return bag.Digest(all)
}

// buildAt gives each round a record of its own, by its time.
func buildAt(out string, round int) []string {
	return []string{"build", "in", "-o", out, "--key", "key.key", "--force", "--at", strconv.Itoa(1_800_000_000 + round)}
}
