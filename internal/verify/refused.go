package verify

import (
	"archive/zip"
	"cmp"
	"crypto"
	"encoding/json"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/verify/quorum"
	"github.com/dossier/dossier/report"
)

// News is what can be told of a record that was refused and that may be bad news all the same: it is
// damaged, or it is a trusted signer's and fails a pin or lacks files. It may hold an older record back,
// and must never admit anything.
type News struct {
	// Said is its record.json, corrected by a trusted signature if one is left. It is nil if the record is
	// too damaged to say what it is about.
	Said *report.Record
}

const maxUnverifiedJSON = 64 << 20

// newsOf returns nil for what is no record, and for a sound record that no trusted key signed.
func (v *verifier) newsOf(source *Source) *News {
	files := cmp.Or(source.FS, source.salvaged)
	switch {
	case source.noRecord, source.FS != nil && source.Archive && !slices.ContainsFunc(source.Paths, isRecordMark):
		return nil
	case files == nil:
		return &News{}
	}
	var said *report.Record
	if json.Unmarshal(readUnverified(files, RecordJSONName, maxUnverifiedJSON), &said) != nil || said == nil || said.Built.IsZero() || said.Name == "" {
		said = nil
	}
	bundles := source.Paths
	if source.FS == nil {
		bundles, _ = fs.Glob(files, SignatureDir+"*") // the pattern is sound
	}
	tried := 0
	for _, path := range bundles {
		if strings.HasPrefix(path, SignatureDir) && tried < MaxSignatures {
			tried++
			if signed := v.trustedStatement(readUnverified(files, path, MaxBundleBytes)); signed != nil {
				return &News{withStatement(said, signed)}
			}
		}
	}
	hasSigners := len(v.policy.Keys)+len(v.policy.Trust) > 0
	if !slices.ContainsFunc(v.Problems, func(p Problem) bool {
		return p.Class != classAnchor && p.Class != classTrust && (p.Class != classWithheld || !hasSigners)
	}) {
		return nil
	}
	return &News{said}
}

func isRecordMark(name string) bool { return slices.Contains(recordMarks, path.Base(name)) }

// salvage looks into an archive that was refused, as one that Finder packed is.
func salvage(content io.ReaderAt, size int64) (files fs.FS, noRecord bool) {
	reader, _ := zip.NewReader(content, size)
	if reader == nil {
		return nil, false
	}
	var folders []string
	for _, file := range reader.File {
		if isRecordMark(file.Name) {
			folders = append(folders, path.Dir(file.Name))
		}
	}
	if folders = slices.Compact(folders); len(folders) == 1 {
		files, _ = fs.Sub(reader, folders[0])
	}
	return files, len(folders) == 0
}

func readUnverified(files fs.FS, path string, limit int64) []byte {
	file, err := files.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return nil
	}
	return content
}

// trustedStatement returns the statement about a record in a bundle, if a signer who counts today made it.
// Like a notice, a result other than passed does not vanish when its key is revoked or expires.
func (v *verifier) trustedStatement(encoded []byte) *dsse.Statement {
	bundle, err := dsse.ParseBundle(encoded)
	if err != nil {
		return nil
	}
	trusted := slices.ContainsFunc(v.policy.Keys, func(key crypto.PublicKey) bool { return bundle.Verify(key) == nil })
	signature, revoked, once := quorum.Signature{Encoded: encoded, Bundle: bundle}, false, trusted
	for _, file := range v.policy.Trust {
		matches, _ := file.Evaluate([]quorum.Signature{signature}, v.policy.Now)
		trusted = trusted || slices.ContainsFunc(matches, func(m quorum.Match) bool { return m.Refusal == "" })
		revoked, once = revoked || file.Revoked(bundle.Hint, bundle) != "", once || file.EverTrusted(signature) != ""
	}
	statement, err := bundle.Statement()
	if err == nil && statement.PredicateType == recordPredicateType && (trusted && !revoked || once && isPastBadNews(statement, v.policy.Now)) {
		return statement
	}
	return nil
}

// isPastBadNews leaves out a record dated ahead, with which whoever has a lost key could outrank every new one.
func isPastBadNews(signed *dsse.Statement, now time.Time) bool {
	var predicate recordPredicate
	_ = json.Unmarshal(signed.Predicate, &predicate)
	built, err := time.Parse(time.RFC3339, predicate.Built)
	return err == nil && predicate.Result != report.Passed && !built.After(cmp.Or(now, time.Now()))
}

// withStatement keeps record.json only if the signature bears out what matters in it.
func withStatement(said *report.Record, signed *dsse.Statement) *report.Record {
	var predicate recordPredicate
	_ = json.Unmarshal(signed.Predicate, &predicate)
	built, err := time.Parse(time.RFC3339, predicate.Built)
	if err != nil {
		return nil
	}
	stated := &report.Record{Name: predicate.Name, Result: predicate.Result, Built: built}
	var artifacts []dsse.Subject
	for _, subject := range signed.Subject {
		for algorithm, hex := range subject.Digest {
			switch subject.Name {
			case bag.ManifestName:
				stated.EvidenceRoot = algorithm + ":" + hex
			case bag.TagManifestName:
			default:
				artifacts = append(artifacts, subject)
				stated.Identity = append(stated.Identity, record.Value{Name: subject.Name, Kind: campaign.Digest, Value: algorithm + ":" + hex})
			}
		}
	}
	if said == nil || said.Name != stated.Name || said.Result != stated.Result || said.EvidenceRoot != stated.EvidenceRoot ||
		slices.ContainsFunc(artifacts, func(s dsse.Subject) bool { return !HasSubject(ArtifactSubjects(said), s) }) {
		return stated
	}
	if said.Built.Before(built) {
		said.Built = built
	}
	return said
}
