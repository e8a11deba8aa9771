package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/capture"
	"github.com/dossier/dossier/cmd/dossier/internal/project"
	"github.com/dossier/dossier/cmd/dossier/internal/scaffold"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/plain"
)

// addCompletions completes a flag's values by its name, in whichever verb has it.
func addCompletions(root *cobra.Command) {
	fixed := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	completers := map[string]cobra.CompletionFunc{
		"gate": completeGate, "leg": completeLeg,
		"preset": fixed(scaffold.Presets()...), "format": fixed(evidence.Formats()...), "blocked": fixed(capture.Blockers()...),
	}
	for _, verb := range root.Commands() {
		for name, complete := range completers {
			if verb.Flags().Lookup(name) != nil && (name != "format" || verb.Name() == "inspect") {
				_ = verb.RegisterFlagCompletionFunc(name, complete) // fails only for a flag that is absent or has one
			}
		}
	}
}

func gatesNear(cmd *cobra.Command) []*campaign.Gate {
	dir, _ := cmd.Flags().GetString("dir")
	return project.Open(cmp.Or(dir, ".")).Campaign.Gates
}

func completeGate(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, gate := range gatesNear(cmd) {
		ids = append(ids, cobra.CompletionWithDesc(gate.ID, plain.Line(gate.Title)))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func completeLeg(cmd *cobra.Command, _ []string, _ string) (legs []cobra.Completion, _ cobra.ShellCompDirective) {
	id, _ := cmd.Flags().GetString("gate")
	for _, gate := range gatesNear(cmd) {
		for _, leg := range gate.Legs {
			if gate.ID == id {
				legs = append(legs, leg.Text)
			}
		}
	}
	return legs, cobra.ShellCompDirectiveNoFileComp
}
