package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/placement"
)

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// outputFile is the file that -o names. The verb's arguments are its inputs. Other inputs, such as keys,
// need no listing, since none is of a kind that a verb writes.
func outputFile(cmd *cobra.Command, path onceFlag, kind placement.Kind, force bool) placement.File {
	return placement.File{Path: string(path), Kind: kind, Replace: force, Inputs: cmd.Flags().Args()}
}
