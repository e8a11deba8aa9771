package templates_test

import (
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/judge/record"
)

func TestFrameworkPageMarksWhoseWordItIs(t *testing.T) {
	s := newSample()
	if _, ok := s.render(t)["pages/frameworks.html"]; ok {
		t.Error("a record with no framework has the page")
	}
	s.Frameworks = []record.Framework{{ID: "own", Title: "House rules", Edition: "1", File: sbomFile, Controls: []record.Control{
		{ID: "H1", State: record.Supported, Evidence: []string{sbomFile}, Caveat: "Not that it is shared."},
		{ID: "H2", State: record.Stated, Stated: &record.StatedEvidence{Evidence: []string{scanFile}, Why: "<b>Trust us</b>"}},
	}}}
	page := s.render(t)["pages/frameworks.html"]
	for _, want := range []string{"Evidence for House rules", "Not that it is shared.", "not checked: &lt;b", "1 with evidence", "mapping are the publisher"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
