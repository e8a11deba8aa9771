package read

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/parallel"
)

type readingKey struct {
	file   *files.File
	format string
}

// Reading is a file parsed as one format. A log that no expression reads is neither parsed nor corrupt.
type Reading struct {
	key     readingKey
	Parsed  *evidence.File
	Corrupt *fact.Corrupt

	view  any
	steps map[uintptr]*step
}

func (r *Reader) readingOf(f *files.File, format string) *Reading {
	if r.readings == nil {
		r.readings = map[readingKey]*Reading{}
	}
	key := readingKey{f, format}
	if r.readings[key] == nil {
		r.readings[key] = &Reading{key: key}
	}
	return r.readings[key]
}

// Parse reads a file as a format, or with none as what it is detected to be.
func Parse(index *files.Index, f *files.File, format string) *Reading {
	r := &Reading{key: readingKey{f, format}}
	r.load(index)
	return r
}

func (r *Reading) load(index *files.Index) {
	r.Corrupt = index.With(r.key.file, func(content io.Reader) (err error) {
		r.Parsed, err = evidence.Read(content, path.Base(r.key.file.Name), r.key.format)
		return err
	})
}

// Loaded reports whether the file was parsed, well or not.
func (r *Reading) Loaded() bool { return r.Parsed != nil || r.Corrupt != nil }

// IsLog reports whether the file is named as text, which may be huge and is loaded only for an expression.
func (r *Reading) IsLog() bool {
	return r.key.format == "text" || r.key.format == "markdown" && r.key.file.Size > 0
}

// Facts returns what the file holds; for an attestation of an SBOM, a scan or tests, that content.
func (r *Reading) Facts() fact.Facts {
	if r.Parsed == nil {
		return nil
	}
	if attestation, ok := r.Parsed.Facts.(*fact.Attestation); ok && attestation.Inner != nil {
		return attestation.Inner
	}
	return r.Parsed.Facts
}

// parse loads, on all cores, whatever a later stage can need.
func (r *Reader) parse(e *Evidence) {
	var pending []*Reading
	whole := map[*Reading]bool{}
	for _, l := range e.Legs {
		asked := slices.Concat(r.Also, NamesRead(r.Rules.Campaign, l.Gate))
		for _, src := range l.Sources() {
			load := !src.IsLog() || src.Rule.Spec.Cases != nil || slices.Contains(asked, src.Rule.Name)
			if src.Loaded() || !load && !strings.HasSuffix(src.Name, ".gz") {
				continue
			}
			if _, listed := whole[src.Reading]; !listed {
				pending = append(pending, src.Reading)
			}
			whole[src.Reading] = whole[src.Reading] || load
		}
	}
	_ = parallel.Each(context.Background(), len(pending), func(i int) error { // the index keeps the errors
		switch reading := pending[i]; {
		case reading.key.format == campaign.RecordFormat:
			r.loadComponent(reading)
		case whole[reading]:
			reading.load(r.Index)
		default:
			reading.Corrupt = r.Index.With(reading.key.file, drainText) // a compressed log shows whether it was cut short
		}
		return nil
	})
}

// NamesRead lists the variables that the expressions of a gate read, and the files that its rules open.
func NamesRead(c *campaign.Campaign, gate *campaign.Gate) (names []string) {
	var expressions []*campaign.Expr
	for _, check := range gate.Checks {
		expressions = append(expressions, check.Expr)
	}
	for _, file := range gate.Files {
		spec := file.Value
		if spec.Fixture != nil || len(spec.Identity) > 0 || spec.Describes.Text != "" {
			names, expressions = append(names, file.Name), append(expressions, spec.Fixture)
		}
		for _, observed := range spec.Identity {
			expressions = append(expressions, observed.Value)
		}
		if spec.Cases != nil {
			expressions = append(expressions, campaign.MappingExpressions(spec.Cases)...)
		}
	}
	if c.Coverage != nil && c.Coverage.Catalogue.Gate.Text == gate.ID {
		expressions = append(expressions, campaign.CatalogueExpressions(&c.Coverage.Catalogue)...)
	}
	for _, e := range expressions {
		if e != nil {
			names = append(names, e.Program.Reads...)
		}
	}
	return names
}

func drainText(content io.Reader) error {
	text, err := evidence.Text(content)
	if err == nil {
		_, err = io.Copy(io.Discard, text)
	}
	return err
}
