package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

// exitStatus ends a verb that has already said what it has to say.
type exitStatus int

const (
	exitNotEstablished exitStatus = 1
	exitUsage          exitStatus = 2
	exitNotAuthentic   exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exitCode is the one place where an error becomes a message and an exit code.
func exitCode(stderr io.Writer, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	// A message may quote an argument or a line that holds a secret.
	mask := new(secrets.Scanner).Mask
	fmt.Fprintf(stderr, "dossier: %s\n", plain.Text(mask(err.Error())))
	if p, ok := errors.AsType[*problem.Error](err); ok && p.Text != "" {
		fmt.Fprintf(stderr, "    %s\n", plain.Line(mask(p.Text)))
	}
	if fix := remedy(err); fix != "" {
		fmt.Fprintf(stderr, "fix: %s\n", plain.Text(mask(fix)))
	}
	if _, ok := errors.AsType[*verify.NotAuthenticError](err); ok {
		return int(exitNotAuthentic)
	}
	return int(exitUsage)
}

// remedy falls back on what any verb can say of the disk.
func remedy(err error) string {
	switch fix := problem.FixOf(err); {
	case fix != "":
		return fix
	case atomicfs.IsFull(err):
		return "make room on the disk, and try again"
	case atomicfs.InUse(err):
		return "close the programs that have the file open, and try again"
	}
	return ""
}

func usageError(cmd *cobra.Command, err error) error {
	return problem.New("%w", err).Hint("see `%s --help`", cmd.CommandPath())
}

func exitByVerdict(record *report.Record) error {
	if record.Result != report.Passed {
		return exitNotEstablished
	}
	return nil
}
