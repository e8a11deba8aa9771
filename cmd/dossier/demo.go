package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/demo"
	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
)

func newDemoCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Build, sign and verify a record of an illustrative sample",
		Long: `Build a record from the built-in sample, whose evidence is illustrative, sign it with a throwaway
key and verify it. The public key and a copy of the input are left beside the record.`,
		Example: `  dossier demo
  dossier demo -o sample-record`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return problem.New("demo takes no argument").Hint("say where the record goes with -o %s", args[0])
			}
			result, err := demo.Run(cmd.Context(), out)
			if err != nil {
				return err
			}
			// Untracked files would make the user's first real run dirty.
			if !cmd.Flags().Changed("output") {
				_ = atomicfs.WriteNew(filepath.Join(filepath.Dir(out), ".gitignore"), []byte("*\n"), 0o666) // one that is there stays
			}
			printVerdict(cmd.OutOrStdout(), result.Record, result.Input, false)
			fmt.Fprint(cmd.OutOrStdout(), plain.Text(fmt.Sprintf(`
The record is built, signed with a throwaway key, and verified. Open it in a browser:
  %s

Then try:
  dossier verify %[2]s --key %[3]s
      again after changing any byte of the record
  dossier check %[4]s
      again after spoiling or deleting a file in its evidence/ folder
  dossier serve %[2]s --key %[3]s
  dossier init
      in your own project
`, filepath.Join(out, "index.html"), shellWord(out), shellWord(result.PublicKey), shellWord(result.Input))))
			return nil
		},
	}
	cmd.Flags().StringVarP(&out, "output", "o", filepath.Join("dossier-demo", "record"), "write the record to this `FOLDER`")
	return cmd
}
