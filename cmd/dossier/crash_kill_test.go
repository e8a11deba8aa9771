//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/registry/registrytest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/report"
)

func TestCrashKillBuild(t *testing.T) {
	c := newCrashSite(t)
	fresh := false
	c.killRounds(func(round int) []string {
		if fresh = round%4 == 2 || !c.exists("out"); fresh {
			c.must(os.RemoveAll(c.path("out")))
		}
		return buildAt("out", round)
	}, func() {
		if !fresh || c.exists("out") {
			c.wantWhole("out")
		}
	})
}

func TestCrashKillSign(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("out", 0)...)
	c.run("keygen", "-o", "second")
	first := c.signatures("out")
	c.killRounds(func(int) []string {
		c.keepSignatures("out", first)
		return []string{"sign", "out", "--key", "second.key"}
	}, func() { c.wantWhole("out") })
	c.run("verify", "out", "--key", "second.pub")
}

func (c *crashSite) signatures(record string) []string {
	all, err := filepath.Glob(c.path(record + "/signatures/*.sigstore.json"))
	c.must(err)
	return all
}

func (c *crashSite) keepSignatures(record string, kept []string) {
	for _, path := range c.signatures(record) {
		if !slices.Contains(kept, path) {
			c.must(os.Remove(path))
		}
	}
}

func TestCrashKillExport(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("out", 0)...)
	c.killRounds(func(int) []string { return []string{"export", "out", "-o", "out.zip", "--force"} }, func() { c.wantWhole("out.zip") })
}

func TestCrashKillPull(t *testing.T) {
	c := newCrashSite(t)
	reference := registrytest.NewMock(t, true).Host + "/records:one"
	c.run(buildAt("out", 0)...)
	c.run("push", "out", reference)
	c.killRounds(func(int) []string {
		c.must(os.RemoveAll(c.path("pulled")))
		return []string{"pull", reference, "-o", "pulled", "--key", "key.pub"}
	}, func() {
		if c.exists("pulled") {
			c.wantWhole("pulled")
		}
	})
}

// A killed run may leave nothing, or an attempt that did not finish; never a broken ledger or a false pass.
func TestCrashKillRun(t *testing.T) {
	c := newCrashSite(t)
	c.write("campaign.yaml", runCampaign)
	c.killRounds(func(round int) []string {
		return []string{"run", "--gate", "unit", "--retry", fmt.Sprint("Round ", round, "."), "--collect", "out.txt", "--", "sh", "-c", "date > out.txt; echo finished"}
	}, func() { c.wantSoundLedger(c.dir, "finished\n") })
	if result := c.wantSoundLedger(c.dir, "finished\n"); result != report.Passed {
		t.Errorf("after a whole run, the gate is %s", result)
	}
}

const runCampaign = "dossier: 1\nname: crash\ngates: [{id: unit, retries: disclose}]\n"

// wantSoundLedger requires an unbroken chain in which what passed has its whole output, and returns the gate's result.
func (c *crashSite) wantSoundLedger(dir, whole string) report.Result {
	c.Helper()
	record, err := site.Check(c.Context(), dir, site.BuildOptions{})
	c.must(err)
	for _, f := range record.Findings {
		if f.Code == finding.ChecksumMismatch || f.Code == finding.FileCorrupt {
			c.Fatalf("the ledger is broken: %+v", f)
		}
	}
	for _, attempt := range record.Gates[0].Attempts {
		if output, _ := os.ReadFile(filepath.Join(dir, strings.TrimPrefix(attempt.Output, "data/"))); attempt.Result == report.Passed && string(output) != whole {
			c.Fatalf("%s passed with %d bytes of output, not %d", attempt.File, len(output), len(whole))
		}
	}
	return record.Gates[0].Result
}

func TestCrashKillIntake(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("out", 0)...)
	c.must(os.Mkdir(c.path("hosted"), 0o777))
	serve := func() (*process, []string) {
		server := c.viewer("hosted")
		return server, c.serve(server)
	}
	takeStored := func() int {
		stored, _ := filepath.Glob(c.path("hosted/[^.]*"))
		for _, path := range stored {
			c.wantWhole(path)
			c.must(os.Remove(path))
		}
		return len(stored)
	}
	publishWhole := func() time.Duration {
		server, publish := serve()
		defer server.kill()
		whole := c.run(publish...)
		if takeStored() != 1 {
			t.Fatal("the record was accepted and not stored")
		}
		return whole
	}
	whole, stored := publishWhole(), 0
	for round := 1; round <= c.rounds(); round++ {
		server, publish := serve()
		sender := c.start(c.command(publish...))
		c.awaitMoment(round, whole, "hosted", nil)
		if round%3 == 0 {
			c.terminate(server)
			if entries, _ := filepath.Glob(c.path("hosted/.*")); entries != nil {
				t.Fatalf("SIGTERM left %s", entries)
			}
		}
		server.kill()
		// A sender that has had its answer needs a moment to say so.
		giveUp := time.AfterFunc(whole, func() { _ = sender.Process.Kill() })
		sender.wait()
		giveUp.Stop()
		n := takeStored()
		if stored += n; n == 0 && sender.ProcessState.Success() {
			t.Fatal("the record was acknowledged and lost")
		}
	}
	publishWhole()
	c.wantNoLeftovers()
	t.Logf("%d rounds: %d killed before the record was stored", c.rounds(), c.rounds()-stored)
}

func TestCrashInterruptLeavesNothing(t *testing.T) {
	c := newCrashSite(t)
	references, _ := c.pushTwo()
	c.run(buildAt("signed", 0)...)
	for target, job := range map[string]func(round int) []string{
		"out":     func(round int) []string { return buildAt("out", round) },
		"pulled":  func(round int) []string { return pullTo("pulled", references[round%2]) },
		"signed":  func(int) []string { return []string{"sign", "signed", "--key", "key.key"} },
		"out.zip": func(int) []string { return []string{"export", "out", "-o", "out.zip", "--force"} },
	} {
		whole := c.run(job(0)...)
		for round := 1; round <= c.rounds(); round++ {
			old, p := c.wantWhole(target), c.start(c.command(job(round)...))
			c.awaitMoment(round, whole, ".", nil)
			c.terminate(p)
			if now := c.wantWhole(target); p.ProcessState.ExitCode() > 0 && (p.ProcessState.ExitCode() != int(exitUsage) || now != old) {
				t.Fatalf("%s: exit %d, and the record went from %s to %s: %s", target, p.ProcessState.ExitCode(), old, now, &p.output)
			}
			c.wantNoLeftovers()
		}
	}
}

func TestCrashTwoBuildsAtOneTarget(t *testing.T) {
	c := newCrashSite(t)
	for round := range c.rounds() {
		c.must(os.RemoveAll(c.path("out")))
		force := round%2 == 1
		args := func(at int) []string { return append(buildAt("out", at), fmt.Sprint("--force=", force)) }
		builds := []*process{c.start(c.command(args(1)...)), c.start(c.command(args(2)...))}
		codes := builds[0].wait() + builds[1].wait()
		digest, owner := c.wantWhole("out"), false
		for _, p := range builds {
			owner = owner || p.ProcessState.Success() && strings.Contains(p.output.String(), digest)
		}
		if !owner || force && codes != 0 || !force && codes != int(exitUsage) {
			t.Fatalf("with --force=%v:\n%s\n%s", force, &builds[0].output, &builds[1].output)
		}
		c.wantNoLeftovers()
	}
}
