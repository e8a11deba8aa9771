package intake

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/oci"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/registry"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

const (
	maxAnswer       = 1 << 20
	publishAttempts = 3 // safe, since a repeat changes nothing
)

// PublishOptions are the choices of [Publish].
type PublishOptions struct {
	Secret    string // where the intake's secret is kept: env:NAME or file:PATH
	Public    bool   // withhold restricted files
	PlainHTTP bool   // allow an http address that is not on this machine
	CAFile    string // more certificates to trust, as PEM
}

// Published is an intake's answer.
type Published struct {
	Name         string        `json:"name"`
	Added        bool          `json:"added"`            // false if the viewer already had it
	State        string        `json:"state"`            // published, review_ready, superseded or withdrawn
	Result       report.Result `json:"result,omitempty"` // like RecordDigest, empty for a notice
	RecordDigest string        `json:"record_digest,omitempty"`
	URL          string        `json:"url"`
}

// ErrNotAuthentic is the cause when a viewer refuses a record that does not hold against its anchors.
var ErrNotAuthentic = errors.New("the viewer refused the record")

// Publish sends a record to the intake of the viewer whose index is at address.
func Publish(ctx context.Context, record *site.Record, address string, o PublishOptions) (*Published, error) {
	write := func(w io.Writer) error { return record.Export(w, site.ExportOptions{Public: o.Public}) }
	return sending{record.Report.Name, "application/zip", write, func(answer Published) bool {
		return answer.RecordDigest == record.Verification.RecordDigest
	}}.send(ctx, address, o)
}

// PublishNotice is [Publish] for a withdrawal notice.
func PublishNotice(ctx context.Context, notice *verify.Notice, address string, o PublishOptions) (*Published, error) {
	write := func(w io.Writer) error {
		_, err := w.Write(notice.Encoded)
		return err
	}
	return sending{notice.Product, "application/json", write, func(answer Published) bool {
		return strings.HasPrefix(answer.Name, oci.NoticeName(notice))
	}}.send(ctx, address, o)
}

type sending struct {
	product, mediaType string
	write              func(io.Writer) error
	isReceipt          func(Published) bool
}

func (u sending) send(ctx context.Context, address string, o PublishOptions) (*Published, error) {
	target, err := intakeURL(address, u.product, o.PlainHTTP)
	if err != nil {
		return nil, err
	}
	secret, err := Secret(o.Secret).Read()
	if err != nil {
		return nil, err
	}
	transport, err := registry.NewTransport(o.CAFile)
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	export, err := atomicfs.NewScratch(os.TempDir(), ".zip")
	if err != nil {
		return nil, problem.New("%w", err).Hint("set TMPDIR to a folder with room for the export")
	}
	defer export.Close()
	sum := bag.NewHasher()
	if err := u.write(io.MultiWriter(export, sum)); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), io.NewSectionReader(export, 0, sum.Size()))
		if err != nil {
			return nil, err
		}
		req.ContentLength = sum.Size()
		req.Header.Set("Content-Type", u.mediaType)
		req.Header.Set("Expect", "100-continue")
		Upload{Time: time.Now(), Product: u.product, Digest: sum.Digest()}.Sign(req.Header, secret)
		response, err := transport.RoundTrip(req) // a redirect is not followed
		if err == nil {
			defer response.Body.Close()
			return readAnswer(response, target, u.isReceipt)
		}
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return nil, problem.New("%w", err).Hint("give the viewer's CA certificate with --ca-file")
		}
		if ctx.Err() != nil {
			return nil, problem.New("interrupted: %w", ctx.Err()).Hint("publish again; if the record has arrived, that changes nothing")
		}
		if attempt == publishAttempts || errors.Is(err, registry.ErrSilent) {
			return nil, problem.New("%w", err).Hint("check that the viewer at %s is up, and publish again", target.Host)
		}
	}
}

func intakeURL(address, product string, plainHTTP bool) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, problem.New("the viewer's address is not a plain http or https URL").Hint("give the address of its index, as in https://records.example.com/")
	case u.Scheme == "http" && !plainHTTP && !registry.IsLoopback(u.Host):
		return nil, problem.New("the record would travel to %s unencrypted", u.Host).Hint("use https, or add --plain-http")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/") + "/api/intake/" + product}, nil
}

// readAnswer takes nothing for success but a receipt for this very upload.
func readAnswer(response *http.Response, target *url.URL, isReceipt func(Published) bool) (*Published, error) {
	var answer struct {
		Published
		Message string `json:"error"`
		Fix     string `json:"fix"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer) // a proxy's own page leaves it empty
	message, fix := plain.Cut(answer.Message, 2000), plain.Cut(answer.Fix, 2000)
	switch status := response.StatusCode; {
	case (status == http.StatusCreated || status == http.StatusOK) && isReceipt(answer.Published):
		if page, err := target.Parse(answer.URL); err == nil {
			answer.URL = page.String()
		}
		return &answer.Published, nil
	case message != "" && status == http.StatusUnprocessableEntity:
		return nil, problem.New("%w: %s", ErrNotAuthentic, message).Hint("%s", fix)
	case status == http.StatusRequestEntityTooLarge:
		fix = cmp.Or(fix, "raise the limit on request bodies in the proxy before the viewer")
	}
	return nil, problem.New("%s answered %d: %s", target, response.StatusCode, cmp.Or(message, "that is not the answer of a viewer's intake")).
		Hint("%s", cmp.Or(fix, "give the address of the viewer's index, and have its proxy pass on api/intake/ without a login"))
}
