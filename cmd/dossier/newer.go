package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/cmd/dossier/internal/capture"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// noteNewerCommits warns when the verdict is of a commit that nobody asked for and that is no
// longer checked out. The judge cannot know, since it sees the record's files alone.
func noteNewerCommits(cmd *cobra.Command, dir string, record *report.Record) {
	commit := adopted(record, campaign.SourceCommit)
	if commit == "" {
		return
	}
	if changed := capture.ChangedSince(cmd.Context(), dir, commit); len(changed) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "dossier: warning: this result is of commit %.12s, and the one checked out differs in %s; run the gates again to judge that\n",
			commit, plain.Line(words.List(changed, 3)))
	}
}

// refuseOtherBranch keeps what the gates last printed on another branch, such as an embargoed fix,
// from becoming the record of this one.
func refuseOtherBranch(cmd *cobra.Command, dir string, record *report.Record) error {
	if snapshot := adopted(record, campaign.SourceSnapshot); snapshot != "" && capture.Stashed(cmd.Context(), dir, snapshot) {
		return problem.New("the gates last ran on uncommitted changes that are now in a stash or on another branch, and the record would publish their output").
			Hint("run the gates again; or, for a record of those changes, add --set %s=%s", campaign.SourceSnapshot, snapshot)
	}
	commit := adopted(record, campaign.SourceCommit)
	if commit == "" {
		return nil
	}
	if head := capture.LeftBehind(cmd.Context(), dir, commit); head != "" {
		return problem.New("the gates last ran at commit %.12s, which is not on the branch that is checked out, and the record would publish their output", commit).
			Hint("say which commit the record is of: --set %s=%s is the one checked out", campaign.SourceCommit, head)
	}
	return nil
}

// adopted returns an identity value of the verdict, if only the evidence chose it.
func adopted(judged *report.Record, name string) string {
	i := slices.IndexFunc(judged.Identity, func(v record.Value) bool { return v.Name == name })
	if i < 0 || judged.Identity[i].Declared || judged.Amends != "" {
		return ""
	}
	return judged.Identity[i].Value
}
