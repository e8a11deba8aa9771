//go:build unix

package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/dossier/dossier/report"
)

const smallDiskVariable = "DOSSIER_TEST_SMALL_DISK"

// TestCrashFullDisk runs itself again in a mount namespace of its own, where it may have a small disk.
func TestCrashFullDisk(t *testing.T) {
	if disk := os.Getenv(smallDiskVariable); disk != "" {
		c := newCrashSite(t)
		fillDisk(c, disk)
		fillDiskUnderIntake(c, disk)
		fillDiskUnderRun(c, disk)
		return
	}
	onSmallDisk := func(args ...string) *exec.Cmd {
		script := `mount -t tmpfs -o size=32m tmpfs "$` + smallDiskVariable + `" && exec "$@"`
		cmd := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", script, "sh"}, args...)...)
		cmd.Env = append(os.Environ(), smallDiskVariable+"="+t.TempDir())
		return cmd
	}
	if err := onSmallDisk("true").Run(); err != nil {
		t.Skip("no small disk can be mounted here; TestCrashFileSizeLimit stands in:", err)
	}
	output, err := onSmallDisk(os.Args[0], "-test.run=^TestCrashFullDisk$", "-test.v").CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}
}

// withRoom fills the disk but for a random part of so many bytes, while do runs.
func (c *crashSite) withRoom(disk string, room int64, do func()) {
	filler := filepath.Join(disk, "filler")
	if os.WriteFile(filler, make([]byte, 32<<20), 0o600) == nil {
		c.Fatal("the disk did not fill")
	}
	info, err := os.Stat(filler)
	c.must(err)
	c.must(os.Truncate(filler, info.Size()-c.rng.Int64N(room)))
	do()
	c.must(os.Remove(filler))
}

func fillDisk(c *crashSite, disk string) {
	out, archive := filepath.Join(disk, "out"), filepath.Join(disk, "out.zip")
	references, _ := c.pushTwo()
	c.amendable(out)
	project := filepath.Join(disk, "imports")
	c.must(os.CopyFS(project, os.DirFS(c.path("in"))))
	c.write(filepath.Join(project, "evidence", "new.xml"), `<testsuite><testcase name="passes"/></testsuite>`)
	c.run(buildAt("records/one", 0)...)
	c.run(indexOf("records", filepath.Join(disk, "public"))...)
	importing := func(download string) []string {
		return []string{"import", download, "--dir", project, "--gate", "logs", "--commit", strings.Repeat("a", 40)}
	}
	c.packLogs("logs.zip")
	c.run("export", out, "-o", archive)
	c.run("keygen", "-o", "second")
	jobs := []struct {
		args  []string
		needs int64
	}{
		{buildAt(out, 1), 4 << 20},
		{[]string{"sign", out, "--key", "second.key"}, 1},
		{[]string{"export", out, "-o", archive, "--force"}, 8 << 10},
		{pullTo(out, references[1]), 4 << 20},
		{pullTo(archive, references[1]), 8 << 10},
		{importing("in/evidence/unit"), 4 << 20},
		{importing("logs.zip"), 4 << 20},
		{amendAt(out, filepath.Join(disk, "amended"), 0), 4 << 20},
		{withdrawAs(out, filepath.Join(disk, "out.notice.json"), 0), 1},
		{[]string{"export", out, "-o", archive, "--public", "--force"}, 8 << 10},
		{indexOf("records", filepath.Join(disk, "public")), 4 << 20},
		{[]string{"init", "--update", project}, 1},
	}
	for round := range max(c.rounds(), len(jobs)) {
		job, old := jobs[round%len(jobs)], c.fingerprint(disk)
		c.withRoom(disk, job.needs, func() { c.wantRefusal(c.command(job.args...), "no space left", "make room") })
		if c.fingerprint(disk) != old {
			c.Fatalf("%s changed the disk", job.args[0])
		}
	}
	c.run(buildAt(out, 0)...)
	c.wantWhole(out)
}

func fillDiskUnderIntake(c *crashSite, disk string) {
	hosted := filepath.Join(disk, "hosted")
	c.must(os.Mkdir(hosted, 0o777))
	export, err := os.Stat(filepath.Join(disk, "out.zip"))
	c.must(err)
	empty, publish := c.fingerprint(hosted), c.serve(c.viewer(hosted))
	for range c.rounds() {
		// The upload is on the disk twice for a moment, so either copy may be the one that does not fit.
		c.withRoom(disk, export.Size()*3/2, func() { c.wantRefusal(c.command(publish...), "507") })
		if c.fingerprint(hosted) != empty {
			c.Fatal("a refused upload left something")
		}
	}
	c.run(publish...)
}

// The room runs out before the first receipt, in the output, or in the collected file.
func fillDiskUnderRun(c *crashSite, disk string) {
	project, output := filepath.Join(disk, "project"), strings.Repeat("illustrative\n", 2000)
	c.must(os.Mkdir(project, 0o777))
	c.write(filepath.Join(project, "campaign.yaml"), runCampaign)
	c.write("output", output)
	run := []string{"run", "--dir", project, "--gate", "unit", "--retry", "More room.", "--collect", "copy", "--", "sh", "-c", "tee copy < output"}
	for round := range c.rounds() {
		c.withRoom(disk, 1+int64(round%3*len(output)), func() {
			if p := c.start(c.command(run...)); p.wait() == 0 || !strings.Contains(p.output.String(), "no space left") {
				c.Fatalf("exit %d: %s", p.ProcessState.ExitCode(), strings.ReplaceAll(p.output.String(), output, ""))
			}
		})
		if c.wantSoundLedger(project, output) == report.Passed {
			c.Fatal("an attempt that was not kept whole passed")
		}
	}
	if c.run(run...); c.wantSoundLedger(project, output) != report.Passed {
		c.Fatal("with room again, the gate does not pass")
	}
}

func TestCrashFileSizeLimit(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("out", 0)...)
	old := c.wantWhole("out")
	if c.wantRefusal(withFileLimit(c.command(buildAt("out", 1)...), 64), "out: cannot write the record"); c.wantWhole("out") != old {
		t.Fatal("the record changed")
	}
	c.wantNoLeftovers()
}

func TestCrashUnreadableFiles(t *testing.T) {
	c := newCrashSite(t)
	references, _ := c.pushTwo()
	c.must(os.Mkdir(c.path("hosted"), 0o777))
	c.write("secret", strings.Repeat("illustrative", 4))
	run := []string{"run", "--gate", "unit", "--", "true"}
	c.run(run...)
	temporary := t.TempDir()
	c.must(os.Chmod(temporary, 0o777))
	c.dropPrivileges()
	for _, job := range []struct {
		unreadable string
		args       []string
	}{
		{"in/evidence/unit/7.log", buildAt("out", 2)},
		{"in/evidence/container", buildAt("out", 2)},
		{"in/release.yaml", buildAt("out", 2)},
		{"key.key", buildAt("out", 2)},
		{"out", buildAt("out", 2)},
		{"out/data/evidence/unit/7.log", []string{"sign", "out", "--key", "key.key"}},
		{"out/pages", []string{"export", "out", "-o", "out.zip"}},
		{"out", pullTo("out", references[0])},
		{"hosted", pullTo("hosted/pulled", references[0])},
		{"evidence/unit", run},
		{"hosted", c.viewer("hosted").Args[1:]},
	} {
		old, p := c.fingerprint("."), c.command(job.args...)
		p.Env = append(p.Env, "TMPDIR="+temporary)
		c.withMode(job.unreadable, 0, func() { c.wantRefusal(p, job.unreadable, "permission denied") })
		if c.fingerprint(".") != old {
			t.Fatalf("%s changed the disk, with %s unreadable", job.args[0], job.unreadable)
		}
	}

	publish := c.serve(c.viewer("hosted"))
	c.withMode("hosted", 0, func() { c.wantRefusal(c.command(publish...), "507") })
	c.run(publish...)

	c.write("campaign.yaml", runCampaign)
	p := c.start(c.command("run", "--gate", "unit", "--collect", "out.txt", "--", "sh", "-c", "umask 777; date > out.txt"))
	if p.wait() != 1 || c.wantSoundLedger(c.dir, "") != report.Failed {
		t.Fatalf("a report that cannot be collected does not fail the gate: %s", &p.output)
	}
}

// A record is often mounted into a container by itself, where nothing can be staged beside it.
func TestCrashKillSignWithNoPlaceBeside(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can write a file that has no name yet")
	}
	c := newCrashSite(t)
	c.run(buildAt("mount/out", 0)...)
	c.run("keygen", "-o", "second")
	first := c.signatures("mount/out")
	c.dropPrivileges()
	c.withMode("mount", 0o555, func() {
		sign := []string{"sign", "mount/out", "--key", "second.key"}
		whole := c.run(sign...)
		for round := 1; round <= c.rounds(); round++ {
			c.keepSignatures("mount/out", first)
			p := c.start(c.command(sign...))
			c.awaitMoment(round, whole, "mount/out/signatures", nil)
			p.kill()
			c.wantWhole("mount/out")
			c.wantNoLeftovers()
		}
	})
}

func (c *crashSite) withMode(name string, mode fs.FileMode, do func()) {
	c.must(os.Chmod(c.path(name), mode))
	defer func() { c.must(os.Chmod(c.path(name), 0o755)) }()
	do()
}

// dropPrivileges has later commands run as nobody if the test runs as root, who can read anything.
func (c *crashSite) dropPrivileges() {
	const nobody = 65534
	if os.Getuid() != 0 {
		return
	}
	program, err := os.ReadFile(c.command().Path)
	c.must(err)
	c.program, c.user = filepath.Join(filepath.Dir(c.dir), "dossier"), &syscall.Credential{Uid: nobody, Gid: nobody}
	c.must(os.WriteFile(c.program, program, 0o755))
	c.must(os.Chmod(filepath.Dir(c.dir), 0o755))
	err = filepath.WalkDir(c.dir, func(path string, _ fs.DirEntry, err error) error { return cmp.Or(err, os.Chown(path, nobody, nobody)) })
	if err = cmp.Or(err, c.command("--version").Run()); err != nil {
		c.Skip("cannot run as an ordinary user:", err)
	}
}

// Two files are rewritten together, the first before the second. A record must show one moment.
func TestCrashEvidenceChangesMidCopy(t *testing.T) {
	c := newCrashSite(t)
	replace := func(version int) {
		for _, name := range []string{"0.log", "z.log"} {
			c.write("next", fmt.Sprintln(version))
			c.must(os.Rename(c.path("next"), c.path("in/evidence/unit/"+name)))
		}
	}
	replace(0)
	whole, refused := c.run(buildAt("out", 0)...), 0
	for round := 1; round <= c.rounds(); round++ {
		p := c.start(c.command(buildAt("out", round)...))
		c.pause(whole)
		replace(round)
		if p.wait() != 0 {
			if refused++; !strings.Contains(p.output.String(), "changed while the evidence was being read") {
				t.Fatalf("got %s", &p.output)
			}
		}
		c.wantWhole("out")
		var first, second int
		for name, version := range map[string]*int{"0.log": &first, "z.log": &second} {
			content, _ := os.ReadFile(c.path("out/data/evidence/unit/" + name))
			_, err := fmt.Sscan(string(content), version)
			c.must(err)
		}
		if first < second {
			t.Fatalf("the record has version %d of one file and %d of the other, which never stood together", first, second)
		}
		c.wantNoLeftovers()
	}
	t.Logf("%d rounds: %d builds refused", c.rounds(), refused)
}
