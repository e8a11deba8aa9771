package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

func newExplainCommand() *cobra.Command {
	var (
		asJSON bool
		codes  []string
	)
	all := finding.Explanations()
	for _, e := range all {
		codes = append(codes, string(e.Code))
	}
	cmd := &cobra.Command{
		Use:       "explain [CODE]",
		Short:     "Say what a finding code means, and what to do about it",
		Example:   "  dossier explain earlier-failure\n  dossier explain",
		ValidArgs: codes,
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				if asJSON {
					return printJSON(cmd.OutOrStdout(), all)
				}
				for _, e := range all {
					printExplanation(cmd.OutOrStdout(), e)
				}
				return nil
			}
			at := slices.Index(codes, strings.ToLower(args[0]))
			if at < 0 {
				return problem.New("%q is not a finding code", args[0]).Hint("%s", words.Suggest(args[0], codes))
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), all[at])
			}
			printExplanation(cmd.OutOrStdout(), all[at])
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON and nothing else")
	return cmd
}

func printExplanation(w io.Writer, e finding.Explanation) {
	fmt.Fprintf(w, "%s\n  %s\n  effect: %s\n  fix: %s\n\n", paletteFor(w).paint(bold, string(e.Code)), e.Meaning, effectOf(e), e.Fix)
}

func effectOf(e finding.Explanation) string {
	switch {
	case e.Record == report.Failed && e.Gate != "":
		return "fails the gate, and the record even if the gate is excluded"
	case e.Record == report.Failed:
		return "fails the record"
	case e.Record != "":
		return "a record that would have passed is " + string(e.Record)
	case e.Gate == report.Failed:
		return "fails the gate"
	case e.Gate != "":
		return "the gate is " + string(e.Gate) + " at best"
	}
	return "a warning; the result stands"
}
