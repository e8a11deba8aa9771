package capture

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// Options describe one attempt at a gate. Only Gate and Command are needed.
type Options struct {
	Dir     string // the project: the folder that holds evidence/; "" is the working folder
	Gate    string
	Leg     string
	Command []string // runs in the working folder, which relative paths below start from too

	Collect []string          // files, folders or wildcards that the command must write
	Observe map[string]string // identity values to state
	Digest  map[string]string // identity name → the file whose digest it is, once the command has run
	OKExit  []int             // exit codes accepted besides 0
	Timeout time.Duration     // 0 is none

	Retry    string        // what changed since the failed attempt before
	Note     *receipt.Note // the full account of that failure
	Mutates  []string      // the run contract's resources that the command may change
	Blocked  string        // one of [Blockers]; with Reason, the command may be left out
	Reason   string
	Operator string      // the CI actor or the login name by default
	Signer   dsse.Signer // signs the receipt, unless nil

	Stdin          io.Reader
	Stdout, Stderr io.Writer // get the command's output, and Stderr dossier's remarks; nil discards
}

// Blockers lists the kinds of obstacle that an attempt may be recorded as blocked by.
func Blockers() []string {
	return []string{"authority", "credentials", "permission", "irreversible-ambiguity", "product-defect"}
}

var (
	folderName   = lazy.Regexp(`^[\pL\pN_]([\pL\pN_.+-]{0,98}[\pL\pN_+-])?$`)
	identityName = lazy.Regexp(`^[A-Za-z][\w-]*(\.[\w-]+)+$`)
)

func checkNames(gate, leg string) error {
	switch {
	case gate != "" && !folderName().MatchString(gate):
		return problem.New("the gate %q cannot name a folder", gate).Hint("use letters, digits, '-' and '_'")
	case leg != "" && !folderName().MatchString(leg):
		return problem.New("the leg %q cannot name a folder", leg).Hint("use letters, digits, '.', '-' and '_'")
	}
	return nil
}

func (o *Options) validate() error {
	if err := checkNames(o.Gate, o.Leg); err != nil {
		return err
	}
	switch {
	case o.Gate == "":
		return problem.New("the gate has no name").Hint("name it, as in `dossier run --gate unit -- make test`")
	case o.Timeout < 0:
		return problem.New("the timeout %s is negative", o.Timeout).Hint("give a duration such as 90s or 15m")
	case slices.Contains(o.Collect, ""):
		return problem.New("--collect is empty").Hint("give the file that the command writes")
	case o.Retry != "" && blank(o.Retry):
		return problem.New("--retry is blank").Hint("say what changed since the failure")
	case o.Blocked != "" && !slices.Contains(Blockers(), o.Blocked):
		return problem.New("%q is not a kind of blocker", o.Blocked).
			Hint("use one of %s; anything else is a failure to diagnose and retry", strings.Join(Blockers(), ", "))
	case o.Blocked == "" && o.Reason != "":
		return problem.New("--reason goes with --blocked").Hint("to say why a command is repeated, use --retry")
	case len(o.Command) == 0 && o.Blocked == "":
		return problem.New("there is no command to run").Hint("put it after --, as in `dossier run --gate %s -- make test`", o.Gate)
	case len(o.Command) == 0 && blank(o.Reason):
		return problem.New("nothing shows the blocker").Hint("add --reason TEXT, or give the command that shows it")
	case o.Note != nil && len(missingFrom(o.Note)) > 0:
		return problem.New("the note is not complete").Hint("add %s", strings.Join(missingFrom(o.Note), ", "))
	}
	return o.validateIdentity()
}

func (o *Options) validateIdentity() error {
	for _, name := range slices.Sorted(maps.Keys(o.Digest)) {
		if _, both := o.Observe[name]; both {
			return problem.New("%s is given by both --observe and --digest", name).Hint("keep one of them")
		}
	}
	for _, values := range []map[string]string{o.Observe, o.Digest} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if !identityName().MatchString(name) {
				return problem.New("%q is not the name of an identity value", name).Hint("write it as class.name, such as artifact.image_id")
			}
			if blank(values[name]) {
				return problem.New("%s has no value", name).Hint("check the variable or command that should supply it")
			}
		}
	}
	return nil
}

// missingFrom names the flags that would complete a note.
func missingFrom(note *receipt.Note) []string {
	var missing []string
	for _, field := range []struct{ flag, text string }{
		{"--surface", note.Surface}, {"--condition", note.Condition}, {"--diagnosis", note.Diagnosis},
		{"--recovery", note.Recovery}, {"--proof", note.Proof},
	} {
		if blank(field.text) {
			missing = append(missing, field.flag)
		}
	}
	return missing
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
