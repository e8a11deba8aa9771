package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/report"
)

func TestEveryWorkloadPasses(t *testing.T) {
	t.Chdir(filepath.Join("..", ".."))
	for kind := range workloads {
		dir := filepath.Join(t.TempDir(), kind)
		if err := writeWorkload(kind, dir, 0.002); err != nil {
			t.Fatal(err)
		}
		record, err := site.Check(t.Context(), dir, site.BuildOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if record.Result != report.Passed {
			t.Errorf("%s is %s: %v", kind, record.Result, record.Findings)
		}
	}
}

func TestGoalsAreMetMissedOrNotMeasured(t *testing.T) {
	ours := result{wall: 3 * time.Second}
	for want, peer := range map[string]result{
		"| 1.5× | met |":         {wall: 2 * time.Second},
		"| 3× | **missed** |":    {wall: time.Second},
		"not measured: absent |": {skipped: "absent"},
	} {
		var goals table
		goals.atMost("work", ours, peer, wall, 2)
		if !strings.HasSuffix(goals.goals[0], want) {
			t.Errorf("got %s, want %s", goals.goals[0], want)
		}
	}
}
