//go:build unix

package capture

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const throughShell = "sh -c 'COMMAND'"

var forwardedSignals = []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2}

func stopsTheRun(s os.Signal) bool { return s != unix.SIGUSR1 && s != unix.SIGUSR2 }

// group is a command and everything that it started.
type group struct {
	target     int // as kill(2) takes it
	onTerminal bool
}

// start gives the command a process group of its own, so that signals reach its children. At a
// terminal it shares ours, or it could not prompt; the terminal then signals the children itself.
func start(cmd *exec.Cmd, timed bool) (*group, error) {
	stdin, isFile := cmd.Stdin.(*os.File)
	onTerminal := !timed && isFile && term.IsTerminal(int(stdin.Fd()))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !onTerminal}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if onTerminal {
		return &group{target: cmd.Process.Pid, onTerminal: true}, nil
	}
	return &group{target: -cmd.Process.Pid}, nil
}

func (g *group) forward(s os.Signal) {
	if g.onTerminal && (s == unix.SIGINT || s == unix.SIGQUIT) {
		return // it has had this one, and many programs take a second as "skip the cleanup"
	}
	_ = unix.Kill(g.target, s.(syscall.Signal))
	_ = unix.Kill(g.target, unix.SIGCONT) // a stopped process acts on nothing
}

func (g *group) terminate() { g.forward(unix.SIGTERM) }

func (g *group) kill() { _ = unix.Kill(g.target, unix.SIGKILL) }

// killAfter ends what outlives the command, once it has had its time to clean up.
func (g *group) killAfter(deadline <-chan time.Time) {
	for limit := time.After(killGrace); unix.Kill(g.target, 0) == nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-deadline:
		case <-limit:
		}
		g.kill()
		return
	}
}

func signalName(s os.Signal) string {
	if name := unix.SignalName(s.(syscall.Signal)); name != "" {
		return name
	}
	return s.String()
}

// killedBy returns the signal that ended a process, and its number; "" if it exited.
func killedBy(state *os.ProcessState) (string, int) {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalName(status.Signal()), int(status.Signal())
	}
	return "", 0
}
