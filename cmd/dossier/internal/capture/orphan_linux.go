package capture

import "syscall"

// dieWithParent keeps a command from running on, unrecorded, after dossier is killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
