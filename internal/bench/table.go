package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
)

// table holds the rows of measurements, and of the goals that they meet or miss.
type table struct{ measurements, goals []string }

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func (t *table) add(workload string, results []result) {
	for _, r := range results {
		if r.skipped != "" {
			t.measurements = append(t.measurements, row(workload, r.name, "skipped: "+r.skipped, "", "", ""))
		} else {
			t.measurements = append(t.measurements, row(workload, r.name, seconds(r.wall), seconds(r.cpu), megabytes(r.memory), megabytes(r.disk)))
		}
	}
}

func seconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func megabytes(n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}

type quantity struct {
	name string
	of   func(result) float64
}

var (
	wall   = quantity{"time", func(r result) float64 { return r.wall.Seconds() }}
	memory = quantity{"memory", func(r result) float64 { return float64(r.memory) }}
	disk   = quantity{"disk", func(r result) float64 { return float64(r.disk) }}
)

func (t *table) atMost(work string, ours, peer result, q quantity, limit float64) {
	goal := fmt.Sprintf("%s at most %s that of %s", q.name, factor(limit), peer.name)
	if peer.skipped != "" || q.of(peer) == 0 {
		t.goals = append(t.goals, row(work, goal, "", "not measured: "+cmp.Or(peer.skipped, "this system does not tell")))
		return
	}
	ratio := q.of(ours) / q.of(peer)
	t.goals = append(t.goals, row(work, goal, factor(ratio), verdict(ratio <= limit)))
}

func (t *table) memoryUnder(work string, ours result, limit int64) {
	outcome := verdict(ours.memory < limit*1e6)
	if ours.memory == 0 {
		outcome = "not measured"
	}
	t.goals = append(t.goals, row(work, fmt.Sprintf("memory under %d MB", limit), megabytes(ours.memory), outcome))
}

func (t *table) goal(work, goal, measured string, met bool) {
	t.goals = append(t.goals, row(work, goal, measured, verdict(met)))
}

func factor(ratio float64) string {
	if ratio < 0.3 {
		return fmt.Sprintf("1/%.3g", 1/ratio)
	}
	return fmt.Sprintf("%.3g×", ratio)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func (t *table) print(w io.Writer) {
	fmt.Fprintf(w, "| Work | Goal | Measured | Outcome |\n|---|---|--:|---|\n%s\n\n", strings.Join(t.goals, "\n"))
	fmt.Fprintf(w, "| Workload | Command | Time | CPU | Peak memory | Disk |\n|---|---|--:|--:|--:|--:|\n%s\n", strings.Join(t.measurements, "\n"))
}
