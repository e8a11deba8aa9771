package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
)

const fixDistrust = "do not rely on this record; `dossier check` on its data/ folder shows what the evidence supports"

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
	if path := foreignFile(v.payload); err == nil && path != "" {
		err = fmt.Errorf("it does not know %q", path)
	}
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

// foreignFile returns a file under data/ that no rule accounts for, or "". It may hold a failure, or a later version's rules.
func foreignFile(payload []record.File) string {
	known := map[string]bool{record.CampaignPath: true, record.ReleasePath: true, record.SetPath: true, record.RedactionsPath: true, record.HistoryPath: true}
	for i := range rules.CountAmendments(payload) {
		known[rules.AmendmentPath(i+1)] = true
	}
	for _, file := range payload {
		if !strings.HasPrefix(file.Path, record.EvidenceDir) && !known[file.Path] {
			return file.Path
		}
	}
	return ""
}

func (v *verifier) compareVerdicts() {
	if v.JudgedResult == v.RecordedResult {
		v.shown("Judged again, the evidence gives the recorded result, %s.", v.Result)
	} else {
		v.notShown("The recorded result: %q recorded %s, and this version judges %s.", v.Generator, v.RecordedResult, v.JudgedResult)
	}
	if v.recorded.Name != v.judged.Name {
		v.notShown("The product that record.json and the signatures name: the evidence is of %s.", v.judged.Name)
	}
	for _, subject := range ArtifactSubjects(v.recorded) {
		if !HasSubject(ArtifactSubjects(v.judged), subject) {
			v.notShown("An artifact that record.json and the signatures name: the evidence is not of that digest.")
			break
		}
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
		delete(recorded, gate.ID)
	}
	if len(recorded) > 0 {
		v.notShown("The result of %s that record.json lists and the campaign lacks.", words.Count(len(recorded), "gate"))
	}
}

func worse(a, b record.Result) record.Result {
	if b.WorseThan(a) {
		return b
	}
	return a
}
