package dsse

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	testKey       = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	testStatement = must(NewStatement("urn:example:test", map[string]string{"a": "???>>>"}, NewSubject("file", "sha256:00")))
)

func signed(t testing.TB, key crypto.PrivateKey) []byte {
	return must(must(NewSigner(key)).Sign(t.Context(), testStatement))
}

func TestPreAuthEncodingIsThatOfTheSpec(t *testing.T) {
	if got := string(preAuthEncoding("http://example.com/HelloWorld", []byte("hello world"))); got != "DSSEv1 29 http://example.com/HelloWorld 11 hello world" {
		t.Error(got)
	}
}

func TestSignAndVerify(t *testing.T) {
	keys := []crypto.Signer{testKey, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), must(rsa.GenerateKey(rand.Reader, 2048))}
	for i, key := range keys {
		envelope := must(Open(signed(t, key)))
		if got := must(envelope.Statement()); !reflect.DeepEqual(got, testStatement) || envelope.Hint != KeyID(key.Public()) {
			t.Errorf("%T: got %+v with the hint %s", key, got, envelope.Hint)
		}
		for j, other := range keys {
			if err := envelope.Verify(other.Public()); (err == nil) != (i == j) {
				t.Errorf("signed by key %d, checked with key %d: %v", i, j, err)
			}
		}
		if envelope.PayloadType += "x"; !errors.Is(envelope.Verify(key.Public()), errSignature) {
			t.Error("the signature does not cover the payload's type")
		}
	}
	for key, scheme := range map[crypto.Signer]signature.LoadOption{
		keys[2]: options.WithHash(crypto.SHA384),
		keys[3]: options.WithRSAPSS(&rsa.PSSOptions{Hash: crypto.SHA256}),
	} {
		if _, err := must(WrapSigner(t.Context(), must(signature.LoadSignerWithOpts(key, scheme)))).Sign(t.Context(), testStatement); err != nil {
			t.Errorf("%T with a key service's scheme: %v", key, err)
		}
	}
}

func TestNoByteOfABundleCanChange(t *testing.T) {
	original := signed(t, testKey)
	want := must(ParseBundle(original))
	for i := range original {
		for _, c := range []byte{original[i] ^ 1, original[i] ^ 0x20, original[i] + 1, ' ', '-', '_', '='} {
			changed := bytes.Clone(original)
			changed[i] = c
			if got, err := ParseBundle(changed); c != original[i] && err == nil && reflect.DeepEqual(got, want) {
				t.Errorf("byte %d can be %q as well as %q", i, c, original[i])
			}
		}
	}
}

func TestParseBundleAllowsWhiteSpaceAndNothingElse(t *testing.T) {
	original := signed(t, testKey)
	var indented bytes.Buffer
	_ = json.Indent(&indented, original, "", "  ")
	if again := must(must(ParseBundle(indented.Bytes())).Encode()); !bytes.Equal(again, original) {
		t.Errorf("written back as %s", again)
	}
	for _, edit := range [][2]string{
		{`{"mediaType"`, `{"note":"approved","mediaType"`},
		{`{"mediaType"`, `{"mediaType":"x","mediaType"`},
		{`"payload":`, `"Payload":`},
		{`"payload":"`, `"payload":"\n`},
		{`[{"sig"`, `[{"sig":"AAAA"},{"sig"`},
		{`[{"sig"`, `[{"keyid":"the auditor","sig"`},
		{`{"publicKey"`, `{"certificate":{"rawBytes":"AAAA"},"publicKey"`},
		{`"hint":"`, `"hint":"AAAA`},
		{`]}}`, `]}}{}`},
		{"v0.3", "v0.2"},
	} {
		if _, err := ParseBundle([]byte(strings.Replace(string(original), edit[0], edit[1], 1))); err == nil {
			t.Errorf("%s is accepted", edit[1])
		}
	}
}

func TestOpenReadsOtherToolsEnvelopes(t *testing.T) {
	ours := must(Open(signed(t, testKey)))
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
		bare := fmt.Sprintf("\ufeff"+`{"payloadType":%q,"payload":%q,"signatures":[{"keyid":"k","sig":"AAAA"},{"sig":%q}]}`,
			PayloadType, encoding.EncodeToString(ours.Payload), encoding.EncodeToString(ours.Signatures[0]))
		if err := must(Open([]byte(bare))).Verify(testKey.Public()); err != nil {
			t.Errorf("%s: %v", bare, err)
		}
	}
	for _, bad := range []string{"", "null", "{}", `{"payloadType":"t","payload":"*"}`, `{"payloadType":"t","payload":"","dsseEnvelope":{"payloadType":"t","payload":""}}`} {
		if _, err := Open([]byte(bad)); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

// FuzzParseBundle holds the two readers to one meaning, and the writer to the strict reader.
func FuzzParseBundle(f *testing.F) {
	f.Add(signed(f, testKey))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ParsePublicKey(data)
		loose, looseErr := Open(data)
		bundle, err := ParseBundle(data)
		if err != nil {
			return
		}
		if looseErr == nil && (!bytes.Equal(loose.Payload, bundle.Payload) || !reflect.DeepEqual(loose.Signatures, bundle.Signatures)) {
			t.Errorf("the readers disagree on %s", data)
		}
		if again, err := ParseBundle(must(bundle.Encode())); err != nil || !reflect.DeepEqual(again.Envelope, bundle.Envelope) {
			t.Errorf("%s is not written back: %v", data, err)
		}
	})
}
