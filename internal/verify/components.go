package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/judge/record"
)

// deepest is how many levels of components a product may have below it.
const deepest = 4

type nestingKey struct{}

// nesting is where a record is among those that hold it.
type nesting struct {
	depth   int
	tooDeep *atomic.Bool // set from below, since the records between would only seem forged
}

// Components returns the way in which the judge verifies a record that is evidence in another. Its
// answer goes into that record, so it depends on the bytes alone and quotes no library's error.
func Components(ctx context.Context, parseRoot certificate.ParseRoot) func(record.Nested) record.Verified {
	return components(ctx, parseRoot, new(atomic.Bool))
}

// components sets unsupported if a component needs certificates checked, which is no fault of its own.
func components(ctx context.Context, parseRoot certificate.ParseRoot, unsupported *atomic.Bool) func(record.Nested) record.Verified {
	holder, _ := ctx.Value(nestingKey{}).(nesting)
	tooDeep := func() record.Verified {
		if holder.tooDeep != nil {
			holder.tooDeep.Store(true)
		}
		return record.Verified{Fault: fmt.Sprintf("components go more than %d levels deep", deepest), Fix: "give the product a gate for each record further down, in place of those between"}
	}
	return func(nested record.Nested) record.Verified {
		if holder.depth == deepest {
			return tooDeep()
		}
		own := nesting{holder.depth + 1, new(atomic.Bool)}
		source, err := &Source{FS: nested.Folder, Paths: nested.Paths}, error(nil)
		if nested.Folder == nil {
			source, err = ReadArchive("", bytes.NewReader(nested.Export), int64(len(nested.Export)))
		}
		var r *Record
		if err == nil {
			r, err = Run(context.WithValue(ctx, nestingKey{}, own), source, Policy{Unanchored: true, Notices: noticesOf(nested)}, parseRoot)
		}
		if own.tooDeep.Load() {
			return tooDeep()
		}
		if errors.Is(err, certificate.ErrUnsupported) {
			unsupported.Store(true)
		}
		if err != nil {
			return record.Verified{Fault: "it is not a record that this version reads"}
		}
		return r.asComponent()
	}
}

// noticesOf asks for no signer: the product's publisher put them among the evidence.
func noticesOf(nested record.Nested) (notices []*Notice) {
	for _, file := range nested.Notices {
		if notice, err := ParseNotice(file.Name, file.Content); err == nil {
			notices = append(notices, notice)
		}
	}
	return notices
}

func (r *Record) asComponent() record.Verified {
	switch v := r.Verification; {
	case !v.Authentic && v.Problems[0].Class == classWithheld:
		return record.Verified{Fault: "it is a public export, which lacks files and cannot be judged again", Fix: "ask its publisher for the whole export, made without --public"}
	case !v.Authentic:
		return record.Verified{Fault: strings.TrimSuffix(fmt.Sprintf("it is not authentic: %s, %s", v.Problems[0].Class, v.Problems[0].File), ", ")}
	case v.JudgedResult == "":
		return record.Verified{Fault: "this version cannot judge it"}
	}
	out := record.Verified{
		Record: r.Report, Result: r.Verification.Result, Digest: r.Verification.RecordDigest, FS: r.FS,
		Restricted: slices.Concat(r.Report.Restricted, r.Recorded.Restricted),
	}
	if w := r.Verification.Withdrawn; w != nil {
		out.Withdrawn = w.Notice
	}
	// Its own pages may quote a file that the version which wrote them left open.
	widened := len(record.SortedSet(slices.Clone(out.Restricted))) > len(r.Recorded.Restricted)
	for _, file := range r.Files {
		if widened && (IsPage(file.Path) || file.Path == RecordJSONName) {
			out.Restricted = append(out.Restricted, file.Path)
		}
		if !strings.HasPrefix(file.Path, SignatureDir) {
			continue
		}
		if bundle, err := fs.ReadFile(r.FS, file.Path); err == nil {
			out.Signatures = append(out.Signatures, bundle)
		}
	}
	return out
}
