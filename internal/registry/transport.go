package registry

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
)

const (
	patience      = time.Minute     // for a server that has gone silent
	slowestDigest = 4 << 20         // bytes a second at which a server is taken to check an upload before it answers
	longestPause  = 2 * time.Minute // that a server may ask for with Retry-After
)

// ErrSilent is the cause when a server has neither taken nor sent a byte for too long.
var ErrSilent = errors.New("the server has gone silent")

// Transport is an HTTP transport that gives up on a silent server, however long a live transfer takes.
type Transport struct {
	*http.Transport
	Patience time.Duration
}

// NewTransport returns a transport that also trusts the certificates in caFile, if that is not empty.
func NewTransport(caFile string) (*Transport, error) {
	transport := &Transport{http.DefaultTransport.(*http.Transport).Clone(), patience}
	transport.MaxIdleConnsPerHost = 8
	if caFile == "" {
		return transport, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, problem.New("%w", err).Hint("give --ca-file the server's CA certificate")
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(textenc.Decode(pem)) {
		return nil, problem.New("no certificate is in it").At(caFile, 0).Hint("give --ca-file the server's CA certificate, as PEM")
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	return transport, nil
}

// RoundTrip makes one request.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	silence := time.AfterFunc(t.Patience, func() { cancel(ErrSilent) })
	end := func() {
		silence.Stop()
		cancel(nil)
	}
	req = req.WithContext(ctx)
	if req.Body != nil && req.Body != http.NoBody {
		var sent int64
		req.Body = watchedBody{ReadCloser: req.Body, progress: func(n int) {
			sent += int64(n)
			silence.Reset(t.Patience + time.Duration(sent/slowestDigest)*time.Second)
		}}
	}
	response, err := t.Transport.RoundTrip(req)
	if err != nil {
		defer end()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	silence.Reset(t.Patience)
	response.Body = watchedBody{response.Body, func(int) { silence.Reset(t.Patience) }, end}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	progress func(n int)
	closed   func() // may be nil
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.progress(n)
	return n, err
}

func (b watchedBody) Close() error {
	if b.closed != nil {
		defer b.closed()
	}
	return b.ReadCloser.Close()
}

// retryPolicy is oras's, which would cut any wait that a server asks for to three seconds.
type retryPolicy struct{}

func (retryPolicy) Retry(attempt int, response *http.Response, err error) (time.Duration, error) {
	wait, err := retry.DefaultPolicy.Retry(attempt, response, err)
	if wait < 0 || response == nil {
		return wait, err
	}
	var asked time.Duration
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		asked = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(header); err == nil {
		asked = time.Until(until)
	}
	if asked > longestPause {
		return -1, nil
	}
	return max(wait, asked), err
}
