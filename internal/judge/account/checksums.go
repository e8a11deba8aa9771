package account

import (
	"crypto/sha512"
	"encoding/hex"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/attempts"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
)

var checksumEndings = []string{".sha256", ".sha256sum", ".sha512", ".sha512sum"}

func isChecksumList(name string) bool {
	base := path.Base(name)
	if len(base) < len("a.sha256") {
		return false
	}
	stem := strings.TrimSuffix(strings.ToLower(base), ".txt")
	return !strings.HasPrefix(stem, "._") && (stem == "sha256sums" || stem == "sha512sums" || slices.Contains(checksumEndings, path.Ext(stem)))
}

// checkChecksums compares the evidence with its own checksum lists.
func (ac *account) checkChecksums() {
	for _, f := range ac.Index.Files {
		declared := slices.ContainsFunc(ac.Evidence.Uses(f), func(src *read.Source) bool { return src.Rule.Spec.Format.Text == "checksums" })
		// A gate's file that was only detected as a list is checked against the files that are here.
		declared = declared || !isChecksumList(f.Name) && slices.ContainsFunc(ac.Evidence.Uses(f), read.Holds[*fact.Checksums])
		if f.SetAside || ac.Evidence.IsCopy(f) || ac.isHistory(ac.Ledger.Of(f)) || !declared && !isChecksumList(f.Name) || ac.superseded(f) {
			continue
		}
		if r := read.Parse(ac.Index, f, "checksums"); r.Parsed != nil {
			for _, entry := range r.Parsed.Facts.(*fact.Checksums).Entries {
				ac.checkEntry(f, entry, declared)
			}
		} else if r.Corrupt != nil && !declared {
			ac.notes.Add(ac.Ledger.OwnersNear(f.Name), finding.ChecksumMismatch, f.Place(r.Corrupt.Line), "the checksum list %s cannot be read: %s", f.Name, f.Quote(r.Corrupt.Reason)).
				Hint("write it again with sha256sum")
		}
	}
}

// superseded reports whether only the failures of the file count, or a later attempt collected one of its name.
func (ac *account) superseded(f *files.File) bool {
	a := ac.Ledger.Of(f)
	if a == nil || a.Role == record.FailuresOnly {
		return a != nil
	}
	name := strings.TrimPrefix(f.Name, f.Folder)
	return slices.ContainsFunc(a.Later(), func(later *attempts.Attempt) bool {
		return later.Role == record.Current && ac.Index.Find(later.File.Folder+name) != nil
	})
}

func (ac *account) checkEntry(list *files.File, entry fact.Checksum, mayBeElsewhere bool) {
	name := entry.Name
	if name == "" || name == "-" {
		base := strings.TrimSuffix(path.Base(list.Name), ".txt")
		name = strings.TrimSuffix(base, path.Ext(base))
	}
	beside := path.Join(path.Dir(list.Name), name)
	target := ac.Index.Find(beside)
	if target == list {
		return // `sha256sum * > SHA256SUMS` lists the list itself, as it was while still empty
	}
	if target != nil && ac.hasDigest(target, entry.Digest) {
		return
	}
	if target == nil && ac.wasLeftOut(name, entry.Digest) {
		return
	}
	if target == nil {
		for _, candidate := range ac.elsewhere(list, name) {
			if candidate == list || ac.hasDigest(candidate, entry.Digest) {
				return
			}
			if target == nil && (!mayBeElsewhere || candidate.Name == strings.TrimPrefix(path.Clean(name), "evidence/")) {
				target = candidate
			}
		}
	}
	switch {
	case target != nil:
		ac.notes.Add(ac.Ledger.OwnersNear(target.Name), finding.ChecksumMismatch, list.Place(entry.Line), "%s has %s, and %s says %s", target.Name, ac.digestLike(target, entry.Digest), list.Name, list.Quote(entry.Digest))
	case !mayBeElsewhere && !ac.Ledger.InHistory(beside) && !ac.Ledger.InHistory(strings.TrimPrefix(path.Clean(name), "evidence/")):
		owners := ac.Ledger.Owners(beside)
		if len(owners) == 0 {
			owners = ac.Ledger.OwnersNear(list.Name)
		}
		ac.notes.Add(owners, finding.ChecksumMismatch, list.Place(entry.Line), "%s lists %s, which is not in the evidence", list.Name, list.Quote(name)).
			Hint("add the file; or, if the list is of release files kept elsewhere, declare it in a gate with `format: checksums`")
	}
}

// elsewhere returns the files that a name may mean when the list was written from another folder.
func (ac *account) elsewhere(list *files.File, name string) []*files.File {
	var found []*files.File
	for rest, more := path.Clean(strings.ReplaceAll(name, `\`, "/")), true; more; _, rest, more = strings.Cut(rest, "/") {
		for dir := path.Dir(list.Name); ; dir = path.Dir(dir) {
			// A bare name means a file beside the list: one of that name further up is another file.
			if f := ac.Index.Find(path.Join(dir, rest)); f != nil && (dir == path.Dir(list.Name) || strings.Contains(rest, "/")) {
				found = append(found, f)
			}
			if dir == "." {
				break
			}
		}
	}
	return found
}

func (ac *account) hasDigest(f *files.File, digest string) bool {
	return ac.digestLike(f, digest) == digest
}

// digestLike returns the file's digest before masking, by the algorithm of another.
func (ac *account) digestLike(f *files.File, other string) string {
	if !strings.HasPrefix(other, "sha512:") {
		return f.Original
	}
	if f.Original != f.Digest {
		for _, masked := range ac.Rules.Masking.Redactions {
			if masked.File == f.Path && masked.Original == f.Original && masked.OriginalSHA512 != "" {
				return masked.OriginalSHA512
			}
		}
	}
	hash := sha512.New()
	_ = ac.Index.With(f, func(content io.Reader) error {
		_, err := io.Copy(hash, content)
		return err
	})
	return "sha512:" + hex.EncodeToString(hash.Sum(nil))
}
