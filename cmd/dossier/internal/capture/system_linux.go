package capture

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithParent keeps a command from running on, unrecorded, after dossier is killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// widen lets a command write on while its earlier output is scanned. A refusal costs only speed.
func widen(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}

// processParents reads /proc, since a small image has no ps.
func processParents() map[int]int {
	parents := map[int]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil {
			parents[pid] = parent
		}
	}
	return parents
}

// openForWriting asks for a read lease, which the kernel refuses while any process can write the file.
func openForWriting(file *os.File) (open, known bool) {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
		return false, true
	}
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || system.Type == unix.NFS_SUPER_MAGIC || uint32(system.Type) == unix.SMB2_SUPER_MAGIC || uint32(system.Type) == unix.CIFS_SUPER_MAGIC {
		return false, false // these refuse a lease for reasons of their own
	}
	open = errors.Is(err, unix.EAGAIN)
	return open, open
}
