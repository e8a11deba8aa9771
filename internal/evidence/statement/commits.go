package statement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/jsondoc"
)

// commitOf returns the commit that a resource is, or "". Before gitCommit existed it was a sha1 of a git URI.
func commitOf(uri string, digest map[string]jsondoc.Text) string {
	if strings.HasPrefix(uri, "git+") || strings.HasSuffix(uri, ".git") || strings.Contains(uri, ".git#") || strings.Contains(uri, "commithash:") {
		return string(cmp.Or(digest["gitCommit"], digest["sha1"]))
	}
	return string(digest["gitCommit"])
}

// builtFrom returns the commits that SLSA provenance lists. Some may be those of the builder or of dependencies.
func (s *Statement) builtFrom() []string {
	if !strings.HasPrefix(s.PredicateType, "https://slsa.dev/provenance/") || s.predicate.End <= s.predicate.Start {
		return nil
	}
	type resource struct {
		URI    string                  `json:"uri"`
		Digest map[string]jsondoc.Text `json:"digest"`
	}
	var p struct {
		Definition struct {
			Resolved []resource `json:"resolvedDependencies"`
		} `json:"buildDefinition"`
		Invocation struct {
			Source resource `json:"configSource"`
		} `json:"invocation"`
		Materials []resource `json:"materials"`
	}
	if s.predicate.Decode(s.src, &p) != nil {
		return nil // a predicate may have any shape, and this one then names no commit
	}
	var commits []string
	for _, r := range slices.Concat(p.Definition.Resolved, p.Materials, []resource{p.Invocation.Source}) {
		commits = append(commits, commitOf(r.URI, r.Digest))
	}
	return commits
}
