package capture

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

const throughShell = `cmd /c "COMMAND"`

var forwardedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

func stopsTheRun(os.Signal) bool { return true }

// group is a command and everything that it started.
type group struct{ process *os.Process }

func start(cmd *exec.Cmd, _ bool) (*group, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{cmd.Process}, nil
}

// forward has nothing to do: the console gives its events to every process attached to it.
func (*group) forward(os.Signal) {}

// terminate kills at once, since Windows has no way to ask a console program to stop.
func (g *group) terminate() { g.kill() }

func (g *group) kill() {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(g.process.Pid)).Run() != nil {
		_ = g.process.Kill()
	}
}

func (*group) killAfter(<-chan time.Time) {}

func (*group) release() {}

func (*group) endsWithin(time.Duration) bool { return true }

func widen(*os.File) {}

// openForWriting asks to be the only writer, which Windows refuses while there is another.
func openForWriting(file *os.File) (open, known bool) {
	name, err := syscall.UTF16PtrFromString(file.Name())
	if err != nil {
		return false, false
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_READ, syscall.FILE_SHARE_READ|syscall.FILE_SHARE_DELETE, nil, syscall.OPEN_EXISTING, 0, 0)
	if err == nil {
		_ = syscall.CloseHandle(handle)
	}
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION), true
}

func signalName(s os.Signal) string {
	if s == os.Interrupt {
		return "SIGINT"
	}
	return "SIGTERM"
}

func killedBy(*os.ProcessState) (string, int) { return "", 0 }
