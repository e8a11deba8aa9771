package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/fact"
)

func TestRetractionAndUnlistedStatements(t *testing.T) {
	const ours, theirs = "sha256:aa", "sha256:bb"
	day := func(n int64) time.Time { return time.Unix(n*86400, 0) }
	scan := &fact.Scan{Findings: []fact.Finding{{ID: "CVE-1", PURL: "pkg:npm/gear@1"}}}
	cleared := fact.VEXStatement{Vulnerability: "CVE-1", Aliases: []string{"GHSA-1"}, Status: "fixed", Products: []string{ours}, Issued: day(2), Time: day(8)}
	// stands is whether the scan's finding does; unlisted is what the statement is where no scan lists it.
	for name, c := range map[string]struct {
		change   func(*fact.VEXStatement)
		stands   bool
		unlisted string
	}{
		"later":               {func(*fact.VEXStatement) {}, true, "affected"},
		"earlier":             {func(s *fact.VEXStatement) { s.Time = day(1) }, false, ""},
		"before an edit":      {func(s *fact.VEXStatement) { s.Time = day(5) }, true, "affected"},
		"under investigation": {func(s *fact.VEXStatement) { s.Status = "under_investigation" }, true, "open"},
		"by an alias":         {func(s *fact.VEXStatement) { s.Vulnerability = "GHSA-1" }, true, "affected"},
		"another digest":      {func(s *fact.VEXStatement) { s.Products = []string{theirs} }, false, ""},
		"another algorithm":   {func(s *fact.VEXStatement) { s.Products = []string{"sha512:bb"} }, true, "open"},
		"by name":             {func(s *fact.VEXStatement) { s.Products, s.Product = nil, "pkg:oci/app" }, true, "affected"},
		"another version":     {func(s *fact.VEXStatement) { s.Products, s.Product = nil, "pkg:generic/app@1" }, false, ""},
		"another name":        {func(s *fact.VEXStatement) { s.Products, s.Product = nil, "pkg:npm/gear@1" }, true, "open"},
		"a range of versions": {func(s *fact.VEXStatement) { s.Subcomponents = []string{"pkg:npm/gear@%28range%29"} }, true, "affected"},
		"a package by name":   {func(s *fact.VEXStatement) { s.Subcomponents = []string{"gear"} }, true, "affected"},
		"another package":     {func(s *fact.VEXStatement) { s.Subcomponents = []string{"pkg:npm/box@1"} }, false, "affected"},
	} {
		other := fact.VEXStatement{Vulnerability: "CVE-1", Status: "affected", Products: []string{ours}, Time: day(9)}
		c.change(&other)
		v := NewVEX([]fact.VEXStatement{cleared, other}, Artifact{Digests: []string{ours}, Names: []string{"r/app:2"}, Version: "2"})
		affected, open := v.Unlisted(nil)
		unlisted := strings.Repeat("affected", len(affected)) + strings.Repeat("open", len(open))
		if stands := len(v.Suppress(scan)) == 0; stands != c.stands || unlisted != c.unlisted {
			t.Errorf("%s: the finding stands: %v; unlisted: %q", name, stands, unlisted)
		}
		if affected, open := v.Unlisted([]*fact.Scan{scan}); c.stands && len(affected)+len(open) > 0 {
			t.Errorf("%s: it counts beside the scan's own finding", name)
		}
	}
}
