// Package attempts is the judge's third stage: it gives each receipt its chain, its gates and its
// one role. It opens receipts alone, so what an attempt found is never a reason for its role.
package attempts

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/receipt"
)

// Ledger is every attempt that the release does not set aside.
type Ledger struct {
	All    []*Attempt // oldest first
	Chains map[*rules.Leg][]*Chain

	rules    *rules.Rules
	index    *files.Index
	byFolder map[string]*Attempt
	listed   map[*files.File]bool
}

// Read finds the attempts, and checks that none was changed or taken away.
func Read(r *rules.Rules, index *files.Index, notes *finding.Notes) *Ledger {
	l := &Ledger{Chains: map[*rules.Leg][]*Chain{}, rules: r, index: index, byFolder: map[string]*Attempt{}, listed: map[*files.File]bool{}}
	byDigest := map[string]*Attempt{}
	for _, f := range index.InFolders {
		if !f.IsReceipt() {
			continue
		}
		if parsed, digest := l.readReceipt(f, notes); parsed != nil {
			a := &Attempt{File: f, Receipt: parsed, at: parsed.Started}
			byDigest[digest] = a
			if !f.SetAside {
				l.byFolder[f.Folder], l.All = a, append(l.All, a)
				l.findFiles(a)
			}
		}
	}
	for _, a := range byDigest {
		if before := byDigest[a.Receipt.Previous]; before != nil && before.Receipt.Attempt < a.Receipt.Attempt {
			a.Before = before
		}
	}
	l.sort()
	l.formChains(notes)
	l.giveRoles()
	for _, a := range l.All {
		checkLink(a, notes)
		l.checkFiles(a, notes)
	}
	return l
}

// Of returns the attempt in whose folder a file lies, or nil.
func (l *Ledger) Of(f *files.File) *Attempt {
	if f.Folder == "" {
		return nil
	}
	return l.byFolder[f.Folder]
}

// Lists reports whether its attempt's receipt lists the file.
func (l *Ledger) Lists(f *files.File) bool { return l.listed[f] }

// InHistory reports whether a name lies in the folder of an attempt that is history. No file need be there.
func (l *Ledger) InHistory(name string) bool {
	if len(l.All) == 0 {
		return false
	}
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if a := l.byFolder[dir]; a != nil {
			return a.Role == record.History
		}
	}
	return false
}

// Owners returns the legs that a file belongs to, or would if it were there.
func (l *Ledger) Owners(name string) []*rules.Leg {
	if f := l.index.Find(name); f != nil && l.Of(f) != nil {
		return l.Of(f).Chain.Owners
	}
	return slices.DeleteFunc(slices.Clone(l.rules.Legs), func(leg *rules.Leg) bool {
		return !slices.ContainsFunc(l.index.Rules[leg], func(rule *files.Rule) bool { return rule.Pattern.Matches(name) })
	})
}

// OwnersNear returns a file's owners or, if it has none, those of the gate in whose folder it lies.
func (l *Ledger) OwnersNear(name string) []*rules.Leg {
	owners := l.Owners(name)
	for dir := path.Dir(name); len(owners) == 0 && dir != "." && dir != "/" && dir != ".."; dir = path.Dir(dir) {
		owners = l.rules.LegsAt(dir)
	}
	return owners
}

// readReceipt also returns the digest by which the next receipt names this one.
func (l *Ledger) readReceipt(f *files.File, notes *finding.Notes) (*receipt.Receipt, string) {
	const largest = 64 << 20
	if f.Size > largest && !f.InAttemptFolder() {
		return nil, ""
	}
	data := l.index.Bytes(f)
	r, err := receipt.Parse(data)
	// Other tools write files of this name too; only one of ours can be damaged.
	if err != nil && !f.SetAside && (f.InAttemptFolder() || bytes.Contains(data, []byte("dossier.receipt"))) {
		notes.Add(l.rules.LegsAt(path.Dir(f.Folder)), finding.ChecksumMismatch, f.Place(0), "the receipt %s cannot be read: %s", f.Name, f.Quote(err.Error())).
			Hint("restore it as `dossier run` wrote it")
	}
	return r, cmp.Or(f.Original, bag.Digest(data))
}

func (l *Ledger) findFiles(a *Attempt) {
	for _, listed := range a.Receipt.Files {
		name := a.File.Folder + "/" + listed.Name
		if f := l.index.Find(name); f != nil {
			l.listed[f] = true
		} else {
			a.Absent = append(a.Absent, &files.File{Name: name, Folder: a.File.Folder, Alias: path.Join(path.Dir(a.File.Folder), listed.Name), Original: listed.Digest})
		}
	}
}

func (l *Ledger) sort() {
	slices.SortStableFunc(l.All, func(a, b *Attempt) int { return a.Receipt.Attempt - b.Receipt.Attempt })
	for _, a := range l.All {
		if a.Before != nil && a.Before.at.After(a.at) {
			a.at = a.Before.at
		}
	}
	slices.SortStableFunc(l.All, func(a, b *Attempt) int { return a.at.Compare(b.at) })
	for i, a := range l.All {
		a.Order = i
	}
}

// formChains groups the attempts. A chain belongs to the gate that its receipts name, and to any
// gate that names one of its files, also one that the record leaves out.
func (l *Ledger) formChains(notes *finding.Notes) {
	chains := map[string]*Chain{}
	join := func(leg *rules.Leg, c *Chain) {
		if !slices.Contains(c.Owners, leg) {
			c.Owners, l.Chains[leg] = append(c.Owners, leg), append(l.Chains[leg], c)
		}
	}
	var labels []string
	for _, leg := range l.rules.Legs {
		labels = append(labels, leg.Label())
	}
	var absent []*files.File
	for _, a := range l.All {
		name, parent := path.Join(a.Receipt.Gate, a.Receipt.Leg), path.Dir(a.File.Folder)
		moved := parent != name && !strings.HasSuffix(parent, "/"+name)
		if moved && len(l.rules.LegsAt(parent)) > 0 {
			notes.Add(l.rules.LegsAt(parent), finding.EvidenceReused, a.File.Place(0), "%s was recorded for %s and stands in the folder of %s", a.File.Name, name, parent).
				Hint("move it back, and run %s itself", parent)
			name = parent
		}
		if chains[name] == nil {
			chains[name] = &Chain{}
			folder := path.Dir(name)
			for i, leg := range l.rules.Legs {
				if labels[i] == name || leg.Name == "" && folder == leg.Gate.ID {
					join(leg, chains[name])
				}
			}
		}
		a.Chain = chains[name]
		a.Chain.Attempts = append(a.Chain.Attempts, a)
		absent = append(absent, a.Absent...)
	}
	for _, leg := range l.rules.Legs {
		for _, rule := range l.index.Rules[leg] {
			for _, f := range slices.Concat(rule.Matches, rule.Among(absent)) {
				if a := l.Of(f); a != nil {
					join(leg, a.Chain)
				}
			}
		}
	}
}

func checkLink(a *Attempt, notes *finding.Notes) {
	r := a.Receipt
	if r.Previous == "" && r.Attempt == 1 || a.Before != nil && a.Before.Receipt.Gate == r.Gate && a.Before.Receipt.Leg == r.Leg {
		return
	}
	notes.Add(a.Chain.Owners, finding.ChecksumMismatch, a.File.Place(0), "the chain of receipts is broken: %s is attempt %d, and the receipt before it (%s) is gone or was changed",
		a.File.Folder, r.Attempt, cmp.Or(r.Previous, "not named")).
		Hint("restore the earlier attempt's folder under evidence/%s", path.Dir(a.File.Folder))
}

// checkFiles compares an attempt's files with its receipt. Those of history need not be there.
func (l *Ledger) checkFiles(a *Attempt, notes *finding.Notes) {
	for _, listed := range a.Receipt.Files {
		name := a.File.Folder + "/" + listed.Name
		switch f := l.index.Find(name); {
		case f == nil && slices.Contains(l.rules.Masking.LeftOut, record.EvidenceDir+name) && l.rules.Masking.WasMasked(listed.Digest):
		case f == nil && a.Role != record.History:
			notes.Add(a.Chain.Owners, finding.ChecksumMismatch, a.File.Place(0), "%s is gone, and its receipt lists it", a.File.Quote(name)).
				Hint("restore the file; an attempt's folder is kept whole")
		case f != nil && f.Original != listed.Digest:
			notes.Add(a.Chain.Owners, finding.ChecksumMismatch, f.Place(0), "%s has %s, and its receipt says %s", name, f.Original, listed.Digest).
				Hint("restore the file as the run wrote it; if git changed its line ends, put `evidence/** -text` in .gitattributes")
		}
	}
}
