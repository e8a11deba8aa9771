package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The runtime first collects at 4 MB, and then each time that the heap has doubled. A build keeps
// most of what it reads, so the early collections free nothing and the late ones come too late.
const (
	firstPercent = 1200 // of those 4 MB
	laterPercent = 60
	// tightHeap is where it collects more often, so that what fits in 1 GiB is not pushed past it by garbage.
	tightHeap = 700 << 20
)

// paceCollector puts off the first collection and hastens the later ones, unless the user has chosen.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
	if os.Getenv("GOMEMLIMIT") == "" {
		limitHeap(0)
	}
}

// limitHeap runs after each collection, and keeps the limit above what is live: past it the collector would never rest.
func limitHeap(int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(tightHeap, int64(live[0].Value.Uint64())/10*13))
	runtime.AddCleanup(new(*byte), limitHeap, 0)
}
