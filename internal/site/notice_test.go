package site_test

import (
	"crypto"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/site/keys"
)

var freezeNotices = flag.Bool("freeze-notices", false, "write the notices of testdata/vectors anew")

// noticeVector is one entry of notices.json; testdata/vectors/README.md describes the fields.
type noticeVector struct {
	Notice  string       `json:"notice"`
	Given   vectorPolicy `json:"given"`
	Outcome string       `json:"outcome"`
}

func writeNoticeVectors(t *testing.T, root string) {
	out := fileSet{}
	var vectors []noticeVector
	add := func(name, outcome string, given vectorPolicy, notice string) {
		path := "notices/" + strings.ReplaceAll(name, " ", "-") + verify.NoticeSuffix
		out[path], vectors = notice, append(vectors, noticeVector{path, given, outcome})
	}
	sign := func(key, predicateType, predicate string, roots ...string) string {
		var subjects []dsse.Subject
		for _, root := range roots {
			subjects = append(subjects, dsse.NewSubject(bag.ManifestName, root))
		}
		statement, err := dsse.NewStatement(predicateType, json.RawMessage(predicate), subjects...)
		orFatal(t, err)
		bundle, err := signtest.NewKey(t, key).Sign(t.Context(), statement)
		orFatal(t, err)
		return string(bundle)
	}
	const kind, said = "urn:dossier:withdrawal:v1", `{"name": "widget", "why": "Illustrative.", "time": "2026-12-20T00:00:00Z"`
	other := "sha256:" + strings.Repeat("ab", 32)
	sound, bySecurity := sign("release", kind, said+"}", root), sign("security", kind, said+"}", root)
	trusting := func(rest string) vectorPolicy {
		return vectorPolicy{Trust: "signers:\n  - {name: Release, key: release.pub}\n" + rest}
	}
	add("sound", "withdrawn", byReleaseKey, sound)
	add("with a replacement", "withdrawn", byReleaseKey, sign("release", kind, said+`, "by": "`+other+`"}`, root))
	add("by another signer", "withdrawn", trusting("  - {name: Security, key: security.pub}\n"), bySecurity)
	add("by an expired signer", "withdrawn", trusting("  - {name: Security, key: security.pub, valid_until: 2020-01-01}\n"), bySecurity)
	add("by a revoked key", "withdrawn", trusting("revoked: [security.pub]\n"), bySecurity)
	add("by a stranger", "stands", byReleaseKey, bySecurity)
	add("of another record", "stands", byReleaseKey, sign("release", kind, said+"}", other))
	add("by a key known only by its ID", "error", trusting("revoked: ['"+signtest.NewKey(t, "security").ID()+"']\n"), bySecurity)
	add("with no key to check it", "error", vectorPolicy{Roots: []string{root}}, sound)
	payload := regexp.MustCompile(`"payload": ?"[^"]*"`)
	add("edited", "error", byReleaseKey, payload.ReplaceAllLiteralString(sign("release", kind, said+"}", other), payload.FindString(sound)))
	add("cut short", "error", byReleaseKey, sound[:len(sound)/2])
	add("of another type", "error", byReleaseKey, sign("release", "urn:dossier:review:v1", said+"}", root))
	add("with two subjects", "error", byReleaseKey, sign("release", kind, said+"}", other, root))
	add("with no reason", "error", byReleaseKey, sign("release", kind, `{"name": "widget", "why": "", "time": "2026-12-20T00:00:00Z"}`, root))
	listing, err := json.MarshalIndent(vectors, "", " ")
	orFatal(t, err)
	out["notices.json"] = string(listing) + "\n"
	out.writeTo(t, vectorDir)
}

func TestNoticeVectors(t *testing.T) {
	base := filepath.Join(vectorDir, "base")
	if *freezeNotices {
		writeNoticeVectors(t, verified(t, base, verify.Policy{Unanchored: true}).EvidenceRoot)
	}
	listing, err := os.ReadFile(filepath.Join(vectorDir, "notices.json"))
	orFatal(t, err)
	var vectors []noticeVector
	if orFatal(t, json.Unmarshal(listing, &vectors)); len(vectors) < 14 {
		t.Fatalf("only %d vectors", len(vectors))
	}
	for _, v := range vectors {
		policy, outcome := v.Given.load(t), "error"
		if policy.Notices, err = verify.ReadNotices(filepath.Join(vectorDir, v.Notice)); err == nil {
			var got *verify.Verification
			if got, err = site.Verify(t.Context(), base, policy); err == nil && got.Authentic {
				outcome = map[bool]string{true: "stands", false: "withdrawn"}[got.Withdrawn == nil]
			}
		}
		if outcome != v.Outcome {
			t.Errorf("%s: %s (%v), want %s", v.Notice, outcome, err, v.Outcome)
		}
	}
}

func TestFrozenNotice(t *testing.T) {
	record, notice, public := filepath.Join(frozenDir, "amended-v1.zip"), filepath.Join(frozenDir, "amended-v1.notice.json"), filepath.Join(frozenDir, "amended-v1.pub")
	key, err := keys.LoadPublic(public)
	orFatal(t, err)
	notices, err := verify.ReadNotices(notice)
	orFatal(t, err)
	if got := verified(t, record, verify.Policy{Keys: []crypto.PublicKey{key}, Notices: notices}); !got.Authentic || got.Admits() || got.Withdrawn.Why != "An illustrative withdrawal." {
		t.Errorf("%+v", got)
	}
	if _, err := exec.LookPath("cosign"); err != nil {
		t.Skip("cosign is not on PATH")
	}
	opened, err := site.Open(t.Context(), record, verify.Policy{Unanchored: true})
	orFatal(t, err)
	defer opened.Close()
	manifest, err := fs.ReadFile(opened.FS, bag.ManifestName)
	orFatal(t, err)
	for content, holds := range map[string]bool{string(manifest): true, "another manifest": false} {
		out, err := exec.Command("cosign", "verify-blob-attestation", "--key", public, "--insecure-ignore-tlog", "--type", "urn:dossier:withdrawal:v1",
			"--bundle", notice, filepath.Join(fileSet{"manifest": content}.write(t), "manifest")).CombinedOutput()
		if (err == nil) != holds {
			t.Errorf("cosign: %v\n%s", err, out)
		}
	}
}

func FuzzParseNotice(f *testing.F) {
	seed, err := os.ReadFile(filepath.Join(frozenDir, "amended-v1.notice.json"))
	orFatal(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if notice, err := verify.ParseNotice("notice", encoded); err == nil && (notice.Says.Why == "" || verify.CheckSpelling([]string{notice.Says.Root}) != nil) {
			t.Errorf("%+v", notice.Says)
		}
	})
}
