package capture

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	// killGrace is how long a command has to clean up between being asked to stop and being killed.
	killGrace = 5 * time.Second
	// outputGrace is how long output is awaited from processes that the command left running.
	outputGrace = 2 * time.Second
	// pipeSize is the most that Linux lets a pipe hold by default.
	pipeSize = 1 << 20
)

// ending is how a command came to an end.
type ending struct {
	state       *os.ProcessState
	timedOut    bool
	interrupted string  // the signal that dossier passed on, if any
	outputOpen  [2]bool // something still held that stream when dossier stopped reading
	group       *group
}

// listen catches the signals that would otherwise end dossier before the receipt is written. It calls
// hurry once the run is to end: at such a signal, the timeout or the end of ctx.
func listen(ctx context.Context, timeout time.Duration, hurry func()) (signals chan os.Signal, stop func()) {
	signals, stops := make(chan os.Signal, 8), make(chan os.Signal, 1)
	for _, s := range forwardedSignals {
		if signal.Ignored(s) { // as under nohup
			continue
		}
		if signal.Notify(signals, s); stopsTheRun(s) {
			signal.Notify(stops, s)
		}
	}
	// A reader that leaves, as in `dossier run … | head`, must not cut the evidence short.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	ctx, cancel := withLimit(ctx, timeout)
	go func() {
		select {
		case <-stops:
		case <-ctx.Done():
		}
		hurry()
	}()
	return signals, func() { signal.Stop(signals); signal.Stop(stops); signal.Stop(brokenPipes); cancel() }
}

// withLimit takes a timeout of 0 for none.
func withLimit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// execute runs cmd to its end. An error means that it never started.
func execute(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, signals <-chan os.Signal, stdout, stderr io.Writer) (ending, error) {
	var pipes [2]struct{ r, w *os.File }
	for i := range pipes {
		r, w, err := os.Pipe()
		if err != nil {
			return ending{}, err
		}
		defer r.Close()
		defer w.Close()
		widen(r)
		pipes[i].r, pipes[i].w = r, w
	}
	cmd.Stdout, cmd.Stderr = pipes[0].w, pipes[1].w
	// Linux ties a command's life to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	group, err := start(cmd, timeout > 0)
	if err != nil {
		return ending{}, err
	}
	defer group.release()
	exited := make(chan struct{})
	var relays sync.WaitGroup
	var complete [2]bool
	for i, to := range []io.Writer{stdout, stderr} {
		_ = pipes[i].w.Close()
		relays.Go(func() { complete[i] = relay(pipes[i].r, to, exited) })
	}
	go func() {
		_ = cmd.Wait() // ProcessState says all that the error does
		close(exited)
	}()
	end := supervise(ctx, group, timeout, signals, exited)
	relays.Wait()
	end.state, end.outputOpen, end.group = cmd.ProcessState, [2]bool{!complete[0], !complete[1]}, group
	return end, nil
}

func supervise(ctx context.Context, group *group, timeout time.Duration, signals <-chan os.Signal, exited <-chan struct{}) (end ending) {
	var deadline, kill <-chan time.Time
	if timeout > 0 {
		deadline = time.After(timeout)
	}
	cancelled := ctx.Done()
	for {
		select {
		case s := <-signals:
			if stopsTheRun(s) {
				end.interrupted = signalName(s)
			}
			group.forward(s)
		case <-deadline:
			end.timedOut, kill = true, time.After(killGrace)
			group.terminate()
		case <-cancelled:
			end.interrupted, cancelled, kill = "its caller", nil, time.After(killGrace)
			group.terminate()
		case <-kill:
			group.kill()
		case <-exited:
			if kill != nil {
				group.killAfter(kill)
			}
			return end
		}
	}
}

// relay copies a pipe until it closes, and reports whether it did. Once the command has exited it
// gives up after outputGrace, but not before it has read all that the command itself can have left
// in the pipe, however slow the terminal is.
func relay(pipe io.Reader, to io.Writer, exited <-chan struct{}) bool {
	chunks, written, abandoned := make(chan []byte), make(chan struct{}), make(chan struct{})
	defer close(abandoned)
	go func() {
		defer close(chunks)
		buffer := make([]byte, pipeSize) // a whole pipe in one read
		for {
			n, err := pipe.Read(buffer)
			if err != nil {
				return
			}
			select {
			case chunks <- buffer[:n]:
				<-written
			case <-abandoned:
				return
			}
		}
	}()
	var grace <-chan time.Time
	for owed := 0; ; {
		patience := grace
		if owed > 0 {
			patience = time.After(outputGrace)
		}
		select {
		case chunk, open := <-chunks:
			if !open {
				return true
			}
			_, _ = to.Write(chunk) // the sink keeps its error; the command must not block on it
			written <- struct{}{}
			if owed--; owed == 0 {
				grace = time.After(outputGrace)
			}
		case <-exited:
			exited, owed = nil, 2 // one read that was under way, and one for the rest
		case <-patience:
			return false
		}
	}
}
