package site_test

import (
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

const (
	smallArtifact = "the release archive\n"
	smallResults  = "data/evidence/unit/junit.xml"
	smallLog      = "data/evidence/unit/run.log"
	tagManifest   = "tagmanifest-sha256.txt"
	dataManifest  = "manifest-sha256.txt"
)

var smallBuilt = time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)

// fileSet is a folder in memory. Its methods forge records by docs/format.md, without the code under test.
type fileSet map[string]string

func hexSum(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}

func orFatal(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func smallInput(t testing.TB) fileSet {
	return fileSet{
		"campaign.yaml": `dossier: 1
name: small
identity: {artifact.archive: digest, artifact.version: text}
review: {reviewers: {quality: ` + fmt.Sprintf("%q", signtest.NewKey(t, "quality").PEM) + `}}
gates:
  - id: unit
    level: conformant
    files:
      results: {path: unit/junit.xml, format: junit}
      log: {path: unit/run.log, format: text, restricted: true}
      process: {path: unit/process.json, format: json, identity: {artifact.archive: process.archive}}
`,
		"release.yaml":               "illustrative: true\nidentity: {artifact.version: 1.10}\n",
		"evidence/unit/junit.xml":    `<testsuite name="parser" tests="1"><testcase classname="parser" name="reads"/></testsuite>` + "\n",
		"evidence/unit/run.log":      "a private line\n",
		"evidence/unit/process.json": `{"archive": "sha256:` + hexSum(smallArtifact) + `"}` + "\n",
	}
}

// build returns the record of an input, reviewed by the key "quality" and signed by the key "release".
func (f fileSet) build(t testing.TB) fileSet {
	t.Helper()
	dir := t.TempDir()
	draft, review, out := filepath.Join(dir, "draft"), filepath.Join(dir, "review"), filepath.Join(dir, "record")
	_, err := site.Build(t.Context(), f.write(t), draft, site.BuildOptions{At: smallBuilt})
	orFatal(t, err)
	opened, err := site.Open(t.Context(), draft, verify.Policy{Unanchored: true})
	orFatal(t, err)
	reviewed, err := opened.Review(t.Context(), signtest.NewKey(t, "quality"), record.Decision{Decision: "accept", Time: smallBuilt})
	orFatal(t, err)
	orFatal(t, os.WriteFile(review, reviewed.Bundle, 0o600))
	_, err = site.Build(t.Context(), draft, out, site.BuildOptions{At: smallBuilt, Reviews: []string{review}, Signer: signtest.NewKey(t, "release")})
	orFatal(t, err)
	return readFileSet(t, out)
}

func readFileSet(t testing.TB, dir string) fileSet {
	t.Helper()
	f := fileSet{}
	orFatal(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		f[path] = string(content)
		return err
	}))
	return f
}

func (f fileSet) write(t testing.TB) string { return f.writeTo(t, t.TempDir()) }

func (f fileSet) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		orFatal(t, os.MkdirAll(filepath.Dir(path), 0o777))
		orFatal(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

func (f fileSet) paths() []string { return slices.Sorted(maps.Keys(f)) }

// first returns the first path with a prefix.
func (f fileSet) first(prefix string) string {
	paths := f.paths()
	return paths[slices.IndexFunc(paths, func(path string) bool { return strings.HasPrefix(path, prefix) })]
}

func (f fileSet) root() string   { return "sha256:" + hexSum(f[dataManifest]) }
func (f fileSet) digest() string { return "sha256:" + hexSum(f[tagManifest]) }

func replaceOnce(text, old, with string) string {
	if !strings.Contains(text, old) {
		panic(fmt.Sprintf("%q is not in %.200q", old, text))
	}
	return strings.Replace(text, old, with, 1)
}

func (f fileSet) replace(path, old, with string) fileSet {
	f[path] = replaceOnce(f[path], old, with)
	return f
}

func (f fileSet) remove(prefix string) fileSet {
	maps.DeleteFunc(f, func(path, _ string) bool { return strings.HasPrefix(path, prefix) })
	return f
}

func (f fileSet) manifestOf(listed func(path string) bool) (manifest string) {
	for _, path := range f.paths() {
		if listed(path) {
			manifest += hexSum(f[path]) + "  " + path + "\n"
		}
	}
	return manifest
}

// rehash makes the manifests and the root in record.json agree with edited files, as anyone can.
func (f fileSet) rehash() fileSet {
	old := f.root()
	f[dataManifest] = f.manifestOf(func(path string) bool { return strings.HasPrefix(path, "data/") })
	f["record.json"] = strings.ReplaceAll(f["record.json"], old, f.root())
	return f.retag()
}

func (f fileSet) retag() fileSet {
	f[tagManifest] = f.manifestOf(func(path string) bool {
		return !strings.HasPrefix(path, "data/") && !strings.HasPrefix(path, "signatures/") && path != tagManifest
	})
	return f
}

func (f fileSet) statement() string {
	var r struct {
		Name, Result, Built string
		Illustrative        bool
		Identity            []struct{ Name, Kind, Value string }
	}
	_ = json.Unmarshal([]byte(f["record.json"]), &r) // some forgeries spoil it on purpose
	subject := func(name, digest string) string {
		return fmt.Sprintf(`{"name":%q,"digest":{"sha256":%q}}`, name, strings.TrimPrefix(digest, "sha256:"))
	}
	subjects := subject(dataManifest, f.root()) + "," + subject(tagManifest, f.digest())
	for _, value := range r.Identity {
		if value.Kind == "digest" && strings.HasPrefix(value.Name, "artifact.") {
			subjects += "," + subject(value.Name, value.Value)
		}
	}
	return fmt.Sprintf(`{"_type":"https://in-toto.io/Statement/v1","subject":[%s],"predicateType":"urn:dossier:record:v1",`+
		`"predicate":{"name":%q,"result":%q,"built":%q,"illustrative":%t}}`, subjects, r.Name, r.Result, r.Built, r.Illustrative)
}

func bundleOf(t testing.TB, keyName, statement string) string {
	key := signtest.NewKey(t, keyName)
	sum := sha256.Sum256(fmt.Appendf(nil, "DSSEv1 28 application/vnd.in-toto+json %d %s", len(statement), statement))
	sig, err := key.Private.Sign(nil, sum[:], crypto.SHA256)
	orFatal(t, err)
	hint, _ := hex.DecodeString(strings.TrimPrefix(key.ID(), "sha256:"))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf(`{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{"publicKey":{"hint":%q}},`+
		`"dsseEnvelope":{"payload":%q,"payloadType":"application/vnd.in-toto+json","signatures":[{"sig":%q}]}}`, encode(hint), encode([]byte(statement)), encode(sig))
}

func signaturePath(name string) string { return "signatures/" + name + ".sigstore.json" }

func (f fileSet) sign(t testing.TB, keyName string) fileSet {
	f[signaturePath(keyName)] = bundleOf(t, keyName, f.statement())
	return f
}

// reseal is what a careless or dishonest holder of the key "release" can do to edited files.
func (f fileSet) reseal(t testing.TB) fileSet {
	return f.remove("signatures/").rehash().sign(t, "release")
}

// failTest spoils the evidence and leaves the verdict.
func (f fileSet) failTest() fileSet {
	return f.replace(smallResults, `name="reads"/>`, `name="reads"><failure/></testcase>`)
}

func (f fileSet) recordFailure() fileSet {
	return f.replace("record.json", `"result": "passed"`, `"result": "failed"`).replace("record.json", `"established": true`, `"established": false`)
}

func (f fileSet) asGenerator(name string) fileSet {
	return f.replace("record.json", verify.Generator(), name)
}

func signedByRelease(t testing.TB) verify.Policy {
	return verify.Policy{Keys: []crypto.PublicKey{signtest.NewKey(t, "release").Public}}
}

func verified(t testing.TB, path string, policy verify.Policy) *verify.Verification {
	t.Helper()
	verification, err := site.Verify(t.Context(), path, policy)
	orFatal(t, err)
	return verification
}
