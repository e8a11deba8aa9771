package receipt

import "slices"

// SourceKey names the files that an attempt ran on. Two attempts that share a key ran on the same
// files, whatever their commits.
type SourceKey struct{ commit, tree, snapshot, content string }

// SourceKeys gives a key for each way in which the receipt names its source.
func (r *Receipt) SourceKeys() []SourceKey {
	var keys []SourceKey
	snapshot := r.Identity["source.snapshot"]
	if commit := r.Identity["source.commit"]; commit != "" {
		keys = append(keys, SourceKey{commit: commit, snapshot: snapshot})
	}
	if tree := r.Identity["source.tree"]; tree != "" {
		keys = append(keys, SourceKey{tree: tree, snapshot: snapshot})
	}
	if r.Content != "" {
		keys = append(keys, SourceKey{content: r.Content})
	}
	return keys
}

// SameSource reports whether two receipts say that they ran on the same files.
func (r *Receipt) SameSource(other *Receipt) bool {
	return slices.ContainsFunc(r.SourceKeys(), func(key SourceKey) bool { return slices.Contains(other.SourceKeys(), key) })
}
