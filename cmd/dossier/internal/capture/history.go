package capture

import (
	"context"
	"slices"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/internal/receipt"
)

// ChangedSince returns the source files that differ between a commit and the one checked out around
// the project in dir. Evidence, the campaign and records are no source. It returns nothing where
// git cannot tell.
func ChangedSince(ctx context.Context, dir, commit string) []string {
	dir, err := realFolder(dir)
	if err != nil || !checkout.InRepository(dir) {
		return nil
	}
	known := allAttempts(dir)
	changed, _ := checkout.CommittedSince(ctx, dir, commit, newExcuses(dir, nil, nil, known).covers)
	return changed
}

// LeftBehind returns the commit that is checked out, if gates ran here at a commit of another branch
// with other source files. An import does not count, since whoever made it named its commit.
func LeftBehind(ctx context.Context, dir, commit string) (head string) {
	if len(ChangedSince(ctx, dir, commit)) == 0 {
		return ""
	}
	known := allAttempts(dir)
	if !slices.ContainsFunc(known, func(a attempt) bool {
		return a.receipt != nil && a.receipt.Imported == nil && a.receipt.Identity["source.commit"] == commit
	}) {
		return ""
	}
	return checkout.HeadWithout(ctx, dir, commit)
}

// Stashed reports whether the uncommitted changes that gates last ran on have since been stashed,
// or committed to a branch that is not checked out.
func Stashed(ctx context.Context, dir, snapshot string) bool {
	known := allAttempts(dir)
	var last *receipt.Receipt
	for _, a := range known {
		if r := a.receipt; r != nil && r.Identity["source.snapshot"] == snapshot && (last == nil || r.Started.After(last.Started)) {
			last = r
		}
	}
	// What the command itself stashed is part of the attempt.
	return last != nil && len(last.Rewrote) == 0 && checkout.MovedAway(ctx, dir, last.Identity["source.commit"], last.Started)
}

// inheritContent returns the content that a recent attempt stated, if the commits since its clean
// tree hold no source. A committed key or report changes the digest, and must not make another source.
func (r *run) inheritContent(ctx context.Context, content string) string {
	const treesTried = 8
	all := allAttempts(r.dir)
	known := slices.DeleteFunc(slices.Clone(all), func(a attempt) bool { return a.receipt == nil || a.receipt.Content == "" })
	if slices.ContainsFunc(known, func(a attempt) bool { return a.receipt.Content == content }) {
		return content
	}
	slices.SortStableFunc(known, func(a, b attempt) int { return b.receipt.Started.Compare(a.receipt.Started) })
	excuses, tried := newExcuses(r.dir, nil, nil, all), map[string]bool{}
	for _, a := range known {
		tree := a.receipt.Identity["source.tree"]
		if a.receipt.Identity["source.snapshot"] != "" || tried[tree] || len(tried) == treesTried {
			continue
		}
		tried[tree] = true
		if changed, ok := checkout.CommittedSince(ctx, r.workDir, tree, excuses.covers); ok && len(changed) == 0 {
			return a.receipt.Content
		}
	}
	return content
}
