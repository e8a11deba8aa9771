package account

import (
	"context"
	"io"
	"path"
	"slices"
	"strconv"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/words"
)

// findStrayAttempts reports the commands that failed under a gate which the campaign lacks.
func (ac *account) findStrayAttempts() {
	for _, a := range ac.Ledger.All {
		if len(a.Chain.Owners) == 0 && a.Role != record.History && a.Failed() {
			ac.notes.Add(nil, finding.StrayFailure, a.File.Place(0), "no gate of the campaign judges %s, where %s", a.File.Folder, a.Ending()).
				Hint("add the gate (or leg) %s to campaign.yaml, or write `retained: {%s: REASON}` in release.yaml", path.Join(a.Receipt.Gate, a.Receipt.Leg), ac.retainable(a))
		}
	}
}

// retainable returns the folder to retain for an attempt of no gate: its chain's, unless a gate has attempts in there.
func (ac *account) retainable(a *attempts.Attempt) string {
	folder := path.Dir(a.File.Folder)
	if slices.ContainsFunc(ac.Index.Under(folder+"/"), func(f *files.File) bool { return ac.Ledger.Of(f) != nil && len(ac.Ledger.Of(f).Chain.Owners) > 0 }) {
		return a.File.Folder
	}
	return folder
}

// examine looks into the files that no gate judges, and returns the paths of the documents among them.
func (ac *account) examine(suspects []*files.File) (documents []string) {
	judged := ac.judgedFailures(suspects)
	contents := make([]unread.Content, len(suspects))
	_ = parallel.Each(context.Background(), len(suspects), func(i int) error { // the index keeps the errors
		f := suspects[i]
		isLog := f.IsOutput() || slices.ContainsFunc(ac.Evidence.Uses(f), (*read.Source).IsLog)
		_ = ac.Index.With(f, func(content io.Reader) (err error) {
			contents[i], err = unread.Examine(unread.File{Name: path.Base(f.Name), Size: f.Size, IsLog: isLog, Judged: judged[i], Tolerated: ac.tolerates(f)}, content)
			return err
		})
		return nil
	})
	var names []string
	for i, f := range suspects {
		switch found := contents[i]; {
		case found.Kind == unread.TestFailure:
			ac.reportStray(f, found)
		case found.Kind == unread.Nothing || ac.readBy(f) != nothing:
		case found.Kind == unread.DocumentFailure:
			ac.reportUnread(f, found)
		case !ac.superseded(f):
			documents, names = append(documents, f.Path), append(names, f.Name)
		}
	}
	if len(names) > 0 {
		ac.notes.Gap(finding.GapFilesUnread, "No gate reads these documents: %s.", words.List(names, 20))
	}
	return documents
}

// where returns the place of what was found, and its name in a sentence.
func where(f *files.File, found unread.Content) (record.Place, string) {
	switch {
	case found.Member == "":
		return f.Place(found.Line), f.Name
	case f.Restricted:
		return f.Place(0), f.Name
	case found.Line == 0:
		return f.Place(0), f.Name + " (" + found.Member + ")"
	}
	return f.Place(0), f.Name + " (" + found.Member + ", line " + strconv.Itoa(found.Line) + ")"
}

var plainScalar = lazy.Regexp(`^\w[\w./+-]*$`)

// ruleName is the path by which a rule names the file in any attempt, as YAML.
func (ac *account) ruleName(f *files.File) string {
	name := f.Name
	if ac.Ledger.Of(f) != nil {
		name = f.Alias
	}
	if plainScalar().MatchString(name) {
		return name
	}
	return unread.Literal(name)
}

// howToRetain allows for a file that a gate names, which cannot be retained as well.
func (ac *account) howToRetain(f *files.File) string {
	how := "write `retained: {" + ac.ruleName(f) + ": REASON}` in release.yaml"
	if uses := ac.Evidence.Uses(f); len(uses) > 0 {
		return "take it out of gate " + uses[0].Leg.Gate.ID + " and " + how
	}
	return how
}

func (ac *account) reportStray(f *files.File, found unread.Content) {
	at, name := where(f, found)
	stray := ac.notes.Add(nil, finding.StrayFailure, at, "no gate judges the results in %s: %s", name, f.Quote(found.What))
	switch {
	case found.Member != "":
		stray.Hint("unpack it into a gate with `dossier import`, or %s", ac.howToRetain(f))
	case f.IsOutput():
		stray.Hint("fix the cause, and see that the failure reaches the exit code (a pipe needs `set -o pipefail`); if the output only quotes a failure, %s", ac.howToRetain(f))
	case found.Format == "":
		stray.Hint("fix the cause and run it again; if the log is of another run, or only quotes a failure, %s", ac.howToRetain(f))
	case len(ac.Evidence.Uses(f)) > 0 && evidence.GivesCases(found.Format):
		stray.Hint("gate %s reads the file as plain data: remove its `format`, so that its cases count", ac.Evidence.Uses(f)[0].Leg.Gate.ID)
	default:
		stray.Hint("add the file to a gate, or %s", ac.howToRetain(f))
	}
}

func (ac *account) reportUnread(f *files.File, found unread.Content) {
	at, name := where(f, found)
	file := "`files: {" + unread.Variable + ": {path: " + ac.ruleName(f) + "}}`"
	how := "give a gate " + file + " and a check that reads it"
	switch {
	case found.Member != "":
		how = "unpack it into a gate with `dossier import`"
	case found.FailOn != "":
		how = "give a gate " + file + " and `vulnerabilities: {fail_on: " + found.FailOn + "}`"
	case found.Check != "" && !f.Restricted:
		how = "give a gate " + file + " and `checks: [{id: " + unread.Variable + ", expr: " + unread.Literal(found.Check) + "}]`"
	}
	ac.notes.Add(nil, finding.UnreadFailure, at, "no gate reads %s, which reports a failure: %s", name, f.Quote(found.What)).Hint("%s; or %s", how, ac.howToRetain(f))
}
