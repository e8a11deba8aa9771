//go:build unix && !linux

package capture

import "syscall"

// dieWithParent needs Linux. Elsewhere an orphaned command ends when it next writes output.
func dieWithParent(*syscall.SysProcAttr) {}
