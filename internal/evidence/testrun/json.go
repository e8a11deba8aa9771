package testrun

import (
	"time"

	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// Report is the run of a format that is one JSON document.
type Report struct {
	Run
	src   *source.Source
	whole jsondoc.Span
}

// Decode fills into, a pointer, from the document, and returns an empty run.
func Decode(src *source.Source, into any) (*Report, error) {
	whole, err := jsondoc.Decode(src, into)
	return &Report{src: src, whole: whole}, err
}

// Line returns the line of a [jsondoc.At] of the document.
func (r *Report) Line(at interface {
	Line(*source.Source, jsondoc.Span) int
}) int {
	return at.Line(r.src, r.whole)
}

// Top returns the line on which the document begins.
func (r *Report) Top() int { return r.src.Line(r.whole.Start) }

// Status is a field that takes an outcome, folded by [Word].
type Status string

// UnmarshalText folds the word.
func (s *Status) UnmarshalText(text []byte) error {
	*s = Status(Word(string(text)))
	return nil
}

// Lacks refuses a document that has not the list in which the tool writes its tests.
func Lacks(list, tool string) error {
	return source.Corrupt(0, source.FixFormat, "it has no list at %s, as a report of %s does", list, tool)
}

// Milliseconds reads a duration, as [Seconds] does.
func Milliseconds[T ~string](text T) time.Duration { return Seconds(string(text)) / 1000 }
