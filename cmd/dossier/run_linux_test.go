package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// At a terminal the command shares dossier's process group, so that it can prompt.
func TestSignalAtATerminalReachesEveryChildOnce(t *testing.T) {
	const child = `trap 'echo signalled; seen=1' INT TERM; echo ready; until [ "$seen" ]; do sleep 0.05; done; sleep 0.8`
	for name, send := range map[string]func(*exec.Cmd, *os.File){
		"kill -INT":  func(cmd *exec.Cmd, _ *os.File) { _ = cmd.Process.Signal(unix.SIGINT) },
		"kill -TERM": func(cmd *exec.Cmd, _ *os.File) { _ = cmd.Process.Signal(unix.SIGTERM) },
		"Ctrl-C":     func(_ *exec.Cmd, keyboard *os.File) { _, _ = keyboard.WriteString("\x03") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			keyboard, terminal := openTerminal(t)
			stdin := os.NewFile(uintptr(terminal), "terminal")
			defer stdin.Close()
			cmd := exec.Command("dossier", "run", "--gate", "unit", "--", "sh", "-c", `trap : INT TERM; sh -c "$0"; exit 0`, child)
			cmd.Dir, cmd.Stdin, cmd.SysProcAttr = t.TempDir(), stdin, &syscall.SysProcAttr{Setsid: true, Setctty: true}
			pipe, err := cmd.StdoutPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			defer time.AfterFunc(time.Minute, func() { _ = unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }).Stop()
			output := bufio.NewReader(pipe)
			_, _ = output.ReadString('\n')
			send(cmd, keyboard)
			rest, _ := io.ReadAll(output)
			if _ = cmd.Wait(); strings.Count(string(rest), "signalled") != 1 || cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("%v: %s", cmd.ProcessState, rest)
			}
		})
	}
}
