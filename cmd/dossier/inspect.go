package main

import (
	"bytes"
	legacy "encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/memory"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/source"
)

func newInspectCommand() *cobra.Command {
	var format string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what dossier reads in a file",
		Long: `Show what dossier reads in a file. With --json it prints the view: the value that a campaign's
expressions see under the file's name. A FILE of - is standard input. Secrets are masked by the
built-in rules.

It exits 0 if the file can be read, whatever the file reports, and 1 if it is corrupt.`,
		Example: `  dossier inspect evidence/unit/junit.xml
  dossier inspect --json --format gotest evidence/unit/go-test.jsonl
  docker inspect widget:1.10 | dossier inspect --json -`,
		Args: exactly(1, "one file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := readEvidence(cmd, args[0], format)
			if corrupt, ok := errors.AsType[*fact.Corrupt](err); ok {
				return refuseEvidence(cmd, args[0], corrupt, asJSON)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return printView(cmd.OutOrStdout(), file)
			}
			printSummary(cmd.OutOrStdout(), args[0], file)
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "read the file as `FORMAT` instead of detecting it: "+strings.Join(evidence.Formats(), ", "))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print {format, view} as JSON")
	return cmd
}

// printView writes as it goes, and builds one row at a time.
func printView(w io.Writer, file *evidence.File) error {
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.EscapeForJS(true))
	return json.MarshalEncode(encoder, map[string]any{"format": file.Format, "view": fact.Compact(file.Facts)},
		json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
		json.WithMarshalers(json.MarshalFunc(func(n legacy.Number) ([]byte, error) { return []byte(n), nil })))
}

func readEvidence(cmd *cobra.Command, path, format string) (*evidence.File, error) {
	if path == "-" {
		return readMasked(cmd.ErrOrStderr(), cmd.InOrStdin(), "", format)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, problem.New("%w", err).Hint("give the path of an evidence file that you may read")
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, problem.New("it is a folder").At(path, 0).Hint("name one file in it; `dossier check` reads a whole campaign")
	}
	return readMasked(cmd.ErrOrStderr(), f, path, format)
}

// readMasked reads a file as the judge would read its copy. It parses before it scans, so that a
// file past the limits is refused at once.
func readMasked(stderr io.Writer, r io.Reader, path, format string) (*evidence.File, error) {
	data, err := source.ReadAll(r, source.MaxSize)
	if err != nil {
		return nil, err
	}
	file, readErr := evidence.Read(source.InMemory(data), path, format)
	if corrupt, ok := errors.AsType[*fact.Corrupt](readErr); ok && corrupt.Line == 0 {
		corrupt.Reason = new(secrets.Scanner).Mask(corrupt.Reason)
		return nil, readErr
	} else if readErr != nil && !ok {
		return nil, readErr
	}
	result, err := new(secrets.Scanner).Copy(io.Discard, bytes.NewReader(data))
	if err == nil && len(result.Finds) == 0 {
		return file, readErr
	}
	memory.Expect(len(data))
	masked := bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/16))
	if result, err = new(secrets.Scanner).Copy(masked, bytes.NewReader(data)); err != nil {
		return nil, err
	}
	if len(result.Finds) > 0 {
		fmt.Fprintf(stderr, "dossier: warning: secrets are masked, as in a record; the first is on line %d (%s)\n", result.Finds[0].Line, result.Finds[0].Rule)
	}
	return evidence.Read(source.InMemory(masked.Bytes()), path, format)
}

func refuseEvidence(cmd *cobra.Command, path string, corrupt *fact.Corrupt, asJSON bool) error {
	if asJSON {
		refusal := map[string]any{"file": path, "line": corrupt.Line, "message": corrupt.Reason, "fix": corrupt.Fix}
		if err := printJSON(cmd.OutOrStdout(), map[string]any{"corrupt": refusal}); err != nil {
			return err
		}
	}
	exitCode(cmd.ErrOrStderr(), problem.New("%s", corrupt.Reason).At(path, corrupt.Line).Hint("%s", corrupt.Fix))
	return exitNotEstablished
}
