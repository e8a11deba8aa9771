package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
)

func newCheckCommand() *cobra.Command {
	var (
		judge     judgeFlags
		unused    buildFlags
		second    rulesFlags
		needRules []string
	)
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Judge the evidence and write nothing",
		Long: `Judge the evidence in DIR (by default, this folder) exactly as build would, and write nothing.
It takes the flags of build too, and passes over those that say where and how to write.

With --rules, DIR is a record or its export, and needs an anchor as verify does. Its evidence is judged
today, by your own campaign. It exits 3 if the record is not authentic.

It exits 0 if the result is passed, 1 if it is any other, and 2 if it could not judge.`,
		Example: `  dossier check
  dossier check qualification --set artifact.version=1.10
  dossier check --json | jq .findings
  dossier check supplier.zip --key supplier.pub --rules campaign.yaml --with scans`,
		Args: atMostOneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := judge.ci.validate(inputOf(args), ""); err != nil {
				return err
			}
			if second.rules != "" {
				return second.run(cmd, inputOf(args), &judge)
			}
			if i := slices.IndexFunc(needRules, cmd.Flags().Changed); i >= 0 {
				return problem.New("--%s is for judging a record by your own rules", needRules[i]).Hint("add --rules FILE, or use `dossier verify`")
			}
			options, err := judge.options()
			if err != nil {
				return err
			}
			progress := startProgress(cmd.ErrOrStderr(), &options)
			record, err := site.Check(cmd.Context(), inputOf(args), options)
			progress.stop()
			if err != nil {
				return err
			}
			if err := judge.print(cmd, inputOf(args), record); err != nil {
				return err
			}
			return exitByVerdict(record)
		},
	}
	judge.register(cmd)
	// --root is the judge's and an anchor, and --key is build's and an anchor. Each has one flag for both.
	ofRules, ofBuild := &cobra.Command{}, &cobra.Command{}
	second.register(ofRules)
	unused.register(ofBuild)
	ofRules.Flags().SortFlags = false
	ofRules.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "key" && flag.Name != "root" {
			needRules = append(needRules, flag.Name)
		}
	})
	ofBuild.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	cmd.Flags().AddFlagSet(ofRules.Flags())
	cmd.Flags().AddFlagSet(ofBuild.Flags())
	return cmd
}
