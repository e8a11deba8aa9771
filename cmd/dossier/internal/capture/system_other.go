//go:build unix && !linux

package capture

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// dieWithParent needs Linux. Elsewhere an orphaned command ends when it next writes output.
func dieWithParent(*syscall.SysProcAttr) {}

func widen(*os.File) {}

func processParents() map[int]int {
	parents := map[int]int{}
	out, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	for line := range strings.Lines(string(out)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			parents[pid] = parent
		}
	}
	return parents
}

func openForWriting(*os.File) (open, known bool) { return false, false }
