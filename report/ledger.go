package report

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/receipt"
)

// attempt is one receipt and its folder.
type attempt struct {
	file    *stored
	receipt *receipt.Receipt
	chain   *chain
	before  *attempt  // the one whose digest it names
	at      time.Time // its start, or that of the attempt before if clocks disagree
	order   int

	historical string // how it differs from the current source or artifact
	sibling    bool   // it failed on the current source files under another commit, artifact or set-up
	twin       bool   // it passed as a command on those files under another commit, and what it left shows a failure
	foreign    bool   // a sibling or twin on another artifact or set-up: its failures count, and nothing else of it
	troubled   bool   // it left results that were cut short, whatever its exit code

	leftFailedCase bool // it is history, passed as a command, and its results show a failed case
}

// observes reports whether the identity that the attempt states counts.
func (a *attempt) observes() bool { return !a.sibling && !a.twin }

// chain is the attempts at one gate and leg, oldest first.
type chain struct {
	attempts []*attempt
	owners   []*unit
}

func (c *chain) current() []*attempt {
	return slices.DeleteFunc(slices.Clone(c.attempts), func(a *attempt) bool { return a.historical != "" })
}

// abandoned reports whether the attempt was killed and another followed. Its receipt lists no file
// and has no signature, so it counts as an earlier failure and for nothing else.
func (a *attempt) abandoned() bool {
	return a.receipt.Finished == nil && slices.ContainsFunc(a.chain.current(), func(later *attempt) bool {
		return later.order > a.order && later.receipt.Blocked == ""
	})
}

func (u *unit) currentAttempts() []*attempt {
	var all []*attempt
	for _, c := range u.chains {
		all = append(all, c.current()...)
	}
	slices.SortFunc(all, func(a, b *attempt) int { return a.order - b.order })
	return all
}

var attemptFolder = regexp.MustCompile(`^\d{8}T\d{6}`)

func (f *stored) isReceipt() bool { return f.folder != "" && f.name == f.folder+"/"+receipt.FileName }

func (f *stored) folderName() string { return path.Base(f.folder) }

// readLedger finds the receipts, gives each chain to its gates and checks that nothing was changed.
func (j *judge) readLedger() {
	byFolder, byDigest := map[string]*attempt{}, map[string]*attempt{}
	for _, f := range j.store.inFolders {
		if !f.isReceipt() {
			continue
		}
		if r := j.readReceipt(f); r != nil {
			a := &attempt{file: f, receipt: r, at: r.Started}
			byDigest[f.original] = a
			if !f.kept {
				byFolder[f.folder] = a
				j.attempts = append(j.attempts, a)
			}
		}
	}
	for _, f := range j.store.inFolders {
		f.attempt = byFolder[f.folder]
	}
	for _, a := range byDigest {
		if before := byDigest[a.receipt.Previous]; before != nil && before.receipt.Attempt < a.receipt.Attempt {
			a.before = before
		}
	}
	j.sortAttempts(byDigest)
	j.formChains()
	for _, a := range j.attempts {
		j.checkLink(a, byDigest[a.receipt.Previous])
		j.checkAttemptFiles(a)
	}
}

func (j *judge) readReceipt(f *stored) *receipt.Receipt {
	const largest = 64 << 20
	if f.Size > largest && !attemptFolder.MatchString(f.folderName()) {
		return nil
	}
	data, err := fs.ReadFile(j.in.FS, f.Path)
	j.note(err)
	r, err := receipt.Parse(data)
	// Other tools write files of this name too; only one of ours can be damaged.
	if err != nil && !f.kept && (attemptFolder.MatchString(f.folderName()) || bytes.Contains(data, []byte("dossier.receipt"))) {
		j.findFor(j.unitsAt(path.Dir(f.folder)), ChecksumMismatch, f.place(0), "the receipt %s cannot be read: %s", f.name, f.quote(err.Error())).
			fix("restore it as `dossier run` wrote it")
	}
	return r
}

func (j *judge) unitsAt(folder string) []*unit {
	return slices.DeleteFunc(slices.Clone(j.units), func(u *unit) bool { return u.label() != folder })
}

func (j *judge) sortAttempts(byDigest map[string]*attempt) {
	slices.SortStableFunc(j.attempts, func(a, b *attempt) int { return a.receipt.Attempt - b.receipt.Attempt })
	for _, a := range j.attempts {
		if before := byDigest[a.receipt.Previous]; before != nil && before.at.After(a.at) {
			a.at = before.at
		}
	}
	slices.SortStableFunc(j.attempts, func(a, b *attempt) int { return a.at.Compare(b.at) })
	for i, a := range j.attempts {
		a.order = i
	}
}

// formChains groups the attempts. A chain belongs to the gate that its receipts name, and to any
// gate that reads one of its files.
func (j *judge) formChains() {
	chains := map[string]*chain{}
	join := func(u *unit, c *chain) {
		if !slices.Contains(c.owners, u) {
			c.owners, u.chains = append(c.owners, u), append(u.chains, c)
		}
	}
	for _, a := range j.attempts {
		name, parent := path.Join(a.receipt.Gate, a.receipt.Leg), path.Dir(a.file.folder)
		moved := parent != name && !strings.HasSuffix(parent, "/"+name)
		if moved && len(j.unitsAt(parent)) > 0 {
			j.findFor(j.unitsAt(parent), EvidenceReused, a.file.place(0), "%s was recorded for %s and stands in the folder of %s", a.file.name, name, parent).
				fix("move it back, and run %s itself", parent)
			name = parent
		}
		if chains[name] == nil {
			chains[name] = &chain{}
		}
		a.chain = chains[name]
		a.chain.attempts = append(a.chain.attempts, a)
		for _, u := range j.units {
			if u.label() == name || u.leg == "" && path.Dir(name) == u.spec.ID {
				join(u, a.chain)
			}
		}
	}
	for _, u := range j.units {
		for _, s := range u.slots {
			for _, f := range s.matches {
				if f.attempt != nil {
					join(u, f.attempt.chain)
				}
			}
		}
	}
}

func (j *judge) checkLink(a, before *attempt) {
	r := a.receipt
	sound := r.Previous == "" && r.Attempt == 1 ||
		before != nil && before.receipt.Attempt < r.Attempt && before.receipt.Gate == r.Gate && before.receipt.Leg == r.Leg
	if !sound {
		j.findFor(a.chain.owners, ChecksumMismatch, a.file.place(0), "the chain of receipts is broken: %s is attempt %d, and the receipt before it (%s) is gone or was changed",
			a.file.folder, r.Attempt, cmp.Or(r.Previous, "not named")).
			fix("restore the earlier attempt's folder under evidence/%s", path.Dir(a.file.folder))
	}
}

func (j *judge) checkAttemptFiles(a *attempt) {
	for _, listed := range a.receipt.Files {
		name := a.file.folder + "/" + listed.Name
		f := j.store.find(name)
		if f != nil {
			f.receipted = true
		}
		switch {
		case f == nil:
			j.findFor(a.chain.owners, ChecksumMismatch, a.file.place(0), "%s is gone, and its receipt lists it", a.file.quote(name)).
				fix("restore the file; an attempt's folder is kept whole")
		case f.original != listed.Digest:
			j.findFor(a.chain.owners, ChecksumMismatch, f.place(0), "%s has %s, and its receipt says %s", name, f.original, listed.Digest).
				fix("restore the file as the run wrote it; if git changed its line ends, put `evidence/** -text` in .gitattributes")
		}
	}
}
