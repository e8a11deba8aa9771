package capture

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var objectID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// ChangedSince returns the source files that differ between a commit and the one checked out around
// the project in dir. Evidence, the campaign and records are no source. It returns nothing where
// git cannot tell.
func ChangedSince(ctx context.Context, dir, commit string) []string {
	dir, err := realFolder(dir)
	if err != nil || !InRepository(dir) {
		return nil
	}
	known, _ := readAttempts(filepath.Join(dir, evidenceDir), 3)
	changed, _ := committedSince(ctx, dir, commit, newExcuses(dir, nil, nil, known))
	return changed
}

// inheritContent returns the content that a recent attempt stated, if the commits since its clean
// tree hold no source. A committed key or report changes the digest, and must not make another source.
func (r *run) inheritContent(ctx context.Context, content string) string {
	const treesTried = 8
	all, _ := readAttempts(r.evidence, 3)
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
		if changed, ok := committedSince(ctx, r.workDir, tree, excuses); ok && len(changed) == 0 {
			return a.receipt.Content
		}
	}
	return content
}

// committedSince compares a commit or tree with HEAD, and reports whether it could. It reads
// objects alone, so nothing that the checkout configures is run.
func committedSince(ctx context.Context, dir, id string, e *excuses) (changed []string, ok bool) {
	if !objectID.MatchString(id) {
		return nil, false
	}
	top, err := gitTop(ctx, dir)
	if err != nil {
		return nil, false
	}
	out, err := git(ctx, top, nil, "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "diff-tree", "-r", "-z", "--name-status", "--no-renames", id, "HEAD", "--")
	if err != nil {
		return nil, false
	}
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[2:] {
		if added, name := fields[0] == "A", fields[1]; !e.covers(filepath.Join(top, filepath.FromSlash(name)), !added) {
			changed = append(changed, name)
		}
	}
	return changed, true
}
