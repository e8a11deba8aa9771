package site_test

import (
	"crypto/elliptic"
	"encoding/asn1"
	"encoding/base64"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/report"
)

var (
	releaseSignature = signaturePath("release")
	otherDigest      = "sha256:" + strings.Repeat("c0", 32)
	sigField         = regexp.MustCompile(`"sig":"([^"]*)"`)
	hintField        = regexp.MustCompile(`"hint":"([^"]*)"`)
)

func (f fileSet) with(path, content string) fileSet {
	f[path] = content
	return f
}

// malleated returns the other valid form of a bundle's ECDSA signature, which anyone can compute.
func malleated(bundle string) string {
	text := sigField.FindStringSubmatch(bundle)[1]
	der, _ := base64.StdEncoding.DecodeString(text)
	var sig struct{ R, S *big.Int }
	_, _ = asn1.Unmarshal(der, &sig)
	sig.S.Sub(elliptic.P256().Params().N, sig.S)
	der, _ = asn1.Marshal(sig)
	return replaceOnce(bundle, text, base64.StdEncoding.EncodeToString(der))
}

func (w *vectorWriter) sound() {
	t, signature := w.t, w.base[releaseSignature]
	w.accepts("by its key", report.Passed, byReleaseKey, w.record())
	w.accepts("by its digest", report.Passed, vectorPolicy{Records: []string{w.base.digest()}}, w.record())
	w.accepts("by its root", report.Passed, vectorPolicy{Roots: []string{w.base.root()}}, w.record())
	w.accepts("unsigned and unanchored", report.Passed, vectorPolicy{Unanchored: true}, w.record().remove("signatures/"))
	w.accepts("by two keys", report.Passed, vectorPolicy{Keys: []string{"release.pub", "security.pub"}}, w.record().sign(t, "security"))
	w.accepts("also signed by a stranger", report.Passed, byReleaseKey, w.record().sign(t, "stranger"))
	w.accepts("signature renamed", report.Passed, byReleaseKey, w.record().remove("signatures/").with(signaturePath("other"), signature))
	w.accepts("signature with white space", report.Passed, byReleaseKey, w.record().with(releaseSignature, strings.ReplaceAll(signature, `":`, "\":\n ")))
	w.accepts("signature in its other form", report.Passed, byReleaseKey, w.record().with(releaseSignature, malleated(signature)))
	awkward := w.record().with("data/evidence/unit/ 50% #1 é*.log", "").reseal(t)
	w.accepts("awkward name", report.Passed, byReleaseKey, awkward)
}

func (w *vectorWriter) files() {
	for _, path := range []string{smallResults, "data/campaign.yaml", "record.json", "index.html", "bagit.txt", dataManifest, w.base.first("reviews/")} {
		w.refuses("changed "+path, "file-changed", byReleaseKey, w.record().replace(path, w.base[path][:1], "~"))
		w.refuses("missing "+path, "file-missing", byReleaseKey, w.record().remove(path))
	}
	w.refuses("missing tag manifest", "file-missing", byReleaseKey, w.record().remove(tagManifest))
	w.refuses("two files swapped", "file-changed", byReleaseKey, w.record().with(smallLog, w.base[smallResults]).with(smallResults, w.base[smallLog]))
	w.refuses("restricted file emptied", "file-changed", vectorPolicy{Keys: byReleaseKey.Keys, AllowWithheld: true}, w.record().with(smallLog, ""))
	for _, path := range []string{"data/evidence/extra.log", "extra.html", "pages/.hidden", "reviews/extra.sigstore.json", "signatures/index.html", "signatures/deeper/a.sigstore.json"} {
		w.refuses("added "+path, "file-added", byReleaseKey, w.record().with(path, ""))
	}
	for _, link := range [][2]string{{"index.html", "bagit.txt"}, {signaturePath("link"), "release.sigstore.json"}, {"pages", "data"}} {
		w.add(vector{Name: "link at " + link[0], Class: "not-regular", Given: byReleaseKey, Link: map[string]string{link[0]: link[1]}}, w.record().remove(link[0]))
	}

	allowing := vectorPolicy{Keys: byReleaseKey.Keys, AllowWithheld: true}
	w.accepts("withheld and allowed", report.Passed, allowing, w.record().remove(smallLog))
	w.refuses("withheld and not allowed", "withheld", byReleaseKey, w.record().remove(smallLog))
	w.refuses("withheld under a root alone", "withheld", vectorPolicy{Roots: []string{w.base.root()}, AllowWithheld: true}, w.record().remove(smallLog))
	w.refuses("withheld and not restricted", "file-missing", allowing, w.record().remove(smallResults))
	claimed := w.record().replace("record.json", "\"restricted\": [\n    \""+smallLog, "\"restricted\": [\n    \""+smallResults)
	w.refuses("withheld and restricted only by record.json", "file-missing", allowing, claimed.reseal(w.t).remove(smallResults))
}

func (w *vectorWriter) manifests() {
	lines := slices.Collect(strings.Lines(w.base[dataManifest]))
	whole, extra := w.base[dataManifest], hexSum("")+"  "
	for _, c := range [][2]string{
		{"with CRLF", strings.ReplaceAll(whole, "\n", "\r\n")},
		{"in upper case", strings.ToUpper(whole[:64]) + whole[64:]},
		{"with a binary mark", replaceOnce(whole, "  ", " *")},
		{"out of order", lines[1] + lines[0] + strings.Join(lines[2:], "")},
		{"with a repeat", lines[0] + whole},
		{"without its last line feed", strings.TrimSuffix(whole, "\n")},
		{"without the campaign", strings.Join(lines[1:], "")},
		{"with a path upwards", extra + "data/../bagit.txt\n" + whole},
		{"with a path outside data", whole + extra + "index.html\n"},
		{"with names that collide", extra + "data/Campaign.yaml\n" + whole},
		{"with a percent escape", extra + "data/a%0Ab\n" + whole},
	} {
		f := w.record().with(dataManifest, c[1])
		f["record.json"] = strings.ReplaceAll(f["record.json"], w.base.root(), f.root())
		w.refuses("manifest "+c[0], "manifest", byReleaseKey, f.retag().sign(w.t, "release"))
	}
	w.refuses("tag manifest without record.json", "manifest", byReleaseKey, w.record().remove("record.json").retag().sign(w.t, "release"))
	w.refuses("tag manifest with a page under reviews", "manifest", byReleaseKey, w.record().with("reviews/index.html", "").reseal(w.t))
	w.refuses("tag manifest with a signature", "manifest", byReleaseKey, w.record().with(tagManifest, w.base[tagManifest]+extra+releaseSignature+"\n").sign(w.t, "release"))
}

func (w *vectorWriter) verdicts() {
	t := w.t
	w.accepts("recorded passed and judged failed", report.Failed, byReleaseKey, w.record().failTest().reseal(t))
	w.accepts("recorded failed and judged passed", report.Failed, byReleaseKey, w.record().recordFailure().reseal(t))
	w.accepts("campaign that cannot be judged", report.Blocked, byReleaseKey, w.record().replace("data/campaign.yaml", "level:", "no_such_key:").reseal(t))
	for _, c := range [][3]string{
		{"that is not JSON", "{", "["},
		{"of another format", "dossier.record/1", "other/1"},
		{"with no generator", "vectors/1", ""},
		{"with an unknown result", `"result": "passed"`, `"result": "PASSED"`},
		{"that is not established", `"established": true`, `"established": false`},
		{"with another root", `"evidence_root": "` + w.base.root(), `"evidence_root": "` + otherDigest},
	} {
		w.refuses("record.json "+c[0], "record-json", byReleaseKey, w.record().replace("record.json", c[1], c[2]).reseal(t))
	}
}

func (w *vectorWriter) bundles() {
	signature := w.base[releaseSignature]
	sig, hint := sigField.FindString(signature), hintField.FindString(signature)
	spareBits := hint[:len(hint)-3] + string(hint[len(hint)-3]+1) + `="`
	for _, c := range [][3]string{
		{"that is a page", signature, "<p>Approved.</p>"},
		{"of another media type", "v0.3", "v0.2"},
		{"with an unknown key", "{", `{"note":"Approved.",`},
		{"with a repeated key", "{", `{"mediaType":"",`},
		{"with a key in another case", `"payload"`, `"Payload"`},
		{"with two signatures", sig, sig + "},{" + sig},
		{"with a keyid", sig, sig + `,"keyid":"the auditor"`},
		{"with a line break in base64", `"sig":"`, `"sig":"\n`},
		{"with spare bits in its hint", hint, spareBits},
	} {
		w.refuses("bundle "+c[0], "bundle", byReleaseKey, w.record().replace(releaseSignature, c[1], c[2]))
	}
	strangers := bundleOf(w.t, "stranger", w.base.statement())
	w.refuses("signature by another key than its hint", "signature", byReleaseKey, w.record().replace(releaseSignature, sig, sigField.FindString(strangers)))
	w.refuses("signature with another key's hint", "signature", byReleaseKey, w.record().replace(releaseSignature, hint, hintField.FindString(strangers)))
	w.refuses("false signature beside a true one", "signature", byReleaseKey, w.record().with(signaturePath("second"), replaceOnce(signature, sig, sigField.FindString(strangers))))
}

func (w *vectorWriter) statements() {
	statement := w.base.statement()
	for _, c := range [][3]string{
		{"of an older type", "Statement/v1", "Statement/v0.1"},
		{"of a verification summary", "urn:dossier:record:v1", "https://slsa.dev/verification_summary/v1"},
		{"with a subject renamed", `"name":"tagmanifest-sha256.txt"`, `"name":"other.txt"`},
		{"with another artifact", hexSum(smallArtifact), otherDigest[7:]},
		{"with a further subject", `"subject":[`, `"subject":[{"name":"artifact.other","digest":{"sha256":"` + otherDigest[7:] + `"}},`},
		{"with another result", `"result":"passed"`, `"result":"failed"`},
		{"with another time", "2026-12-02", "2026-12-03"},
		{"with a repeated key", `"result"`, `"result":"failed","result"`},
		{"that hides that it is illustrative", `"illustrative":true`, `"illustrative":false`},
	} {
		w.refuses("statement "+c[0], "statement", byReleaseKey, w.record().with(releaseSignature, bundleOf(w.t, "release", replaceOnce(statement, c[1], c[2]))))
	}
	w.refuses("payload of another type", "statement", byReleaseKey, w.record().replace(releaseSignature, "application/vnd.in-toto+json", "text/plain"))
	w.refuses("review as a signature", "statement", vectorPolicy{Keys: []string{"quality.pub"}}, w.record().with(releaseSignature, w.base[w.base.first("reviews/")]))
	w.refuses("evidence changed and hashed again", "statement", byReleaseKey, w.record().with(smallLog, "another line\n").rehash())
	w.refuses("review dropped and hashed again", "statement", byReleaseKey, w.record().remove("reviews/").rehash())
}

func (w *vectorWriter) anchors() {
	t := w.t
	w.refuses("unsigned", "anchor", byReleaseKey, w.record().remove("signatures/"))
	w.refuses("signed by a stranger alone", "anchor", byReleaseKey, w.record().remove("signatures/").sign(t, "stranger"))
	w.refuses("one of two keys", "anchor", vectorPolicy{Keys: []string{"release.pub", "security.pub"}}, w.record())
	w.refuses("right key and another root", "anchor", vectorPolicy{Keys: byReleaseKey.Keys, Roots: []string{otherDigest}}, w.record())
	w.refuses("root given as the record digest", "anchor", vectorPolicy{Records: []string{w.base.root()}}, w.record())
	w.refuses("page changed under a record digest", "anchor", vectorPolicy{Records: []string{w.base.digest()}}, w.record().replace("index.html", "passed", "certified").reseal(t))

	const signers = "signers: [{name: Release, key: release.pub, roles: [release, security]}, {name: Security, key: security.pub, roles: [security]}, {name: Quality, key: quality.pub}]\n"
	trusting := func(rule string) vectorPolicy { return vectorPolicy{Trust: signers + rule} }
	w.accepts("threshold met", report.Passed, trusting("threshold: 2\nroles: {release: 1, security: 1}\nindependent_review: true"), w.record().sign(t, "security"))
	w.accepts("revoked key beside a good one", report.Passed, trusting("revoked: [security.pub]"), w.record().sign(t, "security"))
	w.refuses("threshold with a stranger", "trust", trusting("threshold: 2"), w.record().sign(t, "stranger"))
	w.refuses("threshold with one key twice", "trust", trusting("threshold: 2"), w.record().with(signaturePath("second"), malleated(w.base[releaseSignature])))
	w.refuses("one signer in two roles", "trust", trusting("roles: {release: 1, security: 1}"), w.record())
	w.refuses("revoked signer", "trust", trusting("revoked: [release.pub]"), w.record())
	w.refuses("revoked after the time built", "trust", trusting("revoked: [{key: release.pub, since: 2026-12-15}]"), w.record())
	w.refuses("revoked reviewer", "trust", trusting("revoked: [quality.pub]"), w.record())
	w.refuses("revoked key given as a key", "trust", vectorPolicy{Keys: byReleaseKey.Keys, Trust: signers + "revoked: [release.pub]"}, w.record().sign(t, "security"))
	w.refuses("reviewer who signs", "trust", trusting("independent_review: true"), w.record().sign(t, "quality"))
	w.refuses("signer who has expired", "trust", vectorPolicy{Trust: "signers: [{name: Release, key: release.pub, valid_until: 2026-12-15}]"}, w.record())
}

func (w *vectorWriter) pins() {
	keys, campaign := byReleaseKey.Keys, "sha256:"+hexSum(w.base["data/campaign.yaml"])
	w.accepts("every pin", report.Passed, vectorPolicy{Keys: keys, Campaign: campaign, Expect: []string{"artifact.version=1.10"}, Artifact: smallArtifact, MaxAgeDays: 30}, w.record())
	w.refuses("other rules", "pin", vectorPolicy{Keys: keys, Campaign: campaign}, w.record().replace("data/campaign.yaml", "conformant", "path-verified").reseal(w.t))
	w.refuses("another version", "pin", vectorPolicy{Keys: keys, Expect: []string{"artifact.version=1.1"}}, w.record())
	w.refuses("no such value", "pin", vectorPolicy{Keys: keys, Expect: []string{"artifact.name=small"}}, w.record())
	w.refuses("another artifact", "pin", vectorPolicy{Keys: keys, Artifact: "another archive\n"}, w.record())
	w.refuses("too old", "pin", vectorPolicy{Keys: keys, MaxAgeDays: 29}, w.record())
	w.refuses("built in the future", "pin", vectorPolicy{Keys: keys, MaxAgeDays: 30}, w.record().replace("record.json", `"built": "2026`, `"built": "2036`).reseal(w.t))

	forged := w.record()
	forged["record.json"] = strings.NewReplacer(hexSum(smallArtifact), hexSum("another archive\n"), `"1.10"`, `"2.0"`).Replace(forged["record.json"])
	forged.reseal(w.t)
	w.refuses("artifact only in record.json", "pin", vectorPolicy{Keys: keys, Artifact: "another archive\n"}, forged)
	w.refuses("artifact only in the evidence", "pin", vectorPolicy{Keys: keys, Artifact: smallArtifact}, forged)
	w.refuses("value only in record.json", "pin", vectorPolicy{Keys: keys, Expect: []string{"artifact.version=2.0"}}, forged)
}
