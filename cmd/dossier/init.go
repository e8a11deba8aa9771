package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/scaffold"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/internal/words"
)

func newInitCommand() *cobra.Command {
	var preset, from string
	var update bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a campaign from the evidence, the repository or a preset",
		Long: `Write campaign.yaml, which says what must be shown. It is made from what is in evidence/ or, if
there is nothing yet, from what kind of repository this is. It never replaces a file.

With --update, add to the campaign what is new in evidence/ and raise its counts. Comments and edits stay.`,
		Example: `  dossier init
  dossier init --preset go,container
  dossier init --update
  dossier init --from supplier.zip
  dossier init qualification --preset operator-run`,
		Args: atMostOneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := inputOf(args)
			if err := placement.Apart(filepath.Join(dir, "campaign.yaml")); err != nil {
				return err
			}
			if update {
				return updateCampaign(cmd, dir)
			}
			if from != "" {
				return initFromRecord(cmd, dir, from)
			}
			result, err := scaffold.Init(dir, preset)
			if err == nil {
				printScaffold(cmd.OutOrStdout(), dir, result)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&preset, "preset", "", "start from this `NAME`: "+strings.Join(scaffold.Presets(), ", "))
	cmd.Flags().BoolVar(&update, "update", false, "take new gates, legs and files into the campaign, and raise its counts")
	cmd.Flags().StringVar(&from, "from", "", "go by the evidence in this `RECORD`, for your own rules in check --rules")
	cmd.MarkFlagsMutuallyExclusive("preset", "update", "from")
	return cmd
}

// initFromRecord needs no anchor: it only writes rules, and check verifies the record that they judge.
func initFromRecord(cmd *cobra.Command, dir, from string) error {
	record, err := site.Open(cmd.Context(), from, verify.Policy{Unanchored: true})
	if err != nil {
		return err
	}
	defer record.Close()
	result, err := scaffold.FromRecord(cmd.Context(), dir, record)
	if err != nil {
		return err
	}
	name := filepath.Join(dir, "campaign.yaml")
	lines := []string{"Wrote " + name + " from the evidence in " + from + "."}
	for _, gate := range result.Gates {
		lines = append(lines, "  "+gate)
	}
	lines = append(append(lines, result.Remarks...), "\nAdd what you require, and then:", "  dossier check "+shellWord(from)+" --key SUPPLIER.pub --rules "+shellWord(name))
	_, err = fmt.Fprintln(cmd.OutOrStdout(), plain.Text(strings.Join(lines, "\n")))
	return err
}

func updateCampaign(cmd *cobra.Command, dir string) error {
	updated, err := scaffold.Update(cmd.Context(), dir)
	if err != nil {
		return err
	}
	name := filepath.Join(dir, "campaign.yaml")
	lines := []string{"Updated " + name + ":"}
	if len(updated.Changes) == 0 {
		if lines[0] = name + " is up to date."; len(updated.Remarks) > 0 {
			lines[0] = name + " is unchanged."
		}
	}
	for _, change := range updated.Changes {
		lines = append(lines, "  "+change)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), plain.Text(strings.Join(append(lines, updated.Remarks...), "\n")))
	return err
}

func printScaffold(w io.Writer, dir string, result *scaffold.Result) {
	var b strings.Builder
	wrote := make([]string, len(result.Wrote))
	for i, name := range result.Wrote {
		wrote[i] = filepath.Join(dir, name)
	}
	fmt.Fprintf(&b, "Wrote %s from %s.\n", words.List(wrote, len(wrote)), result.Basis)
	for _, gate := range result.Gates {
		fmt.Fprintf(&b, "  %s\n", gate)
	}
	for _, remark := range result.Remarks {
		fmt.Fprintln(&b, remark)
	}
	b.WriteString("\nNext")
	if filepath.Clean(dir) != "." {
		b.WriteString(", in " + dir)
	}
	b.WriteString(":\n")
	for _, command := range result.Commands {
		fmt.Fprintf(&b, "  %s\n", command)
	}
	b.WriteString(`  dossier check                               # judge the evidence
  dossier keygen -o release                   # once
  dossier build -o record --key release.key   # write the signed record
`)
	fmt.Fprint(w, plain.Text(b.String()))
}
