package capture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
)

// draftReceipt fills in all that is known before the command runs, or refuses to run it.
func (r *run) draftReceipt(ctx context.Context) error {
	chain, err := readAttempts(r.chainDir, 1)
	if err != nil {
		return problem.New("cannot read the earlier attempts: %w", err).Hint("run as the user who made them")
	}
	mask := r.secrets.text
	r.receipt = &receipt.Receipt{
		Format: receipt.Format, Gate: r.Gate, Leg: r.Leg, Attempt: 1, Command: []string{}, Files: []receipt.File{},
		OKExit: r.OKExit, Retry: mask(r.Retry), Blocked: r.Blocked, Reason: mask(r.Reason), Mutates: r.Mutates,
		CI: detectCI(os.Getenv),
	}
	r.receipt.Operator = cmp.Or(r.Operator, defaultOperator(r.receipt.CI))
	for _, word := range r.Command {
		r.receipt.Command = append(r.receipt.Command, strings.ToValidUTF8(mask(word), "\uFFFD")) // as it will read back
	}
	if n := r.Note; n != nil {
		r.receipt.Note = &receipt.Note{Surface: mask(n.Surface), Condition: mask(n.Condition), Diagnosis: mask(n.Diagnosis), Recovery: mask(n.Recovery), Proof: mask(n.Proof)}
		r.receipt.Retry = cmp.Or(r.receipt.Retry, r.receipt.Note.Recovery)
	}
	if last := head(chain); last != nil {
		r.receipt.Previous, r.receipt.Attempt = last.digest, len(chain)+1
		if last.receipt != nil {
			r.receipt.Attempt = last.receipt.Attempt + 1
		}
	}
	for _, p := range slices.Concat(r.collect, slices.Collect(maps.Values(r.digests))) {
		if output := r.fromProject(p.path); output != "" {
			r.receipt.Outputs = append(r.receipt.Outputs, mask(output))
		}
	}
	slices.Sort(r.receipt.Outputs)
	if err := r.observe(ctx); err != nil {
		return err
	}
	return r.admit(ctx, chain)
}

// sample reads the source. A gate that starts meanwhile may write its report before this one has
// seen its receipt, so a dirty tree is read again if any receipt has appeared.
func (r *run) sample(ctx context.Context) (*source, *excuses, error) {
	known, _ := readAttempts(r.evidence, 3)
	for {
		excuses := newExcuses(r.dir, r.collect, slices.Collect(maps.Values(r.digests)), known)
		src, err := sampleSource(ctx, r.workDir, excuses.covers)
		if src == nil || src.snapshot == "" {
			return src, excuses, err
		}
		before := len(known)
		if known, _ = readAttempts(r.evidence, 3); len(known) <= before {
			return src, excuses, nil
		}
	}
}

func (r *run) observe(ctx context.Context) error {
	src, excuses, err := r.sample(ctx)
	if err != nil {
		return err
	}
	identity := map[string]string{}
	if src != nil {
		identity, r.changed = src.identity(), src.changed
		// Another gate's scratch file may be gone by now. That leaves tree and snapshot to go by.
		if r.receipt.Content, err = src.content(ctx, excuses); err != nil {
			r.notify("a later commit of these files will count as another source: %v", err)
		} else if src.snapshot == "" {
			r.receipt.Content = r.inheritContent(ctx, r.receipt.Content)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Observe)) {
		value := r.secrets.text(strings.TrimSpace(r.Observe[name]))
		if sampled, ok := identity[name]; ok && !strings.EqualFold(sampled, value) {
			return problem.New("%s is %s here, not %s", name, sampled, value).Hint("drop that --observe, or check out what it names")
		}
		identity[name] = cmp.Or(identity[name], value)
	}
	for name := range r.Digest {
		if _, sampled := identity[name]; sampled {
			return problem.New("%s comes from git", name).Hint("give --digest another name, such as source.archive")
		}
	}
	r.receipt.Identity = identity
	return nil
}

// begin puts the unfinished receipt, and the contract if there is one, on disk.
func (r *run) begin() error {
	r.receipt.Started = now()
	r.folder = filepath.Join(r.chainDir, attemptName(r.receipt.Started))
	if r.contract != nil {
		r.receipt.Contract = r.contract.digest
		r.receipt.Files = append(r.receipt.Files, receipt.File{Name: receipt.ContractName, Digest: r.contract.digest, Size: int64(len(r.contract.data))})
	}
	if err := os.Mkdir(r.folder, 0o700); err != nil {
		return err
	}
	// A network drive stamps files by its own clock, which may be behind ours.
	r.fileClock = r.receipt.Started
	if info, err := os.Stat(r.folder); err == nil && info.ModTime().Before(r.fileClock) {
		r.fileClock = info.ModTime()
	}
	if r.contract != nil {
		if err := r.put(receipt.ContractName, r.contract.data); err != nil {
			return err
		}
	}
	return r.put(receipt.FileName, encode(r.receipt))
}

// finish replaces the receipt. The signature goes first, so a finished receipt never lacks its own.
func (r *run) finish(ctx context.Context) error {
	r.receipt.Masked = r.secrets.used()
	slices.SortFunc(r.receipt.Files, func(a, b receipt.File) int { return strings.Compare(a.Name, b.Name) })
	data := encode(r.receipt)
	var signErr error
	if r.Signer != nil {
		if err := r.sign(context.WithoutCancel(ctx), data); err != nil {
			signErr = fmt.Errorf("the receipt is kept, but could not be signed: %w", err)
		}
	}
	return errors.Join(signErr, r.put(receipt.FileName, data))
}

func (r *run) sign(ctx context.Context, data []byte) error {
	predicate := struct {
		Gate string `json:"gate"`
		Leg  string `json:"leg,omitempty"`
	}{r.Gate, r.Leg}
	statement, err := dsse.NewStatement(receipt.PredicateType, predicate, dsse.NewSubject(receipt.FileName, bag.Digest(data)))
	if err != nil {
		return err
	}
	bundle, err := r.Signer.Sign(ctx, statement)
	if err != nil {
		return err
	}
	return r.put(receipt.SignatureName, bundle)
}

func (r *run) put(name string, data []byte) error {
	inside, _ := within(r.evidence, filepath.Join(r.folder, name))
	return atomicfs.WriteInside(r.evidence, inside, data, 0o600)
}

func encode(r *receipt.Receipt) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(r) // it holds nothing that JSON cannot
	return out.Bytes()
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

func defaultOperator(ci *receipt.CI) string {
	if ci != nil && ci.Actor != "" {
		return ci.Actor
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}
