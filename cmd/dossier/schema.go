package main

import (
	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/schema"
	"github.com/dossier/dossier/internal/problem"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema campaign|release|record",
		Short:     "Print the JSON Schema of campaign.yaml, release.yaml or record.json",
		Example:   "  dossier schema campaign > campaign.schema.json",
		ValidArgs: schema.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return problem.New("schema takes one name").Hint("try `dossier schema campaign`")
			}
			document, err := schema.For(args[0])
			if err == nil {
				_, err = cmd.OutOrStdout().Write(document)
			}
			return err
		},
	}
}
