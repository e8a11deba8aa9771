// Package capture runs a gate's command and keeps a receipt of the attempt.
//
// The receipt is on disk, marked unfinished, before the command starts, and is replaced in one step
// when it ends. Attempts at one gate and leg take turns, and each names the digest of the one before.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// Outcome is a finished attempt.
type Outcome struct {
	Receipt *receipt.Receipt
	Folder  string   // holds the receipt and its files
	Changed []string // the paths that made the source dirty
	Left    []string // further paths that had changed by the time the command ended
	// ExitCode is 0 for an attempt that passed. Otherwise it is the command's own, 128 plus the
	// signal that ended it, 124 after a timeout, or 1 if the command succeeded and the attempt did not.
	ExitCode int
}

// insideVariable lists, for a command, the chains whose locks are held above it.
const insideVariable = "DOSSIER_RUNNING"

// run is one attempt in progress. Its paths are absolute and free of links.
type run struct {
	Options
	dir, workDir, evidence, chainDir, folder string

	collect   []pattern
	digests   map[string]pattern
	leftovers map[string]fs.FileInfo
	fileClock time.Time // the start, by the clock that stamps files
	secrets   *environmentSecrets
	contract  *contract
	changed   []string
	receipt   *receipt.Receipt
}

// Run runs the command and keeps the attempt under evidence/. A command that fails is no error:
// the Outcome says so. An error with no Outcome means that the command was not run. While the
// command runs, Run catches the process's termination signals and passes them on to it.
func Run(ctx context.Context, o Options) (*Outcome, error) {
	r, err := prepare(o)
	if err != nil {
		return nil, err
	}
	if !exists(r.chainDir) {
		// Whatever is refused for a first attempt is refused here, before any folder is made.
		if err := r.draftReceipt(ctx); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(r.chainDir, 0o700); err != nil {
		return nil, problem.New("cannot keep evidence: %w", err).Hint("run in a folder that you can write to, or name one with --dir")
	}
	return r.takeTurn(ctx)
}

func prepare(o Options) (*run, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	r := &run{Options: o, digests: map[string]pattern{}, secrets: findSecrets(os.Environ(), o.Command...)}
	var err error
	if r.workDir, err = realFolder("."); err != nil {
		return nil, err
	}
	if r.dir, err = realFolder(cmp.Or(o.Dir, ".")); err != nil {
		return nil, problem.New("%w", err).Hint("give --dir the folder that holds, or will hold, campaign.yaml")
	}
	r.evidence = filepath.Join(r.dir, evidenceDir)
	r.chainDir = filepath.Join(r.evidence, o.Gate, o.Leg)
	if slices.Contains(strings.Split(os.Getenv(insideVariable), "\n"), r.chainDir) {
		return nil, problem.New("this command is itself part of an attempt at %s", o.Gate).Hint("give the inner run a gate or leg of its own")
	}
	if err := r.checkSpelling(); err != nil {
		return nil, err
	}
	if len(o.Command) > 0 {
		if _, err := exec.LookPath(o.Command[0]); err != nil {
			return nil, cannotStart(o.Command[0], err)
		}
	}
	for _, text := range o.Collect {
		r.collect = append(r.collect, parsePattern(r.workDir, text))
	}
	for name, text := range o.Digest {
		r.digests[name] = parsePattern(r.workDir, text)
	}
	r.contract, err = readContract(r.dir)
	return r, err
}

func (r *run) takeTurn(ctx context.Context) (*Outcome, error) {
	unlock, err := lockChain(ctx, r.chainDir, func() { r.notify("waiting for another attempt at %s to finish", r.Gate) })
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", r.chainDir, err)
	}
	defer unlock()
	if err := r.draftReceipt(ctx); err != nil {
		return nil, err
	}
	if err := r.noteLeftovers(); err != nil {
		return nil, problem.New("cannot list what --collect names: %w", err).Hint("make the folder readable")
	}
	signals, stopListening := listen()
	defer stopListening()
	exitCode := 0
	if err = r.begin(); err == nil && len(r.Command) > 0 {
		exitCode, err = r.runCommand(ctx, signals)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(r.folder))
	}
	r.receipt.Finished = new(now())
	if r.receipt.Finished.Before(r.receipt.Started) { // the clock was set back
		r.receipt.Finished = new(r.receipt.Started)
	}
	r.collectFiles()
	for _, name := range r.digestFiles(r.receipt.Identity) {
		r.fail("%s is not one readable file, so %s was not observed", r.Digest[name], name)
	}
	switch {
	case r.receipt.Passed():
		exitCode = 0
	case exitCode == 0 && len(r.receipt.Problems) > 0:
		exitCode = 1
	}
	err = r.finish(ctx)
	outcome := &Outcome{Receipt: r.receipt, Folder: r.folder, Changed: r.changed, ExitCode: exitCode}
	if after, _, _ := r.sample(ctx); after != nil {
		outcome.Left = slices.DeleteFunc(after.changed, func(name string) bool {
			_, before := slices.BinarySearch(r.changed, name)
			return before
		})
	}
	return outcome, err
}

// runCommand returns the exit code that a shell would give. An error means that nothing ran.
func (r *run) runCommand(ctx context.Context, signals <-chan os.Signal) (int, error) {
	var logs [2]*keptFile
	var streams [2]io.Writer
	var ends [2]func() error
	var showing sync.Mutex // Stdout and Stderr may be one writer
	for i, name := range []string{receipt.OutputName, receipt.ErrorsName} {
		log, err := r.create(name)
		if err != nil {
			return 0, err
		}
		defer log.file.Close()
		logs[i] = log
		streams[i], ends[i] = r.secrets.stream(log, lenient{[]io.Writer{r.Stdout, r.Stderr}[i], &showing})
	}
	cmd := exec.Command(r.Command[0], r.Command[1:]...)
	cmd.Stdin, cmd.WaitDelay = r.Stdin, outputGrace
	cmd.Env = append(os.Environ(), insideVariable+"="+strings.TrimSpace(os.Getenv(insideVariable)+"\n"+r.chainDir))
	end, err := execute(ctx, cmd, r.Timeout, signals, streams[0], streams[1])
	if err != nil {
		return 0, cannotStart(r.Command[0], err)
	}
	for i, log := range logs {
		closeErr := ends[i]()
		kept, err := log.finish()
		if err = errors.Join(closeErr, err); err != nil {
			r.fail("%s could not be kept whole", log.name)
			r.notify("%v", err)
		}
		if log.name != receipt.ErrorsName || kept.Size > 0 || os.Remove(log.file.Name()) != nil {
			r.receipt.Files = append(r.receipt.Files, kept)
		}
	}
	return r.noteEnding(end), nil
}

func (r *run) noteEnding(end ending) (exitCode int) {
	if end.outputOpen {
		r.notify("the command left a process running; what that prints from now on is not kept")
	}
	if name, number := killedBy(end.state); name != "" {
		r.receipt.Signal, exitCode = name, 128+number
	} else {
		r.receipt.ExitCode, exitCode = new(end.state.ExitCode()), end.state.ExitCode()
		if end.interrupted != "" { // it may have caught the signal and exited 0 with its work half done
			r.fail("the run was interrupted by %s", end.interrupted)
		}
	}
	if r.receipt.TimedOut = end.timedOut; end.timedOut {
		return 124
	}
	return exitCode
}

// digestFiles adds what --digest asks for to identity, and returns the names that it could not.
func (r *run) digestFiles(identity map[string]string) (unobserved []string) {
	for _, name := range slices.Sorted(maps.Keys(r.digests)) {
		found, _ := r.digests[name].find(r.evidence)
		if files := slices.Collect(maps.Keys(found)); len(files) == 1 && (files[0] == r.digests[name].path || r.digests[name].glob != "") {
			if digest, err := digestFile(files[0]); err == nil {
				identity[name] = digest
				continue
			}
		}
		unobserved = append(unobserved, name)
	}
	return unobserved
}

func (r *run) notify(format string, args ...any) {
	if r.Notify != nil {
		r.Notify(r.secrets.text(fmt.Sprintf(format, args...)))
	}
}

func cannotStart(program string, err error) error {
	if failure, ok := errors.AsType[*exec.Error](err); ok {
		err = failure.Err
	}
	if errors.Is(err, exec.ErrDot) {
		return problem.New("%s is in this folder, where programs are not looked for", program).Hint("write it as .%c%s", filepath.Separator, program)
	}
	if strings.ContainsAny(program, " =|&;>") {
		return problem.New("cannot run that as one program: %w", err).Hint("for shell syntax, use `-- %s`", throughShell)
	}
	return problem.New("cannot run %s: %w", program, err).Hint("check its name, that it is installed, and that it is executable")
}

func realFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
