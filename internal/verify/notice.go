package verify

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/strictjson"
	"github.com/dossier/dossier/internal/textenc"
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
