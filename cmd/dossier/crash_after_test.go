//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/verify"
)

// amendable writes a record, out, whose waiver [amendAt] renews.
func (c *crashSite) amendable(out string) {
	const waiver = "waived: {late: {fails: {why: Known., owner: Team, until: %d-01-01}}}\n"
	c.write("in/evidence/late.xml", `<testsuite><testcase name="fails"><failure/></testcase><testcase name="passes"/></testsuite>`)
	c.write("in/campaign.yaml", c.read("in/campaign.yaml")+"  - {id: late, waivable: true, files: {results: {path: late.xml, format: junit}}}\n")
	c.write("in/release.yaml", c.read("in/release.yaml")+fmt.Sprintf(waiver, 2098))
	c.write("waivers.yaml", fmt.Sprintf(waiver, 2099))
	c.run(buildAt(out, 0)...)
}

func amendAt(record, out string, round int) []string {
	return []string{"amend", record, "waivers.yaml", "--why", "Late.", "-o", out, "--key", "key.key", "--force", "--at", strconv.Itoa(1_800_000_001 + round)}
}

func withdrawAs(record, out string, round int) []string {
	return []string{"withdraw", record, "--key", "key.key", "--why", fmt.Sprint("Reason ", round, "."), "-o", out, "--force"}
}

func indexOf(records, out string) []string {
	return []string{"index", records, "-o", out, "--key", "key.pub", "--force"}
}

func TestCrashKillAmend(t *testing.T) {
	c := newCrashSite(t)
	c.amendable("out")
	original := c.fingerprint("out")
	c.killRounds(func(round int) []string { return amendAt("out", "amended", round) }, func() { c.wantWhole("amended") })
	if c.fingerprint("out") != original {
		t.Error("the record that was amended changed")
	}
}

func TestCrashKillWithdraw(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("out", 0)...)
	c.killRounds(func(round int) []string { return withdrawAs("out", "out.notice.json", round) }, func() {
		_, err := verify.ReadNotice(c.path("out.notice.json"))
		c.must(err)
	})
}

func TestCrashKillPublicExport(t *testing.T) {
	c := newCrashSite(t)
	c.write("in/campaign.yaml", strings.Replace(c.read("in/campaign.yaml"), "format: text}", "format: text, restricted: true}", 1))
	c.run(buildAt("out", 0)...)
	export := []string{"export", "out", "-o", "public.zip", "--public", "--force"}
	c.run(export...)
	c.run("verify", "public.zip", "--key", "key.pub", "--allow-withheld")
	whole := c.fingerprint("public.zip")
	c.killRounds(func(int) []string { return export }, func() {
		if c.fingerprint("public.zip") != whole {
			t.Fatal("the export changed")
		}
	})
}

func TestCrashKillIndex(t *testing.T) {
	c := newCrashSite(t)
	c.run(buildAt("records/one", 0)...)
	c.run(indexOf("records", "public")...)
	names := func() string {
		all, err := filepath.Glob(c.path("public/*/*"))
		c.must(err)
		return strings.Join(all, " ")
	}
	whole := names()
	c.killRounds(func(int) []string { return indexOf("records", "public") }, func() {
		exports, _ := filepath.Glob(c.path("public/*/*.zip"))
		if names() != whole || len(exports) != 1 || !strings.Contains(c.read("public/index.html"), "</html>") {
			t.Fatalf("the index is not whole: %s", names())
		}
		c.wantWhole(exports[0])
	})
}

// TestCrashKillIntake kills the other end.
func TestCrashKillPublish(t *testing.T) {
	c := newCrashSite(t)
	c.must(os.Mkdir(c.path("hosted"), 0o777))
	publish := c.serve(c.viewer("hosted"))
	c.killRounds(func(round int) []string {
		c.run(buildAt("out", round)...)
		return publish
	}, func() {
		stored, _ := filepath.Glob(c.path("hosted/[^.]*"))
		for _, path := range stored {
			c.wantWhole(path)
			c.must(os.Remove(path))
		}
	})
}

func TestCrashKillInitUpdate(t *testing.T) {
	c := newCrashSite(t)
	c.must(os.CopyFS(c.path("evidence"), os.DirFS(c.path("in/evidence"))))
	c.write("evidence/new.xml", `<testsuite><testcase name="passes"/></testsuite>`)
	original := c.read("in/campaign.yaml")
	c.write("campaign.yaml", original)
	c.run("init", "--update")
	updated := c.read("campaign.yaml")
	c.killRounds(func(int) []string {
		c.write("campaign.yaml", original)
		return []string{"init", "--update"}
	}, func() {
		if got := c.read("campaign.yaml"); got != original && got != updated || updated == original {
			t.Fatalf("the campaign is\n%s", got)
		}
	})
}
