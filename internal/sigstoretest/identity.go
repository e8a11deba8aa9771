package sigstoretest

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// claims are those of an identity token that bear on a certificate.
type claims struct {
	Subject    string `json:"sub"`
	Email      string `json:"email,omitempty"`
	Verified   bool   `json:"email_verified,omitempty"`
	Repository string `json:"repository,omitempty"`
	Workflow   string `json:"job_workflow_ref,omitempty"`
}

func (c claims) token() string {
	encoded, _ := json.Marshal(c)
	return "e30." + base64.RawURLEncoding.EncodeToString(encoded) + ".unsigned"
}

// Token returns an identity token for an email address.
func Token(email string) string { return claims{Subject: email, Email: email, Verified: true}.token() }

// JobToken returns the identity token of a GitHub job in repository. workflow is written as
// OWNER/NAME/PATH@REF, and a reusable one is in another repository.
func JobToken(repository, workflow string) string {
	return claims{Subject: "repo:" + repository, Repository: repository, Workflow: workflow}.token()
}

// jobToken answers as GitHub does. The bearer stands for the job: it is REPOSITORY,WORKFLOW.
func jobToken(w http.ResponseWriter, r *http.Request) {
	repository, workflow, known := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), ",")
	switch {
	case !known:
		http.Error(w, "unknown job", http.StatusUnauthorized)
	case r.URL.Query().Get("audience") != "sigstore" || r.URL.Query().Get("api-version") == "":
		http.Error(w, "wrong query", http.StatusBadRequest)
	default:
		_ = json.NewEncoder(w).Encode(map[string]string{"value": JobToken(repository, workflow)})
	}
}

// issue makes a certificate as Fulcio does for a person or a workflow.
func (s *Services) issue(c claims, key crypto.PublicKey) (*x509.Certificate, error) {
	extension := func(number int, text string) pkix.Extension {
		value, _ := asn1.MarshalWithParams(text, "utf8")
		return pkix.Extension{Id: asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57264, 1, number}, Value: value}
	}
	leaf := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().Add(10 * time.Minute),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
		ExtraExtensions: []pkix.Extension{extension(8, Issuer)},
	}
	if c.Email != "" {
		leaf.EmailAddresses = []string{c.Email}
	} else {
		leaf.URIs = []*url.URL{{Scheme: "https", Host: "github.com", Path: "/" + c.Workflow}}
		leaf.ExtraExtensions = append(leaf.ExtraExtensions, extension(12, "https://github.com/"+c.Repository))
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, s.issuer, key, s.issuerKey)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
