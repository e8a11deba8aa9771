package gate

import (
	"slices"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/selection"
)

func arguments(a *attempts.Attempt) []string {
	return selection.Arguments(slices.Concat(a.Receipt.Selection, a.Receipt.Command)...)
}

// selections reads the environment apart, lest its last flag take the command for a value.
func selections(a *attempts.Attempt, inDoubt bool) names {
	found := names{}
	for _, words := range [][]string{a.Receipt.Selection, a.Receipt.Command} {
		for _, argument := range selection.Selecting(selection.Arguments(words...), inDoubt) {
			found[argument] = true
		}
	}
	return found
}

// sameCommand disregards whether the runner was told to stop at a failure, and what the environment selected.
func sameCommand(a, b *attempts.Attempt) bool {
	rest := func(a *attempts.Attempt) []string {
		return slices.DeleteFunc(selection.Arguments(a.Receipt.Command...), func(argument string) bool { return argument == "env" || selection.Stops(argument) })
	}
	return slices.Equal(rest(a), rest(b))
}

// stoppedEarly goes by how the command ended, what it was told, and what the runner says.
func (j *judge) stoppedEarly(a *attempts.Attempt) bool {
	const timeoutCommand, firstSignal, lastSignal = 124, 129, 159 // as a shell reports them
	r := a.Receipt
	if r.Finished == nil || r.TimedOut || r.Signal != "" || slices.ContainsFunc(arguments(a), selection.StopsInSilence) {
		return true
	}
	if code := r.ExitCode; code != nil && (*code == timeoutCommand || *code >= firstSignal && *code <= lastSignal) {
		return true
	}
	for _, src := range j.Sources() {
		if results, ok := src.Facts().(*fact.Results); src.Attempt == a && (ok && results.Stopped || src.Corrupt != nil && src.GivesCases() && !src.IsOutput()) {
			return true
		}
	}
	return j.extentOf(a).Stopped
}

// extentOf reads an attempt's output once.
func (j *judge) extentOf(a *attempts.Attempt) *unread.Extent {
	if known := j.extents[a]; known != nil {
		return known
	}
	extent := new(unread.Extent)
	for _, name := range []string{receipt.OutputName, receipt.ErrorsName} {
		if f := j.Index.Find(a.File.Folder + "/" + name); f != nil {
			_ = j.Index.With(f, extent.Note) // the index keeps the error
		}
	}
	j.extents[a] = extent
	return extent
}
