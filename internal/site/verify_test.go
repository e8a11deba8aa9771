package site_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/keyless"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/sigstoretest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/site/trust"
)

func TestASignatureDoesNotMakeAFalseRecordTrue(t *testing.T) {
	record := smallInput(t).build(t)
	if got := verified(t, maps.Clone(record).reseal(t).write(t), signedByRelease(t)); !got.Authentic || !got.Rendered || got.Result != report.Passed {
		t.Fatalf("signing again by the specification gives %+v", got)
	}
	for _, c := range []struct {
		forged fileSet
		class  verify.Class
		file   string
	}{
		{maps.Clone(record).failTest(), "verdict", "record.json"},
		{maps.Clone(record).recordFailure(), "verdict", "record.json"},
		{maps.Clone(record).remove("reviews/"), "verdict", "record.json"},
		{maps.Clone(record).replace("record.json", "{", "{ "), "verdict", "record.json"},
		{maps.Clone(record).replace("data/campaign.yaml", "level:", "no_such_key:"), "verdict", "record.json"},
		{maps.Clone(record).replace("index.html", "small", "certified"), "derived", "index.html"},
		{maps.Clone(record).replace("bag-info.txt", "2026", "2025"), "derived", "bag-info.txt"},
		{maps.Clone(record).remove("REPORT.md"), "derived", "REPORT.md"},
		{maps.Clone(record).with("pages/extra.html", ""), "derived", "pages/extra.html"},
	} {
		dir := c.forged.reseal(t).write(t)
		for _, policy := range []verify.Policy{signedByRelease(t), {Roots: []string{c.forged.root()}}} {
			got := verified(t, dir, policy)
			if got.Authentic || got.Result != "" || !slices.ContainsFunc(got.Problems, func(p verify.Problem) bool { return p.Class == c.class && p.File == c.file }) {
				t.Errorf("want %s in %s, got %+v", c.class, c.file, got)
			}
		}
	}
}

func TestAnotherGeneratorsRecordIsVouchedForOnlyAsFarAsItIsChecked(t *testing.T) {
	input := attestableInput(t)
	built, key := input.build(t).asGenerator("other/1"), signtest.NewKey(t, "security")
	honest, err := site.Open(t.Context(), maps.Clone(built).reseal(t).write(t), signedByRelease(t))
	orFatal(t, err)
	for _, c := range []struct {
		files     fileSet
		result    report.Result
		confirmed bool
	}{
		{maps.Clone(built), report.Passed, true},
		{maps.Clone(built).failTest(), report.Failed, false},
		{maps.Clone(built).recordFailure(), report.Failed, false},
		{maps.Clone(built).replace("data/campaign.yaml", "level:", "no_such_key:"), report.Blocked, false},
		{maps.Clone(built).with("data/junit.xml", "<testsuite/>"), report.Blocked, false},
	} {
		opened, err := site.Open(t.Context(), c.files.reseal(t).write(t), signedByRelease(t))
		orFatal(t, err)
		if v := opened.Verification; v.Result != c.result || v.Rendered || !strings.Contains(fmt.Sprint(v.NotEstablished), "not rendered again") {
			t.Errorf("want %s and a word on the pages, got %+v", c.result, v)
		}
		if v := opened.Verification; (v.Claim == nil) != (c.result == report.Blocked) || v.Claim != nil && v.Claim.Established != c.confirmed {
			t.Errorf("%s: the claim is %+v", c.result, v.Claim)
		}
		if r := opened.Report; c.result == report.Blocked && (r.Result != c.result || r.Gates[0].Result != c.result || r.Gates[0].Counts.Passed > 0 || r.Claim.Text == opened.Recorded.Claim.Text) {
			t.Errorf("the signer's word stands for a verdict: %+v", r)
		}
		if d := site.Compare(honest, opened); len(d.Cases) > 0 != (opened.Verification.JudgedResult == report.Failed) || (d.Regressions == 0) != c.confirmed {
			t.Errorf("%s: the diff is %+v", c.result, d)
		}
		_, signErr := opened.Sign(t.Context(), key)
		_, reviewErr := opened.Review(t.Context(), key, record.Decision{Decision: "accept"})
		_, attestErr := opened.Attest(t.Context(), key, site.AttestOptions{Type: "vsa"})
		if signErr != nil || (reviewErr == nil) != c.confirmed || (attestErr == nil) != c.confirmed {
			t.Errorf("%s: sign %v, review %v, attest %v", c.result, signErr, reviewErr, attestErr)
		}
	}
}

func TestWhatAnotherGeneratorsRecordSaysIsNotRepeated(t *testing.T) {
	built := smallInput(t).build(t)
	if v := verified(t, maps.Clone(built).asGenerator("other/1, which passed forty gates").reseal(t).write(t), signedByRelease(t)); !v.Authentic || strings.Contains(fmt.Sprint(v), "forty") {
		t.Errorf("a sentence names a generator: %+v", v)
	}
	built = built.asGenerator("other/1").remove(".gitattributes").with(".gitattributes/index.html", "It passed forty gates.").
		replace("record.json", `"gates": [`, `"gates": [{"id": "live", "result": "passed"}, `)
	opened, err := site.Open(t.Context(), built.reseal(t).write(t), signedByRelease(t))
	orFatal(t, err)
	if said := fmt.Sprint(opened.Verification.NotEstablished); !strings.Contains(said, "the campaign lacks") {
		t.Errorf("no word of a gate that was made up: %s", said)
	}
	shown, _, err := opened.Shown()
	orFatal(t, err)
	for _, file := range shown {
		if file.Path == ".gitattributes/index.html" {
			t.Error("the signer's page is shown")
		}
	}
}

func TestBuildHoldsTheRootThatItSigns(t *testing.T) {
	record := smallInput(t).build(t)
	draft, options := record.write(t), site.BuildOptions{Roots: []string{record.root()}}
	_, err := site.Build(t.Context(), draft, filepath.Join(t.TempDir(), "same"), options)
	orFatal(t, err)
	options.Set = map[string]string{"artifact.version": "2.0"}
	_, err = site.Build(t.Context(), draft, filepath.Join(t.TempDir(), "other"), options)
	if _, refused := errors.AsType[*verify.NotAuthenticError](err); !refused {
		t.Errorf("a value that changes the root gave %v", err)
	}
}

// TestNoByteCanChange tries a seeded sample of each file's bytes, or all if DOSSIER_EVERY_BYTE is set.
func TestNoByteCanChange(t *testing.T) {
	t.Attr("requirement", "DOS-6")
	record, policy, random := smallInput(t).build(t), signedByRelease(t), rand.New(rand.NewPCG(1, 2))
	dir, tried := record.write(t), 0
	for _, path := range record.paths() {
		file, err := os.OpenFile(filepath.Join(dir, path), os.O_WRONLY, 0)
		orFatal(t, err)
		positions := random.Perm(len(record[path]))
		if os.Getenv("DOSSIER_EVERY_BYTE") == "" && !strings.HasPrefix(path, "signatures/") {
			positions = positions[:min(len(positions), 20)]
		}
		for _, at := range positions {
			original := record[path][at]
			_, err := file.WriteAt([]byte{original ^ 1<<random.IntN(8)}, int64(at))
			orFatal(t, err)
			got := verified(t, dir, policy)
			if got.Authentic || path != tagManifest && !slices.ContainsFunc(got.Problems, func(p verify.Problem) bool { return p.File == path }) {
				t.Errorf("byte %d of %s: %+v", at, path, got.Problems)
			}
			_, err = file.WriteAt([]byte{original}, int64(at))
			orFatal(t, err)
			tried++
		}
		orFatal(t, file.Close())
	}
	t.Logf("changed %d bytes in %d files", tried, len(record))
	if !verified(t, dir, policy).Authentic {
		t.Error("the record is refused once it is whole again")
	}
}

func TestNoFileCanBeDroppedAddedRenamedOrSwapped(t *testing.T) {
	t.Attr("requirement", "DOS-6")
	record, policy := smallInput(t).build(t), signedByRelease(t)
	dir := record.write(t)
	try := func(what string, changes fileSet, removed ...string) {
		for _, path := range removed {
			orFatal(t, os.Remove(filepath.Join(dir, path)))
		}
		if verified(t, changes.writeTo(t, dir), policy).Authentic {
			t.Errorf("%s verifies", what)
		}
		for path := range changes {
			orFatal(t, os.Remove(filepath.Join(dir, path)))
		}
		for _, path := range append(changes.paths(), removed...) {
			if content, ok := record[path]; ok {
				fileSet{path: content}.writeTo(t, dir)
			}
		}
	}
	paths := record.paths()
	for i, path := range paths {
		try("without "+path, nil, path)
		try("with a copy of "+path, fileSet{path + ".copy": record[path]})
		try("with "+path+" renamed", fileSet{path + ".moved": record[path]}, path)
		for _, other := range paths[:i] {
			if record[path] != record[other] {
				try("with "+path+" and "+other+" swapped", fileSet{path: record[other], other: record[path]})
			}
		}
	}
	if !verified(t, dir, policy).Authentic {
		t.Error("the record is refused once it is whole again")
	}
}

func TestAnOpenRecordYieldsOnlyWhatWasVerified(t *testing.T) {
	dir := smallInput(t).build(t).write(t)
	record, err := site.Open(t.Context(), dir, signedByRelease(t))
	orFatal(t, err)
	fileSet{smallLog: "a PRIVATE line\n"}.writeTo(t, dir)
	if err := record.Export(new(strings.Builder), site.ExportOptions{}); err == nil {
		t.Error("a file that changed after verification was exported")
	}
	if _, err := site.Open(t.Context(), dir, signedByRelease(t)); !errors.As(err, new(*verify.NotAuthenticError)) {
		t.Errorf("got %v", err)
	}
}

type refusingTransport struct{ t *testing.T }

func (r refusingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	r.t.Errorf("verification asked for %s", request.URL)
	return nil, errors.ErrUnsupported
}

// The bundles and the trusted root are those of services that are still listening.
func TestVerificationMakesNoNetworkCall(t *testing.T) {
	t.Attr("requirement", "DOS-7")
	services, dir := sigstoretest.Start(t), smallInput(t).build(t).write(t)
	certified, err := keyless.NewSigner(keyless.Services{Fulcio: services.URL, Rekor: services.URL, Timestamp: services.TimestampURL}, keyless.Fixed(sigstoretest.Token("ci@example.com")))
	orFatal(t, err)
	stamped, err := keyless.WithTimestamp(signtest.NewKey(t, "security"), services.TimestampURL)
	orFatal(t, err)
	record, err := site.Open(t.Context(), dir, signedByRelease(t))
	orFatal(t, err)
	_, err = record.Sign(t.Context(), certified)
	orFatal(t, err)
	_, err = record.Sign(t.Context(), stamped)
	orFatal(t, err)
	file, err := trust.Load(filepath.Join(fileSet{
		"root.json": string(services.TrustedRoot(sigstoretest.Logs{Signatures: true})), "security.pub": signtest.NewKey(t, "security").PEM,
		"trust.yaml": "threshold: 2\nrequire_timestamp: true\ntrusted_root: root.json\nsigners:\n- {name: Security, key: security.pub}\n" +
			"- {name: CI, identity: ci@example.com, issuer: '" + sigstoretest.Issuer + "'}\n",
	}.write(t), "trust.yaml"))
	orFatal(t, err)

	before, transport := services.Requests.Load(), http.DefaultTransport
	http.DefaultTransport = refusingTransport{t}
	defer func() { http.DefaultTransport = transport }()
	got := verified(t, dir, verify.Policy{Trust: []*trust.File{file}})
	if !got.Authentic || len(got.Signers) != 2 || got.Signers[0].Timestamp == nil || got.Signers[1].Timestamp == nil {
		t.Errorf("%+v", got)
	}
	if after := services.Requests.Load(); before == 0 || after != before {
		t.Errorf("signing made %d requests, and verification %d", before, after-before)
	}
}

// With files withheld, the pin goes by record.json, where another version may list more than the campaign does.
func TestArtifactPinOnAValueThatTheCampaignLacks(t *testing.T) {
	record := smallInput(t).build(t).asGenerator("other/1")
	record["record.json"] = strings.ReplaceAll(record["record.json"], "artifact.archive", "artifact.unlisted")
	policy := signedByRelease(t)
	policy.AllowWithheld = true
	policy.Artifacts = []string{filepath.Join(fileSet{"in-hand": smallArtifact}.write(t), "in-hand")}
	if got := verified(t, record.reseal(t).remove(smallLog).write(t), policy); !got.Authentic {
		t.Errorf("%+v", got)
	}
}

func TestSecondSignatureAsOtherClientsWriteIt(t *testing.T) {
	record := smallInput(t).build(t).sign(t, "security")
	path := signaturePath("security")
	hint := hintField.FindStringSubmatch(record[path])[1]
	both := signedByRelease(t)
	both.Keys = append(both.Keys, signtest.NewKey(t, "security").Public)
	for name, files := range map[string]fileSet{
		"keyid":       maps.Clone(record).replace(path, `{"sig"`, `{"keyid":"`+hint+`","sig"`),
		"free hint":   maps.Clone(record).replace(path, hint, "security-2027").replace(path, `{"sig"`, `{"keyid":"security-2027","sig"`),
		"media type":  maps.Clone(record).replace(path, "bundle.v0.3+json", "bundle+json;version=0.3"),
		"version 0.1": maps.Clone(record).replace(path, "bundle.v0.3+json", "bundle+json;version=0.1"),
	} {
		dir := files.write(t)
		if one, two := verified(t, dir, signedByRelease(t)), verified(t, dir, both); len(one.Signers) != 1 || len(two.Signers) != 2 {
			t.Errorf("%s: %+v, %+v", name, one.Problems, two.Problems)
		}
	}
}

func TestTheJudgeTakesTheCampaignAsParsed(t *testing.T) {
	opened, err := site.Open(t.Context(), smallInput(t).build(t).write(t), signedByRelease(t))
	orFatal(t, err)
	defer opened.Close()
	if parsed, err := opened.Campaign(); err != nil || parsed != opened.Report.Campaign {
		t.Errorf("the campaign was parsed twice: %v", err)
	}
}
