package keys

import (
	"crypto"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
)

func typed(password string) Password {
	return func() ([]byte, error) { return []byte(password), nil }
}

func generate(t *testing.T, name string, password []byte) crypto.PublicKey {
	t.Helper()
	public, err := Generate(name, password)
	if err != nil {
		t.Fatal(err)
	}
	return public
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// checkPair requires that what ref signs verifies under the key in publicRef.
func checkPair(t *testing.T, ref, publicRef string, password Password) {
	t.Helper()
	signer, err := Load(t.Context(), ref, password)
	public, publicErr := LoadPublic(publicRef)
	if err = errors.Join(err, publicErr); err != nil {
		t.Fatal(err)
	}
	encoded, err := signer.Sign(t.Context(), &dsse.Statement{PredicateType: "urn:example:test"})
	if err != nil {
		t.Fatal(err)
	}
	if bundle, err := dsse.ParseBundle(encoded); err != nil || bundle.Verify(public) != nil || signer.ID() != dsse.KeyID(public) {
		t.Errorf("%s does not verify what %s signs (%v)", publicRef, ref, err)
	}
}

func checkRefused(t *testing.T, ref string, password Password, want string) {
	t.Helper()
	_, err := Load(t.Context(), ref, password)
	if !strings.Contains(fmt.Sprint(err), want) || problem.FixOf(err) == "" || strings.Contains(err.Error(), "-----") {
		t.Errorf("got %v with the fix %q; want %q, a fix, and no key", err, problem.FixOf(err), want)
	}
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	generate(t, "k", nil)
	for name, respell := range map[string]func(string) string{
		"as written": func(s string) string { return s },
		"BOM, CRLF":  func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"indented":   func(s string) string { return "Our key:\n\n  " + strings.ReplaceAll(s, "\n", "\n  ") },
		"one line":   func(s string) string { return strings.ReplaceAll(s, "\n", " ") },
		"escaped":    func(s string) string { return strings.ReplaceAll(s, "\n", `\n`) },
		"UTF-16": func(s string) string {
			encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+s)))
			return string(encoded)
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, kind := range []string{".key", ".pub"} {
				text, _ := os.ReadFile("k" + kind)
				write(t, "saved"+kind, respell(string(text)))
			}
			checkPair(t, "saved.key", "saved.pub", nil)
		})
	}
	text, _ := os.ReadFile("k.key")
	t.Setenv("SIGNING_KEY", string(text))
	checkPair(t, "env://SIGNING_KEY", "k.pub", nil)

	write(t, "empty", "")
	write(t, "cut", string(text[:100])+"\n-----END PRIVATE KEY-----\n")
	write(t, "large", strings.Repeat("x", maxKeyBytes+1))
	for ref, want := range map[string]string{
		"k.pub": "public key", "absent": "cannot read", ".": "cannot read", "empty": "not a private key", "cut": "private key",
		"large": "too large", "env://UNSET": "not set", string(text): "in place of its file name", "nosuchkms://k": "sigstore-kms-nosuchkms",
	} {
		checkRefused(t, ref, nil, want)
	}
	for ref, want := range map[string]string{"k.key": "private key", "awskms://k": "does not contact"} {
		if _, err := LoadPublic(ref); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", ref, err, want)
		}
	}
}

func TestEncryptedKey(t *testing.T) {
	t.Chdir(t.TempDir())
	generate(t, "k", []byte("sesame"))
	checkPair(t, "k.key", "k.pub", typed("sesame"))
	checkRefused(t, "k.key", typed("barley"), "password does not open")
	checkRefused(t, "k.key", nil, "encrypted")
}

func TestGenerateReplacesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.pub", "precious")
	_, err := Generate("k", nil)
	kept, _ := os.ReadFile("k.pub")
	if _, statErr := os.Stat("k.key"); err == nil || string(kept) != "precious" || !errors.Is(statErr, fs.ErrNotExist) {
		t.Errorf("error %v, k.pub holds %q, k.key: %v", err, kept, statErr)
	}
}

func run(t *testing.T, command string) {
	t.Helper()
	words := strings.Fields(command)
	if _, err := exec.LookPath(words[0]); err != nil {
		t.Skipf("needs %s on PATH", words[0])
	}
	if out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func TestOpenSSLKeys(t *testing.T) {
	for _, command := range []string{
		"openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384",
		"openssl genpkey -algorithm ED25519",
		"openssl genpkey -algorithm RSA",
		"openssl ecparam -genkey -name prime256v1",
		"openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -aes256 -pass pass:sesame",
	} {
		t.Chdir(t.TempDir())
		run(t, command+" -out k.key")
		run(t, "openssl pkey -in k.key -passin pass:sesame -pubout -out k.pub")
		checkPair(t, "k.key", "k.pub", typed("sesame"))
	}
	checkRefused(t, "k.key", typed("barley"), "password does not open")
	run(t, "openssl pkcs8 -topk8 -v1 PBE-SHA1-3DES -in k.key -passin pass:sesame -passout pass:sesame -out old.key")
	checkRefused(t, "old.key", typed("sesame"), "scheme")
	run(t, "openssl genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:1024 -out weak.key")
	checkRefused(t, "weak.key", nil, "too weak")
}

func TestCosignKeys(t *testing.T) {
	for password, ask := range map[string]Password{"": nil, "sesame": typed("sesame")} {
		t.Chdir(t.TempDir())
		t.Setenv("COSIGN_PASSWORD", password)
		run(t, "cosign generate-key-pair")
		checkPair(t, "cosign.key", "cosign.pub", ask)
	}
}

func TestKMSPlugin(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(dir, "sigstore-kms-test.exe"), "./testdata/plugin").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	if err := os.Link("sigstore-kms-test.exe", "sigstore-kms-test"); err != nil {
		t.Fatal(err)
	}
	generate(t, "remote", nil)
	checkPair(t, "test://remote.key", "remote.pub", nil)
	checkRefused(t, "test://absent.key", nil, "absent.key")
}

func TestKMSPluginThatGivesNoAnswer(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("needs /bin/sh")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for name, script := range map[string]string{"empty": "echo {}", "silent": "exit 1"} {
		if err := os.WriteFile(filepath.Join(dir, "sigstore-kms-"+name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		checkRefused(t, name+"://key", nil, "ended without an answer")
	}
}
