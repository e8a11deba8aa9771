package report

import (
	"bufio"
	"context"
	"io"
	"path"
	"slices"

	"github.com/dossier/dossier/evidence"
	"github.com/dossier/dossier/evidence/fact"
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
func (j *judge) findStrays() {
	for _, a := range j.attempts {
		if len(a.chain.owners) == 0 && a.historical == "" && !a.receipt.Passed() && a.receipt.Blocked == "" {
			j.findFor(nil, StrayFailure, a.file.place(0), "no gate of the campaign judges %s, where %s", a.file.folder, a.outcome()).
				fix("add the gate (or leg) %s to campaign.yaml, or write `retained: {%s: REASON}` in release.yaml", path.Join(a.receipt.Gate, a.receipt.Leg), j.retainable(a))
		}
	}
	var suspects []*stored
	for _, f := range j.store.files {
		if !f.Inert && f.unjudged() {
			suspects = append(suspects, f)
		}
	}
	strays := make([]stray, len(suspects))
	j.note(parallel.Each(context.Background(), len(suspects), func(i int) (err error) {
		strays[i], err = j.examine(suspects[i])
		return err
	}))
	var scans []string
	for i, f := range suspects {
		if strays[i].scan && !slices.ContainsFunc(f.sources, func(src *source) bool { return src.superseded || holds[*fact.Scan](src) }) {
			scans = append(scans, f.name)
		}
		if strays[i].failure == "" {
			continue
		}
		found := j.findFor(nil, StrayFailure, f.place(strays[i].line), "no gate judges the test results in %s: %s", f.name, f.quote(strays[i].failure)).
			fix("add the file to a gate, or write `retained: {%s: REASON}` in release.yaml", f.name)
		if len(f.sources) > 0 {
			found.fix("gate %s reads the file as plain data: remove its `format`, so that its cases count", f.sources[0].unit.spec.ID)
		}
	}
	if len(scans) > 0 {
		j.gaps = append(j.gaps, Statement{Text: "No gate reads these scans: " + words.List(scans, 10) + "."})
	}
}

// retainable returns the folder to retain for an attempt of no gate: its chain's, unless a gate has attempts in there.
func (j *judge) retainable(a *attempt) string {
	folder := path.Dir(a.file.folder)
	if slices.ContainsFunc(j.store.under(folder+"/"), func(f *stored) bool { return f.attempt != nil && len(f.attempt.chain.owners) > 0 }) {
		return a.file.folder
	}
	return folder
}

// unjudged reports whether failures in the file would go unnoticed.
func (f *stored) unjudged() bool {
	if f.kept || f.copied || f.historical() || f.Size == 0 || f.attempt != nil && (f.isReceipt() || !f.attempt.receipt.Passed()) {
		return false
	}
	if f.attempt != nil && f.isOutput() && slices.ContainsFunc(f.attempt.chain.owners, func(u *unit) bool { return u.failures }) {
		return false
	}
	// Naming a results file as text or as plain data does not judge it. But a gate's log may well
	// repeat the failures that its results show.
	return !slices.ContainsFunc(f.sources, func(src *source) bool {
		return src.givesCases() || src.slot.read || src.reading.corrupt != nil || src.unit.failures
	})
}

func (f *stored) isOutput() bool {
	return f.name == f.folder+"/"+receipt.OutputName || f.name == f.folder+"/"+receipt.ErrorsName
}

func (j *judge) examine(f *stored) (stray, error) {
	r := &reading{readingKey: readingKey{file: f}}
	_, err := j.withFile(f, func(content io.Reader) error {
		buffered := bufio.NewReaderSize(content, evidence.HeadSize)
		if head, _ := buffered.Peek(evidence.HeadSize); !evidence.Inert(head) {
			r.format = evidence.Detect(buffered, path.Base(f.name))
		}
		return nil
	})
	if r.format == "sarif" || r.format == "vulns" {
		return stray{scan: true}, err
	}
	if err != nil || !evidence.GivesCases(r.format) && r.format != "receipt" && r.format != "intoto" {
		return stray{}, err
	}
	if evidence.GivesCases(r.format) {
		return j.examineResults(f, r.format)
	}
	if err := j.parse(r); err != nil {
		return stray{}, err
	}
	if attempt, ok := r.facts().(*receipt.Receipt); ok && !attempt.Passed() {
		return stray{failure: "it is the receipt of an attempt that did not pass"}, nil
	}
	if results, ok := r.facts().(*fact.Results); ok {
		for _, c := range results.Cases {
			if c.Status == fact.Failed && (!c.Implied || !f.isLog()) {
				return failedCase(&c), nil
			}
		}
	}
	if r.format == "intoto" {
		return stray{}, nil
	}
	return f.damage(r.corrupt), nil
}

func (j *judge) examineResults(f *stored, format string) (stray, error) {
	var failure *fact.Case
	corrupt, err := j.withFile(f, func(content io.Reader) (err error) {
		failure, err = evidence.FirstFailure(sized{content, f.Size}, format, f.isLog())
		return err
	})
	if failure != nil {
		return failedCase(failure), nil
	}
	return f.damage(corrupt), err
}

// isLog reports whether the file may only look like results in places, and so is no run that was cut short.
func (f *stored) isLog() bool {
	return f.isOutput() || len(f.sources) > 0 && f.sources[0].reading.onDemand()
}

func failedCase(c *fact.Case) stray {
	failure := plain.Cut(plain.Line(c.Name), 300) + " failed"
	if c.Implied && c.Message != "" {
		failure += ": " + plain.Cut(plain.Line(c.Message), 300)
	}
	return stray{failure: failure, line: c.Line}
}

// damage counts only in a loose file, which nothing shows to be anything but results.
func (f *stored) damage(corrupt *fact.Corrupt) stray {
	if corrupt == nil || f.isOutput() || len(f.sources) > 0 {
		return stray{}
	}
	return stray{failure: corrupt.Reason, line: corrupt.Line}
}
