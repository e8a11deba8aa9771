//go:build unix

package capture

import (
	"os/exec"
	"strings"
	"testing"
)

const (
	commitAll    = "git add -A; git commit -qm next"
	addSubmodule = "git init -q lib; (cd lib; git config user.name t; git config user.email t@example.test; echo 1 > a; " + commitAll + "); " + commitAll
)

func TestFailureOutlivesItsCommit(t *testing.T) {
	for name, c := range map[string]struct {
		before, between string
		same            bool
	}{
		"edit":              {"echo 2 > source.txt", "git commit -qam next", true},
		"new and removed":   {"rm source.txt; mkdir d; echo > d/new; ln -s d/new link", commitAll, true},
		"file to folder":    {"rm source.txt; mkdir source.txt; echo > source.txt/a", commitAll, true},
		"odd names":         {`echo > '"a'; echo > 'b\c'; echo > "$(printf 'd\ne\r')"; echo > é`, commitAll, true},
		"no commit yet":     {"git update-ref -d HEAD", commitAll, true},
		"partial commit":    {"echo 2 > source.txt; echo > new", "git commit -qam next", true},
		"staged in part":    {"echo 2 > source.txt; git add source.txt; echo 3 > source.txt", "git commit -qm next", true},
		"hidden edit":       {"git update-index --assume-unchanged source.txt; echo 2 > source.txt", "git update-index --no-assume-unchanged source.txt; " + commitAll, true},
		"excused files":     {"echo 2 > source.txt", "touch ignored campaign.yaml; mkdir rec; touch rec/record.json rec/tagmanifest-sha256.txt; " + commitAll, true},
		"executable":        {"chmod +x source.txt", commitAll, true},
		"modes are ignored": {"git config core.fileMode false; git update-index --chmod=+x source.txt; echo > new; chmod +x new", commitAll, true},
		"autocrlf":          {`git config core.autocrlf true; printf '2\r\n' > source.txt; printf 'a\n' > new`, commitAll + "; rm new; git checkout new", true},
		"submodule":         {addSubmodule + "; echo 2 > lib/a", "(cd lib; " + commitAll + "); " + commitAll, true},
		"a key pair":        {"true", "echo 'PRIVATE KEY-----' > k.key; echo 'PUBLIC KEY-----' > k.pub; git add k.pub; git commit -qm key", true},
		"uncommitted again": {"echo 2 > source.txt; " + commitAll, "git reset -q HEAD~", true},

		"fixed":               {"echo 2 > source.txt", "echo 3 > source.txt; " + commitAll, false},
		"the rest is dropped": {"echo 2 > source.txt; echo > new", "git commit -qam next; rm new", false},
		"made executable":     {"echo 2 > source.txt", "chmod +x source.txt; " + commitAll, false},
		"renamed":             {"echo > a", "mv a b; " + commitAll, false},
		"link moved":          {"ln -s a link", "ln -sf b link; " + commitAll, false},
		"submodule fixed":     {addSubmodule, "(cd lib; echo 2 > a; " + commitAll + "); " + commitAll, false},
	} {
		t.Run(name, func(t *testing.T) {
			repository(t)
			sh(t, c.before)
			const script = "echo > out.xml; exit 1"
			o := Options{Collect: []string{"out.xml"}}
			failure := keep(t, script, o).Receipt
			sh(t, c.between)
			if _, err := attemptAt(t, script, o); (err != nil) != c.same {
				t.Errorf("running it again: %v", err)
			}
			o.Retry = "The disk was full."
			if again := keep(t, script, o).Receipt; failure.Content == "" || again.Content == "" || (failure.Content == again.Content) != c.same {
				t.Errorf("the content was %q and is %q", failure.Content, again.Content)
			}
		})
	}
}

func TestAnotherGatesTrackedReportIsNoSource(t *testing.T) {
	repository(t)
	sh(t, "echo 1 > lint.txt; "+commitAll)
	failure := keep(t, "exit 1", Options{}).Receipt
	keep(t, "echo 2 > lint.txt", Options{Gate: "lint", Collect: []string{"lint.txt"}})
	sh(t, commitAll)
	if again := keep(t, "exit 1", Options{Retry: "The disk was full."}).Receipt; again.Content != failure.Content {
		t.Errorf("the content was %q and is %q", failure.Content, again.Content)
	}
}

func TestFixInACollectedFileIsNamed(t *testing.T) {
	repository(t)
	sh(t, "touch status.txt; "+commitAll)
	const script = "touch status.txt; grep -q good status.txt"
	o := Options{Collect: []string{"status.txt"}}
	failure := keep(t, script, o).Receipt
	sh(t, "echo good > status.txt; git commit -qam fixed")
	if _, err := attemptAt(t, script, o); err == nil || !strings.Contains(err.Error(), "the change to status.txt does not count") {
		t.Errorf("running it again: %v", err)
	}
	if fixed := keep(t, script, Options{}).Receipt; !fixed.Passed() || fixed.Content == failure.Content {
		t.Errorf("without --collect: %+v", fixed)
	}
}

func TestRunLeavesTheRepositoryAsItWas(t *testing.T) {
	repository(t)
	sh(t, addSubmodule+"; echo 2 > lib/a; echo 2 > source.txt; echo > new; ln -s new link")
	state := func() string {
		out, err := exec.Command("sh", "-ec", "find .git lib/.git -type f -exec cksum {} + | sort").Output()
		if err != nil || !strings.Contains(string(out), ".git/index") {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	before := state()
	if keep(t, "true", Options{}).Receipt.Content == "" || state() != before {
		t.Errorf("before:\n%safter:\n%s", before, state())
	}
}

func TestSubmoduleIsReadWhenGitIsPointedAtItsParent(t *testing.T) {
	repository(t)
	sh(t, addSubmodule+"; echo 2 > lib/a")
	want := keep(t, "true", Options{}).Receipt
	top, _ := realFolder(".")
	t.Setenv("GIT_DIR", top+"/.git")
	t.Setenv("GIT_WORK_TREE", top)
	if got := keep(t, "true", Options{}).Receipt; got.Content != want.Content || !sameTree(got.Identity, want.Identity) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
