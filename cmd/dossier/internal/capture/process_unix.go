//go:build unix

package capture

import (
	"os"
	"os/exec"
	"slices"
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
	leader     int
	onTerminal bool
	members    []int // on a terminal: the processes met so far, which stay members when their parent ends
	witness    *witness
}

// start gives the command a process group of its own, so that signals reach its children. At a
// terminal it shares ours, or it could not prompt; its children are then found by their parents.
func start(cmd *exec.Cmd, timed bool) (*group, error) {
	stdin, isFile := cmd.Stdin.(*os.File)
	g := &group{onTerminal: !timed && isFile && term.IsTerminal(int(stdin.Fd()))}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !g.onTerminal}
	dieWithParent(cmd.SysProcAttr)
	if g.onTerminal {
		g.witness = newWitness()
	}
	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	g.leader = cmd.Process.Pid
	return g, nil
}

func (g *group) release() {
	if g.witness != nil {
		g.witness.dismiss()
	}
}

func (g *group) forward(s os.Signal) {
	if g.onTerminal && (s == unix.SIGINT || s == unix.SIGQUIT) && g.witness.signalled() {
		g.witness.dismiss()
		g.witness = newWitness()
		return // it has had this one, and many programs take a second as "skip the cleanup"
	}
	g.send(s.(syscall.Signal))
	g.send(unix.SIGCONT) // a stopped process acts on nothing
}

// send reports whether any process was there to get the signal.
func (g *group) send(s syscall.Signal) bool {
	if !g.onTerminal {
		return unix.Kill(-g.leader, s) == nil
	}
	if g.members == nil {
		g.members = []int{g.leader}
	}
	parents := processParents()
	for i := 0; i < len(g.members); i++ {
		for pid, parent := range parents {
			if parent == g.members[i] && !slices.Contains(g.members, pid) {
				g.members = append(g.members, pid)
			}
		}
	}
	g.members = slices.DeleteFunc(g.members, func(pid int) bool { return unix.Kill(pid, s) != nil })
	return len(g.members) > 0
}

// witness is a process in dossier's own group. It tells a key press, which the terminal sends to
// the whole group, from a signal that was sent to dossier alone.
type witness struct {
	dismiss func()
	ended   chan struct{}
}

func newWitness() *witness {
	w := &witness{dismiss: func() {}, ended: make(chan struct{})}
	cmd := exec.Command("/bin/sh", "-c", "trap exit INT QUIT; read line")
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		close(w.ended) // a key press is the likelier
		return w
	}
	w.dismiss = func() { _ = input.Close() }
	go func() {
		_ = cmd.Wait()
		close(w.ended)
	}()
	return w
}

func (w *witness) signalled() bool {
	select {
	case <-w.ended:
		return true
	case <-time.After(500 * time.Millisecond):
		return false
	}
}

func (g *group) terminate() { g.forward(unix.SIGTERM) }

func (g *group) kill() { g.send(unix.SIGKILL) }

// killAfter ends what outlives the command, once it has had its time to clean up.
func (g *group) killAfter(deadline <-chan time.Time) {
	for limit := time.After(killGrace); !g.endsWithin(20 * time.Millisecond); {
		select {
		case <-deadline:
		case <-limit:
		default:
			continue
		}
		g.kill()
		return
	}
}

// endsWithin waits for the last of the group's processes.
func (g *group) endsWithin(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); g.send(0); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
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
