package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
)

const fixDistrust = "do not rely on this record; `dossier check` on its data/ folder shows what the evidence supports"

var laterFormat = regexp.MustCompile(`^dossier\.record/[1-9][0-9]*$`)

// readRecordJSON reads what the record says of itself, and holds it to what every version must keep.
func (v *verifier) readRecordJSON() error {
	content, ok := v.readWhole(RecordJSONName, maxIndexBytes, classRecordJSON)
	if !ok {
		return nil
	}
	recorded := new(record.Record)
	// Another version may give a field outside the contract another type; that field stays empty.
	err := json.Unmarshal(content, recorded)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		v.refuse(classRecordJSON, RecordJSONName, fixGetAgain, "it is not well-formed: %v", err)
		return nil
	}
	if recorded.Format != record.Format && laterFormat.MatchString(recorded.Format) {
		return problem.New("the record is in the format %s, and this dossier reads %s", recorded.Format, record.Format).Hint("verify it with a newer dossier")
	}
	if fault := recordFault(recorded, v.EvidenceRoot); fault != "" {
		v.refuse(classRecordJSON, RecordJSONName, fixDistrust, "%s", fault)
		return nil
	}
	v.recorded, v.Generator = recorded, recorded.Generator
	v.RecordedResult, v.Result = recorded.Result, recorded.Result
	return nil
}

func recordFault(r *record.Record, root string) string {
	switch {
	case r.Format != record.Format:
		return "its format is not " + record.Format
	case r.Generator == "":
		return "it names no generator"
	case r.Built.IsZero():
		return "it does not say when it was built"
	case r.Result.WorseThan(record.Failed):
		return "its result is not one of the five"
	case r.Claim.Established != (r.Result == record.Passed):
		return "claim.established disagrees with its result"
	case r.EvidenceRoot != root:
		return "its evidence root is not the digest of " + bag.ManifestName
	case slices.Contains(r.Gates, nil):
		return "one of its gates is null"
	}
	return ""
}

func (v *verifier) sameGenerator() bool { return v.recorded.Generator == Generator() }

func (v *verifier) judgeAgain(ctx context.Context) error {
	for _, file := range v.tags {
		if strings.HasPrefix(file.Path, ReviewDir) {
			bundle, ok := v.readWhole(file.Path, MaxBundleBytes, classBundle)
			if !ok {
				return nil
			}
			v.reviews = append(v.reviews, record.ReviewFile{Path: file.Path, Bundle: bundle})
		}
	}
	if len(v.Withheld) > 0 {
		v.notShown("That the evidence supports the verdict: it was not judged again, so %s is the word of whoever made the record.", v.Result)
		return nil
	}
	var unsupported atomic.Bool
	parsed, _ := v.campaign() // the judge reports a fault in it
	judged, err := judge.Judge(record.Input{
		FS: v.hashed.fs, Files: v.payload, Root: v.EvidenceRoot, Campaign: parsed,
		EarlierLimits: !v.sameGenerator(),
		Built:         v.recorded.Built, Reviews: v.reviews, Generator: Generator(), ParseRoot: v.parseRoot, Verify: components(ctx, v.parseRoot, &unsupported),
	})
	switch {
	case unsupported.Load():
		return problem.New("a component has keyless signers, and %w", certificate.ErrUnsupported).Hint("use the dossier command")
	case errors.Is(err, certificate.ErrUnsupported):
		return err
	case err != nil && v.sameGenerator():
		v.refuse(classVerdict, RecordJSONName, fixDistrust, "its own generator gives no verdict on this data: %v", err)
	case err != nil:
		// The rules of an honest old record may have become unreadable. That is no forgery, and no pass.
		v.Result = worse(v.Result, record.Blocked)
		v.notShown("That the evidence supports the recorded result, %s: this version cannot judge it (%v). Verify it with %q.", v.RecordedResult, err, v.Generator)
	default:
		v.judged, v.JudgedResult, v.Result = judged, judged.Result, worse(v.Result, judged.Result)
		claim := judged.Claim
		claim.Established = v.Result == record.Passed
		v.Claim = &claim
		v.compareVerdicts()
	}
	return nil
}

func (v *verifier) compareVerdicts() {
	if v.JudgedResult == v.RecordedResult {
		v.shown("Judged again, the evidence gives the recorded result, %s.", v.Result)
	} else {
		v.notShown("The recorded result: %q recorded %s, and this version judges %s.", v.Generator, v.RecordedResult, v.JudgedResult)
	}
	recorded := map[string]record.Result{}
	for _, gate := range v.recorded.Gates {
		recorded[gate.ID] = gate.Result
	}
	for _, gate := range v.judged.Gates {
		if was, ok := recorded[gate.ID]; !ok {
			v.notShown("The result of the gate %s: the record leaves it out, and this version judges %s.", gate.ID, gate.Result)
		} else if was != gate.Result {
			v.notShown("The result of the gate %s: it is recorded as %s, and this version judges %s.", gate.ID, was, gate.Result)
		}
	}
}

func worse(a, b record.Result) record.Result {
	if b.WorseThan(a) {
		return b
	}
	return a
}

// renderAgain requires that the files outside data/ and reviews/ are exactly those that a build writes.
func (v *verifier) renderAgain() error {
	switch {
	case len(v.Withheld) > 0:
		v.notShown("That the pages and record.json follow from the evidence: they were not rendered again, because files are withheld.")
		return nil
	case !v.sameGenerator():
		v.notShown("That the pages and record.json follow from the evidence: they were not rendered again, because %q wrote them and this is %q.", v.Generator, Generator())
		return nil
	}
	unmatched := map[string]string{}
	for _, file := range v.tags {
		if file.Path != bag.ManifestName && !strings.HasPrefix(file.Path, ReviewDir) {
			unmatched[file.Path] = file.Digest
		}
	}
	var derived TagList
	err := Derive(v.judged, v.hashed.fs, func(path string, write func(io.Writer) error) error { return derived.Add(path, io.Discard, write) })
	if err != nil {
		return err
	}
	slices.SortFunc(derived.Entries, func(a, b bag.Entry) int {
		return cmp.Or(verdictFirst(a)-verdictFirst(b), strings.Compare(a.Path, b.Path))
	})
	for _, file := range derived.Entries {
		digest, listed := unmatched[file.Path]
		delete(unmatched, file.Path)
		switch {
		case digest == file.Digest:
		case !listed:
			v.refuse(classDerived, file.Path, fixDistrust, "the evidence gives this file, and the record leaves it out")
		case file.Path != RecordJSONName:
			v.refuse(classDerived, file.Path, fixDistrust, "it is not what the evidence gives when rendered again")
		case v.JudgedResult != v.RecordedResult:
			v.refuse(classVerdict, file.Path, fixDistrust, "it says %s, and the evidence gives %s", v.RecordedResult, v.JudgedResult)
		default:
			v.refuse(classVerdict, file.Path, fixDistrust, "it is not what the evidence gives when judged again")
		}
	}
	for _, file := range v.tags {
		if unmatched[file.Path] != "" {
			v.refuse(classDerived, file.Path, fixDistrust, "it is listed, and nothing in the evidence gives it")
		}
	}
	v.Rendered = true
	v.shown("Rendered again, record.json and the %d other derived files are the same, byte for byte.", len(derived.Entries)-1)
	return nil
}

// verdictFirst ranks record.json above the pages, since a false verdict is what a reader must hear first.
func verdictFirst(file bag.Entry) int {
	if file.Path == RecordJSONName {
		return 0
	}
	return 1
}
