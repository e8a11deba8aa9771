package templates_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/templates"
)

// sample is an illustrative record that uses every field. It is written out and not judged, so
// that these tests stay still when the judge's wording moves.
type sample struct {
	*record.Record
	files fstest.MapFS
}

const (
	results     = "data/evidence/unit/results.txt"
	runLog      = "data/evidence/unit/run.log"
	receiptFile = "data/evidence/unit/002/receipt.json"
	imageFile   = "data/evidence/image/inspect.json"
	sbomFile    = "data/evidence/image/sbom.json"
	scanFile    = "data/evidence/image/scan.json"
	vexFile     = "data/evidence/image/vex.json"
	provenance  = "data/evidence/image/provenance.json"
	transcript  = "data/evidence/live/transcript.txt"
	oldReport   = "data/evidence/history/report.md"
	archive     = "data/evidence/unit/dump.zip"
)

var (
	start   = time.Date(2026, 12, 1, 10, 0, 0, 0, time.UTC)
	imageID = "sha256:" + strings.Repeat("ab", 32)
	commit  = strings.Repeat("c0de", 10)
)

func at(file string, line int) record.Place { return record.Place{File: file, Line: line} }

func newSample() *sample {
	until := time.Date(2027, 12, 31, 23, 59, 59, 0, time.UTC)
	s := &sample{files: fstest.MapFS{}, Record: &record.Record{
		Format: record.Format, Generator: "dossier test", Name: "kettle", Title: "Kettle 2.0", Result: record.Failed, Illustrative: true,
		EvidenceRoot: "sha256:" + strings.Repeat("12", 32), CampaignDigest: "sha256:" + strings.Repeat("34", 32), Built: start.Add(time.Hour),
		Claim: record.Claim{
			Headline:    "Kettle 2.0 did not pass its claimed gates.",
			Passed:      []record.Statement{{Gate: "image", Text: "Gate image passed, bound to the image ID."}},
			Unmet:       []record.Statement{{Gate: "unit", Text: "Gate unit failed."}},
			Exclusions:  []record.Statement{{Gate: "live", Text: "Gate live is excluded: no account."}},
			Gaps:        []record.Statement{{Text: "One row is unobserved."}},
			Disclosures: []record.Statement{{Gate: "unit", Text: "In unit, lid.closes failed before it passed."}},
			Phrases:     []record.Phrase{{Phrase: "exactly once", Means: "One boil for one press.", ProvedBy: []string{"image.user"}}},
			Scope:       "Kettle **2.0** on `linux/amd64`.", Limits: []string{"See [the manual](https://example.test/manual)."}, ValidUntil: &until,
		},
		Identity: []record.Value{
			{Name: "source.commit", Kind: "git", Value: commit, Declared: true, ObservedIn: []string{receiptFile}, Observations: []record.Observation{
				{Gate: "unit", Place: at(receiptFile, 1), Value: commit, Agrees: true, Binds: true}, {Gate: "image", Place: at(imageFile, 2), Value: "beef"}}},
			{Name: "artifact.image_id", Kind: "digest", Value: imageID, Declared: true},
		},
		Gates: []*record.Gate{unitGate(), imageGate(), {ID: "live", Level: "isolated-live", Result: record.NotRun, Excluded: true, Exclusion: "No account.",
			Files: []*record.GateFile{{Name: "transcript", Path: transcript, Format: "text", Restricted: true}}}},
		Coverage: record.Coverage{KeyedApart: true, Rows: []record.Row{
			{ID: "kettle:boil", Key: "boil", Source: at(imageFile, 1), Contract: map[string]string{"route": "/boil", "method": "POST"}, Observed: true,
				Gates:    map[string]record.Result{"unit": record.Failed, "image": record.Passed, "live": record.NotRun},
				Evidence: map[string][]record.Cover{"unit": {{Name: "boil.stops", Place: at(results, 1)}}, "image": {{Name: "user", Check: true, Place: at(record.CampaignPath, 2)}}},
				Failures: []string{"restart"}, Controls: []string{"idempotency"}, Decision: record.RowDecision{Scope: "Water only", Limitation: "Not milk", Owner: "Heat team", Reviewer: "qa", Time: &start}},
			{ID: "kettle:descale", Key: "descale", Source: at(imageFile, 1), Contract: map[string]string{"route": "/descale", "method": "POST"}},
		}},
		Findings: []record.Finding{
			{Code: "case-failed", Severity: record.Error, Gate: "unit", Leg: "linux", Place: at(results, 2), Message: "boil.dry failed: it kept heating", Fix: "fix it and run the gate again"},
			{Code: "file-missing", Severity: record.Error, Gate: "unit", Place: at("data/evidence/unit/absent.xml", 0), Message: "unit/absent.xml is absent", Fix: "run the gate"},
			{Code: "secret-leak", Severity: record.Warning, Gate: "unit", Place: at(runLog, 2), Message: "a token was masked", Fix: "revoke it"},
		},
		Inventories: []record.Inventory{{Gate: "image", File: sbomFile, Packages: 2, Decisions: []record.SupplyDecision{{Question: "vulnerabilities", DecidedBy: []string{"image.user"}}}}},
		Kept:        []record.Kept{{Kind: "historical", Gate: "live", Files: []string{oldReport}, Why: "It is of Kettle 1.0."}},
		Restricted:  []string{transcript}, Redactions: []secrets.Redaction{{File: runLog, Line: 2, Rule: "bearer-token"}},
		Unscanned:       []secrets.Unscanned{{File: archive, Kind: "zip archive"}},
		ReviewsRequired: 1,
		Reviews:         []record.Review{{File: "reviews/qa.sigstore.json", Reviewer: "qa", KeyID: "k1", Counted: true, Decision: record.Decision{Decision: "accept", Time: start, Notes: "Read in full."}}},
		Checklist:       []record.ChecklistItem{{Text: "Cleanup is recorded.", Established: "No gate proves cleanup.", Left: "Whether any was needed.", ConfirmedBy: []string{"qa"}}},
	}}
	for path, content := range map[string]string{
		record.CampaignPath: "dossier: 1\nname: kettle\n", results: "boil.stops ok\nboil.dry FAIL\nlid.closes FAIL\nlid.closes ok\nwhistle skipped\n",
		runLog: "\x1b[32mstarted\x1b[0m <now>\nAuthorization: [REDACTED]\n", receiptFile: "{}\n", imageFile: "{\n  \"User\": \"10001\"\n}\n",
		sbomFile: "{}\n{}\n", scanFile: "{}\n{}\n", vexFile: "{}\n", provenance: "{}\n", transcript: "a private question\n", oldReport: "# July\n\nIt *passed*.\n", archive: "PK\x03\x04\x00",
	} {
		s.files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	s.list()
	return s
}

func unitGate() *record.Gate {
	finished, exit := start.Add(90*time.Second), 1
	return &record.Gate{ID: "unit", Title: "Unit tests", Level: "conformant", Result: record.Failed, Proves: "The logic.", CannotProve: "Anything about *the image*.",
		Counts: fact.Counts{Passed: 2, Failed: 1, Skipped: 1}, BoundTo: []string{"source.commit"},
		Legs:  []record.Leg{{Name: "linux", Result: record.Failed, Counts: fact.Counts{Passed: 2, Failed: 1, Skipped: 1}}},
		Files: []*record.GateFile{{Name: "results", Path: results, Format: "tap", About: "The runner's *own* list."}, {Name: "log", Path: runLog, Format: "text"}},
		Cases: []record.Case{
			{File: results, Leg: "linux", Case: &fact.Case{Name: "boil.stops", Status: fact.Passed, Line: 1, Time: start, Duration: 20 * time.Millisecond}},
			{File: results, Leg: "linux", Case: &fact.Case{Name: "boil.dry", Status: fact.Failed, Line: 2, Time: start.Add(time.Minute), Message: "it kept heating", Detail: "want off\n got \x1b[31mon\x1b[0m"}},
			{File: results, Leg: "linux", Case: &fact.Case{Name: "lid.closes", Status: fact.Passed, Line: 4, Time: start.Add(80 * time.Second)}, Explained: "The disk was full.",
				Earlier: []record.EarlierFailure{{Place: at(results, 3), Time: start.Add(70 * time.Second), Message: "no space"}}},
			{File: results, Leg: "linux", Case: &fact.Case{Name: "whistle", Status: fact.Skipped, Line: 5}, NotApplicable: true},
		},
		Checks:  []record.Check{{ID: "quick", Title: "It ran in a minute", Expr: "log.seconds < 60", Outcome: record.False, Waived: true, Detail: "log.seconds = 90", Rule: at(record.CampaignPath, 1), Reads: []record.Place{at(runLog, 1)}}},
		Waivers: []record.Waiver{{Name: "quick", Why: "A slow runner.", Owner: "Build team", Until: start.AddDate(0, 3, 0)}},
		Attempts: []record.Attempt{{File: receiptFile, Output: runLog, Leg: "linux", Result: record.Failed, Signer: "ci", Receipt: &receipt.Receipt{
			Attempt: 2, Command: []string{"make", "test all"}, Started: start, Finished: &finished, ExitCode: &exit, Operator: "runner-7", Retry: "Cleared the disk.",
			Identity: map[string]string{"source.commit": commit, "source.dirty": "false"}, CI: &receipt.CI{System: "gitlab", Run: "41", Actor: "release-bot"},
			Note: &receipt.Note{Surface: "runner", Condition: "no space", Diagnosis: "old caches", Recovery: "removed them", Proof: "df shows 40 GB"}}}},
	}
}

func imageGate() *record.Gate {
	return &record.Gate{ID: "image", Title: "Container image", Level: "controlled-qualified", Result: record.Passed,
		Checks: []record.Check{{ID: "user", Expr: "image.user == '10001'", Outcome: record.True, Decides: "vulnerabilities", Rule: at(record.CampaignPath, 2), Reads: []record.Place{at(imageFile, 2)}}},
		Files: []*record.GateFile{
			{Name: "image", Path: imageFile, Format: "image", Facts: &fact.Images{List: []fact.Image{{ID: imageID, User: "10001", Layers: []string{imageID},
				Labels: map[string]string{"b": "2", "a": "1"}, History: []fact.Step{{CreatedBy: "COPY kettle /"}, {CreatedBy: "USER 10001", EmptyLayer: true}}}}}},
			{Name: "sbom", Path: sbomFile, Format: "spdx", Describes: &record.Tie{Image: imageFile, Answer: "by layers only", Reason: "it names one layer", Layers: []string{imageID}},
				Facts: &fact.SBOM{Tool: "lister", Spec: "SPDX 2.3", Packages: []fact.Package{{Name: "libheat", Version: "1.2", Licenses: []string{"MIT"}, Line: 1}, {Name: "libspout", Line: 2}}}},
			{Name: "scan", Path: scanFile, Format: "vulns", Facts: &fact.Scan{Tool: "scanner", Findings: []fact.Finding{
				{ID: "EXAMPLE-1", Severity: "high", Package: "libheat", Line: 1}, {ID: "EXAMPLE-2", Severity: "low", Package: "libspout", FixedIn: "2", Line: 2}}},
				Suppressed: []record.Suppressed{{ID: "EXAMPLE-1", Package: "libheat", Status: "not_affected", Justification: "vulnerable_code_not_present", By: at(vexFile, 1)}}},
			{Name: "vex", Path: vexFile, Format: "vex", Facts: &fact.VEX{Statements: []fact.VEXStatement{{Vulnerability: "EXAMPLE-1", Status: "not_affected", Products: []string{imageID}, Line: 1}}}},
			{Name: "provenance", Path: provenance, Format: "intoto", Signature: "unchecked", Facts: &fact.Attestation{PredicateType: "https://slsa.dev/provenance/v1"}},
		}}
}

// list makes the record's Files match its content.
func (s *sample) list() {
	s.Files = nil
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		data := s.files[path].Data
		s.Files = append(s.Files, record.File{Path: path, Size: int64(len(data)), Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data))})
	}
}

func (s *sample) write(path, content string) {
	s.files[path] = &fstest.MapFile{Data: []byte(content)}
	s.list()
}

// addCases gives the first gate n more cases in a JUnit file of their own.
func (s *sample) addCases(n int, status fact.Status) {
	const path = "data/evidence/unit/many.xml"
	var xml strings.Builder
	gate := s.Gates[0]
	for i := range n {
		fmt.Fprintf(&xml, "<testcase classname=\"big.suite%d\" name=\"case_%d\" time=\"0.02\"/>\n", i/100, i)
		gate.Cases = append(gate.Cases, record.Case{File: path, Case: &fact.Case{Name: fmt.Sprintf("big.suite%d.case_%d", i/100, i), Status: status, Line: i + 1, Duration: 20 * time.Millisecond}})
		gate.Counts.Add(status)
	}
	s.write(path, xml.String())
}

func (s *sample) render(t testing.TB) map[string]string {
	t.Helper()
	pages := map[string]string{}
	var mutex sync.Mutex
	err := templates.Render(s.Record, s.files, func(path string, write func(io.Writer) error) error {
		var content strings.Builder
		if err := write(&content); err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		if _, again := pages[path]; again {
			t.Errorf("%s is emitted twice", path)
		}
		pages[path] = content.String()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func (s *sample) singleFile(t testing.TB) string {
	t.Helper()
	var b strings.Builder
	if err := templates.SingleFile(&b, s.Record, s.files); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func (s *sample) summary(t testing.TB) string {
	t.Helper()
	var b strings.Builder
	if err := templates.Summary(&b, s.Record); err != nil {
		t.Fatal(err)
	}
	return b.String()
}
