//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/registry/registrytest"
)

// pushTwo stores two records of the input, and returns their references and digests.
func (c *crashSite) pushTwo() (references, digests [2]string) {
	host := registrytest.NewMock(c.T, true).Host
	for i := range references {
		references[i] = fmt.Sprintf("%s/records:v%d", host, i)
		c.run(buildAt("out", i)...)
		c.run("push", "out", references[i])
		digests[i] = c.wantWhole("out")
	}
	return references, digests
}

func pullTo(target, reference string) []string {
	return []string{"pull", reference, "-o", target, "--key", "key.pub", "--force"}
}

// withFileLimit stands in for a full disk: no file of p's may grow past so many blocks of 512 bytes.
func withFileLimit(p *process, blocks int) *process { return withLimit(p, "-f", blocks) }

func withLimit(p *process, flag string, n int) *process {
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit %s %d && exec "$@"`, flag, n), "sh"}, p.Args...)
	return p
}

func TestCrashKillPullOverARecord(t *testing.T) {
	for _, target := range []string{"pulled", "pulled.zip"} {
		c := newCrashSite(t)
		references, _ := c.pushTwo()
		c.killRounds(func(round int) []string { return pullTo(target, references[round%2]) }, func() { c.wantWhole(target) })
	}
}

func TestCrashTwoPullsAtOneTarget(t *testing.T) {
	c := newCrashSite(t)
	references, digests := c.pushTwo()
	for range c.rounds() {
		c.must(os.RemoveAll(c.path("pulled")))
		var pulls [2]*process
		for i := range pulls {
			pulls[i] = c.start(c.command(append(pullTo("pulled", references[i]), "--force=false")...))
		}
		first, second := pulls[0].wait(), pulls[1].wait()
		if first+second != int(exitUsage) || (first == 0) != (c.wantWhole("pulled") == digests[0]) {
			t.Fatalf("%s\n%s", &pulls[0].output, &pulls[1].output)
		}
		c.wantNoLeftovers()
	}
}

func TestCrashPullRunsOutOfRoom(t *testing.T) {
	c := newCrashSite(t)
	references, digests := c.pushTwo()
	c.run(pullTo("pulled", references[0])...)
	c.run("export", "pulled", "-o", "pulled.zip")
	export, err := os.Stat(c.path("pulled.zip"))
	c.must(err)
	c.write("in/evidence/unit/large.log", strings.Repeat("illustrative\n", int(export.Size())))
	c.run(buildAt("out", 2)...)
	c.run("push", "out", references[1], "--force")
	// The first limit stops the download, and the second the unpacking.
	for _, blocks := range []int{8, int(export.Size()) * 6 / 512} {
		p := c.start(withFileLimit(c.command(pullTo("pulled", references[1])...), blocks))
		if p.wait() != int(exitUsage) || !strings.Contains(p.output.String(), "fix: make room") || c.wantWhole("pulled") != digests[0] {
			t.Fatalf("with %d blocks: %s", blocks, &p.output)
		}
		c.wantNoLeftovers()
	}
}

func TestCrashIntakeRunsOutOfRoom(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("hosted/old", 0)...)
	c.run(buildAt("out", 1)...)
	before, server := c.fingerprint("hosted"), withFileLimit(c.viewer("hosted"), 8)
	c.wantRefusal(c.command(c.serve(server)...), "507")
	c.must(server.Process.Signal(os.Interrupt))
	if server.wait() != 0 || c.fingerprint("hosted") != before {
		t.Fatalf("the viewer did not stop cleanly, or its folder changed: %s", &server.output)
	}
}
