// Package problem is the error that dossier shows to people: where, why, and the one thing to do next.
package problem

import (
	"errors"
	"fmt"
)

// Error is a refusal that the user can fix.
type Error struct {
	File string // empty when no file is at fault
	Line int    // 0 when the whole file is
	Text string // the line as written, if it is safe to show
	Fix  string // the one thing to do next
	Err  error
}

// New returns a problem whose cause is formatted as by [fmt.Errorf].
func New(format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...)}
}

// At sets the place and returns e.
func (e *Error) At(file string, line int) *Error {
	e.File, e.Line = file, line
	return e
}

// Hint sets the remedy and returns e.
func (e *Error) Hint(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	switch {
	case e.File == "":
		return e.Err.Error()
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Remedy returns the one thing to do next. Callers outside this module reach it through an interface.
func (e *Error) Remedy() string { return e.Fix }

// FixOf returns the remedy that err carries, or "".
func FixOf(err error) string {
	var remedied interface{ Remedy() string }
	if errors.As(err, &remedied) {
		return remedied.Remedy()
	}
	return ""
}
