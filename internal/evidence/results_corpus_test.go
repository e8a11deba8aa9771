package evidence_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
)

// The corpus holds other projects' files, so it is kept beside the repository and not in it.
func TestResultsCorpus(t *testing.T) {
	for _, folder := range []string{"results", "more"} {
		t.Run(folder, func(t *testing.T) { testResultsIn(t, filepath.Join("..", "..", "..", "shared", "corpus", folder)) })
	}
}

func testResultsIn(t *testing.T, corpus string) {
	index, err := os.ReadFile(filepath.Join(corpus, "expected.json"))
	if err != nil {
		t.Skipf("no corpus: %v", err)
	}
	var entries []struct {
		File, Format, Verdict, Note string
		Cases                       *fact.Counts
		Ambiguous                   bool
	}
	if err := json.Unmarshal(index, &entries); err != nil || len(entries) == 0 {
		t.Fatalf("no entries: %v", err)
	}
	for _, want := range entries {
		if want.Verdict == "" {
			continue
		}
		want.Format = cmp.Or(want.Format, filepath.Dir(want.File))
		t.Run(want.File, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join(corpus, want.File))
			if err != nil {
				t.Fatal(err)
			}
			text := string(data)
			if verdict, counts := verdictOf(text, want.Format); verdict != want.Verdict || want.Cases != nil && counts != *want.Cases {
				t.Errorf("%s %+v, want %s %+v: %s", verdict, counts, want.Verdict, want.Cases, want.Note)
			}
			if got := evidence.Detect(strings.NewReader(text), "file"); text != "" && !want.Ambiguous && (got != want.Format || !evidence.MayHoldResults(data)) {
				t.Errorf("detected as %q, may hold results: %v", got, evidence.MayHoldResults(data))
			}
		})
	}
}

func verdictOf(text, format string) (verdict string, counts fact.Counts) {
	file, err := evidence.Read(strings.NewReader(text), "file", format)
	if err != nil {
		return "unreadable", counts
	}
	for _, c := range file.Facts.(*fact.Results).Cases {
		counts.Add(c.Status)
	}
	switch {
	case counts.Failed > 0:
		return "failed", counts
	case counts.Passed > 0:
		return "passed", counts
	}
	return "no_cases", counts
}
