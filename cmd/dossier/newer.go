package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/capture"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// noteNewerCommits warns when the verdict is of a commit that nobody asked for and that is no
// longer checked out. The judge cannot know, since it sees the record's files alone.
func noteNewerCommits(cmd *cobra.Command, dir string, record *report.Record) {
	i := slices.IndexFunc(record.Identity, func(v report.Value) bool { return v.Name == campaign.SourceCommit })
	if i < 0 || record.Identity[i].Declared || record.Amends != "" {
		return
	}
	commit := record.Identity[i].Value
	if changed := capture.ChangedSince(cmd.Context(), dir, commit); len(changed) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "dossier: warning: this result is of commit %.12s, and the one checked out differs in %s; run the gates again to judge that\n",
			commit, plain.Line(words.List(changed, 3)))
	}
}
