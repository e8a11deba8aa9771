// Package keyless signs with a short-lived certificate in place of a key, and adds RFC 3161
// timestamps. No service has a default address. Package trust reads what is needed to verify either, offline.
package keyless

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/sign"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
)

// Services are the addresses of what a keyless signer uses. The certificate soon expires, so a log
// or a timestamp authority must witness that it was used in time.
type Services struct {
	Fulcio    string // the certificate authority
	Rekor     string // the transparency log, by version 1 of its API
	Timestamp string // the RFC 3161 endpoint
}

// NewSigner returns a signer that is certified as the subject of an OpenID Connect token.
func NewSigner(services Services, token Token) (dsse.Signer, error) {
	if services.Rekor == "" && services.Timestamp == "" {
		return nil, problem.New("a keyless signature needs a witness to its time").Hint("add --timestamp-url or --rekor-url")
	}
	fulcio, err := parseConfidential(services.Fulcio)
	if err != nil {
		return nil, err
	}
	options := sign.BundleOptions{
		CertificateProvider: sign.NewFulcio(&sign.FulcioOptions{BaseURL: strings.TrimSuffix(services.Fulcio, "/"), Transport: onlyTo{fulcio}}),
	}
	if services.Timestamp != "" {
		stamper, err := newAuthority(services.Timestamp)
		if err != nil {
			return nil, err
		}
		options.TimestampAuthorities = []*sign.TimestampAuthority{stamper}
	}
	if services.Rekor != "" {
		log, err := newLog(services.Rekor)
		if err != nil {
			return nil, err
		}
		options.TransparencyLogs = []sign.Transparency{log}
	}
	keypair, err := sign.NewEphemeralKeypair(nil)
	if err != nil {
		return nil, err
	}
	return &certifiedSigner{keypair, options, token}, nil
}

type certifiedSigner struct {
	keypair *sign.EphemeralKeypair
	options sign.BundleOptions
	token   Token
}

func (s *certifiedSigner) ID() string { return dsse.KeyID(s.keypair.GetPublicKey()) }

func (s *certifiedSigner) Sign(ctx context.Context, statement *dsse.Statement) ([]byte, error) {
	payload, err := statement.Payload()
	if err != nil {
		return nil, err
	}
	token, err := s.token(ctx)
	if err != nil {
		return nil, err
	}
	options := s.options
	options.Context, options.CertificateProviderOptions = ctx, &sign.CertificateProviderOptions{IDToken: token}
	signed, err := sign.Bundle(&sign.DSSEData{Data: payload, PayloadType: dsse.PayloadType}, s.keypair, options)
	if err != nil {
		return nil, problem.New("keyless signing failed: %w", err).Hint("check the services' addresses, and that the identity token is fresh; if a service is busy, try again")
	}
	encoded, err := (&bundle.Bundle{Bundle: signed}).MarshalJSON()
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, encoded); err != nil {
		return nil, err
	}
	parsed, err := dsse.ParseBundle(compact.Bytes())
	if err == nil {
		_, err = certificate.Claimed(&parsed.Envelope)
	}
	if err != nil {
		return nil, problem.New("the certificate authority's answer is unusable: %w", err).Hint("check --fulcio-url")
	}
	return compact.Bytes(), nil
}

// WithTimestamp returns a signer that has the RFC 3161 authority at address stamp each signature.
func WithTimestamp(signer dsse.Signer, address string) (dsse.Signer, error) {
	stamper, err := newAuthority(address)
	if err != nil {
		return nil, err
	}
	return &stampingSigner{signer, stamper}, nil
}

type stampingSigner struct {
	dsse.Signer
	stamper *sign.TimestampAuthority
}

func (s *stampingSigner) Sign(ctx context.Context, statement *dsse.Statement) ([]byte, error) {
	encoded, err := s.Signer.Sign(ctx, statement)
	if err != nil {
		return nil, err
	}
	signed, err := dsse.ParseBundle(encoded)
	if err != nil {
		return nil, err
	}
	response, err := s.stamper.GetTimestamp(ctx, signed.Signatures[0])
	if err != nil {
		return nil, problem.New("getting a timestamp failed: %w", err).
			Hint("give --timestamp-url the whole endpoint, such as https://HOST/api/v1/timestamp")
	}
	signed.Timestamps = append(signed.Timestamps, response)
	return signed.Encode()
}

func newAuthority(address string) (*sign.TimestampAuthority, error) {
	service, err := parseService(address)
	if err != nil {
		return nil, err
	}
	return sign.NewTimestampAuthority(&sign.TimestampAuthorityOptions{URL: address, Transport: onlyTo{service}}), nil
}
