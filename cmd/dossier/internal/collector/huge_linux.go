package collector

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// useHugePages asks for the start of the heap in huge pages, which many systems give only on request. Taking it
// 4 kB at a time is a seventh of a build's work. The block is never touched, so it takes no memory until it is reused.
func useHugePages() {
	// A ulimit counts the block though, and the runtime crashes if it is refused.
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur < 4<<30 {
			return
		}
	}
	debug.SetGCPercent(-1)
	_ = syscall.Madvise(make([]byte, smallHeap), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
