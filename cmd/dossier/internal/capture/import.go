package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/cmd/dossier/internal/project"
	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// ImportOptions describe downloads to take in as evidence. Only Paths is needed.
type ImportOptions struct {
	Dir       string
	Paths     []string
	Gate, Leg string // by default, from each download's name
	Commit    string // what the jobs ran on; in CI, the job's own by default
	From      string // the URL of their CI run; likewise
	Retry     string // why they were run again
	Signer    dsse.Signer
	Stderr    io.Writer
}

// importer is one import in progress.
type importer struct {
	ImportOptions
	keeper   // the pattern of each attempt's
	project  *project.Project
	identity map[string]string
	ci       *receipt.CI
}

// Import keeps each download as an attempt that is marked as imported. Nothing reaches evidence/
// until all of them have been read, and then each attempt appears whole or not at all.
func Import(ctx context.Context, o ImportOptions) error {
	im := &importer{ImportOptions: o, identity: map[string]string{}, ci: detectCI(os.Getenv)}
	var err error
	if im.project, err = openProject(ctx, o.Dir); err != nil {
		return err
	}
	im.keeper = keeper{evidence: filepath.Join(im.project.Dir, evidenceDir), secrets: newMasker(im.project.Campaign.Secrets, os.Environ(), nil), screen: newScreen(o.Stderr)}
	if err := cmp.Or(checkNames(o.Gate, o.Leg), im.settleOrigin(ctx)); err != nil {
		return err
	}
	spool, err := atomicfs.NewDir(im.evidence, 0o700)
	if err != nil {
		return problem.New("cannot keep evidence: %w", err).Hint("run in a folder that you can write to, or name one with --dir")
	}
	defer spool.Discard()
	batches, err := im.readDownloads(ctx, spool.Path())
	if err != nil {
		return err
	}
	stage, err := atomicfs.NewDir(im.evidence, 0o700)
	if err != nil {
		return err
	}
	defer stage.Discard()
	var staged []*keeper
	for _, b := range batches {
		k, err := im.stage(ctx, stage.Path(), b)
		if err != nil {
			return err
		}
		staged = append(staged, k)
	}
	return im.commit(ctx, stage, staged)
}

// settleOrigin works out the commit and the run that the receipts state.
func (im *importer) settleOrigin(ctx context.Context) error {
	if im.ci != nil && im.From == "" && im.Commit == "" {
		if im.Commit = jobCommit(im.ci.System, os.Getenv); im.Commit != "" {
			im.From = im.ci.URL
		}
	}
	if im.From != "" {
		from, err := url.Parse(im.From)
		if err != nil || from.Host == "" || from.Scheme != "https" && from.Scheme != "http" {
			return problem.New("--from is no web address").Hint("give the URL of the CI run, starting with https://")
		}
		from.User = nil
		im.From = im.secrets.text(from.String())
	}
	if im.Retry != "" && blank(im.Retry) {
		return problem.New("--retry is blank").Hint("say why the jobs were run again")
	}
	if im.Commit == "" {
		return nil
	}
	// The tree shows that a later commit with the same files is the same source.
	commit, tree := checkout.Resolve(ctx, im.project.Dir, im.Commit)
	if commit = cmp.Or(commit, strings.ToLower(im.Commit)); !checkout.IsObjectID(commit) {
		return problem.New("--commit %s is no full commit hash, and git does not know it here", im.Commit).Hint("give all 40 characters, as the CI run shows them")
	}
	if im.identity["source.commit"] = commit; tree != "" {
		im.identity["source.tree"] = tree
	}
	return nil
}

var unfitInName = lazy.Regexp(`[\x{FFFD}\pC\p{Zl}\p{Zp}%\\]|\pZ$`)

// stage writes one attempt's files under root, as they will lie under evidence/.
func (im *importer) stage(ctx context.Context, root string, b *batch) (*keeper, error) {
	if err := cmp.Or(checkSpelling(im.evidence, b.Gate, b.Leg), checkSpelling(root, b.Gate, b.Leg)); err != nil {
		return nil, err
	}
	started := now()
	k := &keeper{evidence: root, folder: filepath.Join(root, b.Gate, b.Leg, attemptName(started)), secrets: im.secrets, screen: im.screen, staged: true}
	clear(k.secrets.met)
	k.receipt = &receipt.Receipt{
		Format: receipt.Format, Gate: b.Gate, Leg: b.Leg, Command: []string{}, Files: []receipt.File{}, Started: started, Finished: &started,
		Imported: &receipt.Imported{Name: k.secrets.text(strings.Join(b.names, ", ")), From: im.From},
		Identity: im.identity, Retry: k.secrets.text(im.Retry), CI: im.ci, Operator: defaultOperator(im.ci),
	}
	if im.ci != nil && b.try > 0 {
		k.receipt.CI = new(*im.ci)
		k.receipt.CI.Attempt = b.try
	}
	if err := os.MkdirAll(k.folder, 0o700); err != nil {
		return nil, err
	}
	names, taken := make([]string, len(b.files)), map[string]int{}
	for i, file := range b.files {
		name := k.keptName(file.Name)
		if bag.CheckName(name) != nil { // as from a zip that Windows wrote in its own code page
			name = unfitInName().ReplaceAllString(name, "_")
		}
		// An archive may hold one name twice, and the first may be the one that failed.
		if taken[strings.ToLower(name)]++; taken[strings.ToLower(name)] > 1 {
			name = fmt.Sprint(strings.TrimSuffix(name, path.Ext(name)), "~", taken[strings.ToLower(name)], path.Ext(name))
		}
		names[i] = name
	}
	if err := bag.CheckNames(names); err != nil {
		return nil, problem.New("%w", err).At(k.receipt.Imported.Name, 0).Hint("unpack it yourself, rename that file and import the folder")
	}
	for i, file := range b.files {
		if file.Path == "" {
			k.omit(names[i], receipt.OmittedLink)
		} else if err := cmp.Or(context.Cause(ctx), k.keepCopy(file.Path, names[i], "")); err != nil {
			return nil, fmt.Errorf("%s: %w; nothing was imported", names[i], err)
		}
	}
	if k.seal(ctx); len(k.receipt.Problems) > 0 {
		return nil, errors.New(k.receipt.Problems[0])
	}
	return k, nil
}

// commit links each attempt to its chain, and moves it there.
func (im *importer) commit(ctx context.Context, stage *atomicfs.Dir, staged []*keeper) error {
	unlock, err := atomicfs.LockFolder(ctx, im.project.Dir, func() { im.notify("waiting for another import to finish") })
	if err != nil {
		return err
	}
	defer unlock()
	var fresh []*keeper
	chains := map[string][]attempt{}
	for _, k := range staged {
		chainDir := filepath.Join(im.evidence, k.receipt.Gate, k.receipt.Leg)
		if _, known := chains[chainDir]; !known {
			if exists(chainDir) && !runsInside(chainDir) {
				unlock, err := im.lockChain(ctx, chainDir)
				if err != nil {
					return err
				}
				defer unlock()
			}
			if chains[chainDir], err = readAttempts(chainDir, 1); err != nil {
				return problem.New("cannot read the earlier attempts: %w", err).Hint("run as the user who made them")
			}
		}
		isNew, err := im.link(k.receipt, chains[chainDir])
		if isNew {
			chains[chainDir] = append(chains[chainDir], attempt{digest: bag.Digest(encode(k.receipt)), receipt: k.receipt})
			fresh, err = append(fresh, k), k.finish(ctx, im.Signer)
		}
		if err != nil {
			return err
		}
	}
	whole := !exists(im.evidence)
	if whole {
		err = stage.Commit(nil)
	} else {
		err = stage.Sync()
	}
	for _, k := range fresh {
		target := filepath.Join(im.evidence, k.receipt.Gate, k.receipt.Leg, filepath.Base(k.folder))
		if !whole && err == nil {
			err = moveFolder(k.folder, target)
		}
		if err != nil {
			return problem.New("cannot keep %s: %w", k.receipt.Imported.Name, err).Hint("run the same import again; it adds only what is missing")
		}
		k.folder = target
		k.report(im.project)
	}
	if im.Commit == "" {
		im.notify("these files are tied to no commit; next time, give the one that the jobs ran on with --commit")
	}
	return nil
}

// link makes r follow its chain, unless the last attempt there is this very import.
func (im *importer) link(r *receipt.Receipt, chain []attempt) (isNew bool, err error) {
	follow(r, chain)
	last := head(chain)
	if last == nil || last.receipt == nil {
		return true, nil
	}
	old, name := last.receipt, path.Join(r.Gate, r.Leg)
	if commit := old.Identity["source.commit"]; commit != "" && im.Commit == "" {
		return false, problem.New("the last attempt at %s is of commit %.12s, and these files would be taken for that commit's", name, commit).
			Hint("give the commit that the jobs ran on with --commit")
	}
	if old.Imported != nil && *old.Imported == *r.Imported && slices.Equal(old.Files, r.Files) && slices.Equal(old.Leaks, r.Leaks) && slices.Equal(old.Omitted, r.Omitted) &&
		maps.Equal(old.Identity, r.Identity) && (r.Retry == "" || r.Retry == old.Retry) && (r.CI == nil || old.CI != nil && *old.CI == *r.CI) {
		im.notify("%s is there already, as attempt %d at %s", r.Imported.Name, old.Attempt, name)
		return false, nil
	}
	return true, nil
}

// moveFolder copies where it cannot rename, as when evidence/ is a mounted volume.
func moveFolder(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil || os.Rename(from, to) == nil {
		return err
	}
	dir, err := atomicfs.NewDir(to, 0o700)
	if err != nil {
		return err
	}
	defer dir.Discard()
	if err := os.CopyFS(dir.Path(), os.DirFS(from)); err != nil {
		return err
	}
	return dir.Commit(nil)
}
