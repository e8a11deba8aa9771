package keyless_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/keyless"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/sigstoretest"
)

var statement = &dsse.Statement{
	Subject:       []dsse.Subject{dsse.NewSubject("a", "sha256:"+strings.Repeat("0", 64))},
	PredicateType: "urn:example:test", Predicate: []byte("{}"),
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKeyless(t *testing.T) {
	services, other := sigstoretest.Start(t), sigstoretest.Start(t)
	const email = "release@example.com"
	stamped := keyless.Services{Fulcio: services.URL, Timestamp: services.TimestampURL}
	logged := keyless.Services{Fulcio: services.URL, Rekor: services.URL}
	bare, withLog := services.TrustedRoot(sigstoretest.Logs{}), services.TrustedRoot(sigstoretest.Logs{Signatures: true})
	for name, c := range map[string]struct {
		services         keyless.Services
		root             []byte
		identity, issuer string
		refusal          string
	}{
		"timestamp":           {stamped, bare, email, sigstoretest.Issuer, ""},
		"log":                 {logged, withLog, email, sigstoretest.Issuer, ""},
		"another identity":    {stamped, bare, "other@example.com", sigstoretest.Issuer, "identity"},
		"another issuer":      {stamped, bare, email, "https://other.example", "identity"},
		"another authority":   {keyless.Services{Fulcio: other.URL, Timestamp: services.TimestampURL}, bare, email, sigstoretest.Issuer, "leaf certificate"},
		"another witness":     {keyless.Services{Fulcio: services.URL, Timestamp: other.TimestampURL}, bare, email, sigstoretest.Issuer, "timestamps"},
		"not in the log":      {stamped, withLog, email, sigstoretest.Issuer, "log"},
		"certificate not in":  {stamped, services.TrustedRoot(sigstoretest.Logs{Certificates: true}), email, sigstoretest.Issuer, "signed certificate timestamp"},
		"in an untrusted log": {logged, bare, email, sigstoretest.Issuer, "timestamps"},
	} {
		t.Run(name, func(t *testing.T) {
			signer := must(keyless.NewSigner(c.services, keyless.Fixed(sigstoretest.Token(email))))
			encoded := must(signer.Sign(t.Context(), statement))
			want := certificate.Holder{Identity: email, Issuer: sigstoretest.Issuer, KeyID: signer.ID()}
			if got := must(certificate.Claimed(&must(dsse.ParseBundle(encoded)).Envelope)); got != want {
				t.Errorf("the certificate names %+v", got)
			}
			when, err := must(authority.ParseRoot(c.root)).Verify(encoded, certificate.Holder{Identity: c.identity, Issuer: c.issuer, KeyID: signer.ID()})
			if c.refusal == "" && (err != nil || when.IsZero()) || c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("got %v, %v; want the refusal %q", when, err, c.refusal)
			}
		})
	}
}

func TestSignerNeedsSoundServices(t *testing.T) {
	for want, services := range map[string]keyless.Services{
		"needs a witness":  {Fulcio: "https://ca.example"},
		"unencrypted":      {Fulcio: "http://ca.example", Timestamp: "https://tsa.example"},
		"not a service's ": {Fulcio: "ca.example", Timestamp: "https://tsa.example"},
	} {
		if _, err := keyless.NewSigner(services, keyless.Fixed("token")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: got %v, want %q", services, err, want)
		}
	}
}

func TestSigningFollowsNoRedirectElsewhere(t *testing.T) {
	named, unnamed := sigstoretest.Start(t), sigstoretest.Start(t)
	redirect := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, unnamed.URL+r.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer redirect.Close()
	for _, services := range []keyless.Services{
		{Fulcio: redirect.URL, Timestamp: named.TimestampURL},
		{Fulcio: named.URL, Timestamp: redirect.URL + "/api/v1/timestamp"},
		{Fulcio: named.URL, Rekor: redirect.URL},
	} {
		_, err := must(keyless.NewSigner(services, keyless.Fixed(sigstoretest.Token("a@example.com")))).Sign(t.Context(), statement)
		if err == nil || unnamed.Requests.Load() > 0 {
			t.Errorf("%+v: error %v, and %d requests elsewhere", services, err, unnamed.Requests.Load())
		}
	}
}

func checkTimestamps(t *testing.T, address string, chain []byte) {
	t.Helper()
	key := signtest.NewKey(t, "release")
	signer, before := must(keyless.WithTimestamp(key, address)), time.Now().Add(-time.Second)
	first, second := must(dsse.ParseBundle(must(signer.Sign(t.Context(), statement)))), must(dsse.ParseBundle(must(signer.Sign(t.Context(), statement))))
	root := must(authority.ParseRoot(bytes.ReplaceAll(chain, []byte("\n"), []byte("\r\n"))))
	if when := root.Timestamp(first); when.Before(before) || when.After(time.Now()) || first.Verify(key.Public) != nil {
		t.Errorf("stamped at %v, or the signature is spoilt", when)
	}
	if when := must(authority.ParseRoot(sigstoretest.Start(t).TimestampChain())).Timestamp(first); !when.IsZero() {
		t.Error("another authority bears the timestamp out")
	}
	if second.Timestamps = first.Timestamps; !root.Timestamp(second).IsZero() {
		t.Error("a timestamp holds for another signature")
	}
}

func TestTimestamps(t *testing.T) {
	services := sigstoretest.Start(t)
	checkTimestamps(t, services.TimestampURL, services.TimestampChain())
}

func TestTimestampsFromTheRealServer(t *testing.T) {
	program, err := exec.LookPath("timestamp-server")
	if err != nil {
		t.Skip("needs timestamp-server, from github.com/sigstore/timestamp-authority, on PATH")
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	port := free.Addr().(*net.TCPAddr).Port
	_ = free.Close()
	server := exec.CommandContext(t.Context(), program, "serve", "--host", "127.0.0.1", "--port", fmt.Sprint(port),
		"--timestamp-signer", "memory", "--disable-ntp-monitoring")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })

	address := fmt.Sprintf("http://127.0.0.1:%d/api/v1/timestamp", port)
	for range 600 {
		if response, err := http.Get(address + "/certchain"); err == nil {
			defer response.Body.Close()
			checkTimestamps(t, address, must(io.ReadAll(response.Body)))
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("the server did not start")
}

func signWithAll(t *testing.T, services *sigstoretest.Services) error {
	all := keyless.Services{Fulcio: services.URL, Rekor: services.URL, Timestamp: services.TimestampURL}
	signer := must(keyless.NewSigner(all, must(keyless.FromGitHub(services.TokenURL, "acme/widget,acme/widget/ci.yml@main"))))
	_, err := signer.Sign(t.Context(), statement)
	return err
}

func TestABusyServiceIsAskedAgain(t *testing.T) {
	for _, path := range []string{"/token", "/api/v2/signingCert", "/api/v1/log/entries", "/api/v1/timestamp"} {
		services := sigstoretest.Start(t)
		var busy atomic.Int32
		services.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
			if r.URL.Path == path && busy.Add(-1) >= 0 {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			serve.ServeHTTP(w, r)
		}
		if busy.Store(1); signWithAll(t, services) != nil {
			t.Errorf("%s: one 503 ends the signing", path)
		}
		busy.Store(100)
		if err := signWithAll(t, services); !strings.Contains(fmt.Sprint(err), "503") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestTheLogsAnswerThroughAProxy(t *testing.T) {
	for dropped, want := range map[string]string{"only the ETag": "<nil>", `"verification"`: "no proof", `"inclusionProof"`: "no proof"} {
		services := sigstoretest.Start(t)
		services.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
			answer := httptest.NewRecorder()
			serve.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			w.WriteHeader(answer.Code)
			_, _ = w.Write(bytes.Replace(answer.Body.Bytes(), []byte(dropped), []byte(`"other"`), 1))
		}
		if err := signWithAll(t, services); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("without %s: got %v, want %s", dropped, err, want)
		}
	}
}
