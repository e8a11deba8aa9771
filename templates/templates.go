// Package templates renders a judged record as HTML, Markdown and CSV. It is not for import, and may change.
//
// What it writes is a pure function of the record and its files, so that a verifier can render
// again and compare bytes. Evidence is always shown as text, and restricted files are never opened.
package templates

import (
	_ "embed"
	"io"
	"io/fs"
	"strings"

	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/templates/internal/pages"
)

// Emit is a func(path string, write func(io.Writer) error) error, which makes the file at path by
// passing its destination to write.
type Emit = pages.Emit

// Render calls emit for each derived page of a record: index.html, REPORT.md, VERIFY.md and the
// files under pages/. files is rooted at the record.
//
// Pages are made on all cores, so emit and files are used concurrently, and in no fixed order.
func Render(r *report.Record, files fs.FS, emit Emit) error {
	if err := pages.Site(r, files, emit); err != nil {
		return err
	}
	notice := ""
	if r.Illustrative {
		notice = "This record is illustrative: its evidence is made up.\n\n"
	}
	return emit.Bytes("VERIFY.md", []byte(strings.NewReplacer("{notice}", notice, "{root}", r.EvidenceRoot).Replace(verifyInstructions)))
}

// A test runs the commands of VERIFY.md with the real programs.
//
//go:embed verify_instructions.md
var verifyInstructions string

// SingleFile writes the report as one HTML file that loads nothing and says which record it is a copy of.
func SingleFile(w io.Writer, r *report.Record, files fs.FS) error {
	return pages.Single(w, r, files)
}

// Summary writes the verdict as Markdown for a CI job's page. It links to nothing in the record.
func Summary(w io.Writer, r *report.Record) error {
	_, err := w.Write(pages.Summary(r))
	return err
}
