package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/ci"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/templates"
)

// ciFlags ask for the verdict in the forms that CI systems show.
type ciFlags struct {
	summary, junit, badge onceFlag
	github                bool
}

func (f *ciFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.summary, "summary", "write a Markdown summary to this `FILE`")
	flags.Var(&f.junit, "junit", "write the verdict as JUnit XML to this `FILE`")
	flags.Var(&f.badge, "badge", "write an SVG badge to this `FILE`")
	flags.BoolVar(&f.github, "github", os.Getenv("GITHUB_ACTIONS") == "true", "give GitHub Actions a job summary, annotations and outputs; on by default there")
}

type ciOutput struct {
	path  string
	kind  placement.Kind
	write func(io.Writer, *report.Record) error
}

func (f *ciFlags) outputs() (asked []ciOutput) {
	for _, o := range []ciOutput{
		{string(f.summary), placement.Summary, templates.Summary}, {string(f.junit), placement.JUnit, ci.JUnit}, {string(f.badge), placement.Badge, templates.Badge},
	} {
		if o.path != "" && (!f.github || o.path != os.Getenv("GITHUB_STEP_SUMMARY")) {
			asked = append(asked, o)
		}
	}
	return asked
}

// validate refuses, before any work, a file that cannot be written or that would harm the input or the record.
func (f *ciFlags) validate(dir, record string) error {
	inputs := []string{filepath.Join(dir, "evidence"), filepath.Join(dir, "campaign.yaml"), filepath.Join(dir, "release.yaml"), record}
	for _, o := range f.outputs() {
		if o.isStream() {
			continue
		}
		if err := o.file(inputs).Check(); err != nil {
			return err
		}
		inputs = append(inputs, o.path)
	}
	return nil
}

func (o ciOutput) file(inputs []string) placement.File {
	return placement.File{Path: o.path, Kind: o.kind, Replace: true, Inputs: inputs}
}

// write only warns of a failure. The paths were tried beforehand, and the exit code must now tell
// the verdict, since the record is written.
func (f *ciFlags) write(cmd *cobra.Command, dir string, record *report.Record) {
	for _, o := range f.outputs() {
		if err := o.save(record); err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "dossier: warning: %s\n", plain.Line(fmt.Sprintf("%s was not written: %v", o.path, err)))
		}
	}
	if f.github {
		if inWorkspace, ok := relativeTo(os.Getenv("GITHUB_WORKSPACE"), dir); ok {
			dir = inWorkspace
		}
		// The runner reads commands from either stream, and standard output may be JSON.
		err := errors.Join(
			ci.Annotations(cmd.ErrOrStderr(), record, filepath.ToSlash(dir)),
			appendTo(os.Getenv("GITHUB_STEP_SUMMARY"), func(w io.Writer) error { return templates.Summary(w, record) }),
			appendTo(os.Getenv("GITHUB_OUTPUT"), func(w io.Writer) error {
				_, err := fmt.Fprintf(w, "result=%s\nevidence-root=%s\n", record.Result, record.EvidenceRoot)
				return err
			}),
		)
		if err != nil { // as in a container that has the variables and not the files; nobody asked for these
			fmt.Fprintf(cmd.ErrOrStderr(), "dossier: warning: the job summary was not written: %v\n", err)
		}
	}
}

// isStream reports whether the path is one to write to and never to replace, such as /dev/stderr,
// which may lead to a regular file.
func (o ciOutput) isStream() bool {
	if _, err := os.Readlink(o.path); err == nil && (strings.HasPrefix(o.path, "/dev/") || strings.HasPrefix(o.path, "/proc/")) {
		return true
	}
	info, err := os.Stat(o.path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func (o ciOutput) save(record *report.Record) error {
	write := func(w io.Writer) error { return o.write(w, record) }
	if o.isStream() {
		return appendTo(o.path, write)
	}
	return o.file(nil).Write(write)
}

func appendTo(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// relativeTo returns path from folder, and whether it lies there.
func relativeTo(folder, path string) (string, bool) {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	name, err := filepath.Rel(folder, path)
	return name, err == nil && filepath.IsLocal(name)
}
