package report_test

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"testing"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/judge/record"
)

func TestFullCampaign(t *testing.T) {
	base := sample(t, "hermes").remove("q2/SHA256SUMS")
	hermes := base.clone
	scope := func(text string) *project {
		return hermes().replace(releaseYAML, "The standalone connector host on linux/amd64, in the retained topology.", fmt.Sprintf("%q", text))
	}
	excluding := func(p *project) *project {
		return p.replace(releaseYAML, "claim:\n", "claim:\n  exclude: {q5: No account.}\n")
	}
	const once = `phrases: {exactly once: {means: One request., proved_by: [q3.one-mutation]}}`
	run(t, []scenario{
		{"clean", sample(t, "hermes"), verdict{passed, "", "29 of the 35 capabilities", ""}},
		{"no evidence", hermes().remove("q").remove("cleanup").replace(releaseYAML, "historical:\n  - {gate: q5", "#"),
			verdict{notRun, "file-missing file-missing file-missing exclusion-missing exclusion-missing file-missing", "", ""}},
		{"history", hermes().remove("q5"), verdict{historical, "gate-historical", "", ""}},
		{"excluded", excluding(hermes().remove("q5")), verdict{passed, "", "No account.", ""}},
		{"excluded and failed", excluding(hermes().replace("q5/process.json", `"exit_code": 0`, `"exit_code": 1`)), verdict{passed, "", "Its own result is failed", ""}},
		{"excluded and of another run", excluding(hermes().replace("q5/process.json", "run-20261201-a", "run-b")), verdict{failed, "identity-mismatch", "", ""}},
		{"absent file", hermes().remove("q3/images.json"), verdict{blocked, "file-missing", "", ""}},
		{"absent catalogue", hermes().remove("q3/manifest.json"), verdict{blocked, "file-missing", `"rows": []`, ""}},
		{"missing value", hermes().replace(releaseYAML, "  run.operator: ci\n", ""), verdict{blocked, "identity-missing", "", ""}},
		{"outside the run", hermes().replace("q3/failure-matrix.jsonl", "2026-12-01", "2026-11-01"), verdict{failed, "outside-run", "9 other results", "failure-matrix.jsonl:1"}},
		{"fixture", hermes().replace("q5/campaign.json", `"live"`, `"fixture"`), verdict{failed, "fixture-as-live", "", ""}},
		{"reuse", hermes().write("q5/steps.jsonl", base.files["q3/failure-matrix.jsonl"]), verdict{failed, "evidence-reused", "", ""}},
		{"residue is named", hermes().replace("cleanup/residual.json", `"volumes": []`, `"volumes": ["pgdata"]`), verdict{failed, "check-failed", "pgdata", ""}},
		{"wrong count", hermes().replace(campaignYAML, "count: 35", "count: 36"), verdict{failed, "coverage-mismatch", "", ""}},
		{"repeated key", hermes().replace("q3/manifest.json", "acme:health_detailed", "other:health"), verdict{failed, "coverage-mismatch", "twice", ""}},
		{"empty contract field", hermes().replace("q3/manifest.json", `"/health/detailed"`, `""`), verdict{failed, "coverage-mismatch", "has no route", ""}},
		{"covers no row", hermes().replace(campaignYAML, "covers: [job_create]", "covers: [job_craete]"), verdict{failed, "coverage-mismatch", "if job_create is meant", ""}},
		{"decision", hermes().add(releaseYAML, "decisions: {'job_*': {owner: Jobs team}}"), verdict{passed, "", `"owner": "Jobs team"`, ""}},
		{"decision on no row", hermes().add(releaseYAML, "decisions: {nothing: {owner: O}}"), verdict{failed, "coverage-mismatch", "", ""}},
		{"overreach", scope("All 35 capabilities are *live*-verified."), verdict{failed, "claim-overreach", `"scope": ""`, ""}},
		{"level that did not pass", scope("Production observed."), verdict{failed, "claim-overreach", "", ""}},
		{"a level cannot be defined", scope("Production observed.").add(campaignYAML, "phrases: {production-observed: {means: M, proved_by: [q3.routes]}}"), verdict{failed, "claim-overreach", "", ""}},
		{"proved phrase", scope("Exactly-once.").add(campaignYAML, once), verdict{passed, "", "One request.", ""}},
		{"phrase of a failed gate", scope("Exactly once.").add(campaignYAML, once).replace("q3/process.json", `"exit_code": 0`, `"exit_code": 1`), verdict{failed, "claim-overreach check-failed", "", ""}},
		{"forbidden phrase", scope("It is bullet proof.").add(campaignYAML, "phrases: {bulletproof: {}}"), verdict{failed, "claim-overreach", "forbids", ""}},
	})
}

// key is a signer and its public key as a YAML string.
type key struct {
	dsse.Signer
	public string
}

func newKey(t *testing.T, seed byte) key {
	private := ed25519.NewKeyFromSeed(slices.Repeat([]byte{seed}, ed25519.SeedSize))
	signer, err := dsse.NewSigner(private)
	if err != nil {
		t.Fatal(err)
	}
	der, _ := x509.MarshalPKIXPublicKey(private.Public())
	return key{signer, fmt.Sprintf("%q", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))}
}

func (k key) sign(t *testing.T, predicateType string, predicate any, subject, digest string) []byte {
	statement, err := dsse.NewStatement(predicateType, predicate, dsse.NewSubject(subject, digest))
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := k.Sign(context.Background(), statement)
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

func TestReviews(t *testing.T) {
	quality, security, stranger := newKey(t, 1), newKey(t, 2), newKey(t, 3)
	review := func(k key, decision, root string) []byte {
		return k.sign(t, record.ReviewPredicateType, record.Decision{Decision: decision, Time: built}, record.ReviewSubject, root)
	}
	with := func(bundles ...[]byte) *project {
		p := sample(t, "hermes").add(campaignYAML, "review: {required: 2, reviewers: {quality: "+quality.public+", security: "+security.public+"}}")
		for i, bundle := range append(bundles, review(quality, "accept", testRoot)) {
			p.reviews = append(p.reviews, record.ReviewFile{Path: fmt.Sprintf("reviews/%d.sigstore.json", i), Bundle: bundle})
		}
		return p
	}
	short := verdict{blocked, "review-missing", "", ""}
	run(t, []scenario{
		{"both", with(review(security, "accept", testRoot)), verdict{passed, "", `"reviewer": "quality, security"`, ""}},
		{"one key twice", with(review(quality, "accept", testRoot)), short},
		{"unlisted key", with(review(stranger, "reject", testRoot)), short},
		{"another root", with(review(security, "accept", digestC)), short},
		{"another kind of statement", with(security.sign(t, "urn:other", record.Decision{Decision: "accept"}, record.ReviewSubject, testRoot)), short},
		{"not a bundle", with([]byte("{}")), short},
		{"rejected", with(review(security, "reject", testRoot), review(security, "accept", testRoot)), verdict{failed, "review-rejected", "", ""}},
	})
}
