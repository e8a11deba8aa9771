package site_test

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/keyless"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/sigstoretest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

var shellBlock = regexp.MustCompile("(?s)```(?:sh|powershell)\n(.*?)```")

func needPrograms(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("needs %s on PATH", program)
		}
	}
}

// follow runs the block of a record's VERIFY.md that holds a command, as a reader would.
func follow(t *testing.T, record fileSet, command, publicKey string, prepare ...func(dir string)) string {
	t.Helper()
	dir := record.writeTo(t, filepath.Join(fileSet{"signer.pub": publicKey}.write(t), "record"))
	for _, step := range prepare {
		step(dir)
	}
	var script string
	for _, block := range shellBlock.FindAllStringSubmatch(record["VERIFY.md"], -1) {
		if strings.HasPrefix(block[1], "KEY=") || strings.Contains(block[1], command) {
			script += block[1]
		}
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	if strings.HasPrefix(command, "$") { // only PowerShell's blocks are found by a variable
		_, script, _ = strings.Cut(script, "\n")
		shell = exec.CommandContext(t.Context(), "pwsh", "-NoProfile", "-NonInteractive", "-Command", script)
	}
	shell.Dir, shell.Env = dir, append(os.Environ(), "TMPDIR="+t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	out, _ := shell.CombinedOutput() // a reader goes by what is printed
	return string(out)
}

func awkwardRecord(t *testing.T) fileSet {
	input := attestableInput(t)
	for _, name := range []string{"two words", " leading", "50%", "%20", "#1", "-n", "*", "$HOME", "it's", "tab\there", "café", "測試/🙂"} {
		input["evidence/unit/"+name+".log"] = name + "\n"
	}
	return input.build(t)
}

func TestInstructionsCheckTheFiles(t *testing.T) {
	for program, command := range map[string]string{"sha256sum": "sha256sum --strict", "pwsh": "$listed"} {
		t.Run(program, func(t *testing.T) {
			needPrograms(t, "sh", "diff", program)
			checkFileInstructions(t, command)
		})
	}
}

func checkFileInstructions(t *testing.T, command string) {
	record := awkwardRecord(t)
	if out := follow(t, record, command, ""); out != "files ok\n" {
		t.Errorf("a sound record gives %q", out)
	}
	for named, spoilt := range map[string]fileSet{
		"50%.log":               maps.Clone(record).with("data/evidence/unit/50%.log", "changed"),
		"index.html":            maps.Clone(record).remove("index.html"),
		"data/evidence/extra":   maps.Clone(record).with("data/evidence/extra", ""),
		"pages/.hidden":         maps.Clone(record).with("pages/.hidden", ""),
		"signatures/index.html": maps.Clone(record).with("signatures/index.html", ""),
	} {
		if out := follow(t, spoilt, command, ""); strings.Contains(out, "files ok") || !strings.Contains(out, named) {
			t.Errorf("%s: got %q", named, out)
		}
	}
	link := func(dir string) { orFatal(t, os.Symlink("../index.html", filepath.Join(dir, signaturePath("link")))) }
	if out := follow(t, record, command, "", link); strings.Contains(out, "files ok") {
		t.Error("a link passes")
	}
}

func TestInstructionsCheckTheSignature(t *testing.T) {
	record, release := awkwardRecord(t), signtest.NewKey(t, "release")
	dir := record.write(t)
	opened, err := site.Open(t.Context(), dir, verify.Policy{Unanchored: true})
	orFatal(t, err)
	summary, err := opened.Attest(t.Context(), release, site.AttestOptions{Type: "vsa"})
	orFatal(t, err)
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	orFatal(t, err)
	publicKeys := []string{release.PEM}
	for _, key := range []crypto.Signer{rsaKey, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))} {
		signer, err := dsse.NewSigner(key)
		orFatal(t, err)
		_, err = opened.Sign(t.Context(), signer)
		orFatal(t, err)
		pem, err := cryptoutils.MarshalPublicKeyToPEM(key.Public())
		orFatal(t, err)
		publicKeys = append(publicKeys, string(pem))
	}
	signedThrice := readFileSet(t, dir)

	for program, command := range map[string]string{"openssl": "openssl pkeyutl", "cosign": "verify-blob-attestation --key", "pwsh": "$ecdsa"} {
		t.Run(program, func(t *testing.T) {
			needPrograms(t, "sh", "sha256sum", program)
			for i, key := range publicKeys {
				if program == "pwsh" && i > 0 { // it takes P-256 alone
					break
				}
				if out := follow(t, signedThrice, command, key); strings.Count(out, "signed: ") != 1 {
					t.Errorf("with\n%s got %s", key, out)
				}
			}
			for name, forged := range map[string]fileSet{
				"hashed again":   maps.Clone(record).with("index.html", "changed").rehash(),
				"by a stranger":  maps.Clone(record).remove("signatures/").sign(t, "stranger"),
				"an attestation": maps.Clone(record).remove("signatures/").with(releaseSignature, string(summary)),
			} {
				if out := follow(t, forged, command, release.PEM); strings.Contains(out, "signed: ") {
					t.Errorf("%s: got %s", name, out)
				}
			}
		})
	}
}

func TestInstructionsCheckAKeylessSignature(t *testing.T) {
	needPrograms(t, "sh", "cosign")
	services, dir := sigstoretest.Start(t), smallInput(t).build(t).write(t)
	signer, err := keyless.NewSigner(keyless.Services{Fulcio: services.URL, Rekor: services.URL}, keyless.Fixed(sigstoretest.Token("ci@example.com")))
	orFatal(t, err)
	opened, err := site.Open(t.Context(), dir, signedByRelease(t))
	orFatal(t, err)
	_, err = opened.Sign(t.Context(), signer)
	orFatal(t, err)
	t.Setenv("ROOT", filepath.Join(fileSet{"root.json": string(services.TrustedRoot(sigstoretest.Logs{Signatures: true}))}.write(t), "root.json"))
	t.Setenv("ISSUER", sigstoretest.Issuer)
	t.Setenv("COSIGN_INSECURE_IGNORE_SCT", "true") // the stand-in has no certificate log
	for identity, want := range map[string]int{"ci@example.com": 1, "other@example.com": 0} {
		t.Setenv("IDENTITY", identity)
		if out := follow(t, readFileSet(t, dir), "--trusted-root", ""); strings.Count(out, "signed: ") != want {
			t.Errorf("%s: got %s", identity, out)
		}
	}
}

func TestRecordIsAValidBag(t *testing.T) {
	needPrograms(t, "bagit.py")
	record := awkwardRecord(t)
	if out, err := exec.CommandContext(t.Context(), "bagit.py", "--validate", record.write(t)).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	if exec.CommandContext(t.Context(), "bagit.py", "--validate", record.with("data/evidence/unit/#1.log", "#2\n").write(t)).Run() == nil {
		t.Error("a changed file passes")
	}
}
