package verify

import (
	"cmp"
	"context"
	"crypto"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/strictjson"
	"github.com/dossier/dossier/internal/textenc"
	"github.com/dossier/dossier/internal/verify/quorum"
	"github.com/dossier/dossier/report"
)

// NoticeSuffix ends the name of a notice's file.
const NoticeSuffix = record.NoticeSuffix

const noticePredicateType = "urn:dossier:withdrawal:v1"

// noticePredicate is what a notice says of its subject, an evidence root.
type noticePredicate struct {
	Name string    `json:"name"` // the product
	Why  string    `json:"why"`
	By   string    `json:"by,omitempty"` // the evidence root of the replacement
	Time time.Time `json:"time"`
}

// Withdrawal is what a notice says.
type Withdrawal struct {
	Why    string    `json:"why"`
	By     string    `json:"by"` // the evidence root of the replacement; empty if there is none
	Root   string    `json:"evidence_root"`
	Time   time.Time `json:"time"`
	Signer string    `json:"signer"`
	Notice string    `json:"notice"` // its name
}

// String gives the reason, and any replacement.
func (w *Withdrawal) String() string {
	if w.By == "" {
		return w.Why
	}
	return fmt.Sprintf("%s (replaced by the record whose evidence root is %s)", w.Why, w.By)
}

// Basis is a record whose withdrawal would be another's: that record itself, or one of its components.
type Basis struct {
	Component string // its name; empty for the record itself
	Lineage   []string
}

// Bases returns what a record rests on, itself first.
func Bases(record *report.Record) []Basis {
	return appendComponents([]Basis{{Lineage: Lineage(record)}}, record.Components)
}

func appendComponents(bases []Basis, components []record.Component) []Basis {
	for _, c := range components {
		lineage := []string{c.EvidenceRoot}
		if c.Record != nil {
			lineage = Lineage(c.Record)
		}
		bases = appendComponents(append(bases, Basis{c.Name, lineage}), c.Components)
	}
	return bases
}

// WithdrawnBy returns what a notice means for the record that rests on b, or nil. An amendment rests on the
// same tests as what it amends, so it falls with that, unless the notice names it as the replacement.
func (b Basis) WithdrawnBy(w *Withdrawal) *Withdrawal {
	if at := slices.Index(b.Lineage, w.Root); at < 0 || slices.Contains(b.Lineage[:at], w.By) {
		return nil
	}
	if b.Component == "" {
		return w
	}
	inherited := *w
	inherited.Why, inherited.By = fmt.Sprintf("Its component %s is withdrawn: %s", b.Component, w), ""
	return &inherited
}

// Lineage returns a record's evidence root, and then those of the records that it amends, the latest first.
func Lineage(record *report.Record) []string {
	roots := []string{record.EvidenceRoot}
	for _, amendment := range slices.Backward(record.Amendments) {
		roots = append(roots, amendment.Amends)
	}
	return roots
}

// Notice is a well-formed withdrawal notice, which anyone could have signed; see [Policy.Accept].
type Notice struct {
	Product string
	Encoded []byte
	Says    Withdrawal // without Signer

	bundle *dsse.Bundle
}

// SignNotice returns a notice that withdraws a record. by may be empty.
func SignNotice(ctx context.Context, signer dsse.Signer, record *report.Record, why, by string, now time.Time) ([]byte, error) {
	predicate := noticePredicate{record.Name, why, by, now.UTC().Truncate(time.Second)}
	statement, err := dsse.NewStatement(noticePredicateType, predicate, dsse.NewSubject(bag.ManifestName, record.EvidenceRoot))
	if err != nil {
		return nil, err
	}
	return signer.Sign(ctx, statement)
}

// ParseNotice reads a notice strictly. name stands for it in messages.
func ParseNotice(name string, encoded []byte) (*Notice, error) {
	refuse := func(format string, args ...any) (*Notice, error) {
		return nil, problem.New("it is not a notice: "+format, args...).At(name, 0).Hint("get the file that `dossier withdraw` wrote again from whoever made it")
	}
	if len(encoded) > MaxBundleBytes {
		return refuse("it is larger than 1 MiB")
	}
	encoded = textenc.Decode(encoded)
	bundle, err := dsse.ParseBundle(encoded)
	if err != nil {
		return refuse("%v", err)
	}
	var statement dsse.Statement
	var said noticePredicate
	switch {
	case bundle.PayloadType != dsse.PayloadType || strictjson.Unmarshal(bundle.Payload, &statement) != nil || statement.Type != dsse.StatementType:
		return refuse("its payload is not an in-toto statement")
	case statement.PredicateType != noticePredicateType:
		return refuse("its statement is of type %q", statement.PredicateType)
	case len(statement.Subject) != 1 || statement.Subject[0].Name != bag.ManifestName || !isDigest("sha256:"+statement.Subject[0].Digest["sha256"]):
		return refuse("its subject is not one evidence root")
	case strictjson.Unmarshal(statement.Predicate, &said) != nil || said.Why == "" || said.By != "" && !isDigest(said.By):
		return refuse("its predicate is malformed")
	}
	says := Withdrawal{Why: said.Why, By: said.By, Root: "sha256:" + statement.Subject[0].Digest["sha256"], Time: said.Time, Notice: name}
	return &Notice{Product: said.Name, Encoded: encoded, Says: says, bundle: bundle}, nil
}

func isDigest(text string) bool { return text != "" && spellDigest(text) == text }

// ReadNotice reads a notice's file.
func ReadNotice(path string) (*Notice, error) {
	encoded, err := smallfile.Read(path, MaxBundleBytes)
	if err != nil {
		return nil, problem.New("%w", err).Hint("name a notice, or a folder of them, that you can read")
	}
	return ParseNotice(path, encoded)
}

// IsNoticeName reports whether a file in a folder is meant as a notice.
func IsNoticeName(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), NoticeSuffix) && !strings.HasPrefix(name, ".")
}

// ReadNotices reads a notice, or those in and under a folder. Without an error, the result is not nil.
func ReadNotices(path string) ([]*Notice, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		notice, err := ReadNotice(path)
		return []*Notice{notice}, err
	}
	notices := []*Notice{}
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return problem.New("%w", err).At(path, 0).Hint("make the folder readable")
		}
		file := filepath.Join(path, filepath.FromSlash(name))
		if entry.IsDir() {
			if _, err := os.Lstat(filepath.Join(file, bag.TagManifestName)); err == nil || name != "." && entry.Name()[0] == '.' {
				return fs.SkipDir // a record's evidence is no notice
			}
			return nil
		}
		if !strings.HasSuffix(strings.ToLower(name), ".json") || entry.Name()[0] == '.' {
			return nil
		}
		// One that was renamed still counts, but other JSON is no fault.
		notice, err := ReadNotice(file)
		if err == nil {
			notices = append(notices, notice)
		} else if IsNoticeName(entry.Name()) {
			return err
		}
		return nil
	})
	return notices, err
}

// Accept returns what a notice says if it counts, and nil if a stranger signed it. One signature by anyone
// who was ever trusted is enough, since bad news must not wait for a quorum nor vanish with a key.
// An error means that it may count, and cannot be checked.
func (p Policy) Accept(notice *Notice) (*Withdrawal, error) {
	says, hint := notice.Says, notice.bundle.Hint
	if p.Unanchored {
		says.Signer = "an unchecked signer"
		return &says, nil
	}
	if len(p.Keys)+len(p.Trust) == 0 {
		return nil, problem.New("no key is given that could check this notice").At(says.Notice, 0).Hint("add the signer's key, or a trust file")
	}
	if says.Signer = p.everTrusted(quorum.Signature{Encoded: notice.Encoded, Bundle: notice.bundle}); says.Signer != "" {
		return &says, nil
	}
	names := func(file *quorum.File) bool {
		return file.NameOf(certificate.Holder{KeyID: hint}) != "" || file.Revoked(hint, nil) != ""
	}
	if slices.ContainsFunc(p.Keys, func(key crypto.PublicKey) bool { return dsse.KeyID(key) == hint }) || slices.ContainsFunc(p.Trust, names) {
		return nil, problem.New("it names the key %s, and its signature cannot be confirmed", ShortDigest(hint)).At(says.Notice, 0).
			Hint("get it again from whoever made it; if a trust file revokes that key by its ID, give the public key there instead")
	}
	return nil, nil
}

// everTrusted names who made a signature, if the policy trusts them or once did, or returns "".
func (p Policy) everTrusted(signature quorum.Signature) (signer string) {
	for _, key := range p.Keys {
		if signature.Bundle.Verify(key) == nil {
			signer = Signer{KeyID: dsse.KeyID(key)}.String()
		}
	}
	for _, file := range p.Trust {
		signer = cmp.Or(file.EverTrusted(signature), signer)
	}
	return signer
}

// IsStrangers reports whether nobody whom the policy ever trusted can have signed what a registry holds as
// a notice. A file on disk may have been damaged, which is an error. A blob is as it was pushed, so
// there only a signature counts, or anyone who can push could stop every reader.
func (p Policy) IsStrangers(encoded []byte) bool {
	encoded = textenc.Decode(encoded)
	bundle, err := dsse.ParseBundle(encoded)
	if err != nil {
		return true
	}
	return len(p.Keys)+len(p.Trust) > 0 && p.everTrusted(quorum.Signature{Encoded: encoded, Bundle: bundle}) == "" &&
		!slices.ContainsFunc(p.Trust, func(file *quorum.File) bool { return file.RevokesByIDAlone(bundle.Hint) })
}

// StrangersNotice is the refusal of a notice that does not count.
func StrangersNotice(name string) *NotAuthenticError {
	return &NotAuthenticError{name, &Verification{Problems: []Problem{{
		Class: classAnchor, Message: "no trusted key signed this notice", Fix: "sign it with a key that is trusted for records",
	}}}}
}

// Withdraw notes that an authentic record is withdrawn.
func (v *Verification) Withdraw(w *Withdrawal) {
	v.Withdrawn = w
	v.NotEstablished = slices.DeleteFunc(slices.Clone(v.NotEstablished), func(s string) bool { return strings.HasPrefix(s, notWithdrawn) })
}

const notWithdrawn = "That it has not been withdrawn: "

// CheckedAgainst notes that the notices of a place were read, and that none withdraws the record.
func (v *Verification) CheckedAgainst(place string) {
	v.Withdraw(nil)
	v.NotEstablished = append(v.NotEstablished, notWithdrawn+"no notice "+place+" says so, but whoever hosts notices can hide one.")
}

func (v *verifier) checkNotices() error {
	if v.policy.Notices == nil {
		v.notShown("%sno notices were given; pass --notices PATH.", notWithdrawn)
		return nil
	}
	v.CheckedAgainst("that was given")
	var unchecked error
	bases := Bases(v.verdict())
	for _, notice := range v.policy.Notices {
		at := slices.IndexFunc(bases, func(b Basis) bool { return b.WithdrawnBy(&notice.Says) != nil })
		if at < 0 {
			continue
		}
		withdrawal, err := v.policy.Accept(notice)
		if withdrawal != nil {
			v.Withdraw(bases[at].WithdrawnBy(withdrawal))
			return nil
		}
		if unchecked = cmp.Or(unchecked, err); err == nil {
			v.notShown("Who signed %s, which would withdraw it: no anchor names its signer, so it does not count.", notice.Says.Notice)
		}
	}
	return unchecked
}
