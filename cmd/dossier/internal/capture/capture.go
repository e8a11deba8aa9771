// Package capture runs a gate's command and keeps a receipt of the attempt.
//
// The receipt is on disk, marked unfinished, before the command starts, and is replaced in one step
// when it ends. Attempts at one gate and leg take turns, and each names the digest of the one before.
package capture

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/cmd/dossier/internal/project"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// Outcome is a finished attempt.
type Outcome struct {
	Receipt *receipt.Receipt
	Folder  string   // holds the receipt and its files
	Changed []string // the paths that made the source dirty
	// ExitCode is 0 for an attempt that passed. Otherwise it is the command's own, 128 plus the
	// signal that ended it, 124 after a timeout, or 1 if the command succeeded and the attempt did not.
	ExitCode int
}

// insideVariable lists, for a command, the chains whose locks are held above it.
const insideVariable = "DOSSIER_RUNNING"

// run is one attempt in progress. Its paths are absolute and free of links.
type run struct {
	Options
	keeper
	dir, workDir, chainDir string

	project   *project.Project
	collect   []pattern
	digests   map[string]pattern
	leftovers map[string]fs.FileInfo
	fileClock time.Time // the start, by the clock that stamps files
	contract  *contract
	source    *checkout.State // nil outside git
	outlived  bool            // a process that the command started is still running
}

// Run runs the command and keeps the attempt under evidence/. A command that fails is no error:
// the Outcome says so. An error with no Outcome means that the command was not run. While the
// command runs, Run catches the process's termination signals and passes them on to it.
func Run(ctx context.Context, o Options) (*Outcome, error) {
	r, err := prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	patience, cancel := withLimit(ctx, r.Timeout)
	defer cancel()
	turn, err := r.awaitTurn(patience)
	if err != nil {
		return nil, err
	}
	defer turn.end()
	if !exists(r.chainDir) {
		// Whatever is refused for a first attempt is refused here, before any folder is made.
		if err := r.draftReceipt(ctx); err != nil {
			return nil, err
		}
	}
	unlock, err := r.lockChain(patience, r.chainDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := r.draftReceipt(ctx); err != nil {
		return nil, err
	}
	if err := r.noteLeftovers(); err != nil {
		return nil, problem.New("cannot list what --collect names: %w", err).Hint("make the folder readable")
	}
	return r.attempt(ctx, turn)
}

func prepare(ctx context.Context, o Options) (*run, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	r := &run{Options: o, digests: map[string]pattern{}}
	var err error
	if r.workDir, err = realFolder("."); err != nil {
		return nil, err
	}
	if r.project, err = openProject(ctx, o.Dir); err != nil {
		return nil, err
	}
	r.keeper = keeper{secrets: newMasker(r.project.Campaign.Secrets, os.Environ(), o.Command), screen: newScreen(o.Stderr)}
	r.dir, r.evidence = r.project.Dir, filepath.Join(r.project.Dir, evidenceDir)
	r.chainDir = filepath.Join(r.evidence, o.Gate, o.Leg)
	if runsInside(r.chainDir) {
		return nil, problem.New("this command is itself part of an attempt at %s", o.Gate).Hint("give the inner run a gate or leg of its own")
	}
	if err := checkSpelling(r.evidence, o.Gate, o.Leg); err != nil {
		return nil, err
	}
	if len(o.Command) > 0 {
		if _, err := exec.LookPath(o.Command[0]); err != nil {
			return nil, cannotStart(r.secrets.text(o.Command[0]), err)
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

func runsInside(chainDir string) bool {
	return slices.Contains(strings.Split(os.Getenv(insideVariable), "\n"), chainDir)
}

func (r *run) attempt(ctx context.Context, turn *turn) (*Outcome, error) {
	signals, stopListening := listen(ctx, r.Timeout, r.screen.hurry)
	defer stopListening()
	earlier := r.backUp(turn.dir.Path())
	exitCode, err := 0, r.begin()
	if err == nil && len(r.Command) > 0 {
		exitCode, err = r.runCommand(ctx, signals)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(r.folder))
	}
	r.receipt.Finished = new(now())
	if r.receipt.Finished.Before(r.receipt.Started) { // the clock was set back
		r.receipt.Finished = new(r.receipt.Started)
	}
	r.restore(earlier)
	r.collectFiles()
	changed := r.observeAgain(context.WithoutCancel(ctx))
	r.observeDigests()
	r.seal(ctx)
	switch {
	case r.receipt.Passed():
		exitCode = 0
	case exitCode == 0 && len(r.receipt.Problems) > 0:
		exitCode = 1
	}
	err = r.finish(ctx, r.Signer)
	r.report(r.project)
	return &Outcome{Receipt: r.receipt, Folder: r.folder, Changed: changed, ExitCode: exitCode}, err
}

// runCommand returns the exit code that a shell would give. An error means that nothing ran.
func (r *run) runCommand(ctx context.Context, signals <-chan os.Signal) (int, error) {
	var logs [2]*keptStream
	for i, name := range []string{receipt.OutputName, receipt.ErrorsName} {
		log, err := r.keepStream(name, r.screen.writer([]io.Writer{r.Stdout, r.Stderr}[i]))
		if err != nil {
			return 0, err
		}
		defer log.kept.file.Close()
		logs[i] = log
	}
	cmd := exec.Command(r.Command[0], r.Command[1:]...)
	cmd.Stdin, cmd.WaitDelay = r.Stdin, outputGrace
	cmd.Env = append(os.Environ(), insideVariable+"="+strings.TrimSpace(os.Getenv(insideVariable)+"\n"+r.chainDir))
	end, err := execute(ctx, cmd, r.Timeout, signals, logs[0], logs[1])
	if err != nil {
		return 0, cannotStart(r.Command[0], err)
	}
	// What the command left running may have a report still to write.
	r.outlived = len(r.collect) > 0 && !end.group.endsWithin(outputGrace)
	for i, log := range logs {
		if end.outputOpen[i] {
			r.receipt.Cut = append(r.receipt.Cut, log.kept.name)
		}
		r.endStream(log)
	}
	return r.noteEnding(end), nil
}

func (r *run) noteEnding(end ending) (exitCode int) {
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
