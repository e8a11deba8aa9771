package account

import (
	"bufio"
	"context"
	"io"
	"path"
	"slices"

	"github.com/dossier/dossier/evidence"
	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

// stray is what a file that no gate judges turned out to hold.
type stray struct {
	failure string
	line    int
	scan    bool
}

// findStrays looks for failures among the files that no gate judges.
func (ac *account) findStrays() {
	for _, a := range ac.Ledger.All {
		if len(a.Chain.Owners) == 0 && a.Role != record.History && a.Failed() {
			ac.notes.Add(nil, finding.StrayFailure, a.File.Place(0), "no gate of the campaign judges %s, where %s", a.File.Folder, a.Ending()).
				Hint("add the gate (or leg) %s to campaign.yaml, or write `retained: {%s: REASON}` in release.yaml", path.Join(a.Receipt.Gate, a.Receipt.Leg), ac.retainable(a))
		}
	}
	var suspects []*files.File
	for _, f := range ac.Index.Files {
		if !f.Inert && ac.unjudged(f) {
			suspects = append(suspects, f)
		}
	}
	strays := make([]stray, len(suspects))
	_ = parallel.Each(context.Background(), len(suspects), func(i int) error { // the index keeps the errors
		strays[i] = ac.examine(suspects[i])
		return nil
	})
	var scans []string
	for i, f := range suspects {
		if strays[i].scan && !slices.ContainsFunc(ac.Evidence.Uses(f), func(src *read.Source) bool { return src.Superseded || read.Holds[*fact.Scan](src) }) {
			scans = append(scans, f.Name)
		}
		if strays[i].failure == "" {
			continue
		}
		found := ac.notes.Add(nil, finding.StrayFailure, f.Place(strays[i].line), "no gate judges the test results in %s: %s", f.Name, f.Quote(strays[i].failure)).
			Hint("add the file to a gate, or write `retained: {%s: REASON}` in release.yaml", f.Name)
		if len(ac.Evidence.Uses(f)) > 0 {
			found.Hint("gate %s reads the file as plain data: remove its `format`, so that its cases count", ac.Evidence.Uses(f)[0].Leg.Gate.ID)
		}
	}
	if len(scans) > 0 {
		ac.notes.Gap(finding.GapScanUnread, "No gate reads these scans: %s.", words.List(scans, 10))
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

// unjudged reports whether failures in the file would go unnoticed.
func (ac *account) unjudged(f *files.File) bool {
	if f.Kept || ac.Evidence.IsCopy(f) || ac.isHistory(ac.Ledger.Of(f)) || f.Size == 0 || ac.Ledger.Of(f) != nil && (f.IsReceipt() || !ac.Ledger.Of(f).Receipt.Passed()) {
		return false
	}
	if ac.Ledger.Of(f) != nil && f.IsOutput() && slices.ContainsFunc(ac.Ledger.Of(f).Chain.Owners, func(leg *rules.Leg) bool { return ac.outcomes[leg].Leg.AnyFailure }) {
		return false
	}
	// Naming a results file as text or as plain data does not judge it. But a gate's log may well
	// repeat the failures that its results show.
	return !slices.ContainsFunc(ac.Evidence.Uses(f), func(src *read.Source) bool {
		return src.GivesCases() || ac.outcomes[src.Leg.Leg].Read[src.Rule] || src.Corrupt != nil || src.Leg.AnyFailure
	})
}

func (ac *account) examine(f *files.File) stray {
	format := ""
	ac.Index.With(f, func(content io.Reader) error {
		buffered := bufio.NewReaderSize(content, evidence.HeadSize)
		if head, _ := buffered.Peek(evidence.HeadSize); !evidence.Inert(head) {
			format = evidence.Detect(buffered, path.Base(f.Name))
		}
		return nil
	})
	switch {
	case format == "sarif" || format == "vulns":
		return stray{scan: true}
	case evidence.GivesCases(format):
		return ac.examineResults(f, format)
	case format != "receipt" && format != "intoto":
		return stray{}
	}
	r := read.Parse(ac.Index, f, format)
	if attempt, ok := r.Facts().(*receipt.Receipt); ok && !attempt.Passed() {
		return stray{failure: "it is the receipt of an attempt that did not pass"}
	}
	if results, ok := r.Facts().(*fact.Results); ok {
		for _, c := range results.Cases {
			if c.Status == fact.Failed && (!c.Implied || !ac.isLog(f)) {
				return failedCase(&c)
			}
		}
	}
	if format == "intoto" {
		return stray{}
	}
	return ac.damage(f, r.Corrupt)
}

func (ac *account) examineResults(f *files.File, format string) stray {
	var failure *fact.Case
	corrupt := ac.Index.With(f, func(content io.Reader) (err error) {
		failure, err = evidence.FirstFailure(content, format, ac.isLog(f))
		return err
	})
	if failure != nil {
		return failedCase(failure)
	}
	return ac.damage(f, corrupt)
}

// isLog reports whether the file may only look like results in places, and so is no run that was cut short.
func (ac *account) isLog(f *files.File) bool {
	return f.IsOutput() || len(ac.Evidence.Uses(f)) > 0 && ac.Evidence.Uses(f)[0].IsLog()
}

func failedCase(c *fact.Case) stray {
	failure := plain.Cut(plain.Line(c.Name), 300) + " failed"
	if c.Implied && c.Message != "" {
		failure += ": " + plain.Cut(plain.Line(c.Message), 300)
	}
	return stray{failure: failure, line: c.Line}
}

// damage counts only in a loose file, which nothing shows to be anything but results.
func (ac *account) damage(f *files.File, corrupt *fact.Corrupt) stray {
	if corrupt == nil || f.IsOutput() || len(ac.Evidence.Uses(f)) > 0 {
		return stray{}
	}
	return stray{failure: corrupt.Reason, line: corrupt.Line}
}
