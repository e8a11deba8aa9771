// Package sigstoretest serves the test CA of sigstore-go on loopback, as a certificate authority, a
// transparency log and a timestamp authority. It believes any identity token.
package sigstoretest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/digitorus/timestamp"
	"github.com/go-openapi/runtime"
	"github.com/sigstore/rekor/pkg/generated/models"
	"github.com/sigstore/rekor/pkg/types"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore-go/pkg/tlog"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

// Issuer is the OpenID Connect provider that every certificate names.
const Issuer = "https://issuer.example"

// Services are the three services, at one address.
type Services struct {
	URL          string // of the certificate authority and the log
	TimestampURL string
	TokenURL     string // of GitHub's endpoint for a job's token
	Requests     atomic.Int64
	// Intercept, if set, sees each request first, and may answer it or pass it on to serve.
	Intercept func(w http.ResponseWriter, r *http.Request, serve http.Handler)

	t                         testing.TB
	root, issuer, stampIssuer *x509.Certificate
	stamper                   *x509.Certificate
	issuerKey, stamperKey     *ecdsa.PrivateKey
	log                       *ca.VirtualSigstore
}

// Start runs the services until the test ends.
func Start(t testing.TB) *Services {
	s := &Services{t: t}
	var rootKey, stampIssuerKey *ecdsa.PrivateKey
	var err error
	s.root, rootKey, err = ca.GenerateRootCa()
	s.check(err)
	s.issuer, s.issuerKey, err = ca.GenerateFulcioIntermediate(s.root, rootKey)
	s.check(err)
	s.stampIssuer, stampIssuerKey, err = ca.GenerateTSAIntermediate(s.root, rootKey)
	s.check(err)
	s.stamperKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.check(err)
	s.stamper, err = ca.GenerateTSALeafCert(time.Now().Add(-time.Minute), s.stamperKey, s.stampIssuer, stampIssuerKey)
	s.check(err)
	s.log, err = ca.NewVirtualSigstore()
	s.check(err)

	mux := http.NewServeMux()
	for path, answer := range map[string]func(http.ResponseWriter, *http.Request) error{
		"/api/v2/signingCert": s.certify, "/api/v1/log/entries": s.record, "/api/v1/timestamp": s.stamp,
	} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			s.Requests.Add(1)
			if err := answer(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
			}
		})
	}
	mux.HandleFunc("GET /token", jobToken)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Intercept != nil {
			s.Intercept(w, r, mux)
		} else {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL, s.TimestampURL = server.URL, server.URL+"/api/v1/timestamp"
	s.TokenURL = server.URL + "/token?api-version=2.0"
	return s
}

func (s *Services) check(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

// Logs selects the logs that a trusted root lists, and that a signature must therefore be in.
type Logs struct{ Signatures, Certificates bool }

// TrustedRoot returns the services' trusted_root.json.
func (s *Services) TrustedRoot(logs Logs) []byte {
	since := time.Now().Add(-time.Hour)
	listed := func(wanted bool, logs map[string]*root.TransparencyLog) map[string]*root.TransparencyLog {
		if !wanted {
			return nil
		}
		for id, log := range logs {
			log.ID, _ = hex.DecodeString(id)
		}
		return logs
	}
	trusted, err := root.NewTrustedRoot(root.TrustedRootMediaType01,
		[]root.CertificateAuthority{&root.FulcioCertificateAuthority{Root: s.root, Intermediates: []*x509.Certificate{s.issuer}, ValidityPeriodStart: since}},
		listed(logs.Certificates, s.log.CTLogs()),
		[]root.TimestampingAuthority{&root.SigstoreTimestampingAuthority{Root: s.root, Intermediates: []*x509.Certificate{s.stampIssuer}, Leaf: s.stamper, ValidityPeriodStart: since}},
		listed(logs.Signatures, s.log.RekorLogs()))
	s.check(err)
	encoded, err := trusted.MarshalJSON()
	s.check(err)
	return encoded
}

// TimestampChain returns the timestamp authority's certificates in PEM form.
func (s *Services) TimestampChain() []byte {
	chain, err := cryptoutils.MarshalCertificatesToPEM([]*x509.Certificate{s.stamper, s.stampIssuer, s.root})
	s.check(err)
	return chain
}

func (s *Services) certify(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		PublicKeyRequest struct{ PublicKey struct{ Content string } }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	key, err := cryptoutils.UnmarshalPEMToPublicKey([]byte(request.PublicKeyRequest.PublicKey.Content))
	if err != nil {
		return err
	}
	var claims claims
	if err := json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(strings.Split(r.Header.Get("Authorization"), ".")[1]))).Decode(&claims); err != nil {
		return err
	}
	leaf, err := s.issue(claims, key)
	if err != nil {
		return err
	}
	pem, err := cryptoutils.MarshalCertificateToPEM(leaf)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(map[string]any{"signedCertificateDetachedSct": map[string]any{"chain": map[string]any{"certificates": []string{string(pem)}}}})
}

func (s *Services) record(w http.ResponseWriter, r *http.Request) error {
	proposed, err := models.UnmarshalProposedEntry(r.Body, runtime.JSONConsumer())
	if err != nil {
		return err
	}
	entry, err := types.CreateVersionedEntry(proposed)
	if err != nil {
		return err
	}
	body, err := types.CanonicalizeEntry(r.Context(), entry)
	if err != nil {
		return err
	}
	logID, err := s.log.RekorLogID()
	if err != nil {
		return err
	}
	promised := tlog.RekorPayload{Body: base64.StdEncoding.EncodeToString(body), IntegratedTime: time.Now().Unix(), LogID: logID}
	promise, err := s.log.RekorSignPayload(promised)
	if err != nil {
		return err
	}
	proof, err := s.log.GetInclusionProof(body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("ETag", "entry")
	w.WriteHeader(http.StatusCreated)
	return json.NewEncoder(w).Encode(models.LogEntry{"entry": {
		Body: promised.Body, IntegratedTime: &promised.IntegratedTime, LogID: &logID, LogIndex: &promised.LogIndex,
		Verification: &models.LogEntryAnonVerification{InclusionProof: proof, SignedEntryTimestamp: promise},
	}})
}

func (s *Services) stamp(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	request, err := timestamp.ParseRequest(body)
	if err != nil {
		return err
	}
	stamp := timestamp.Timestamp{HashAlgorithm: request.HashAlgorithm, HashedMessage: request.HashedMessage, Time: time.Now(), Policy: asn1.ObjectIdentifier{2, 999}}
	response, err := stamp.CreateResponseWithOpts(s.stamper, s.stamperKey, crypto.SHA256)
	if err == nil {
		_, err = w.Write(response)
	}
	return err
}
